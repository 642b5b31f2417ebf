"""Neighbours on a line, where one sort finds them all.

The k nearest rows of a point form a window of the sorted rows, which only moves right as the
point does. Its sum is a difference of running sums, so k costs nothing.
"""

from collections.abc import Iterator

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, lean_jit, signed, unsigned
from estimators.compiled.sorting import stable_sort
from estimators.neighbours.compiled.sites import BATCH_ENTRIES, Batch, Indices, weight


class Line:
    """The `Sites` of an X with one column, from left to right."""

    def __init__(self, X: Floats) -> None:
        self.rows, self.x = stable_sort(X.ravel())
        first = np.empty(len(X) + 1, np.uint32)
        self.first = first[: _find_sites(self.x, first) + 1]

    def neighbourhoods(self, k: int) -> Iterator[Batch]:
        count = len(self.first) - 1
        step = min(BATCH_ENTRIES // k + 1, count)
        offsets = np.empty(step + 1, np.uint32)
        members, levels = np.empty(step * (k + 1) + 1, np.uint32), np.empty(step * (k + 1) + 1)
        for begin in range(0, count, step):
            batch = Batch(begin, offsets[: count - begin + 1], members, levels)
            _walk_outwards(*batch, self.x, self.first, k)
            yield batch

    def neighbour_sums(self, y: Floats, k: int, points: Floats | None = None) -> Floats:
        running, runs = np.empty((len(y) + 1, 2)), np.empty((len(y), 2), np.uint32)
        _accumulate(y, running)
        _mark_runs(self.first, runs)

        def window_sums(centres: Floats) -> Floats:
            sums = np.empty(len(centres))
            _sum_windows(self.x, runs, running, centres, self.first, k, points is None, sums)
            return sums

        if points is None:
            return window_sums(self.x.take(self.first[:-1]))
        order, centres = stable_sort(points.ravel())
        sums = np.empty(len(points))
        sums[order] = window_sums(centres)
        return sums


@lean_jit
def _find_sites(x: Floats, first: Indices) -> int:
    first[0], count = 0, 1
    for i in range(1, len(x)):
        first[unsigned(count)] = i
        count += x[i] != x[i - 1]
    first[count] = len(x)
    return count


@lean_jit
def _walk_outwards(
    begin: int,
    offsets: Indices,
    members: Indices,
    levels: Floats,
    x: Floats,
    first: Indices,
    k: int,
) -> None:
    """From each site, step to the nearer of the next sites on either side, or to both."""
    last = len(first) - 2
    offsets[0] = end = 0
    for i in range(len(offsets) - 1):
        site = begin + i
        centre = x[first[unsigned(site)]]
        left, right, need = site - 1, site + 1, k + 1 - weight(first, site)
        while need > 0:  # Arithmetic stands in for branches, whose outcomes would be coin tosses.
            before = unsigned(left if left >= 0 else 0)
            after = unsigned(right if right <= last else last)
            left_gap, right_gap = centre - x[first[before]], x[first[after]] - centre
            go_left = (left >= 0) & ((right > last) | (left_gap <= right_gap))
            go_right = (right <= last) & ((left < 0) | (right_gap <= left_gap))
            members[unsigned(end)], levels[unsigned(end)] = before, -need
            end += go_left
            members[unsigned(end)], levels[unsigned(end)] = after, -need
            end += go_right
            need -= go_left * weight(first, before) + go_right * weight(first, after)
            left, right = left - go_left, right + go_right
        offsets[i + 1] = end


@lean_jit
def _accumulate(y: Floats, running: Floats) -> None:
    """Store running sums beside their rounding errors, so that differences lose no digits."""
    running[0, 0] = running[0, 1] = total = error = 0.0
    for i in range(len(y)):
        before, total = total, total + y[i]
        added = total - before
        error += (before - (total - added)) + (y[i] - added)
        running[i + 1, 0], running[i + 1, 1] = total, error


@inlined
def _range_sum(running: Floats, start: int, stop: int) -> float:
    a, b = unsigned(start), unsigned(stop)
    return (running[b, 0] - running[a, 0]) + (running[b, 1] - running[a, 1])


@lean_jit
def _mark_runs(first: Indices, runs: Indices) -> None:
    """Store where the site of each sorted row starts and stops."""
    for site in range(len(first) - 1):
        for i in range(first[site], first[site + 1]):
            runs[i, 0], runs[i, 1] = first[site], first[site + 1]


@lean_jit
def _sum_windows(
    x: Floats,
    runs: Indices,
    running: Floats,
    centres: Floats,
    first: Indices,
    k: int,
    own: bool,
    sums: Floats,
) -> None:
    """Slide a window along the ascending centres. If they are our own sites, leave each out."""
    n, size = len(x), k + own
    start = 0
    for i in range(len(centres)):
        centre = centres[i]
        if own and weight(first, i) >= size:
            sums[i] = 0.0
            continue
        while start + size < n and x[unsigned(start + size)] - centre < centre - x[unsigned(start)]:
            start += 1
        stop = start + size
        left_gap, right_gap = centre - x[start], x[stop - 1] - centre
        # The last shell has the rows from `low` to `high` that are not between the inner bounds.
        low = inner_low = start
        high = inner_high = stop
        if left_gap >= right_gap:
            low, inner_low = signed(runs[start, 0]), signed(runs[start, 1])
        if right_gap >= left_gap:
            inner_high, high = signed(runs[stop - 1, 0]), signed(runs[stop - 1, 1])
        elif stop < n and x[stop] - centre == left_gap:
            high = signed(runs[stop, 1])
        if inner_high < inner_low:  # The window lies within one site.
            inner_high = inner_low
        if own:
            inner = _range_sum(running, inner_low, first[i])
            inner += _range_sum(running, first[i + 1], inner_high)
        else:
            inner = _range_sum(running, inner_low, inner_high)
        tied = _range_sum(running, low, inner_low) + _range_sum(running, inner_high, high)
        inner_rows = inner_high - inner_low
        sums[i] = inner + tied * (size - inner_rows) / (high - low - inner_rows)
