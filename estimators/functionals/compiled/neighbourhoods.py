"""Keep each site's neighbourhood, so that one search serves several passes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, jit, signed, unsigned
from estimators.neighbours.compiled.sites import Indices, Sites, weight
from estimators.neighbours.compiled.space import Space

Flags = NDArray[np.bool_]

BLOCK = 128  # Sites on a line step together, so that no step waits for the one before it.


class Neighbourhoods(NamedTuple):
    """Site s has the entries from `offsets[s]` up to `offsets[s + 1]`, nearest first."""

    rows: Integers
    first: Indices
    offsets: Integers
    members: Indices  # The site that each entry stands for.
    tied: Flags  # Is the entry as far away as the one before it?
    plain: Flags  # Is the site one row, and so is each of its shells?


class Distances(NamedTuple):
    """From each row to its neighbours."""

    near: Floats  # The mean over the near ones.
    far: Floats  # The mean over them all.
    radius: Floats  # The largest.


def keep_neighbourhoods(
    sites: Sites, X: Floats, near: int, far: int
) -> tuple[Neighbourhoods, Distances]:
    """Find `far` neighbours of each row of X, of which the first `near` are the near ones."""
    rows, first, distances = sites.rows, sites.first, np.empty((3, len(X)))
    plain = np.empty(len(first) - 1, np.bool_)
    if isinstance(sites, Space):
        batches = [
            _keep_batch(*batch, sites.scale, rows, first, near, far, plain, distances)
            for batch in sites.neighbourhoods(far)
        ]
        sizes, members, tied = map(np.concatenate, zip(*batches, strict=True))
        offsets = np.zeros(len(first), np.int64)
        sizes.cumsum(out=offsets[1:])
    else:
        offsets, members, tied = _keep_on_line(X, rows, first, near, far, plain, distances)
    found = Neighbourhoods(rows, first, offsets, members, tied, plain)
    return found, Distances(distances[0], distances[1], distances[2])


@jit
def _keep_batch(
    begin: int,
    offsets: Indices,
    members: Indices,
    squares: Floats,
    scale: float,
    rows: Integers,
    first: Indices,
    near: int,
    far: int,
    plain: Flags,
    distances: Floats,
) -> tuple[Integers, Indices, Flags]:
    """Copy a batch from `Space`, whose levels are the squared distances between scaled rows."""
    entries, sizes = signed(offsets[-1]), np.empty(len(offsets) - 1, np.int64)
    kept, gaps = np.empty(entries, np.uint32), np.empty(entries)
    tied = np.empty(entries + 1, np.bool_)
    for entry in range(entries):
        kept[entry], gaps[entry] = members[entry], math.sqrt(squares[entry]) * (1 / scale)
    for entry in range(entries - 1):
        tied[entry + 1] = squares[entry + 1] == squares[entry]
    for i in range(len(sizes)):
        start, stop = offsets[i], offsets[i + 1]
        sizes[i], tied[start] = stop - start, False
        found = kept[start:stop], tied[start:stop], gaps[start:stop]
        plain[begin + i] = _measure(begin + i, *found, rows, first, near, far, distances)
    return sizes, kept, tied[:entries]


@jit
def _keep_on_line(
    X: Floats, rows: Integers, first: Indices, near: int, far: int, plain: Flags, distances: Floats
) -> tuple[Integers, Indices, Flags]:
    """From each site, step to the nearer of the next sites on either side."""
    count = len(plain)
    steps = far + 1 if far + 1 < count else count - 1  # The last may tie with the one before.
    x, offsets = np.empty(count + 2), np.empty(count + 1, np.int64)
    x[0], x[-1], offsets[0] = -np.inf, np.inf, 0  # Site s is at x[s + 1].
    for site in range(count):
        x[site + 1], offsets[site + 1] = X[unsigned(rows[first[site]]), 0], (site + 1) * steps
    members, tied = np.empty((count, steps), np.uint32), np.empty((count, steps), np.bool_)
    gaps, lefts, pending = (
        np.empty((BLOCK, steps)),
        np.empty(BLOCK, np.int64),
        np.empty(BLOCK, np.bool_),
    )
    for begin in range(0, count, BLOCK):
        size = BLOCK if begin + BLOCK < count else count - begin
        for i in range(size):
            lefts[i], pending[i] = begin + i, False
        for step in range(steps):
            for i in range(size):  # Arithmetic stands in for branches, which would be coin tosses.
                site, left, right = unsigned(begin + i), lefts[i], lefts[i] + step + 2
                centre = x[unsigned(site + 1)]
                left_gap, right_gap = centre - x[unsigned(left)], x[unsigned(right)] - centre
                go_left = left_gap <= right_gap
                members[site, step] = right - 1 - go_left * (step + 2)
                gaps[i, step] = left_gap if left_gap < right_gap else right_gap
                tied[site, step], pending[i] = pending[i] & (not go_left), left_gap == right_gap
                lefts[i] = left - go_left
        for i in range(size):
            found = members[begin + i], tied[begin + i], gaps[i]
            plain[begin + i] = _measure(begin + i, *found, rows, first, near, far, distances)
    return offsets, members.reshape(-1), tied.reshape(-1)


@inlined
def _measure(
    site: int,
    members: Indices,
    tied: Flags,
    gaps: Floats,
    rows: Integers,
    first: Indices,
    near: int,
    far: int,
    distances: Floats,
) -> bool:
    """Store the `Distances` of a site's rows, and return whether it is plain."""
    distinct = len(first) == len(rows) + 1
    near_sum = far_sum = radius = 0.0
    taken, entry, untied = weight(first, site) - 1, 0, True
    while taken < far:
        size = 1 if distinct else weight(first, members[unsigned(entry)])
        radius, untied = gaps[unsigned(entry)], untied & (not tied[unsigned(entry)])
        if taken < near:
            near_sum += radius * (size if size < near - taken else near - taken)
        far_sum += radius * (size if size < far - taken else far - taken)
        taken, entry = taken + size, entry + 1
    for i in range(first[site], first[site + 1]):
        row = unsigned(rows[i])
        distances[0, row], distances[1, row] = near_sum / near, far_sum / far
        distances[2, row] = radius
    return untied and taken == entry and not (entry < len(tied) and tied[entry])
