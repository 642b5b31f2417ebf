"""Derive once for each sign that the assumptions leave open, and gather the answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import sympy as sp

from ..errors import CannotDerive
from .assumptions import comparison
from .facts import SIGNS, Effort, Facts, Split, outcome_of
from .polynomials import normal

Answer = TypeVar("Answer")

COST_OF_A_CASE = 400


@dataclass(frozen=True)
class _Fork:
    expression: sp.Expr
    branches: dict[int, Any]  # by sign: a fork, an answer, or the refusal of that case
    boundary: tuple[tuple[sp.Symbol, sp.Expr], ...]  # the substitution that makes the sign 0


class Cases(Generic[Answer]):
    """The answers of one derivation over all values of the parameters."""

    def __init__(self, derive: Callable[[Facts], Answer], facts: Facts) -> None:
        self._facts, self._tree = facts, _explore(derive, facts)
        self._concise: dict[sp.Basic, sp.Basic] = {}
        outcomes = self.merged(lambda _: ())
        if all(isinstance(outcome, CannotDerive) for _, outcome in outcomes):
            raise CannotDerive(
                "; ".join(f"{why}" if c is sp.true else f"if {c}, {why}" for c, why in outcomes)
            )

    def merged(self, key: Callable[[Answer], tuple]) -> list[tuple[sp.Basic, Any]]:
        """Return each condition with its answer or refusal; those with equal keys are joined."""
        outcomes = _fold(self._tree, lambda x: (str(x),) if isinstance(x, CannotDerive) else key(x))
        return [(self._without_redundancy(condition), outcome) for condition, outcome in outcomes]

    def _without_redundancy(self, condition: sp.Basic) -> sp.Basic:
        """Drop each inequality that the others imply, such as s > 1 beside s > 2."""
        if isinstance(condition, sp.And) and condition not in self._concise:
            kept = list(sp.ordered(condition.args))
            bounds = [x for x in kept if x.rel_op not in ("==", "!=")]
            for bound in bounds if len(bounds) > 1 else []:
                facts = replace(self._facts, effort=Effort())
                for x in [*(x for x in bounds if x in kept and x != bound), bound.negated]:
                    facts = facts.given(x.lhs - x.rhs, SIGNS[x.rel_op])
                if not facts.are_consistent():
                    kept.remove(bound)
            self._concise[condition] = sp.And(*kept)
        return self._concise.get(condition, condition)

    def piecewise(self, attribute: str) -> sp.Expr | None:
        """Return one attribute of the answers as one expression; None if no case has it."""
        outcomes = self.merged(lambda answer: (getattr(answer, attribute),))
        pieces = [(getattr(outcome, attribute, None), condition) for condition, outcome in outcomes]
        defined = [(value, condition) for value, condition in pieces if value is not None]
        if len(defined) == len(pieces):
            defined[-1] = (defined[-1][0], sp.true)
        if not defined:
            return None
        # sympy would merge equal pieces, into conditions that can grow exponentially.
        return defined[0][0] if len(pieces) == 1 else sp.Piecewise(*defined, evaluate=False)


def _explore(derive: Callable[[Facts], Any], facts: Facts) -> Any:
    facts.effort.spend(COST_OF_A_CASE)
    try:
        return outcome_of(derive, facts)
    except Split as split:
        expression, signs = split.expression, split.signs
    branches: dict[int, Any] = {}
    boundary: tuple = ()
    for sign in signs:
        narrowed = outcome_of(facts.given, expression, {sign})
        if isinstance(narrowed, CannotDerive):
            branches[sign] = narrowed
            continue
        if sign == 0:
            boundary = narrowed.bindings[-1:]
        if narrowed.are_consistent():
            branches[sign] = _explore(derive, narrowed)
    if not branches:
        return CannotDerive("no values of the parameters meet these conditions")
    return _Fork(expression, branches, boundary)


def _fold(tree: Any, key: Callable[[Any], tuple]) -> list[tuple[sp.Basic, Any]]:
    if not isinstance(tree, _Fork):
        return [(sp.true, tree)]
    folded = {sign: _fold(branch, key) for sign, branch in tree.branches.items()}
    groups: dict[int, set[int]] = {}  # the signs that share the outcomes of each sign
    for sign in sorted(folded, key=lambda sign: sign == 0):
        swap = dict(tree.boundary) if sign == 0 else {}
        own = _signature(folded[sign], key, swap)
        twin = next(
            (other for other in groups if _signature(folded[other], key, swap) == own), sign
        )
        groups.setdefault(twin, set()).add(sign)
    if len(groups) == 1:
        return folded[next(iter(groups))]
    return [
        (sp.And(comparison(tree.expression, signs), condition), outcome)
        for sign, signs in groups.items()
        for condition, outcome in folded[sign]
    ]


def _signature(outcomes: list, key: Callable[[Any], tuple], swap: dict) -> list:
    """Return the conditions and keys after a substitution, in a form fit for comparing."""
    try:
        rows = [[_alike(x, swap) for x in (when, *key(outcome))] for when, outcome in outcomes]
    except (TypeError, CannotDerive):  # a condition or value is undefined on the boundary
        return [object()]
    return [row for row in rows if row[0] is not sp.false]


def _alike(value: Any, swap: dict) -> Any:
    if not isinstance(value, sp.Basic):
        return value
    value = value.xreplace(swap)
    if isinstance(value, sp.Expr) and value.is_rational_function() and value.is_finite is not False:
        return normal(value)
    return value.replace(lambda x: x.is_Pow, lambda x: x.base ** normal(x.exp))
