"""Polynomials in the parameters: a normal form, and proofs that inequalities conflict.

Anything that is not a sum, a product or a whole power counts as one more variable.
"""

import functools
import itertools
import math
from typing import Any

import sympy as sp

from theory.errors import CannotDerive

# Factoring slows down sharply with the number of terms that an expression could expand to.
MAX_TERMS = 4000
MAX_DEGREE = 24

Inequality = tuple[sp.Expr, bool]  # expression > 0 if the flag is set, else expression >= 0


def variables(expression: sp.Expr) -> list[sp.Expr]:
    """Return the symbols and opaque parts of which `expression` is a rational function."""
    if expression.is_Rational:
        return []
    if expression.is_Add or expression.is_Mul:
        return list(dict.fromkeys(v for part in expression.args for v in variables(part)))
    if expression.is_Pow and expression.exp.is_Integer:
        return variables(expression.base)
    return [expression]


@functools.lru_cache(maxsize=8192)
def normal(expression: sp.Expr) -> sp.Expr:
    """Return a rational function in factored form, so that equal ones look alike."""
    if expression.is_Atom or _is_linear(expression):
        return expression
    unknowns = variables(expression)
    degree = sum(_degrees(expression))
    terms = min(math.comb(degree + len(unknowns), degree), _terms(expression))
    if degree > MAX_DEGREE or terms > MAX_TERMS:
        raise CannotDerive("a constant or exponent is too intricate; give some symbols values")
    masks = {v: _mask(i) for i, v in enumerate(unknowns) if not v.is_Symbol}
    factored = sp.factor(expression.xreplace(masks)).xreplace({m: v for v, m in masks.items()})
    return sp.Mul(*sp.Mul.make_args(factored))


def fraction(expression: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return the numerator and denominator as polynomials in the same variables."""
    factors = sp.Mul.make_args(normal(expression))
    below = [x for x in factors if x.is_Pow and x.exp.is_Integer and x.exp < 0]
    return sp.Mul(*(x for x in factors if x not in below)), sp.Mul(*(1 / x for x in below))


@functools.cache
def _mask(index: int) -> sp.Dummy:
    return sp.Dummy(f"x{index}")


def _is_linear(expression: sp.Expr) -> bool:
    return all(term.as_coeff_Mul()[1].is_Atom for term in sp.Add.make_args(expression))


def _degrees(expression: sp.Expr) -> tuple[int, int]:
    """Bound the degrees of the numerator and the denominator, without expanding."""
    if expression.is_Rational:
        return 0, 0
    if expression.is_Pow and expression.exp.is_Integer:
        above, below = (abs(int(expression.exp)) * x for x in _degrees(expression.base))
        return (above, below) if expression.exp > 0 else (below, above)
    if not (expression.is_Add or expression.is_Mul):
        return 1, 0
    parts = [_degrees(part) for part in expression.args]
    below = sum(b for _, b in parts)
    if expression.is_Mul:
        return sum(a for a, _ in parts), below
    return below + max(a - b for a, b in parts), below


def degree_bound(expression: sp.Expr) -> int:
    """Bound the degree of a rational function, without expanding it."""
    return max(_degrees(expression))


def _terms(expression: sp.Expr) -> int:
    """Estimate how many terms the expanded form has, stopping once it is clearly too many."""
    if expression.is_Pow and expression.exp.is_Integer:
        return min(_terms(expression.base) ** min(abs(int(expression.exp)), 16), MAX_TERMS + 1)
    if expression.is_Add:
        return sum(map(_terms, expression.args))
    return math.prod(map(_terms, expression.args)) if expression.is_Mul else 1


@functools.lru_cache(maxsize=8192)
def conflict(inequalities: tuple[Inequality, ...]) -> bool:
    """Return True if the polynomial inequalities provably have no common solution.

    The proof is a non-negative combination of them that adds up to 0 > 0. For linear ones it
    exists whenever they conflict (Motzkin). For others, products of two are tried as well, and
    a missed proof only leaves a case that can never apply.
    """
    unknowns = list(dict.fromkeys(v for p, _ in inequalities for v in variables(p)))
    masks = {v: _mask(i) for i, v in enumerate(unknowns)}
    ring = _ring(max(len(masks), 1))
    rows = [(_in_ring(p.xreplace(masks), ring.ngens), strict) for p, strict in inequalities]
    degrees = [max(map(sum, p), default=0) for p, _ in rows]
    if max(degrees) > 1:
        pairs = itertools.combinations_with_replacement(zip(rows, degrees, strict=True), 2)
        rows += [(p * q, a and b) for ((p, a), i), ((q, b), j) in pairs if i + j <= max(degrees)]
        rows += [(x**2, False) for x in ring.gens]
    rows.append((ring.one, True))
    monomials = dict.fromkeys(monomial for p, _ in rows for monomial in p)
    cancel = [[int(p.get(monomial, 0)) for p, _ in rows] for monomial in monomials]
    return _can_weight(cancel, [int(strict) for _, strict in rows])


@functools.cache
def _ring(size: int) -> Any:
    return sp.ring([_mask(i) for i in range(size)], sp.QQ)[0]


@functools.lru_cache(maxsize=8192)
def _in_ring(polynomial: sp.Expr, size: int) -> Any:
    """Return a positive multiple of the polynomial that has whole coefficients."""
    return _ring(size)(polynomial).clear_denoms()[1]


def _can_weight(equations: list[list[int]], goal: list[int]) -> bool:
    """Is there w >= 0 with equations·w = 0 and goal·w > 0? The simplex method, Bland's rule."""
    rows = [*equations, goal]

    def pivot(row: int, column: int) -> None:
        if rows[row][column] < 0:
            rows[row] = [-x for x in rows[row]]
        scale = rows[row][column]
        for other, values in enumerate(rows):
            if other != row and (factor := values[column]):
                values = [scale * x - factor * y for x, y in zip(values, rows[row], strict=True)]
                common = math.gcd(*values) or 1
                rows[other] = [x // common for x in values]

    basis = {}
    for row in range(len(equations)):
        column = next((j for j, x in enumerate(rows[row]) if x), None)
        if column is not None:
            basis[row] = column
            pivot(row, column)
    while (column := next((j for j, x in enumerate(rows[-1]) if x > 0), None)) is not None:
        blocking = [row for row in basis if rows[row][column] > 0]
        if not blocking:
            return True
        row = min(blocking, key=basis.__getitem__)
        basis[row] = column
        pivot(row, column)
    return False
