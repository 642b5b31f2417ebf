"""What is known about the parameters, and the signs that follow from it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import sympy as sp
from sympy.core.evalf import PrecisionExhausted

from ..errors import CannotDerive
from .inequalities import Inequality, prove_conflict
from .polynomials import fraction, normal, variables

# A derivation gives up after this many steps, each about one comparison of two monomials.
# The count does not depend on the machine, so neither does the answer.
MAX_EFFORT = 120_000
COST_OF_A_PROOF = 10  # for each inequality that takes part
OPERATIONS_A_STEP = 100  # of the search for a proof, which is long only for products of symbols

SIGNS = {">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}}

Result = TypeVar("Result")


class Split(Exception):
    """The facts allow `expression` each of these signs."""

    def __init__(self, expression: sp.Expr, signs: list[int]) -> None:
        self.expression, self.signs = expression, signs


class TooHard(CannotDerive):
    """The whole derivation is past the limit of effort, whichever case it was in."""


def outcome_of(derive: Callable[..., Result], *arguments: object) -> Result | CannotDerive:
    """Return the result or the refusal of one part of a derivation. `TooHard` ends all of it."""
    try:
        return derive(*arguments)
    except TooHard:
        raise
    except CannotDerive as refusal:
        return refusal


def extreme(kind: type, candidates: Iterable[sp.Expr], sign: Callable[[sp.Expr], int]) -> sp.Expr:
    """Return the candidate that `kind`, Min or Max, picks if differences have this `sign`."""
    best, *rivals = sorted(candidates, key=lambda x: x.is_number)  # so that cases read s <= 2
    for rival in rivals:
        if sign(best - rival) == (-1 if kind is sp.Max else 1):
            best = rival
    return best


class Effort:
    """The steps taken so far, over all the cases of one derivation."""

    def __init__(self) -> None:
        self.spent = 0
        self._exponents: set[sp.Expr] = set()

    def compare(self, exponents: Iterable[sp.Expr]) -> None:
        """Count one comparison, and the factoring of each exponent that it is the first to meet."""
        new = set(exponents) - self._exponents
        self._exponents |= new
        sizes = (sum(part.is_Symbol for part in sp.preorder_traversal(x)) for x in new)
        self.spend(1 + sum(size**2 for size in sizes))

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > MAX_EFFORT:
            raise TooHard(
                "the derivation needs too many terms or cases; give some symbols values, "
                "or narrow them with `assume`"
            )


@dataclass(frozen=True)
class Facts:
    """Inequalities between parameters. An equality eliminates a symbol instead."""

    inequalities: tuple[Inequality, ...] = ()
    nonzero: tuple[sp.Expr, ...] = ()
    bindings: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()
    effort: Effort = field(default_factory=Effort)
    _signs: dict[sp.Expr, list[int]] = field(default_factory=dict, init=False)

    def apply(self, expression: sp.Expr) -> sp.Expr:
        """Return `expression` without the symbols that equalities have eliminated."""
        for name, value in self.bindings:
            expression = expression.xreplace({name: value})
        if self.bindings and expression.has(sp.nan, sp.zoo):
            raise CannotDerive("the formula divides by zero")
        return expression

    def given(self, expression: sp.Expr, signs: Iterable[int]) -> "Facts":
        """Return these facts, and also that `expression` has one of `signs`."""
        signs = set(signs)
        numerator, denominator = fraction(self.apply(expression))
        if signs == {-1, 1}:
            narrowed = replace(self, nonzero=(*self.nonzero, numerator))
        elif signs == {0}:
            narrowed = self if numerator == 0 else self._eliminate(numerator)
        else:
            factors = [*sp.Mul.make_args(numerator), *sp.Mul.make_args(denominator)]
            product = sum(signs) * sp.Mul(*(self.known_sign(x) or x for x in factors))
            narrowed = replace(self, inequalities=(*self.inequalities, (product, 0 not in signs)))
        narrowed._signs.update((x, s) for x, s in self._signs.items() if s in ([1], [-1]))
        if signs in ({1}, {-1}):  # so that no question is asked twice, proof or no proof
            narrowed._signs[expression] = list(signs)
        return narrowed

    def _eliminate(self, zero: sp.Expr) -> "Facts":
        for name in sorted(zero.free_symbols, key=lambda x: (bool(x.is_positive), x.name)):
            slope = normal(zero.diff(name))
            if slope.has(name) or not self.known_sign(slope):
                continue
            value = normal(-zero.xreplace({name: sp.S.Zero}) / slope)
            facts = Facts(bindings=(*self.bindings, (name, value)), effort=self.effort)
            if name.is_positive:
                facts = facts.given(name, {1})
            for expression, strict in self.inequalities:
                facts = facts.given(expression, {1} if strict else {0, 1})
            return replace(facts, nonzero=tuple(map(facts.apply, self.nonzero)))
        raise CannotDerive(f"the boundary {zero} = 0 cannot be solved for a symbol; give values")

    def are_consistent(self) -> bool:
        return 0 not in self.nonzero and not self._excludes()

    def sign(self, constant: sp.Expr) -> int:
        """Return -1, 0 or 1, or raise `Split` if the facts leave it open."""
        if constant.is_Rational:
            return (constant.p > 0) - (constant.p < 0)
        if constant.is_Mul:
            return math.prod(map(self.sign, constant.args))
        if constant.is_Pow:
            base = self.sign(constant.base)
            if base == 0 and self.sign(constant.exp) <= 0:
                raise CannotDerive("the formula divides by zero")
            if base < 0 and not constant.exp.is_Integer:
                raise CannotDerive(f"{constant} is not real")
            return -1 if base < 0 and constant.exp.is_odd else abs(base)
        if isinstance(constant, sp.exp):
            return 1
        if isinstance(constant, sp.log):
            return self.sign(constant.args[0] - 1)
        if isinstance(constant, sp.gamma) and self.sign(constant.args[0]) > 0:
            return 1
        if constant.is_Add and (factored := normal(constant)) != constant:
            return self.sign(factored)
        if constant.is_number:
            return _sign_of_number(constant)
        if constant not in self._signs:
            self._signs[constant] = self._possible_signs(constant)
        signs = self._signs[constant]
        if signs in ([1], [-1]):
            return signs[0]
        raise Split(constant, signs)

    def known_sign(self, constant: sp.Expr) -> int | None:
        """Return the sign, or None where `sign` would split."""
        try:
            return self.sign(constant)
        except Split:
            return None

    def holds(self, condition: sp.Basic) -> bool:
        """Decide a condition on the parameters, splitting if need be."""
        if condition.is_Relational:
            return self.sign(self.resolve(condition.lhs - condition.rhs)) in SIGNS[condition.rel_op]
        return bool(condition.func(*map(self.holds, condition.args)))

    def resolve(self, constant: sp.Expr) -> sp.Expr:
        """Return a constant with each Min, Max, Abs and Piecewise replaced by its branch."""
        if not constant.has(sp.Min, sp.Max, sp.Abs, sp.Piecewise):
            return constant
        if isinstance(constant, sp.Abs):
            inner = self.resolve(constant.args[0])
            return self.sign(inner) * inner
        if isinstance(constant, sp.Min | sp.Max):
            return extreme(constant.func, map(self.resolve, constant.args), self.sign)
        if isinstance(constant, sp.Piecewise):
            for value, condition in constant.args:
                if self.holds(condition):
                    return self.resolve(value)
            raise CannotDerive(f"no piece of {constant} applies")
        return constant.func(*map(self.resolve, constant.args))

    def _possible_signs(self, constant: sp.Expr) -> list[int]:
        if constant.is_positive or constant.is_negative:
            return [1 if constant.is_positive else -1]
        constant = constant.xreplace({x: sp.Rational(x) for x in constant.atoms(sp.Float)})
        for sign in (1, -1):
            if self._excludes((-sign * constant, False)):
                return [sign]
        signs = [sign for sign in (-1, 1) if not self._excludes((sign * constant, True))]
        is_nonzero = any(normal(x / constant).is_number for x in self.nonzero)
        return signs if is_nonzero and signs else sorted([*signs, 0])

    def _is_power_of_positive(self, constant: sp.Expr) -> bool:
        base, _ = constant.as_base_exp()
        return base != constant and self.known_sign(base) == 1

    def _excludes(self, *extra: Inequality) -> bool:
        system = [*self.inequalities, *extra]
        for unknown in dict.fromkeys(v for p, _ in system for v in variables(p)):
            if unknown.is_number:
                value = sp.Rational(unknown.evalf(30))
                margin = abs(value) / 10**25
                system += [(unknown - value + margin, True), (value + margin - unknown, True)]
            elif unknown.is_positive or self._is_power_of_positive(unknown):
                system.append((unknown, True))
        self.effort.spend(COST_OF_A_PROOF * len(system))
        if not system:
            return False
        proof = prove_conflict(tuple(system))
        self.effort.spend(proof.operations // OPERATIONS_A_STEP)
        return proof.found


def _sign_of_number(number: sp.Expr) -> int:
    try:
        value = number.evalf(5, strict=True, maxn=60 if number.has(sp.CRootOf) else 2000)
    except PrecisionExhausted:
        if sp.expand_log(number) == 0:
            return 0
        raise CannotDerive(f"cannot tell whether {number} is zero") from None
    if not value.is_real:
        raise CannotDerive(f"{number} is not real")
    return int(sp.sign(value))
