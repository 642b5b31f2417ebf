"""Prove that polynomial inequalities in the parameters have no common solution."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import sympy as sp

from .polynomials import placeholder, variables

Inequality = tuple[sp.Expr, bool]  # expression > 0 if the flag is set, else expression >= 0


class Proof(NamedTuple):
    """Whether a proof was found, and how many numbers the search for it computed."""

    found: bool
    operations: int


@functools.lru_cache(maxsize=8192)
def prove_conflict(inequalities: tuple[Inequality, ...]) -> Proof:
    """Try to prove that the inequalities have no common solution.

    The proof is a non-negative combination of them that adds up to 0 > 0. For linear ones it
    exists whenever they conflict (Motzkin). For others, products of two are tried as well, and
    a missed proof only leaves a case that can never apply.
    """
    unknowns = list(dict.fromkeys(v for p, _ in inequalities for v in variables(p)))
    masks = {v: placeholder(i) for i, v in enumerate(unknowns)}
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
    return sp.ring([placeholder(i) for i in range(size)], sp.QQ)[0]


@functools.lru_cache(maxsize=8192)
def _in_ring(polynomial: sp.Expr, size: int) -> Any:
    """Return a positive multiple of the polynomial that has whole coefficients."""
    return _ring(size)(polynomial).clear_denoms()[1]


def _can_weight(equations: list[list[int]], goal: list[int]) -> Proof:
    """Is there w >= 0 with equations·w = 0 and goal·w > 0? The simplex method, Bland's rule."""
    rows = [*equations, goal]
    operations = len(rows) * len(goal)

    def pivot(row: int, column: int) -> None:
        nonlocal operations
        if rows[row][column] < 0:
            rows[row] = [-x for x in rows[row]]
        scale = rows[row][column]
        for other, values in enumerate(rows):
            if other != row and (factor := values[column]):
                values = [scale * x - factor * y for x, y in zip(values, rows[row], strict=True)]
                operations += len(values)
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
            return Proof(True, operations)
        row = min(blocking, key=basis.__getitem__)
        basis[row] = column
        pivot(row, column)
    return Proof(False, operations)
