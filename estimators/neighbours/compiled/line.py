"""Neighbours on a line, where one sort finds them all.

The k nearest rows of a point form a window of the sorted rows, which only moves right as the
point does. Its sum is kept up as it moves, so k costs nothing.
"""

from collections.abc import Iterator

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import lean_jit, signed, unsigned
from estimators.compiled.sorting import stable_sort
from estimators.neighbours.compiled.ranges import slide
from estimators.neighbours.compiled.sites import BATCH_ENTRIES, Batch, Indices, sum_by_site, weight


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
        site_sums = sum_by_site(self.first, y)
        work = np.empty(len(y), np.uint32), np.empty((2, len(self.first)))

        def window_sums(centres: Floats, count: int) -> Floats:
            sums = np.empty(count)
            _sum_windows(self.x, self.first, site_sums, centres, k, points is None, *work, sums)
            return sums

        if points is None:
            return window_sums(self.x, len(site_sums))
        order, centres = stable_sort(points.ravel())
        sums = np.empty(len(points))
        sums[order] = window_sums(centres, len(points))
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
def _sum_windows(
    x: Floats,
    first: Indices,
    site_sums: Floats,
    centres: Floats,
    k: int,
    own: bool,
    site_of: Indices,
    tails: Floats,
    sums: Floats,
) -> None:
    """Slide a window along the ascending centres.

    If they are our `own` rows, stop once at each site, and leave that site out.
    """
    site_of[0] = site = 0
    for row in range(1, len(x)):
        site += x[row] != x[row - 1]
        site_of[row] = site
    n, size, start = len(x), k + own, 0
    left_range = right_range = 0, 0, 0, 0.0
    for i in range(len(sums)):
        centre = centres[first[i]] if own else centres[i]
        if own and weight(first, i) >= size:
            sums[i] = 0.0
            continue
        while start + size < n and x[unsigned(start + size)] - centre < centre - x[unsigned(start)]:
            start += 1
        last = start + size - 1
        left_gap, right_gap = centre - x[unsigned(start)], x[unsigned(last)] - centre
        # The window meets the sites from `low` to `high`. Its last shell is at one end, or both.
        low, high = signed(site_of[unsigned(start)]), signed(site_of[unsigned(last)])
        if last + 1 < n and x[unsigned(last + 1)] - centre == left_gap > right_gap:
            high, right_gap = high + 1, left_gap
        low_is_tied = left_gap >= right_gap
        high_is_tied = (right_gap >= left_gap) & ((low < high) | (not low_is_tied))
        tied = low_is_tied * site_sums[unsigned(low)] + high_is_tied * site_sums[unsigned(high)]
        tied_rows = low_is_tied * weight(first, low) + high_is_tied * weight(first, high)

        low, high = low + low_is_tied, high + 1 - high_is_tied
        places = size - (signed(first[unsigned(high)]) - signed(first[unsigned(low)]))
        inner, left_range = slide(site_sums, tails[0], left_range, low, i if own else high)
        if own:
            beyond, right_range = slide(site_sums, tails[1], right_range, i + 1, high)
            inner += beyond
        sums[i] = inner + tied * places / tied_rows
