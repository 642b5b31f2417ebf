"""From a formula to its series."""

import functools

import sympy as sp

from ..errors import CannotDerive
from ..formulas.symbols import h, n
from .facts import SIGNS, Facts, extreme
from .monomials import ONE, Term, X, growth
from .series import Algebra, Imprecise, Series, refine

N_GROWS = {n: Series.of(1, X)}
H_VANISHES = {h: Series.of(1, X**-1)}
# Each switches between formulas, so what holds in a limit need not hold elsewhere.
BRANCHING = (sp.Abs, sp.sign, sp.Heaviside, sp.Min, sp.Max, sp.Piecewise)
# Past this argument their values are astronomical, and sympy's derivatives of them stall.
MAX_ARGUMENT = 1000
_COSTLY = (sp.gamma, sp.uppergamma, sp.expint, sp.erf, sp.erfc, sp.sinh, sp.cosh)

_BOUNDED = Series(errors=(ONE,))
_z = sp.Dummy("z", real=True)


def leading_term(formula: sp.Expr, values: dict[sp.Symbol, Series], facts: Facts) -> Term:
    """Return the term to which `formula` is equivalent when its variables take these values."""
    return refine(lambda algebra: Expansion(algebra, values).leading(formula), facts)


class Expansion:
    """Expands formulas in which each variable stands for a given series."""

    def __init__(self, algebra: Algebra, values: dict[sp.Symbol, Series]) -> None:
        self.algebra, self.facts = algebra, algebra.facts
        self.variables = frozenset(values)
        self.known: dict[sp.Expr, Series] = dict(values)
        self.oscillation: sp.Expr | None = None

    def leading(self, formula: sp.Expr) -> Term:
        try:
            return self.algebra.leading(self.series(formula))
        except Imprecise:
            if self.oscillation is None:
                raise
            raise Imprecise(
                f"{self.oscillation} oscillates for ever, so it is not regularly varying"
            ) from None

    def series(self, formula: sp.Expr) -> Series:
        if formula not in self.known:
            self.facts.effort.spend(1)
            self.known[formula] = self._expand(formula)
        return self.known[formula]

    def _is_constant(self, formula: sp.Expr) -> bool:
        return self.variables.isdisjoint(formula.free_symbols)

    def _expand(self, formula: sp.Expr) -> Series:
        algebra = self.algebra
        if self._is_constant(formula):
            return Series.of(self.facts.resolve(formula))
        match formula.func, formula.args:
            case sp.Add, terms:
                return algebra.add(*map(self.series, terms))
            case sp.Mul, factors:
                return algebra.multiply(*map(self.series, factors))
            case sp.Pow, (base, exponent) if self._is_constant(exponent):
                return algebra.power(self.series(base), self.facts.resolve(exponent))
            case sp.Pow, (base, exponent):
                logarithm = algebra.log(self.series(base))
                return algebra.exp(algebra.multiply(self.series(exponent), logarithm))
            case sp.exp, (argument,):
                return algebra.exp(self.series(argument))
            case sp.log, (argument,):
                return algebra.log(self.series(argument))
            case sp.Abs, (argument,):
                return self.series(argument).scaled(self._sign(argument))
            case sp.sign, (argument,):
                return Series.of(self._sign(argument))
            case sp.Heaviside, (argument, at_zero):
                return Series.of((at_zero, 1, 0)[self._sign(argument)])
            case ((sp.Min | sp.Max), candidates):
                return self.series(extreme(formula.func, candidates, self._sign))
            case sp.Piecewise, pieces:
                for value, condition in pieces:
                    if self._holds(condition):
                        return self.series(value)
                raise CannotDerive("none of its pieces applies in the limit")
            case _, (*orders, argument) if isinstance(formula, sp.Function):
                if all(map(self._is_constant, orders)):
                    return self._function(formula, argument)
        raise CannotDerive(f"no expansion of {formula} is known")

    def _sign(self, formula: sp.Expr) -> int:
        return self.algebra.sign(self.series(formula))

    def _holds(self, condition: sp.Basic) -> bool:
        if condition.is_Relational:
            return self._sign(condition.lhs - condition.rhs) in SIGNS[condition.rel_op]
        return bool(condition.func(*map(self._holds, condition.args)))

    def _function(self, formula: sp.Expr, argument: sp.Expr) -> Series:
        """Expand a function by its Taylor series, unless its argument grows."""
        inner = self.series(argument)
        if any(growth(monomial, self.facts) > 0 for monomial in inner.terms):
            lead = self.algebra.leading(inner)
            if growth(lead.monomial, self.facts) > 0:
                return self._at_infinity(formula, argument, self.facts.sign(lead.coefficient))
        _, limit, small = self.algebra.parts(inner)
        if formula.func in (sp.floor, sp.ceiling):
            if not limit.is_number:
                raise CannotDerive(f"{formula} depends on whether {limit} is a whole number")
            nudge = sp.Rational(self.algebra.sign(small), 2) if limit.is_integer else 0
            return Series.of(formula.func(limit + nudge))
        if formula.func in _COSTLY and limit.is_number and abs(limit) > MAX_ARGUMENT:
            raise CannotDerive(f"the argument of {formula.func} is limited to {MAX_ARGUMENT}")
        function = formula.func(*formula.args[:-1], _z)

        def coefficient(j: int) -> sp.Expr:
            # One derivative more than is used must exist for the remainder to be as claimed.
            values = [_derivative(function, i).xreplace({_z: limit}) for i in (j, j + 1)]
            if any(x.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.Derivative) for x in values):
                raise CannotDerive(
                    f"{formula} is not smooth and real where its argument is {limit}"
                )
            return values[0] / sp.factorial(j)

        return self.algebra.taylor(coefficient, small)

    def _at_infinity(self, formula: sp.Expr, z: sp.Expr, sign: int) -> Series:
        match formula.func, sign:
            case ((sp.sin | sp.cos), _):
                self.oscillation = formula
                return _BOUNDED
            case ((sp.floor | sp.ceiling), _):
                return self.algebra.add(self.series(z), _BOUNDED)
            case ((sp.sinh | sp.cosh | sp.tanh), _):
                return self.series(formula.rewrite(sp.exp, deep=False))
            case sp.atan, _:
                return self.series(sign * sp.pi / 2 - sp.atan(1 / z))
            case ((sp.erf | sp.erfc), _):
                tail = self._upper_gamma(sp.S.Half, z**2).scaled(sign / sp.sqrt(sp.pi))
                if formula.func is sp.erf:
                    return self.algebra.add(Series.of(sign), tail.scaled(-1))
                return self.algebra.add(Series.of(1 - sign), tail)
            case sp.uppergamma, 1:
                return self._upper_gamma(formula.args[0], z)
            case sp.expint, 1:
                order = formula.args[0]
                tail = self._upper_gamma(1 - order, z)
                return self.algebra.multiply(self.series(z ** (order - 1)), tail)
        raise CannotDerive(f"no expansion of {formula} is known for a large argument")

    def _upper_gamma(self, a: sp.Expr, z: sp.Expr) -> Series:
        corrections = self.algebra.taylor(lambda j: sp.ff(a - 1, j), self.series(1 / z))
        front = self.algebra.power(self.series(z), a - 1)
        return self.algebra.multiply(front, self.series(sp.exp(-z)), corrections)


@functools.lru_cache(maxsize=256)
def _derivative(function: sp.Expr, times: int) -> sp.Expr:
    return sp.expand_mul(_derivative(function, times - 1).diff(_z)) if times else function
