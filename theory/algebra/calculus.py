"""Differentiate, integrate and invert terms, keeping their constants."""

import contextlib
import itertools
from dataclasses import dataclass

import sympy as sp

from .facts import Facts
from .monomials import (
    ONE,
    VANISHING,
    Monomial,
    Term,
    growth,
    iterated_log,
    leading_log,
)
from .series import Algebra, Imprecise, Series


def derivative(term: Term, facts: Facts) -> Term:
    """Return the leading term of the derivative with respect to log x."""
    level = term.monomial.level
    if level:
        return Term(term.coefficient, Monomial(dict.fromkeys(range(1, level), sp.S.NegativeOne)))
    logarithm = leading_log(term.monomial, facts)
    return term.times(derivative(logarithm, facts)) if logarithm else Term(sp.S.Zero, ONE)


def tail_integral(term: Term, facts: Facts) -> Term | None:
    """Return the leading term of the integral over log x, from x on, or None if it diverges.

    Where a function T falls faster than any power of the variable, its tail is T / -(log T)'.
    Otherwise the logarithm of the variable becomes the variable. This is Karamata's theorem
    for powers, and de Haan's for Γ-varying functions.
    """
    integrand = term.monomial
    for level in itertools.count(1):
        logarithm = leading_log(integrand, facts)
        if logarithm and growth(logarithm.monomial / iterated_log(level + 1), facts) > 0:
            break
        integrand *= iterated_log(level)
    assert logarithm is not None
    if facts.sign(logarithm.coefficient) > 0:
        return None
    decay = derivative(Term(-logarithm.coefficient, logarithm.monomial), facts)
    return term.times(decay.inverse())


@dataclass(frozen=True)
class Root:
    """A value of x that grows with n, known through the series of one iterated logarithm."""

    algebra: Algebra
    level: int
    series: Series

    def value(self, monomial: Monomial) -> Series:
        """Return the series in n of a monomial in x."""
        algebra, level = self.algebra, monomial.level
        if level == self.level:
            return self.series
        if level is not None and level > self.level:
            return algebra.log(self.value(iterated_log(level - 1)))
        return algebra.exp(self.combination(monomial.log()))

    def combination(self, terms: dict[Monomial, sp.Expr]) -> Series:
        return self.algebra.add(*(self.value(m).scaled(c) for m, c in terms.items()))

    def leading(self, monomial: Monomial) -> Term:
        return self.algebra.leading(self.value(monomial))


def invert(monomial: Monomial, target: Series, algebra: Algebra) -> Root:
    """Solve monomial(x) = target(n), where both sides tend to infinity.

    Take logarithms, keep the largest term on the left, and evaluate the others at the previous
    solution. For x^a·l(x) = y the second round gives de Bruijn's x ~ (y / l(y^(1/a)))^(1/a).
    """
    root = _improve(monomial, target, algebra, None)
    for _ in range(min(algebra.order, 5)):
        root = _improve(monomial, target, algebra, root)
    return root


def _improve(monomial: Monomial, target: Series, algebra: Algebra, guess: Root | None) -> Root:
    if monomial.level:
        return Root(algebra, monomial.level, target)
    top = leading_log(monomial, algebra.facts)
    assert top is not None
    others = {m: -c for m, c in monomial.log().items() if m != top.monomial}
    right = algebra.log(target)
    if others:
        correction = Series(errors=(algebra.leading(right).monomial * VANISHING,))
        with contextlib.suppress(Imprecise):  # a rough guess leaves it at "smaller than the rest"
            correction = guess.combination(others) if guess else correction
        right = algebra.add(right, correction)
    return _improve(top.monomial, right.scaled(1 / top.coefficient), algebra, guess)
