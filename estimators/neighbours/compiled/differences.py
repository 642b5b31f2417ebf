"""Squared differences between the responses of nearest neighbours."""

from estimators._inputs import Floats
from estimators.compiled.jit import lean_jit
from estimators.neighbours.compiled.sites import Indices, Sites, mean_and_squares, weight


def mean_squared_difference(sites: Sites, y: Floats) -> float:
    """Return the tie-averaged mean of (y at a row - y at its nearest neighbour)^2."""
    summaries = y.take(sites.rows)
    total = _sum_within_sites(sites.first, summaries)
    for batch in sites.neighbourhoods(1):
        total += _sum_between_sites(*batch[:3], sites.first, summaries)
    return total / len(y)


@lean_jit
def _sum_within_sites(first: Indices, y: Floats) -> float:
    """Sum over the rows that have duplicates.

    The first two responses at such a site are replaced by the site's mean and sum of squares.
    """
    total = 0.0
    for site in range(len(first) - 1):
        start, size = first[site], weight(first, site)
        if size > 1:
            mean, squares = mean_and_squares(first, site, y)
            y[start], y[start + 1] = mean, squares
            total += 2 * size * squares / (size - 1)
    return total


@lean_jit
def _sum_between_sites(
    begin: int, offsets: Indices, members: Indices, first: Indices, summaries: Floats
) -> float:
    """Sum over the rows that are alone at their site: the others have no neighbourhood."""
    total = 0.0
    for i in range(len(offsets) - 1):
        own = summaries[first[begin + i]]
        squares, rows = 0.0, 0
        for entry in range(offsets[i], offsets[i + 1]):
            start, size = first[members[entry]], weight(first, members[entry])
            difference = own - summaries[start]
            squares += size * difference * difference + (summaries[start + 1] if size > 1 else 0.0)
            rows += size
        total += squares / rows if rows > 1 else squares
    return total
