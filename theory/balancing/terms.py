"""Take an error bound apart into terms, each a function of n times one of the tuning parameter."""

import itertools
from dataclasses import dataclass

import sympy as sp

from ..algebra.facts import Facts
from ..errors import CannotDerive
from ..formulas.powers import power
from ..formulas.symbols import n

MAX_TERMS = 64


@dataclass(frozen=True)
class BoundTerm:
    """A term that is of the order of in_n · in_tuning, unless it has no such form.

    A logarithm of both variables, such as log(n/k), counts as log(n). That is right unless its
    argument is slowly varying at the optimum, which `balance` checks afterwards.
    """

    formula: sp.Expr
    in_n: sp.Expr | None
    in_tuning: sp.Expr | None


def split_bound(bound: sp.Expr, tuning: sp.Symbol, facts: Facts) -> list[BoundTerm]:
    """Return terms whose sum is of the same order as the bound."""
    terms = []
    for formula in _summands(bound, tuning, facts):
        mixed = {log: sp.log(n) for log in formula.atoms(sp.log) if log.has(n) and log.has(tuning)}
        factors = _separate(formula.xreplace(mixed), tuning)
        terms.append(BoundTerm(formula, *(factors or (None, None))))
    return terms


def _summands(formula: sp.Expr, tuning: sp.Symbol, facts: Facts) -> list[sp.Expr]:
    """Multiply out, using (a + b)^p ≍ a^p + b^p ≍ max(a, b)^p for positive a, b and p."""
    parts = [formula]
    if not formula.has(tuning):
        return parts
    if formula.is_Add or isinstance(formula, sp.Max):
        is_difference = any(term.could_extract_minus_sign() for term in formula.args)
        if formula.has(n) or not is_difference:
            parts = [part for term in formula.args for part in _summands(term, tuning, facts)]
    elif formula.is_Mul:
        choices = itertools.product(*(_summands(x, tuning, facts) for x in formula.args))
        parts = [sp.Mul(*factors) for factors in itertools.islice(choices, MAX_TERMS + 1)]
    elif formula.is_Pow and not formula.exp.has(n, tuning):
        bases = _summands(formula.base, tuning, facts)
        if len(bases) > 1 and facts.sign(facts.resolve(formula.exp)) > 0:
            parts = [power(base, formula.exp) for base in bases]
    if len(parts) > MAX_TERMS:
        raise CannotDerive(f"the bound has more than {MAX_TERMS} terms when multiplied out")
    return parts


def _separate(formula: sp.Expr, tuning: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    if not formula.has(n):
        return sp.S.One, formula
    if not formula.has(tuning):
        return formula, sp.S.One
    if formula.is_Mul:
        pairs = [pair for factor in formula.args if (pair := _separate(factor, tuning))]
        if len(pairs) == len(formula.args):
            return sp.Mul(*(a for a, _ in pairs)), sp.Mul(*(b for _, b in pairs))
    if not formula.is_Pow or formula.exp.has(n, tuning):
        return None
    bases = _separate(formula.base, tuning)
    return bases and (power(bases[0], formula.exp), power(bases[1], formula.exp))
