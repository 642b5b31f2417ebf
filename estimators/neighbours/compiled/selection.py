"""Cut a list of sites down to the nearest few, without sorting it."""

from typing import Any

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, signed, unsigned
from estimators.compiled.lanes import (
    full,
    greatest,
    if_at_most,
    larger,
    least,
    load,
    shifted,
    smaller,
    total,
)
from estimators.neighbours.compiled.sites import Indices, weight

STEP = 8  # Entries counted at once. A list needs this much room after its end.


@inlined
def keep_nearest(
    members: Indices, distances: Floats, count: int, need: int, first: Indices, weights: Floats
) -> tuple[int, float, float]:
    """Keep the entries within the least radius that holds `need` rows, or all if none does.

    Return how many entries are kept, the radius, and how many rows it holds.
    """
    low, high, rows_below, rows = np.inf, 0.0, 0.0, 0
    for i in range(count):
        weights[i] = size = weight(first, members[i])
        rows += size
        low = distances[i] if distances[i] < low else low
        high = distances[i] if distances[i] > high else high
    for i in range(STEP):
        distances[unsigned(count + i)] = np.inf

    # The radius is an entry from `low` to `high`. Interpolate, count, and move one of them in.
    while low < high and rows > need:
        share = (need - rows_below) / (rows - rows_below)
        pivot = low + (high - low) * (0.1 if share < 0.1 else 0.9 if share > 0.9 else share)
        pivot = pivot if pivot < high else low
        within, below, above = full(STEP, 0.0), full(STEP, 0.0), full(STEP, np.inf)
        for i in range(0, count, STEP):
            x = load(distances, i, STEP)
            within = within + if_at_most(x, pivot, load(weights, i, STEP), 0.0)
            below = larger(below, if_at_most(x, pivot, x, 0.0))
            above = smaller(above, if_at_most(x, pivot, np.inf, x))
        rows_within = total(within)
        if rows_within < need:
            low, rows_below = least(above), rows_within
        else:
            high, rows = greatest(below), signed(rows_within)

    return keep_within(members, distances, count, high), high, rows


@inlined
def keep_within(members: Indices, distances: Floats, count: int, radius: float) -> int:
    """Keep the entries within the radius, and return how many they are."""
    kept = 0
    for i in range(count):
        distance = distances[i]
        members[unsigned(kept)], distances[unsigned(kept)] = members[i], distance
        kept += distance <= radius
    return kept


@inlined
def insert_sorted(ascending: Any, distance: float) -> Any:
    """Return ascending lanes with one more distance among them, and without the greatest."""
    return smaller(ascending, larger(shifted(ascending, 0.0), distance))
