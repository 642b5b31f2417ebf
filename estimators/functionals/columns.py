"""Sort the sample, and describe each column of X.

The rows are put in lexicographic order of (X, y). Nothing that follows can then depend on the
order in which they came, though it may take every tenth row or break a tie by rounding.
"""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.sorting import stable_sort
from estimators.functionals.compiled.coordinates import standardise


class Columns(NamedTuple):
    """The sorted sample's X. Each column is scaled by a power of two, to lie within ±1."""

    X: Floats
    spreads: Floats  # The standard deviation, or half the range of the middle 90% if less.
    levels: Integers  # The number of distinct values.
    ascending: Floats  # Shape (d, n): each column sorted by itself.
    orders: Integers  # The rows that those values belong to.


def sort_sample(X: Floats, y: Floats) -> tuple[Columns, Floats, float, float]:
    """Return the columns and y, with the rows in lexicographic order, and the ends of y."""
    ascending, orders = np.empty(X.shape[::-1]), np.empty(X.shape[::-1], np.int64)
    order, responses = stable_sort(y)
    for j in reversed(range(X.shape[1])):
        moves, ascending[j] = stable_sort(X[:, j].take(order))
        orders[j] = order = order.take(moves)
    scaled, spreads, levels = standardise(ascending, orders)
    columns = Columns(scaled, spreads, levels, ascending, orders)
    return columns, y.take(order), responses.item(0), responses.item(-1)
