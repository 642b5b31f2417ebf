"""The exact neighbour search, and the sums and products taken over its results.

`sites`                       equal rows are merged into sites; what a search returns
`line`                        the search for d = 1, by sorting
`tree`, `search`, `lanes`     the search for d > 1: its tree, its walk and its vector arithmetic
`graph`, `means`, `products`, `differences`    what is computed from either search
"""

from estimators._inputs import Floats
from estimators._neighbours.differences import mean_squared_difference
from estimators._neighbours.graph import index_graph
from estimators._neighbours.line import Line
from estimators._neighbours.means import leave_one_out_means
from estimators._neighbours.products import mean_product
from estimators._neighbours.sites import Sites
from estimators._neighbours.space import Space

__all__ = [
    "arrange",
    "index_graph",
    "leave_one_out_means",
    "mean_product",
    "mean_squared_difference",
    "means_at",
]


def arrange(X: Floats) -> Sites:
    """Prepare the rows of X for finding their neighbours."""
    return Line(X) if X.shape[1] == 1 else Space(X)


def means_at(X: Floats, y: Floats, points: Floats, k: int) -> Floats:
    """Return the tie-averaged mean of y over the k rows nearest to each of the points."""
    sites = Line(X) if X.shape[1] == 1 else Space(X, also=points)
    return sites.neighbour_sums(y.take(sites.rows), k, points) / k
