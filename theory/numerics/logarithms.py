"""The logarithm of a formula in h, as a function of L = log(1/h).

The logarithm of a product is taken factor by factor, so exp(-1/h) never underflows. Floats are
tried first, then more and more bits. Where no precision would do, as for 1 - cos(h) at
L = 1e300, the factor's asymptotic series stands in, provided that its remainder is negligible.
"""

import contextlib
import functools
import math
from collections.abc import Callable

import sympy as sp
from mpmath import mp

from ..algebra.expansion import H_VANISHES, Expansion, leading_term
from ..algebra.facts import Facts
from ..algebra.monomials import Term, growth
from ..algebra.series import ORDERS, Algebra, Imprecise, Series
from ..errors import CannotDerive
from ..formulas.parsing import Formula, as_number, parse
from ..formulas.symbols import h
from .arithmetic import (
    FLOAT_BITS,
    PRECISIONS,
    Arithmetic,
    L,
    NotReal,
    Number,
    Unreliable,
)
from .precision import precision

WORKING_BITS = PRECISIONS[1]
# The correct bits of a logarithm, relative to its size or to 1 if that is larger.
FLOAT_ACCURACY, FULL_ACCURACY = 46, 100
# A series is trusted from this L on, once the log of its relative remainder is this small.
SERIES_FROM, NEGLIGIBLE = 30, -75
# From this L on, more bits cannot help: h is far below the last of them.
BEYOND_PRECISION = 1e6

SignedLog = tuple[float, Number]  # the sign, nan if not real, and the log of the absolute value


def log_density(nu: Formula) -> Callable[[float], float]:
    """Return the function from L = log(1/h) to log(h·nu(h)), the log-density of L on one side.

    It is accurate to about 1e-13 for any L up to 1e300. It is -inf where nu is 0, and nan
    where nu is negative or not real.

    Parameters
    ----------
    nu : str
        The density at distance h from x0, a formula in h.

    Returns
    -------
    callable
        From a float to a float.

    Examples
    --------
    >>> log_density("1 - cos(h)")(1e4)
    -30000.69314718056
    """
    return log_formula(h * as_number(parse(nu, variables=["h"])))


@functools.lru_cache(maxsize=256)
def log_formula(formula: sp.Expr) -> "LogFormula":
    return LogFormula(formula)


class LogFormula:
    """Calling it gives the logarithm as a float; `precise` gives it to 30 digits."""

    def __init__(self, formula: sp.Expr, *, may_expand: bool = True) -> None:
        self.formula, self.may_expand = formula, may_expand
        self._in_L = formula.xreplace({h: sp.exp(-L)})
        self._compiled: dict[int, Callable] = {}
        self._expanded: dict[int, tuple[LogFormula, list[LogFormula]] | None] = {}

    def __reduce__(self) -> tuple:
        return log_formula, (self.formula,)

    def __call__(self, x: float) -> float:
        sign, logarithm = self.signed(x, FLOAT_ACCURACY)
        return float(logarithm) if sign >= 0 else math.nan

    def precise(self, x: Number) -> Number:
        sign, logarithm = self.signed(x, FULL_ACCURACY)
        return logarithm if sign >= 0 else math.nan

    def signed(self, x: Number, accuracy: int) -> SignedLog:
        with contextlib.suppress(Unreliable):
            return self._reliable(x, accuracy)
        if x >= SERIES_FROM:  # even the logarithm is out of range, as for exp(-1/h) at L = 1e300
            with contextlib.suppress(CannotDerive):
                facts = Facts()
                term = self._leading
                if not term.monomial.is_power_log:
                    return facts.sign(term.coefficient), growth(term.monomial, facts) * math.inf
        return math.nan, math.nan

    @functools.cached_property
    def _leading(self) -> Term:
        return leading_term(self.formula, H_VANISHES, Facts())

    def _reliable(self, x: Number, accuracy: int) -> SignedLog:
        for bits in PRECISIONS[accuracy > FLOAT_BITS :]:
            try:
                if bits == FLOAT_BITS:
                    return self._direct(bits, float(x), accuracy)
                with precision(bits):
                    return self._direct(bits, mp.mpf(x), accuracy)
            except NotReal:
                return math.nan, math.nan
            except (ArithmeticError, ValueError):  # too few bits, or outside the range of floats
                if bits == PRECISIONS[2] and (found := self._by_series(x, accuracy)):
                    return found
                if bits == PRECISIONS[2] and x > BEYOND_PRECISION:
                    break
        raise Unreliable

    def _direct(self, bits: int, x: Number, accuracy: int) -> SignedLog:
        if bits not in self._compiled:
            self._compiled[bits] = _compile_logarithm(self._in_L, Arithmetic(bits))
        return self._compiled[bits](x, accuracy)

    def _by_series(self, x: Number, accuracy: int) -> SignedLog | None:
        for order in ORDERS if self.may_expand and x >= SERIES_FROM else ():
            if order not in self._expanded:
                self._expanded[order] = _expand(self.formula, order)
            if expansion := self._expanded[order]:
                series, remainders = expansion
                if all(remainder(x) < NEGLIGIBLE for remainder in remainders):
                    return series.signed(x, accuracy)
        return None


def _compile_logarithm(formula: sp.Expr, arithmetic: Arithmetic) -> Callable:
    exponents, powers = [], []
    for factor in sp.Mul.make_args(formula):
        base, exponent = factor.as_base_exp()
        if base is sp.E:
            exponents.append(exponent)
        else:
            powers.append((arithmetic.compile(base), arithmetic.compile(exponent)))
    exponential = arithmetic.compile(sp.Add(*exponents))

    def evaluate(x: Number, accuracy: int) -> SignedLog:
        sign, zeros, total = 1, set(), exponential(x)
        for base_at, exponent_at in powers:
            base, exponent = base_at(x), exponent_at(x)
            side = arithmetic.sign(base)
            if side == 0:
                zeros.add(exponent[0] > 0)
                continue
            if side < 0:
                if exponent[0] % 1:
                    raise NotReal
                sign *= -1 if exponent[0] % 2 else 1
            logarithm = arithmetic.log((abs(base[0]), base[1]))
            total = arithmetic.add(total, arithmetic.multiply(exponent, logarithm))
        if False in zeros:
            raise NotReal
        if zeros:
            return 0, -math.inf
        if total[1] - arithmetic.bits > max(arithmetic.magnitude(total[0]), 0) - accuracy:
            raise Unreliable
        return sign, total[0]

    return evaluate


def _expand(formula: sp.Expr, order: int) -> tuple[LogFormula, list[LogFormula]] | None:
    """Replace each factor that depends on h itself, not just on L, by its series."""
    algebra = Algebra(Facts(), order)
    expansion, factors, remainders = Expansion(algebra, H_VANISHES), [], []
    for factor in sp.Mul.make_args(formula):
        base, exponent = factor.as_base_exp()
        if base == h or not base.xreplace({h: sp.exp(-L)}).has(sp.exp):
            factors.append(factor)
            continue
        try:
            series = expansion.series(base)
            lead = algebra.leading(series)
        except (Imprecise, CannotDerive):
            return None
        relative = series.scaled(1, lead.monomial**-1)
        kept = Series({m: c for m, c in relative.terms.items() if m.is_power_log})
        factors.append(lead.monomial.at(1 / h) ** exponent * kept.at(1 / h) ** exponent)
        left_out = [abs(c) * m.at(1 / h) for m, c in relative.terms.items() if not m.is_power_log]
        left_out += [error.at(1 / h) for error in relative.errors]
        remainders += [size / abs(lead.coefficient) for size in left_out]
    product, *errors = (LogFormula(x, may_expand=False) for x in (sp.Mul(*factors), *remainders))
    return product, errors
