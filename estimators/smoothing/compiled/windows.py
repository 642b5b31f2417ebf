"""Find the rows in a window: by a scan for one window, and by bisection for many."""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import jit, lean_jit

GAUSSIAN_REACH = 9  # Beyond this many bandwidths, a Gaussian is below 3e-18 of its peak.


@jit
def distances(X: Floats, x0: Floats) -> Floats:
    """Return each row's Euclidean distance from x0, at any scale."""
    n, d = X.shape
    result = np.empty(n)
    for i in range(n):
        squared = 0.0
        for axis in range(d):
            squared += (X[i, axis] - x0[axis]) ** 2
        result[i] = math.sqrt(squared)
        if not 1e-290 < squared < math.inf:
            result[i] = 0.0
            for axis in range(d):
                result[i] = math.hypot(result[i], X[i, axis] - x0[axis])
    return result


@jit
def within(
    positions: Floats, centre: float, left: float, right: float, support: float
) -> tuple[Integers, Floats]:
    """Return the rows at most `support` bandwidths from the centre, and how many bandwidths."""
    rows = np.empty(len(positions), np.int64)
    count = 0
    for i in range(len(positions)):
        offset = positions[i] - centre
        rows[np.uint64(count)] = i
        count += (-support * left <= offset) & (offset <= support * right)
    u = np.empty(count)
    for j in range(count):
        offset = positions[np.uint64(rows[j])] - centre
        u[j] = offset / (left if offset < 0 else right)
    return rows[:count], u


def cuts(x: Floats, grid: Floats, edge: float) -> Integers:
    """Count the sorted rows left of each grid point plus `edge`. A row on an edge falls inwards."""
    counts = np.zeros(len(grid), np.int64)
    _bisect(x, grid, math.nextafter(edge, math.inf) if edge >= 0 else edge, counts)
    return counts


@lean_jit
def _bisect(x: Floats, grid: Floats, bound: float, counts: Integers) -> None:
    span = len(x)
    while span:  # All bisections advance together, and without branches.
        half = (span + 1) // 2
        for g in range(len(grid)):
            counts[g] += half * (x[np.uint64(counts[g] + half - 1)] - grid[g] < bound)
        span -= half
