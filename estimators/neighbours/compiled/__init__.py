"""The exact neighbour search, and what is computed from its results.

`sites` says what a search offers, and is the place to start. `line` is the search for d = 1, and
`space` the one for d > 1. `graph`, `means`, `products` and `differences` read either.

`line` sums over `ranges`. Behind `space`, `merge` finds equal rows and `tree` arranges the rest.
`walk` takes a `group` of queries through the tree at a time, helped by `screen` and `selection`.

Two habits of the loops are for numba's sake. An index is made `unsigned` to spare a test for
negative values. Conditional expressions stand in for `min` and `max`, which compile slowly.
"""

import numpy as np

from estimators._inputs import Floats
from estimators.neighbours.compiled.differences import mean_squared_difference
from estimators.neighbours.compiled.graph import index_graph
from estimators.neighbours.compiled.line import Line
from estimators.neighbours.compiled.means import leave_one_out_means, mean, summable
from estimators.neighbours.compiled.products import mean_product
from estimators.neighbours.compiled.sites import Sites
from estimators.neighbours.compiled.space import Space, sum_around

__all__ = [
    "arrange",
    "index_graph",
    "leave_one_out_means",
    "mean",
    "mean_product",
    "mean_squared_difference",
    "means_at",
]

MOST_ROWS = 10**9  # Indices have 32 bits.


def arrange(X: Floats, *new_points: Floats) -> Sites:
    """Prepare the rows of X for finding their neighbours, and those of any new points."""
    if len(X) > MOST_ROWS:
        raise ValueError(f"X may have at most {MOST_ROWS:,} rows, got {len(X):,}; use a subsample")
    return Line(X) if X.shape[1] == 1 else Space(X, *new_points)


def means_at(X: Floats, y: Floats, points: Floats, k: int) -> Floats:
    """Return the tie-averaged mean of y over the k rows nearest to each of the points."""
    y, unit = summable(y)
    if len(points) == 1 and X.shape[1] > 1:
        return np.array([sum_around(X, y, points[0], k) / k * unit])
    sites = arrange(X, points)
    return sites.neighbour_sums(y.take(sites.rows), k, points) / (k / unit)
