"""Rule sites out in float32, at twice the speed, without ever ruling out a neighbour.

Coordinates are measured from a central site and rounded to float32: these are the *coarse* ones.
If q is a query's coarse position, rounding changes its distance r to a site by at most
e = 2^-23 |q| + 2^-24 r. As (r + e)^2 <= (1 + 2^-7) r^2 + 129 e^2, `widen` turns either squared
distance into an upper bound on the other. Whatever passes the screen is measured again in
float64, so poor precision costs time and nothing else.

All distances here and in the search are squared.
"""

import numpy as np
from numpy.typing import NDArray

from estimators.compiled.jit import inlined
from estimators.compiled.lanes import full, larger, load, on_stack, plus_square, smaller, store
from estimators.neighbours.compiled.merge import TOP_EXPONENT

Coarse = NDArray[np.float32]

WIDTH = 64  # Sites or queries screened together: one for each bit of an integer.
HALF = WIDTH // 2
SHRINK = 2.0 ** (49 - TOP_EXPONENT)  # Coarse coordinates are below 2^50, so their squares fit.
COARSE_UNIT = SHRINK**2  # A distance of 1, in coarse units.
PADDING = 2.0**60  # Follows the last site, and is further away than any.
MOST_RANKS = 16  # Beyond this rank, one leaf says too little about a neighbour's distance.
RANK_LANES = MOST_RANKS * HALF


@inlined
def coarsen(x: float, centre: float) -> np.float32:
    return np.float32((x - centre) * SHRINK)


@inlined
def rounding_slack(coarse: Coarse, query: int) -> float:
    """Return the part of `widen` that depends on the query's position, and covers underflow."""
    slack = 0.0
    for axis in range(len(coarse)):
        x = coarse[axis, query]
        slack += 2.0**-37 * x * x + 2.0**-120
    return slack


@inlined
def widen(distance: float, slack: float, d: int) -> float:
    return distance * (1 + 2.0**-7 + 2.0**-8 + d * 2.0**-22) + slack


@inlined
def sites_in_reach(sites: Coarse, start: int, queries: Coarse, query: int, reach: float) -> int:
    """Return one bit for each of WIDTH consecutive sites: is it within the query's reach?"""
    distances = full(WIDTH, np.float32(0))
    for axis in range(len(sites)):
        distances = plus_square(distances, queries[axis, query] - load(sites, (axis, start), WIDTH))
    return distances <= reach


@inlined
def queries_in_reach(box: Coarse, queries: Coarse, start: int, size: int, reaches: Coarse) -> int:
    """Return one bit for each of `size` consecutive queries: is the box within its reach?"""
    bits = 0
    for lane in range(0, size, HALF):
        distances = full(HALF, np.float32(0))
        for axis in range(len(queries)):
            x = load(queries, (axis, start + lane), HALF)
            distances = plus_square(distances, smaller(larger(x, box[axis, 0]), box[axis, 1]) - x)
        bits |= (distances <= load(reaches, lane, HALF)) << lane
    return bits


@inlined
def distances_at_rank(
    sites: Coarse,
    low: int,
    high: int,
    queries: Coarse,
    start: int,
    size: int,
    rank: int,
    out: Coarse,
) -> None:
    """Find each query's distance to its rank-th nearest among the sites from `low` to `high`."""
    nearest = on_stack(RANK_LANES, np.float32)  # HALF sorted lists, side by side.
    for lane in range(0, size, HALF):
        for i in range(rank * HALF):
            nearest[i] = np.inf
        for site in range(low, high):
            distances = full(HALF, np.float32(0))
            for axis in range(len(sites)):
                offsets = sites[axis, site] - load(queries, (axis, start + lane), HALF)
                distances = plus_square(distances, offsets)
            for place in range(0, rank * HALF, HALF):
                held = load(nearest, place, HALF)
                store(nearest, place, smaller(held, distances))
                distances = larger(held, distances)
        store(out, lane, load(nearest, (rank - 1) * HALF, HALF))
