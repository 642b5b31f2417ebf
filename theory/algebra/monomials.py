"""The scale of growth as x tends to infinity, and comparison within it.

A monomial is a product of powers of two kinds of factor: the iterated logarithms of x, keyed
by their level (0 for x, 1 for log x, ...), and exponentials of growing monomials, keyed by the
monomial. Its logarithm is then a sum of monomials, whose largest term decides whether it grows.
"""

from collections.abc import Iterable
from typing import NamedTuple, Union

import sympy as sp

from .facts import Facts, Split
from .polynomials import normal

Key = Union[int, "Monomial"]


class Monomial:
    """x^a (log x)^b ... exp(c·M) ..., as a mapping from each factor to its exponent."""

    def __init__(self, powers: dict[Key, sp.Expr]) -> None:
        reduced = ((key, x if x.is_Atom else normal(x)) for key, x in powers.items())
        self.powers: dict[Key, sp.Expr] = {key: x for key, x in reduced if x is not sp.S.Zero}
        self._hash = hash(frozenset(self.powers.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self.powers == other.powers

    def __mul__(self, other: "Monomial") -> "Monomial":
        mine = self.powers
        return Monomial(
            mine | {k: mine[k] + x if k in mine else x for k, x in other.powers.items()}
        )

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**sp.S.NegativeOne

    def __pow__(self, exponent: sp.Expr | int) -> "Monomial":
        return Monomial({key: x * exponent for key, x in self.powers.items()})

    @property
    def level(self) -> int | None:
        """The level of the iterated logarithm that this is, if it is one."""
        if len(self.powers) == 1:
            ((key, exponent),) = self.powers.items()
            if isinstance(key, int) and exponent == 1:
                return key
        return None

    @property
    def is_power_log(self) -> bool:
        return all(isinstance(key, int) for key in self.powers)

    def log(self) -> dict["Monomial", sp.Expr]:
        """Return the logarithm, as the coefficient of each monomial in it."""
        return {_log_of_factor(key): x for key, x in self.powers.items()}

    def at(self, x: sp.Expr) -> sp.Expr:
        """Return the monomial as a sympy expression, for x = n or x = 1/h."""
        factors = []
        for key, exponent in self.powers.items():
            if isinstance(key, Monomial):
                factors.append(sp.exp(exponent * key.at(x)))
            elif key == 0:
                base, direction = x.as_base_exp()
                factors.append(base ** normal(direction * exponent))
            else:
                factors.append(sp.log(iterated_log(key - 1).at(x)) ** exponent)
        return sp.Mul(*factors)


class Term(NamedTuple):
    """A constant times a monomial."""

    coefficient: sp.Expr
    monomial: Monomial

    def times(self, other: "Term") -> "Term":
        return Term(self.coefficient * other.coefficient, self.monomial * other.monomial)

    def inverse(self) -> "Term":
        return Term(1 / self.coefficient, self.monomial**-1)

    def at(self, x: sp.Expr) -> sp.Expr:
        return self.coefficient * self.monomial.at(x)


def iterated_log(level: int) -> Monomial:
    return Monomial({level: sp.S.One})


def _log_of_factor(key: Key) -> Monomial:
    return key if isinstance(key, Monomial) else iterated_log(key + 1)


ONE = Monomial({})
X = iterated_log(0)
# It vanishes more slowly than any formula within the limit of nesting, so O(VANISHING) is o(1).
VANISHING = iterated_log(100) ** -1


def leading_log(monomial: Monomial, facts: Facts) -> Term | None:
    """Return the largest term of the logarithm, or None for the monomial 1."""
    terms = monomial.log()
    if not terms:
        return None
    if monomial.is_power_log:
        top = _log_of_factor(min(key for key in monomial.powers if isinstance(key, int)))
    else:
        top = largest(terms, facts)
    if facts.sign(terms[top]) == 0:  # a number that is zero in disguise
        rest = {key: x for key, x in monomial.powers.items() if _log_of_factor(key) != top}
        return leading_log(Monomial(rest), facts)
    return Term(terms[top], top)


def growth(monomial: Monomial, facts: Facts) -> int:
    """Return 1 if the monomial tends to infinity, -1 if it tends to zero, and 0 if it is 1."""
    facts.effort.compare(monomial.powers.values())
    term = leading_log(monomial, facts)
    return facts.sign(term.coefficient) if term else 0


def known_growth(monomial: Monomial, facts: Facts) -> int | None:
    """Return `growth`, or None where that would split into cases."""
    try:
        return growth(monomial, facts)
    except Split:
        return None


def maximal(monomials: Iterable[Monomial], facts: Facts) -> list[Monomial]:
    """Drop each monomial that is known to be no larger than another."""
    kept: list[Monomial] = []
    for new in dict.fromkeys(monomials):
        orders = [known_growth(new / old, facts) for old in kept]
        if -1 not in orders and 0 not in orders:
            kept = [old for old, order in zip(kept, orders, strict=True) if order is None] + [new]
    return kept


def largest(monomials: Iterable[Monomial], facts: Facts) -> Monomial:
    """Return the largest, splitting into cases only between those that could be."""
    best, *rivals = maximal(monomials, facts)
    for rival in rivals:
        if growth(rival / best, facts) > 0:
            best = rival
    return best


def index(monomial: Monomial, facts: Facts) -> sp.Expr:
    """Return the index of regular variation: the limit of log(monomial) / log(x)."""
    exponential = Monomial({k: x for k, x in monomial.powers.items() if not isinstance(k, int)})
    term = leading_log(exponential, facts)
    if term and growth(term.monomial / iterated_log(1), facts) > 0:
        return facts.sign(term.coefficient) * sp.oo
    return monomial.powers.get(0, sp.S.Zero)
