"""Cholesky's factor of a matrix of cross-products, whose variables may be collinear."""

import math

from estimators._inputs import Floats, Integers
from estimators.compiled.inner_product import dot
from estimators.compiled.jit import inlined, inner_jit

COLLINEAR = 1e-10  # A variable is dropped if the earlier ones leave only this share of its square.


@inner_jit()
def factorise(gram: Floats, starts: Integers) -> int:
    """Overwrite the lower triangle with its Cholesky factor, and return the rank.

    The diagonal is stored inverted, and is 0 for a dropped variable. `starts` is working space
    for the first nonzero entry of each row: the zeros before it cost nothing.
    """
    rank = 0
    for a in range(len(gram)):
        start = 0
        while start < a and gram[a, start] == 0:
            start += 1
        starts[a] = start
        for b in range(start, a):
            both = start if start > starts[b] else starts[b]
            gram[a, b] = (gram[a, b] - dot(gram[a, both:b], gram[b, both:b])) * gram[b, b]
        left = gram[a, a] - dot(gram[a, start:a], gram[a, start:a])
        is_new = left > COLLINEAR * gram[a, a]
        gram[a, a] = 1 / math.sqrt(left) if is_new else 0.0
        rank += is_new
    return rank


@inlined
def forward_substitute(factor: Floats, values: Floats) -> None:
    """Multiply the values by the inverse of the factor, in place."""
    for a in range(len(values)):
        values[a] = (values[a] - dot(factor[a, :a], values[:a])) * factor[a, a]


@inlined
def back_substitute(factor: Floats, values: Floats) -> None:
    """Multiply the values by the inverse of the factor's transpose, in place."""
    for a in range(len(values) - 1, -1, -1):
        values[a] *= factor[a, a]
        for b in range(a):
            values[b] -= factor[a, b] * values[a]
