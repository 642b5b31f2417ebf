"""Leave-one-out means: a row's own site first, then the site's neighbourhood."""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import lean_jit
from estimators.neighbours.compiled.merge import largest_magnitude
from estimators.neighbours.compiled.sites import Indices, Sites, weight


def leave_one_out_means(sites: Sites, y: Floats, k: int) -> Floats:
    """Return the tie-averaged mean of y over each row's k nearest other rows."""
    (y, unit), means = summable(y.take(sites.rows)), np.empty(len(y))
    _add_own_sites(sites.rows, sites.first, y, sites.neighbour_sums(y, k), k, unit, means)
    return means


def mean(values: Floats) -> float:
    """Return the mean, even if the sum would overflow."""
    values, unit = summable(values)
    return float(values.sum()) / len(values) * unit


def summable(y: Floats) -> tuple[Floats, float]:
    """Return y / unit and the unit: the least power of two that keeps sums of y in range.

    A tie multiplies a sum of up to n values by up to n places, so room is left for n^2 times y.
    """
    excess = math.frexp(largest_magnitude(y))[1] + 2 * len(y).bit_length() - 1023
    return (y / 2.0**excess, 2.0**excess) if excess > 0 else (y, 1.0)


@lean_jit
def _add_own_sites(
    rows: Integers, first: Indices, y: Floats, outside: Floats, k: int, unit: float, means: Floats
) -> None:
    # Subtracting a row from its site's sum would lose the other rows if that one is huge.
    for site in range(len(outside)):
        start, size = first[site], weight(first, site)
        before, after = outside[site], 0.0
        for i in range(start, start + size):
            means[rows[i]] = before
            before += y[i]
        for i in range(start + size - 1, start - 1, -1):
            means[rows[i]] = (means[rows[i]] + after) / (size - 1 if size > k else k) * unit
            after += y[i]
