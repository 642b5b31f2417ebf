"""Evaluate a formula in L, in floats or in mpmath, and bound the rounding error as it goes.

A value travels with `error`, the base-2 logarithm of its absolute error in units of the last
place of 1. So a result that cancelled, such as 1 - cos(h), is known to be noise.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import sympy as sp
from mpmath import mp

from ..algebra.facts import SIGNS
from ..errors import CannotDerive

L = sp.Dummy("L", real=True)
FLOAT_BITS = 53
PRECISIONS = (FLOAT_BITS, 160, 640, 2560, 10240)
# The analysis is linear in the errors, so it needs this many correct bits in every operand.
GUARD_BITS = 10

Number = Any  # a float, or an mpf at the working precision
Estimate = tuple[Number, float]
Evaluator = Callable[[Number], Estimate]

# Their slopes are at most 1.
_GENTLE = (sp.sin, sp.cos, sp.tanh, sp.atan, sp.erf)
_STEEP = (sp.sinh, sp.cosh, sp.erfc, sp.tan, sp.asin, sp.acos, sp.gamma, sp.uppergamma, sp.expint)
_MPMATH_NAMES = {"uppergamma": "gammainc", "ceiling": "ceil"}


class Unreliable(ArithmeticError):
    """The working precision is too low for this value."""


class NotReal(ArithmeticError):
    """The formula has no real value here."""


class Arithmetic:
    """Compiles formulas for one precision. mpmath ones must run under `precision(bits)`."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.is_float = bits == FLOAT_BITS
        self.library: Any = math if self.is_float else mp
        self.number: Callable[[Any], Number] = float if self.is_float else mp.mpf
        self.magnitude: Callable[[Number], float] = _float_mag if self.is_float else _mpf_mag
        self.least_error = -1000 if self.is_float else -math.inf  # floats underflow
        self.exp_range = 700 if self.is_float else 2 ** min(bits // 2, 900)

    def compile(self, formula: sp.Expr) -> Evaluator:
        if formula == L:
            return lambda x: (x, self.magnitude(x))
        if formula.is_number:
            return self._constant(formula)
        if isinstance(formula, sp.Min | sp.Max | sp.sign | sp.Heaviside):
            return self.compile(formula.rewrite(sp.Piecewise, deep=False))
        if isinstance(formula, sp.Piecewise):
            return self._piecewise(formula)
        if formula.is_Pow and not formula.exp.is_number:
            exponent = self.compile(formula.exp * sp.log(formula.base))
            return lambda x: self._exp(exponent(x))
        parts = [self.compile(argument) for argument in formula.args]
        if formula.is_Add or formula.is_Mul:
            combine = self.add if formula.is_Add else self.multiply
            return lambda x: functools.reduce(combine, [part(x) for part in parts])
        operation = self._operation(formula)
        return lambda x: operation(*[part(x) for part in parts])

    def _constant(self, number: sp.Expr) -> Evaluator:
        exact = number.evalf(self.bits // 3 + 5)
        if not exact.is_real:
            return _not_real
        value = self.number(exact)
        error = max(self.magnitude(value), self.least_error) if exact else -math.inf
        return lambda _: (value, error)

    def _operation(self, formula: sp.Expr) -> Callable[..., Estimate]:
        if formula.is_Pow:
            return self._power
        if formula.func in (sp.exp, sp.log):
            return self._exp if formula.func is sp.exp else self.log
        if formula.func is sp.Abs:
            return lambda a: (abs(a[0]), a[1])
        if formula.func not in (*_GENTLE, *_STEEP, sp.floor, sp.ceiling):
            raise CannotDerive(f"{formula.func} cannot be evaluated numerically")
        name = formula.func.__name__
        function = getattr(self.library, _MPMATH_NAMES.get(name, name), None)

        def apply(*arguments: Estimate) -> Estimate:
            argument, error = arguments[-1]
            if function is None or error > min(self.bits - GUARD_BITS, 400):
                raise Unreliable
            value = function(*(x for x, _ in arguments))
            if not isinstance(value, int | float | mp.mpf):
                raise NotReal
            size = self.magnitude(value)
            if formula.func in _STEEP and abs(argument) > 1:
                error += size + self.magnitude(argument)  # the slope is about their product
            return self.number(value), max(error, size, self.least_error)

        return apply

    def _piecewise(self, formula: sp.Piecewise) -> Evaluator:
        pieces = [(self.compile(value), self._test(when)) for value, when in formula.args]
        return lambda x: next((value for value, holds in pieces if holds(x)), _not_real)(x)

    def _test(self, condition: sp.Basic) -> Callable[[Number], bool]:
        if condition.is_Relational:
            gap, signs = self.compile(condition.lhs - condition.rhs), SIGNS[condition.rel_op]
            return lambda x: self.sign(gap(x)) in signs
        parts = [self._test(part) for part in condition.args]
        return lambda x: bool(condition.func(*(part(x) for part in parts)))

    def sign(self, a: Estimate) -> int:
        """Return the sign, provided that it is not noise. At the last precision, noise is 0."""
        value, error = a
        if error == -math.inf or self.magnitude(value) >= error - self.bits + GUARD_BITS:
            return (value > 0) - (value < 0)
        if self.bits == PRECISIONS[-1] and not value:
            return 0
        raise Unreliable

    def add(self, a: Estimate, b: Estimate) -> Estimate:
        return a[0] + b[0], max(a[1], b[1])

    def multiply(self, a: Estimate, b: Estimate) -> Estimate:
        size_a = max(self.magnitude(a[0]), a[1] - self.bits)
        size_b = max(self.magnitude(b[0]), b[1] - self.bits)
        error = max(a[1] + size_b, b[1] + size_a) - 1
        return a[0] * b[0], max(error, self.least_error)

    def _power(self, base: Estimate, exponent: Estimate) -> Estimate:
        sign, p = self.sign(base), exponent[0]
        if (sign < 0 and p != int(p)) or (sign == 0 and p < 0):
            raise NotReal
        if sign == 0:
            return base
        value, size = base[0] ** p, self.magnitude(base[0])
        lost = max(base[1] - size, math.log2(abs(size) + 1)) + max(self.magnitude(p), 0)
        return value, max(self.magnitude(value) + lost, self.least_error)

    def _exp(self, a: Estimate) -> Estimate:
        if a[0] < -self.exp_range and self.sign(a):
            return self.number(0), self.bits - self.exp_range
        if a[0] > self.exp_range or a[1] > self.bits - GUARD_BITS:
            raise Unreliable
        value = self.library.exp(a[0])
        return value, self.magnitude(value) + max(a[1], 0)

    def log(self, a: Estimate) -> Estimate:
        if self.sign(a) <= 0:
            raise NotReal
        value = self.library.log(a[0])
        return value, max(a[1] - self.magnitude(a[0]), self.magnitude(value))


def _float_mag(x: float) -> float:
    if not math.isfinite(x):
        raise Unreliable
    return math.frexp(x)[1] if x else -math.inf


def _mpf_mag(x: Number) -> float:
    return mp.mag(x) if x else -math.inf


def _not_real(_: Number) -> Estimate:
    raise NotReal
