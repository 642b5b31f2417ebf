"""Compare a value at each row with the values at its nearest rows, averaging over ties."""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import lean_jit
from estimators.functionals.compiled.neighbourhoods import Neighbourhoods
from estimators.neighbours.compiled.sites import Indices, mean_and_squares, shell_end, weight


class Comparison(NamedTuple):
    """Means over each row's nearest rows: shape (len(counts), n), averaged over ties."""

    difference: Floats  # The row's value less a neighbour's.
    product: Floats  # The product of two such differences, to distinct neighbours.
    distance: Floats  # From the row to a neighbour.
    radius: Floats  # From the row to the farthest of them.


def compare(neighbourhoods: Neighbourhoods, values: Floats, counts: tuple[int, ...]) -> Comparison:
    """Compare each row's value with those of its nearest rows, for ascending counts of them."""
    rows, first, *entries = neighbourhoods
    values, summaries = values.take(rows), np.empty((len(first) - 1, 3))
    _summarise_sites(first, values, summaries)
    results = np.empty((4, len(counts), len(values)))
    _compare(rows, first, *entries, values, summaries, np.array(counts, np.int64), results)
    return Comparison(*results)


@lean_jit
def _summarise_sites(first: Indices, values: Floats, summaries: Floats) -> None:
    """Store each site's weight, mean, and sum of squares about that mean."""
    for site in range(len(summaries)):
        mean, squares = mean_and_squares(first, site, values)
        summaries[site, 0], summaries[site, 1] = weight(first, site), mean
        summaries[site, 2] = squares


@lean_jit
def _compare(
    rows: Integers,
    first: Indices,
    offsets: Integers,
    members: Indices,
    distances: Floats,
    values: Floats,
    summaries: Floats,
    counts: Integers,
    results: Floats,
) -> None:
    for site in range(len(summaries)):
        for i in range(first[site], first[site + 1]):
            # The first shell is the rest of the row's own site, and may be empty.
            gap = values[i] - summaries[site, 1]
            size, distance = summaries[site, 0] - 1, 0.0
            shell = summaries[site, 0] * gap
            squares = shell * gap + summaries[site, 2]
            taken, total, pairs, travelled = 0.0, 0.0, 0.0, 0.0
            entry, done = offsets[site], 0
            while True:
                while done < len(counts) and counts[done] <= taken + size:
                    # The places that remain go to a random subset of this shell.
                    count, row = counts[done], rows[i]
                    places = count - taken
                    part = shell * places / size
                    inner = (shell**2 - squares) * places * (places - 1) / max(size**2 - size, 1)
                    results[0, done, row] = (total + part) / count
                    results[1, done, row] = (pairs + 2 * total * part + inner) / (count**2 - count)
                    results[2, done, row] = (travelled + places * distance) / count
                    results[3, done, row] = distance
                    done += 1
                if done == len(counts):
                    break
                pairs += (2 * total + shell) * shell - squares
                taken, total, travelled = taken + size, total + shell, travelled + size * distance
                end, distance = shell_end(distances, entry, offsets[site + 1]), distances[entry]
                size, shell, squares = 0.0, 0.0, 0.0
                while entry < end:
                    other = members[np.uint64(entry)]
                    gap = values[i] - summaries[other, 1]
                    size += summaries[other, 0]
                    shell += summaries[other, 0] * gap
                    squares += summaries[other, 0] * gap * gap + summaries[other, 2]
                    entry += 1
