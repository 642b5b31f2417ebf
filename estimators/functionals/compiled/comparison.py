"""Compare a value at each row with the values at its nearest rows, averaging over ties."""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, jit, unsigned
from estimators.functionals.compiled.neighbourhoods import Flags, Neighbourhoods
from estimators.neighbours.compiled.sites import Indices, mean_and_squares, weight


class Comparison(NamedTuple):
    """Means over each row's near neighbours, and over all of them."""

    near_difference: Floats  # The row's value less a neighbour's.
    far_difference: Floats
    near_product: Floats  # The product of two such differences, to distinct neighbours.
    far_product: Floats


def compare(neighbourhoods: Neighbourhoods, values: Floats, near: int, far: int) -> Comparison:
    """Compare each row's value with those of its `near` nearest rows, and of the `far` kept."""
    return Comparison(*_compare(*neighbourhoods, values, near, far))


@jit
def _compare(
    rows: Integers,
    first: Indices,
    offsets: Integers,
    members: Indices,
    tied: Flags,
    plain: Flags,
    values: Floats,
    near: int,
    far: int,
) -> tuple[Floats, Floats, Floats, Floats]:
    n = len(rows)
    ordered, results = np.empty(n), (np.empty(n), np.empty(n), np.empty(n), np.empty(n))
    for i in range(n):
        ordered[i] = values[unsigned(rows[i])]
    means, scatters = ordered, np.empty(len(plain))  # A site of one row needs no scatter.
    if len(plain) < n:
        means = np.empty(len(plain))
        for site in range(len(plain)):
            means[site], scatters[site] = mean_and_squares(first, site, ordered)

    for site in range(len(plain)):
        entry, stop = offsets[site], offsets[site + 1]
        for i in range(first[site], first[site + 1]):
            if plain[site]:
                inner = _add_gaps(ordered[i], entry, entry + near, members, means, 0.0, 0.0)
                outer = _add_gaps(ordered[i], entry + near, entry + far, members, means, *inner)
                close, wide = _averages(near, *inner), _averages(far, *outer)
            else:
                shells = ordered[i], site, entry, stop, first, members, tied, means, scatters
                close, wide = _over_shells(near, *shells), _over_shells(far, *shells)
            row = unsigned(rows[i])
            results[0][row], results[2][row] = close
            results[1][row], results[3][row] = wide
    return results


@inlined
def _add_gaps(
    value: float,
    start: int,
    stop: int,
    members: Indices,
    values: Floats,
    total: float,
    squares: float,
) -> tuple[float, float]:
    for entry in range(start, stop):
        gap = value - values[members[np.uint64(entry)]]
        total, squares = total + gap, squares + gap * gap
    return total, squares


@inlined
def _averages(count: int, total: float, squares: float) -> tuple[float, float]:
    return total / count, (total * total - squares) / (count * count - count)


@inlined
def _over_shells(
    count: int,
    value: float,
    site: int,
    entry: int,
    stop: int,
    first: Indices,
    members: Indices,
    tied: Flags,
    means: Floats,
    scatters: Floats,
) -> tuple[float, float]:
    """Return one row's mean difference and mean product, taking a shell at a time."""
    # The first shell is the rest of the row's own site, and may be empty.
    gap, size = value - means[site], weight(first, site) - 1.0
    shell = (size + 1) * gap
    squares = shell * gap + (scatters[site] if size else 0.0)
    taken, total, pairs = 0.0, 0.0, 0.0
    while taken + size < count:
        pairs += (2 * total + shell) * shell - squares
        taken, total = taken + size, total + shell
        size, shell, squares = 0.0, 0.0, 0.0
        while size == 0 or (entry < stop and tied[np.uint64(entry)]):
            other = members[np.uint64(entry)]
            gap, rows = value - means[other], weight(first, other)
            size, shell, entry = size + rows, shell + rows * gap, entry + 1
            squares += rows * gap * gap + (scatters[other] if rows > 1 else 0.0)
    # The places that remain go to a random subset of the last shell.
    places = count - taken
    part = shell * places / size
    inner = (shell**2 - squares) * places * (places - 1) / (size**2 - size if size > 1 else 1)
    return (total + part) / count, (pairs + 2 * total * part + inner) / (count**2 - count)
