"""Find the optimum of one bound, under facts that settle every sign.

Each term rises, falls or stays level as the parameter moves towards 0 or infinity. No choice
beats the point where a rising and a falling term cross, and the worst such crossing is
attained. The optimum is then put back into every term, as a check.
"""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import sympy as sp

from ..algebra import constants
from ..algebra.calculus import Root, invert
from ..algebra.expansion import N_GROWS, Expansion, leading_term
from ..algebra.facts import Facts, outcome_of
from ..algebra.monomials import ONE, Monomial, Term, X, growth, index, known_growth, largest
from ..algebra.series import Algebra, Imprecise, Series, refine
from ..errors import CannotDerive
from ..formulas.printing import show
from ..formulas.symbols import k, n
from ..working import Step
from .optimum import Balance
from .terms import BoundTerm, split_bound


class _Order(NamedTuple):
    """The order of a term: a monomial in n times one in x, the parameter or its reciprocal."""

    formula: sp.Expr
    in_n: Monomial
    in_x: Monomial


class _Crossing(NamedTuple):
    rising: _Order
    falling: _Order
    height: Monomial


class _End(NamedTuple):
    """The terms by what they do as x grows, where x is the parameter to the power `direction`."""

    direction: int
    rising: list[_Order]
    falling: list[_Order]
    level: list[_Order]


class Search:
    """One bound under one set of facts."""

    def __init__(
        self, bound: sp.Expr, tuning: sp.Symbol, facts: Facts, keep_constants: bool
    ) -> None:
        self.bound, self.tuning, self.facts = bound, tuning, facts
        self.keep_constants = keep_constants
        self.terms = split_bound(bound, tuning, facts)
        self.steps: list[Step] = []

    def solve(self) -> Balance:
        ends, refusals = [], []
        for direction in (1, -1):
            end = outcome_of(self.end, direction)
            if isinstance(end, CannotDerive):  # such as log(1/h), which is negative for large h
                refusals.append(end)
                continue
            if direction == 1:
                end = self.better_end(end)
            ends.append(end)
            if end.falling and not end.rising:
                if (self.tuning, direction) == (k, -1):
                    break  # a number of neighbours cannot fall below 1
                self.refuse_unbounded(end.direction)
            if self.crosses(end):
                return self.cross(end)
        if not ends:
            raise refusals[0]
        return self.stay(ends[-1])

    def end(self, direction: int) -> _End:
        orders = [self.order(term, direction) for term in self.terms if term.in_n]
        trends = [(term, growth(term.in_x, self.facts)) for term in orders]
        return _End(direction, *([x for x, trend in trends if trend == t] for t in (1, -1, 0)))

    def better_end(self, large: _End) -> _End:
        """Prefer small values if they give a lower bound.

        They can if a term levels off, as min(h, 1) does, or falls at both ends, as 1/log(h)^2 does.
        """
        levels_off = any(term.formula.has(self.tuning) for term in large.level)
        falls_slowly = any(index(term.in_x, self.facts) == 0 for term in large.falling)
        if levels_off or (falls_slowly and self.tuning != k and large.rising):
            small = outcome_of(self.end, -1)
            if isinstance(small, _End) and small.rising and self.crosses(small):
                if not (floors := self.floors(large)):
                    return large
                if_small, if_large = (largest(x, self.facts) for x in (self.floors(small), floors))
                if growth(if_small / if_large, self.facts) < 0:
                    return small
        return large

    def floors(self, end: _End) -> list[Monomial]:
        """Return the orders that no choice at this end gets below."""
        return [x.height for x in self.crossings(end)] + [x.in_n for x in end.level]

    def stay(self, end: _End) -> Balance:
        """Conclude that the best parameter is a constant, since neither end improves on one."""
        if not end.rising and not end.falling:
            self.refuse_unbounded(end.direction)
        self.steps.append(Step("Nothing is gained by letting {} change with n.", self.tuning))
        rate = largest((x.in_n for x in end.rising + end.falling + end.level), self.facts)
        if not refine(lambda algebra: self.check(algebra, Series.of(1), rate), self.facts):
            raise CannotDerive(f"the bound has no optimum as {self.tuning} tends to 0 or infinity")
        for term in self.terms:
            if term.in_tuning and self.may_vanish(term.in_tuning):
                raise CannotDerive(
                    f"the term {show(term.formula)} may vanish at a fixed {self.tuning}, "
                    "so orders of magnitude do not decide the optimum"
                )
        return self.report(sp.S.One, rate, None)

    def may_vanish(self, factor: sp.Expr) -> bool:
        """Could it be 0 somewhere, as (h - 2)^2 is?"""
        _, varying = factor.as_independent(self.tuning, as_Add=False)
        if self.tuning == k:  # a number of neighbours is at least 1
            varying = varying.xreplace({k: k + 1})
        bases = (part.as_base_exp()[0] for part in sp.Mul.make_args(varying))
        return not all(base.is_positive or not base.has(self.tuning) for base in bases)

    def refuse_unbounded(self, direction: int) -> None:
        for term in self.terms:
            if term.in_n is None:
                raise CannotDerive(self.inseparable(term))
        limit = "infinity" if direction > 0 else "0"
        raise CannotDerive(
            f"the bound has no optimum: no term rises as {self.tuning} tends to {limit}"
        )

    def inseparable(self, term: BoundTerm) -> str:
        return (
            f"the term {show(term.formula)} matters at the optimum, and is not of the order of "
            f"a function of n times a function of {self.tuning}"
        )

    def crosses(self, end: _End) -> bool:
        return any(self.starts_above(term, end.rising) for term in end.falling)

    def starts_above(self, term: _Order, others: list[_Order]) -> bool:
        return all(growth(term.in_n / other.in_n, self.facts) > 0 for other in others)

    def order(self, term: BoundTerm, direction: int) -> _Order:
        def leading(factor: sp.Expr, values: dict[sp.Symbol, Series]) -> Term:
            found = outcome_of(leading_term, factor, values, self.facts)
            if isinstance(found, CannotDerive):
                raise CannotDerive(f"cannot expand the term {show(term.formula)}: {found}")
            return found

        in_n = leading(term.in_n, N_GROWS)
        in_x = leading(term.in_tuning, {self.tuning: Series.of(1, X**direction)})
        if self.facts.sign(in_n.coefficient * in_x.coefficient) <= 0:
            raise CannotDerive(f"the term {show(term.formula)} of the bound is not positive")
        return _Order(term.formula, in_n.monomial, in_x.monomial)

    def crossings(self, end: _End) -> list[_Crossing]:
        return [
            _Crossing(up, down, refine(functools.partial(_height, up, down), self.facts))
            for up, down in itertools.product(end.rising, end.falling)
            if self.starts_above(down, [up])
        ]

    def cross(self, end: _End) -> Balance:
        facts, tuning = self.facts, self.tuning
        direction, rising, falling, level = end
        crossings = self.crossings(end)
        height = largest((crossing.height for crossing in crossings), facts)
        rate = largest([height, *(term.in_n for term in level)], facts)

        grow, shrink = (
            sp.Add(*(term.formula for term in terms)) for terms in (rising, falling)[::direction]
        )
        self.steps.append(Step("As {} grows, {} rises and {} falls.", tuning, grow, shrink))
        if level:
            floor = sp.Add(*(term.formula for term in level))
            verb = "is no larger than the rest" if rate == height else "sets the rate"
            self.steps.append(Step(f"No choice lowers {{}}, which {verb}.", floor))
        # A term as slow as a logarithm crosses several others at one height, in different places.
        highest = [crossing for crossing in crossings if crossing.height == height]
        attempt = functools.partial(self.first_to_attain, highest, direction, rate)
        return refine(attempt, facts)

    def first_to_attain(
        self, crossings: list[_Crossing], direction: int, rate: Monomial, algebra: Algebra
    ) -> Balance:
        for crossing in crossings:
            rising, falling, _ = crossing
            root = _meeting(rising, falling, algebra)
            is_plain = rising.in_x.is_power_log and falling.in_x.is_power_log
            x = Series.of(1, root.leading(X).monomial)
            if not is_plain:  # in an exponent, the constant and the next terms matter too
                x = Series(root.value(X).terms)
            optimum = algebra.power(x, sp.Integer(direction))
            # The only highest crossing attains the rate, so it needs no cases to show that.
            compare = known_growth if is_plain and len(crossings) == 1 else growth
            if not (sizes := self.check(algebra, optimum, rate, compare)):
                continue
            sentence = "The optimum is where {} is of the order of {}."
            self.steps.append(Step(sentence, rising.formula, falling.formula))
            if not is_plain:
                return self.report(x.at(n) ** direction, rate, None)
            wanted = self.keep_constants
            factors = self.best_constants(crossing, direction, sizes, rate) if wanted else None
            return self.report(optimum.at(n), rate, factors)
        raise Imprecise("the optimum was not found precisely enough to attain the rate")

    def check(
        self, algebra: Algebra, optimum: Series, rate: Monomial, compare: Callable = growth
    ) -> dict[sp.Expr, Term]:
        """Return the size of each term at the optimum, or nothing if `rate` is not attained."""
        facts = self.facts
        expansion = Expansion(algebra, {**N_GROWS, self.tuning: optimum})
        sizes = {term.formula: expansion.leading(term.formula) for term in self.terms}
        for term in self.terms:
            size = sizes[term.formula]
            if facts.sign(size.coefficient) <= 0:
                raise CannotDerive(f"the term {show(term.formula)} is not positive at the optimum")
            if term.in_n is None:
                if growth(size.monomial / rate, facts) > 0:
                    raise CannotDerive(self.inseparable(term))
            elif expansion.leading(term.in_n * term.in_tuning).monomial != size.monomial:
                raise CannotDerive(self.inseparable(term))
        return {} if any(compare(x.monomial / rate, facts) == 1 for x in sizes.values()) else sizes

    def report(
        self, optimum: sp.Expr, rate: Monomial, factors: tuple[sp.Expr, sp.Expr] | None
    ) -> Balance:
        exponent = index(rate, self.facts)
        conclusion = "So the best {} is of order {}, and the bound of order {}: exponent {}."
        steps = [*self.steps, Step(conclusion, self.tuning, optimum, rate.at(n), exponent)]
        minimiser = minimum = None
        if factors:
            minimiser, minimum = factors[0] * optimum, factors[1] * rate.at(n)
            sentence = "With their constants, the best {} is {} and the minimum is {}."
            steps.append(Step(sentence, self.tuning, minimiser, minimum))
        return Balance(
            optimum=optimum,
            rate=rate.at(n),
            exponent=exponent,
            minimiser=minimiser,
            minimum=minimum,
            steps=tuple(steps),
        )

    def best_constants(
        self, crossing: _Crossing, direction: int, sizes: dict[sp.Expr, Term], rate: Monomial
    ) -> tuple[sp.Expr, sp.Expr] | None:
        """Minimise A·c^a + B·c^-b over the factor c of the optimum, if that is the whole bound."""
        facts, pair = self.facts, (crossing.rising, crossing.falling)
        a, b = index(crossing.rising.in_x, facts), -index(crossing.falling.in_x, facts)
        deciding = {formula for formula, size in sizes.items() if size.monomial / rate == ONE}
        is_plain_sum = all(term.formula in sp.Add.make_args(self.bound) for term in pair)
        if deciding != {term.formula for term in pair} or not is_plain_sum or 0 in (a, b):
            return None
        A, B = (sizes[term.formula].coefficient for term in pair)
        ratio = b * B / (a * A)
        least = A * (a + b) / b * constants.raised(ratio, a / (a + b), facts)
        factor = constants.raised(ratio, direction / (a + b), facts)
        return factor, constants.raised(least, sp.S.One, facts)


def _meeting(rising: _Order, falling: _Order, algebra: Algebra) -> Root:
    return invert(rising.in_x / falling.in_x, Series.of(1, falling.in_n / rising.in_n), algebra)


def _height(rising: _Order, falling: _Order, algebra: Algebra) -> Monomial:
    """Return the order of two terms where they are equal, read off the one that varies less."""
    steadier = rising if rising.in_x.is_power_log else falling
    return steadier.in_n * _meeting(rising, falling, algebra).leading(steadier.in_x).monomial
