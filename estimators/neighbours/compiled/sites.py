"""What every search offers.

Equal rows of X are merged into one *site*, whose *weight* is their number. A search runs once
for each site, and whatever reads its results takes a whole site at a time, so duplicates make
the work smaller.

A row's nearest neighbours are the other rows of its own site. If those are fewer than k, the
rest come from the site's *neighbourhood*: every other site that is no further away than the
k-th neighbour. Sites at one distance form a *shell*, and a tie is a shell with several rows.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, signed

# Unsigned, so that numba need not allow for indices that count from the end.
Indices = NDArray[np.uint32]

BATCH_ENTRIES = 8192  # A batch stays in the processor's cache until it is read.


class Batch(NamedTuple):
    """The neighbourhoods of consecutive sites. The next batch overwrites it.

    Site `begin + i` has the entries from `offsets[i]` up to `offsets[i + 1]`.
    """

    begin: int
    offsets: Indices
    members: Indices  # The site that each entry stands for.
    levels: Floats  # Equal within a shell, and larger for a further one.


class Sites(Protocol):
    """The rows of X, grouped by site: site s has `rows[first[s]:first[s + 1]]`, ascending."""

    rows: Integers
    first: Indices

    def neighbourhoods(self, k: int) -> Iterator[Batch]:
        """Yield the neighbourhood of every site, nearest shell first."""

    def neighbour_sums(self, y: Floats, k: int, points: Floats | None = None) -> Floats:
        """Return the tie-averaged sum of y over the k rows nearest to each of the points.

        Without points, return for each site the part of a row's sum that comes from the site's
        neighbourhood. y is in the order of `rows`.
        """


def sum_by_site(first: Indices, y: Floats) -> Floats:
    """Return the sum of y at each site. y is in the order of `rows`."""
    return y if len(y) == len(first) - 1 else np.add.reduceat(y, first[:-1])


@inlined
def weight(first: Indices, site: int) -> int:
    """Return the number of rows at a site."""
    return signed(first[site + 1]) - signed(first[site])


@inlined
def mean_and_squares(first: Indices, site: int, y: Floats) -> tuple[float, float]:
    """Return the mean of y at a site, and the sum of squares about it."""
    start, stop = first[site], first[site + 1]
    shift, squares = 0.0, 0.0
    for i in range(start, stop):
        shift += y[i] - y[start]
    shift /= weight(first, site)
    for i in range(start, stop):
        deviation = y[i] - y[start] - shift
        squares += deviation * deviation
    return y[start] + shift, squares


@inlined
def shell_end(levels: Floats, entry: int, stop: int) -> int:
    """Return the entry after the last one of the shell that starts at `entry`."""
    end = entry + 1
    while end < stop and levels[end] == levels[entry]:
        end += 1
    return end
