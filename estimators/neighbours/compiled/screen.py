"""Rule sites out in float32, at twice the speed, without ever ruling out a neighbour.

Coordinates are measured from a central site and rounded to float32: these are the *coarse* ones.
If q is a query's coarse position, rounding changes its distance r to a site by at most
e = 2^-23 |q| + 2^-24 r. As (r + e)^2 <= (1 + 2^-7) r^2 + 129 e^2, `widen` turns either squared
distance into an upper bound on the other. Whatever passes the screen is measured again in
float64, so poor precision costs time and nothing else.

Points that are read many times are first copied to a *block*, with shape (d, WIDTH). It starts
on a cache line, which halves the cost of loading a vector.

All distances here and in the search are squared.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.compiled.jit import inlined
from estimators.compiled.lanes import (
    full,
    if_at_most,
    larger,
    load,
    on_stack,
    plus_square,
    smaller,
    store,
)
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
def copy_block(coarse: Coarse, start: int, block: Coarse) -> None:
    """Copy WIDTH consecutive points to a block."""
    for axis in range(len(coarse)):
        store(block, (axis, 0), load(coarse, (axis, start), WIDTH))


@inlined
def rounding_slacks(queries: Coarse) -> Any:
    """Return the part of `widen` that depends on each query's position, and covers underflow."""
    squares = full(WIDTH, np.float32(0))
    for axis in range(len(queries)):
        squares = plus_square(squares, load(queries, (axis, 0), WIDTH))
    return squares * 2.0**-37 + len(queries) * 2.0**-120


@inlined
def widen(distance: Any, slack: Any, d: int) -> Any:
    return distance * (1 + 2.0**-7 + 2.0**-8 + d * 2.0**-22) + slack


@inlined
def sites_in_reach(sites: Coarse, queries: Coarse, q: int, reach: float) -> int:
    """Return one bit for each site of a block: is it within the reach of query q?"""
    distances = full(WIDTH, np.float32(0))
    for axis in range(len(sites)):
        distances = plus_square(distances, queries[axis, q] - load(sites, (axis, 0), WIDTH))
    return distances <= reach


@inlined
def queries_in_reach(box: Coarse, queries: Coarse, reaches: Coarse) -> int:
    """Return one bit for each query of a block: is the box within its reach?"""
    distances = full(WIDTH, np.float32(0))
    for axis in range(len(queries)):
        x = load(queries, (axis, 0), WIDTH)
        distances = plus_square(distances, smaller(larger(x, box[axis, 0]), box[axis, 1]) - x)
    return distances <= load(reaches, 0, WIDTH)


@inlined
def distances_at_rank(
    sites: Coarse, low: int, high: int, queries: Coarse, size: int, rank: int, out: Coarse
) -> None:
    """Find each query's distance to its rank-th nearest among the sites from `low` to `high`.

    Sites at distance 0 are left out, since the query may be one of them.
    """
    nearer = on_stack(RANK_LANES, np.float32)  # HALF sorted lists, side by side.
    for lane in range(0, size, HALF):
        at_rank = full(HALF, np.float32(np.inf))
        for place in range(0, (rank - 1) * HALF, HALF):
            store(nearer, place, at_rank)
        for site in range(low, high):
            distances = full(HALF, np.float32(0))
            for axis in range(len(sites)):
                offsets = sites[axis, site] - load(queries, (axis, lane), HALF)
                distances = plus_square(distances, offsets)
            distances = if_at_most(distances, 0.0, np.inf, distances)
            for place in range(0, (rank - 1) * HALF, HALF):
                held = load(nearer, place, HALF)
                store(nearer, place, smaller(held, distances))
                distances = larger(held, distances)
            at_rank = smaller(at_rank, distances)
        store(out, lane, at_rank)
