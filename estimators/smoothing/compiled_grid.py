"""Compiled loops for many windows along a line.

Windows slide, so a run of them shares one row, the anchor. Moments about the anchor are summed
outwards from it in both directions, and each window adds one sum from either side. Nothing is
ever subtracted, so a sparse window beside a crowded one keeps its digits.
"""

import math

import numpy as np

from estimators._compile import kernel
from estimators._inputs import Floats, Integers

FEWEST_IN_BLOCK = 8  # Fewer rows than this are quicker to add one at a time.


@kernel
def cuts(x: Floats, grid: Floats, edge: float) -> Integers:
    """Count the sorted rows left of each grid point plus `edge`. A row on an edge falls inwards."""
    bound = np.nextafter(edge, math.inf) if edge >= 0 else edge
    result, span = np.zeros(len(grid), np.int64), len(x)
    while span:  # All bisections advance together, and without branches.
        half = (span + 1) // 2
        for g in range(len(grid)):
            result[g] += half * (x[np.uint64(result[g] + half - 1)] - grid[g] < bound)
        span -= half
    return result


@kernel(fastmath={"reassoc"})
def add_moments(t: Floats, y: Floats, power: Floats, sums: Floats) -> None:
    """Add Σw·t^p and Σw·y·t^p to the two rows of sums. `power` holds w, and is overwritten."""
    for p in range(sums.shape[1]):
        plain, weighted = 0.0, 0.0
        for i in range(len(t)):
            plain += power[i]
            weighted += power[i] * y[i]
            power[i] *= t[i]
        sums[0, p] += plain
        sums[1, p] += weighted


@kernel
def window_moments(
    x: Floats,
    y: Floats,
    starts: Integers,
    stops: Integers,
    grid: Floats,
    h: float,
    middle: float,
    powers: int,
) -> tuple[Floats, Floats]:
    """Sum v^p and (y - level)·v^p over each window, where v = (x - grid point) / h - middle.

    Both x and the grid are sorted. Returns sums of shape (2, powers, G), and the levels.
    """
    count, block = len(grid), 256
    moments = np.zeros((2, powers, count))
    levels, shifts = np.zeros(count), np.zeros(count)
    t, centred, power = np.empty(block), np.empty(block), np.empty(block)
    first = 0
    while first < count:
        if starts[first] == stops[first]:
            first += 1
            continue
        anchor, end = stops[first] - 1, first
        while end < count and starts[end] <= anchor:
            levels[end], shifts[end] = y[anchor], (x[anchor] - grid[end]) / h - middle
            end += 1
        for side in range(2):
            running, reached = np.zeros((2, powers)), anchor
            for step in range(end - first):
                g = first + step if side else end - 1 - step
                low, high = (reached, stops[g]) if side else (starts[g], reached)
                reached = high if side else low
                while 0 < high - low < FEWEST_IN_BLOCK:
                    term, scaled, rise = 1.0, (x[low] - x[anchor]) / h, y[low] - y[anchor]
                    for p in range(powers):
                        running[0, p] += term
                        running[1, p] += term * rise
                        term *= scaled
                    low += 1
                for start in range(low, high, block):
                    size = min(block, high - start)
                    xs, ys, origin, level = x[start:], y[start:], x[anchor], y[anchor]
                    for i in range(size):
                        t[i], centred[i], power[i] = (xs[i] - origin) / h, ys[i] - level, 1.0
                    add_moments(t[:size], centred, power, running)
                for p in range(powers):
                    moments[0, p, g] += running[0, p]
                    moments[1, p, g] += running[1, p]
        first = end
    for kind in range(2):  # The binomial theorem, by Pascal's triangle.
        for lowest in range(1, powers):
            for p in range(powers - 1, lowest - 1, -1):
                upper, lower = moments[kind, p], moments[kind, p - 1]
                for g in range(count):
                    upper[g] += shifts[g] * lower[g]
    return moments, levels


@kernel
def solve_hankel(sums: Floats, right_sides: Floats) -> tuple[Floats, Floats]:
    """Solve the normal equations of each window, one a column, by Gauss-Jordan elimination.

    Returns the constant terms, and the traces of the inverse matrices, inf where one is singular.
    """
    size, count = right_sides.shape
    values, traces = np.zeros(count), np.zeros(count)
    inverse = np.empty((size, size))
    for g in range(count):
        for j in range(size):
            for k in range(size):
                inverse[j, k] = sums[j + k, g]
        for j in range(size):
            if not inverse[j, j] > 0:
                traces[g] = math.inf
            scale, inverse[j, j] = 1 / inverse[j, j], 1.0
            for k in range(size):
                inverse[j, k] *= scale
            for i in range(size):
                if i != j:
                    multiple, inverse[i, j] = inverse[i, j], 0.0
                    for k in range(size):
                        inverse[i, k] -= multiple * inverse[j, k]
        for j in range(size):
            values[g] += inverse[0, j] * right_sides[j, g]
            traces[g] += inverse[j, j]
    return values, traces
