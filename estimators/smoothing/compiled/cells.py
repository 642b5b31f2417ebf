"""The weighted moments of many windows along a line.

The sorted rows are cut into cells no wider than h. So the part of a cell that lies in one side of
a window runs to an end of the cell, and its moments are running sums from that end. Nothing is
ever subtracted, so a sparse window beside a crowded one keeps its digits. The kernel's Taylor
series about the middle of the cell turns those plain moments into weighted ones.
"""

import math
from typing import Any

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, inner_jit, lean_jit, signed
from estimators.compiled.lanes import full, larger, load, on_stack, store, total

WIDTH = 16  # Rows that are summed at once, and parts of cells that are weighed at once.
GAUSSIAN_TERMS = 21  # Within half a bandwidth, the rest of its series is below rounding error.
MOST_POWERS = 32  # Enough for that series up to degree 5.

# The layers of the work array. Each has a row for each power, and a column for each waiting part.
PLAIN, WEIGHTED, SERIES, SUMS = range(4)
WORK_SHAPE = (4, MOST_POWERS, WIDTH)


@lean_jit
def add_side(
    x: Floats,
    y: Floats,
    grid: Floats,
    levels: Floats,
    starts: Integers,
    stops: Integers,
    h: float,
    unit: float,
    middle: float,
    polynomial: Floats,
    work: Floats,
    totals: Floats,
) -> None:
    """Add the rows from `starts` to `stops` to each window's totals. x and the grid are sorted.

    A row lies at u = (x - grid point) / h, and at t = u - offset from the middle of its cell. The
    kernel K is the polynomial in u - middle or, if that is empty, the Gaussian. With v = unit·u,
    the rows of `totals` are ΣK·v^j up to twice the degree, then ΣK·(y - level)·v^j up to the
    degree, and last a count of rows in which each has its share of the rounding.
    """
    windows, held = on_stack(WIDTH, np.int64), on_stack(WIDTH, np.int64)
    offsets, rises = on_stack(WIDTH, np.float64), on_stack(WIDTH, np.float64)
    plain, weighted = on_stack(MOST_POWERS, np.float64), on_stack(MOST_POWERS, np.float64)
    for lane in range(WIDTH):
        held[lane], offsets[lane], rises[lane] = 0, 0.0, 0.0
    degree, terms = len(totals) // 3 - 1, len(polynomial) or GAUSSIAN_TERMS
    powers, inverse = terms + 2 * degree, 1 / h
    begin = first = split = last = waiting = version = signed(0)
    while first < len(grid):
        begin = end = max(begin, starts[first])
        if stops[first] <= begin:
            first += 1
            continue
        while end < len(x) and x[np.uint64(end)] - x[begin] <= h:
            end += 1
        centre = x[begin] + (x[end - 1] - x[begin]) / 2
        # Windows from `first` to `split` hold the cell's first row, and on to `last` its last row.
        while split < len(grid) and starts[split] <= begin:
            split += 1
        while last < len(grid) and starts[last] < end:
            last += 1
        for backwards in range(2):
            reached, level = (end, y[end - 1]) if backwards else (begin, y[begin])
            for p in range(powers):
                plain[p] = weighted[p] = 0.0
            for step in range(last - split if backwards else split - first):
                g = np.uint64(last - 1 - step if backwards else first + step)
                low, high = (starts[g], reached) if backwards else (reached, min(stops[g], end))
                reached = low if backwards else high
                _add_rows(x, y, low, high, centre, inverse, level, powers, plain, weighted)
                version += low < high
                i = np.uint64(waiting)
                if held[i] != version:  # Many Gaussian windows in turn hold the whole cell.
                    for p in range(powers):
                        work[PLAIN, p, i], work[WEIGHTED, p, i] = plain[p], weighted[p]
                windows[i], held[i] = g, version
                offsets[i], rises[i] = (centre - grid[g]) * inverse, level - levels[g]
                waiting += 1
                if waiting == WIDTH:
                    _add_parts(
                        windows, offsets, rises, waiting, unit, middle, polynomial, work, totals
                    )
                    waiting = 0
        begin = end
    _add_parts(windows, offsets, rises, waiting, unit, middle, polynomial, work, totals)


@inlined
def _add_rows(
    x: Floats,
    y: Floats,
    low: int,
    high: int,
    centre: float,
    inverse: float,
    level: float,
    powers: int,
    plain: Floats,
    weighted: Floats,
) -> None:
    """Add Σt^p to the plain moments, and Σ(y - level)·t^p to the weighted ones."""
    while high - low >= WIDTH:
        ts, rises = (load(x, low, WIDTH) - centre) * inverse, load(y, low, WIDTH) - level
        terms = full(WIDTH, 1.0)
        for p in range(powers):
            plain[p] += total(terms)
            weighted[p] += total(terms * rises)
            terms = terms * ts
        low += WIDTH
    for row in range(low, high):
        t, rise, term = (x[np.uint64(row)] - centre) * inverse, y[np.uint64(row)] - level, 1.0
        for p in range(powers):
            plain[p] += term
            weighted[p] += term * rise
            term *= t


@inner_jit()
def _add_parts(
    windows: Integers,
    offsets: Floats,
    rises: Floats,
    count: int,
    unit: float,
    middle: float,
    polynomial: Floats,
    work: Floats,
    totals: Floats,
) -> None:
    """Weigh the waiting parts, one in each lane, and add them to the totals of their windows."""
    degree, terms = len(totals) // 3 - 1, len(polynomial) or GAUSSIAN_TERMS
    series, sums, offset = work[SERIES], work[SUMS], load(offsets, 0, WIDTH)
    share = _expand_kernel(offsets, middle, polynomial, terms, series)
    for layer in range(PLAIN, WEIGHTED + 1):
        base, highest = (0, 2 * degree) if layer == PLAIN else (2 * degree + 1, degree)
        moments, scale = work[layer], 1.0
        for j in range(highest + 1):
            moment = full(WIDTH, 0.0)
            for p in range(terms):
                moment = moment + load(series, (p, 0), WIDTH) * load(moments, (p + j, 0), WIDTH)
            store(sums, (base + j, 0), moment * scale)
            scale *= unit
        for lowest in range(base, base + highest):  # From t to v, by Pascal's triangle.
            for j in range(base + highest, lowest, -1):
                carried = offset * unit * load(sums, (j - 1, 0), WIDTH)
                store(sums, (j, 0), load(sums, (j, 0), WIDTH) + carried)
    for j in range(2 * degree + 1, len(totals) - 1):  # From the part's level to the window's.
        lift = load(rises, 0, WIDTH) * load(sums, (j - 2 * degree - 1, 0), WIDTH)
        store(sums, (j, 0), load(sums, (j, 0), WIDTH) + lift)
    farthest = larger(larger(offset, 0.0 - offset) + 0.5, 1.0)
    for _ in range(2 * degree):
        share = share * farthest
    store(sums, (len(totals) - 1, 0), share * load(work, (PLAIN, 0, 0), WIDTH))
    for j in range(len(totals)):
        for i in range(count):
            totals[j, np.uint64(windows[i])] += sums[j, i]


@inlined
def _expand_kernel(
    offsets: Floats, middle: float, polynomial: Floats, terms: int, series: Floats
) -> Any:
    """Store the kernel's Taylor series at each offset. Return how far its bound has decayed."""
    offset = load(offsets, 0, WIDTH)
    if len(polynomial):
        for p in range(terms):
            store(series, (p, 0), full(WIDTH, polynomial[p]))
        for lowest in range(terms - 1):  # Horner's scheme, once for each coefficient.
            value = load(series, (terms - 1, 0), WIDTH)
            for p in range(terms - 2, lowest - 1, -1):
                value = load(series, (p, 0), WIDTH) + (offset - middle) * value
                store(series, (p, 0), value)
        return full(WIDTH, 1.0)
    # The Gaussian's terms are Hermite functions: they recur, and Cramér's inequality bounds them.
    for i in range(WIDTH):
        series[0, i] = math.exp(-0.25 * offsets[i] * offsets[i])
    envelope = load(series, (0, 0), WIDTH)
    earlier, value = full(WIDTH, 0.0), envelope * envelope
    for p in range(terms):
        store(series, (p, 0), value)
        earlier, value = value, (offset * value + earlier) * (-1 / (p + 1))
    return envelope
