"""From the comparisons that a user assumes to `Facts`, and from a sign back to a comparison."""

import re
from collections.abc import Iterable, Mapping, Sequence

import sympy as sp

from ..errors import FormulaError
from ..formulas.arguments import parse_number
from ..formulas.parsing import Formula, parse
from ..formulas.printing import show
from ..formulas.symbols import symbol
from .facts import SIGNS, Facts

Assumptions = Formula | Iterable[Formula] | None

_SEPARATOR = re.compile(r"[,;](?![^()]*\))")


def read_assumptions(assume: Assumptions, variables: Iterable[sp.Symbol]) -> list[sp.Rel]:
    """Return the comparisons in a formula, a list of them, or text with commas between them."""
    if assume is None:
        return []
    if isinstance(assume, str):
        formulas = [part for part in _SEPARATOR.split(assume) if part.strip()]
    elif isinstance(assume, list | tuple | set):
        return [x for part in assume for x in read_assumptions(part, variables)]
    else:
        formulas = [assume]
    relations = []
    for formula in formulas:
        for relation in sp.ordered(sp.And.make_args(_condition(formula))):
            if relation is sp.false:
                raise FormulaError(
                    f"the assumption {formula} cannot hold; n, h, k, d, s, r and sigma are positive"
                )
            if relation is not sp.true:
                if not relation.is_Relational or relation.has(*variables):
                    raise FormulaError(
                        f"cannot assume {relation}: compare parameters alone, and join with `and`"
                    )
                relations.append(relation)
    return relations


def declared_signs(*formulas: Formula) -> list[sp.Rel]:
    """Return what users' own sympy symbols declare, which `parse` replaces by plain ones."""
    relations = set()
    for formula in formulas:
        for own in getattr(formula, "free_symbols", ()):
            for relation in (sp.Gt, sp.Lt, sp.Ge, sp.Le):
                if relation(own, 0) is sp.true:
                    relations.add(relation(parse(own), 0))
                    break
    return list(sp.ordered(relations - {sp.true}))


def _condition(formula: Formula) -> sp.Basic:
    condition = parse(formula)
    if isinstance(condition, sp.Expr):
        raise FormulaError(f"an assumption is a comparison such as beta > -1, got {formula}")
    return condition


def facts_from(relations: Iterable[sp.Rel], positive: Iterable[sp.Expr]) -> tuple[Facts, list]:
    """Return the facts that follow, and all the comparisons that they rest on.

    Each constant in `positive` multiplies something that cannot be negative, such as a
    density. Its factors are taken to be positive rather than split into cases.
    """
    facts, relations = Facts(), list(relations)
    for relation in relations:
        facts = facts.given(relation.lhs - relation.rhs, SIGNS[relation.rel_op])
    if not facts.are_consistent():
        raise FormulaError(f"the assumptions {', '.join(map(str, relations))} cannot all hold")
    for constant in positive:
        factors = sp.Mul.make_args(facts.apply(constant))
        if any(factor.is_negative for factor in factors):
            continue
        for base, exponent in (factor.as_base_exp() for factor in factors):
            if not exponent.is_even and facts.known_sign(base) is None:
                with_it = facts.given(base, {1})
                if with_it.are_consistent():
                    facts = with_it
                    relations.append(comparison(base, {1}))
    return facts, relations


def read_values(
    values: Mapping[str, Formula], needed: Iterable[sp.Symbol], assumed: Sequence[sp.Rel]
) -> dict[sp.Symbol, sp.Expr]:
    """Return a number for each needed symbol, from `values` or from an assumed equality."""
    given = {symbol(name): parse_number(value, name) for name, value in values.items()}
    for name, value in given.items():
        if name.is_positive and not value.is_positive:
            raise FormulaError(f"{name} must be positive, got {value}")
    stated, _ = facts_from(assumed, ())
    found = {x: given.get(x, stated.apply(x).xreplace(given)) for x in needed}
    if missing := sorted(x.name for x, value in found.items() if not value.is_number):
        example = ", ".join(f"{name}=1" for name in missing)
        raise FormulaError(f"give a number for every symbol, such as {example}")
    for assumption in assumed:
        if assumption.xreplace(given | found) is sp.false:
            raise FormulaError(f"these values break the assumption {show(assumption)}")
    return found


def comparison(expression: sp.Expr, signs: set[int]) -> sp.Basic:
    """Return `expression` having one of `signs` as people write it: s < 2, not 2 - s > 0."""
    if len(signs) == 3:
        return sp.true
    operator = next(op for op, allowed in SIGNS.items() if allowed == signs)
    constant, rest = expression.as_coeff_Add()
    terms = sp.Add.make_args(rest)
    right = [-term for term in terms if term.could_extract_minus_sign()]
    if len(right) == len(terms):
        return comparison(-expression, {-sign for sign in signs})
    left = rest + sp.Add(*right)
    scale = left.as_coeff_Mul()[0]
    return sp.Rel(left / scale, (sp.Add(*right) - constant) / scale, operator)
