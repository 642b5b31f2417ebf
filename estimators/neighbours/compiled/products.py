"""Products of the responses at a row and its nearest neighbours.

Breaking a tie at random draws r rows from a shell without replacement. The mean of their product
is the shell's r-th *symmetric mean*: the mean of the products of all its subsets of size r.
These are found once for each site, and pooled where a shell has several sites.
"""

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, lean_jit, signed, unsigned
from estimators.neighbours.compiled.sites import Indices, Sites, shell_end, weight


def mean_product(sites: Sites, y: Floats, order: int) -> float:
    """Return the tie-averaged mean of the product of y at a row and its order - 1 nearest."""
    symmetric, scratch = y.take(sites.rows), np.empty((3, order + 1))
    if len(sites.first) <= len(y):
        _symmetrise(sites.first, order, symmetric)
    total = 0.0
    for batch in sites.neighbourhoods(order - 1):
        total += _sum_products(*batch, sites.first, symmetric, order, scratch)
    return total / len(y)


@lean_jit
def _symmetrise(first: Indices, order: int, y: Floats) -> None:
    """Overwrite the r-th response at each site with its r-th symmetric mean, up to the order."""
    for site in range(len(first) - 1):
        means = y[first[site] : first[site + 1]]
        for size in range(2, len(means) + 1):
            value = means[size - 1]
            # A subset of r rows out of `size` holds the newest with probability r / size.
            for r in range(size if size < order else order, 0, -1):
                with_newest = value * means[r - 2] if r > 1 else value
                means[r - 1] = ((size - r) * means[r - 1] + r * with_newest) / size


@lean_jit
def _sum_products(
    begin: int,
    offsets: Indices,
    members: Indices,
    levels: Floats,
    first: Indices,
    symmetric: Floats,
    order: int,
    scratch: Floats,
) -> float:
    total = 0.0
    for i in range(len(offsets) - 1):
        site = unsigned(begin + i)
        size = weight(first, site)
        drawn = size if size < order else order
        product, need = symmetric[unsigned(first[site] + drawn - 1)], order - drawn
        entry, stop = signed(offsets[i]), signed(offsets[i + 1])
        while entry < stop:
            end = shell_end(levels, entry, stop)
            if end == entry + 1:
                member = members[unsigned(entry)]
                rows = weight(first, member)
                drawn = rows if rows < need else need
                product *= symmetric[unsigned(first[member] + drawn - 1)]
            else:
                drawn = _pool(members[entry:end], first, symmetric, need, scratch)
                product *= scratch[0, drawn]
            entry, need = end, need - drawn
        total += size * product
    return total


@inlined
def _pool(shell: Indices, first: Indices, symmetric: Floats, need: int, scratch: Floats) -> int:
    """Put a shell's symmetric means in `scratch[0]`, and return how many rows are drawn from it."""
    pooled, earlier, chances = scratch[0], scratch[1], scratch[2]
    pooled[0], old, drawn = 1.0, 0, 0
    for site in shell:
        new = weight(first, site)
        for r in range(drawn + 1):
            earlier[r] = pooled[r]
        drawn = old + new if old + new < need else need
        chances[0] = 1.0  # That j of r rows drawn are the new site's: a hypergeometric law.
        for r in range(1, drawn + 1):
            mean, left = 0.0, old + new - r + 1
            most = r if r < new else new
            for j in range(most, (r - old if r > old else 0) - 1, -1):
                last_is_old = chances[j] * (old - (r - 1 - j)) if j < r else 0.0
                last_is_new = chances[j - 1] * (new - (j - 1)) if j > 0 else 0.0
                chances[j] = (last_is_old + last_is_new) / left
                mean += chances[j] * earlier[r - j] * (symmetric[first[site] + j - 1] if j else 1.0)
            pooled[r] = mean
        old += new
    return drawn
