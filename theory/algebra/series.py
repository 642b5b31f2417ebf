"""Sums of monomials that know the size of what was left out.

Because the remainder is carried through every operation, a leading term is either certain or
raises `Imprecise`, and `refine` then starts again with more terms.
"""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import sympy as sp

from ..errors import CannotDerive
from . import constants
from .facts import Facts
from .monomials import (
    ONE,
    Key,
    Monomial,
    Term,
    growth,
    known_growth,
    largest,
    maximal,
)

# The lengths of Taylor polynomial to try. The last is the deepest cancellation that is resolved.
ORDERS = (1, 2, 3, 5, 8, 13)

Result = TypeVar("Result")


class Imprecise(Exception):
    """The terms kept so far do not settle the question; the message says what is open."""


@dataclass(frozen=True)
class Series:
    """The sum of `terms`, plus O(e) for each e in `errors`."""

    terms: dict[Monomial, sp.Expr] = field(default_factory=dict)
    errors: tuple[Monomial, ...] = ()

    @staticmethod
    def of(coefficient: sp.Expr | int, monomial: Monomial = ONE) -> "Series":
        return Series({monomial: sp.S(coefficient)} if coefficient != 0 else {})

    def scaled(self, coefficient: sp.Expr | int, monomial: Monomial = ONE) -> "Series":
        if coefficient == 0:
            return Series()
        terms = {m * monomial: c * coefficient for m, c in self.terms.items()}
        return Series(terms, tuple(error * monomial for error in self.errors))

    def at(self, x: sp.Expr) -> sp.Expr:
        return sp.Add(*(c * m.at(x) for m, c in self.terms.items()))


def refine(attempt: Callable[["Algebra"], Result], facts: Facts) -> Result:
    """Run `attempt` with longer and longer series until it is precise enough."""
    for order in ORDERS:
        try:
            return attempt(Algebra(facts, order))
        except Imprecise as error:
            reason = str(error)
    raise CannotDerive(reason)


@dataclass(frozen=True)
class Algebra:
    """Arithmetic on series under `facts`, with Taylor polynomials of `order` terms."""

    facts: Facts
    order: int

    def add(self, *parts: Series) -> Series:
        terms = (item for part in parts for item in part.terms.items())
        return self._gather(terms, (error for part in parts for error in part.errors))

    def multiply(self, *parts: Series) -> Series:
        return functools.reduce(self._times, parts)

    def _times(self, a: Series, b: Series) -> Series:
        self.facts.effort.spend(len(a.terms) * len(b.terms))
        terms = ((m * k, c * d) for m, c in a.terms.items() for k, d in b.terms.items())
        errors = [e * m for p, q in ((a, b), (b, a)) for e in p.errors for m in self._sizes(q)]
        return self._gather(terms, errors)

    def _sizes(self, series: Series) -> list[Monomial]:
        return maximal([*series.terms, *series.errors], self.facts)

    def _gather(
        self, terms: Iterable[tuple[Monomial, sp.Expr]], errors: Iterable[Monomial]
    ) -> Series:
        """Add like terms, and leave to the remainder those that it hides or that are too many."""
        totals: dict[Monomial, sp.Expr] = {}
        for monomial, coefficient in terms:
            totals[monomial] = totals.get(monomial, 0) + coefficient
        errors = maximal(errors, self.facts)
        totals = {
            monomial: coefficient
            for monomial, coefficient in totals.items()
            if coefficient != 0
            and all(known_growth(monomial / e, self.facts) in (1, None) for e in errors)
        }
        room = 2 * self.order + 4
        if len(totals) <= room:
            return Series(totals, tuple(errors))
        kept: dict[Monomial, sp.Expr] = {}
        while totals and len(kept) < room:
            kept |= {monomial: totals.pop(monomial) for monomial in maximal(totals, self.facts)}
        return Series(kept, tuple(maximal([*errors, *totals], self.facts)))

    def leading(self, series: Series) -> Term:
        """Return the term to which the series is equivalent; its coefficient is 0 if it is 0."""
        # An open comparison with the remainder is better settled by more terms than by cases.
        compare = growth if self.order == ORDERS[-1] else known_growth
        terms = dict(series.terms)
        while terms:
            top = largest(terms, self.facts)
            if any(compare(top / error, self.facts) != 1 for error in series.errors):
                break
            ties = [m for m in terms if m == top or known_growth(m / top, self.facts) == 0]
            coefficient = sp.Add(*map(terms.pop, ties))
            if self.facts.sign(coefficient):
                return Term(coefficient, top)
        if series.errors:
            raise Imprecise(f"its first {ORDERS[-1]} orders cancel, so no leading term was found")
        return Term(sp.S.Zero, ONE)

    def sign(self, series: Series) -> int:
        """Return the sign that the series has for all large x."""
        return self.facts.sign(self.leading(series).coefficient)

    def parts(self, series: Series) -> tuple[dict[Monomial, sp.Expr], sp.Expr, Series]:
        """Return the terms that grow, the constant, and the rest, which vanishes."""
        if any(growth(error, self.facts) >= 0 for error in series.errors):
            raise Imprecise("an exponent or argument is not known to within o(1)")
        groups: dict[int, dict[Monomial, sp.Expr]] = {-1: {}, 0: {}, 1: {}}
        for monomial, coefficient in series.terms.items():
            groups[growth(monomial, self.facts)][monomial] = coefficient
        return groups[1], sp.Add(*groups[0].values()), Series(groups[-1], series.errors)

    def taylor(self, coefficient: Callable[[int], sp.Expr], small: Series) -> Series:
        """Return the sum of coefficient(j)·small^j, for a series that vanishes."""
        remainder = Series(errors=tuple(size**self.order for size in self._sizes(small)))
        total, power = [Series.of(coefficient(0)), remainder], Series.of(1)
        for j in range(1, self.order if remainder.errors else 0):
            power = self.add(self.multiply(power, small), remainder)
            total.append(power.scaled(coefficient(j)))
        return self.add(*total)

    def _relative(self, series: Series) -> tuple[Term, Series]:
        """Write the series as term·(1 + small)."""
        lead = self.leading(series)
        if lead.coefficient == 0:
            raise CannotDerive("it divides by zero, or takes the logarithm of zero")
        ratio = series.scaled(*lead.inverse())
        rest = {m: c for m, c in ratio.terms.items() if known_growth(m, self.facts) not in (0, 1)}
        return lead, Series(rest, ratio.errors)

    def power(self, series: Series, exponent: sp.Expr) -> Series:
        if exponent.is_Integer and 0 < exponent <= 2 + self.order:
            return self.multiply(*[series] * int(exponent))
        if series == Series() and self.facts.sign(exponent) > 0:
            return series
        lead, small = self._relative(series)
        sign = self.facts.sign(lead.coefficient)
        if sign < 0 and not exponent.is_Integer:
            raise CannotDerive("it takes a fractional power of something negative")
        scale = sign**exponent * constants.raised(lead.coefficient, exponent, self.facts)
        binomial = self.taylor(lambda j: sp.ff(exponent, j) / sp.factorial(j), small)
        return binomial.scaled(scale, lead.monomial**exponent)

    def log(self, series: Series) -> Series:
        lead, small = self._relative(series)
        if self.facts.sign(lead.coefficient) < 0:
            raise CannotDerive("it takes the logarithm of something negative")
        constant = constants.logarithm(lead.coefficient, self.facts)
        rest = self.taylor(lambda j: sp.Rational(-((-1) ** j), j) if j else constant, small)
        return self.add(Series(lead.monomial.log()), rest)

    def exp(self, series: Series) -> Series:
        large, constant, small = self.parts(series)
        powers: dict[Key, sp.Expr] = {m.level - 1 if m.level else m: c for m, c in large.items()}
        rest = self.taylor(lambda j: 1 / sp.factorial(j), small)
        return rest.scaled(constants.exponential(constant), Monomial(powers))
