"""The monomials of a polynomial in d variables, in the order in which they are fitted."""

import math
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from estimators._inputs import Integers

MOST_TERMS = 1000  # A fit costs terms² operations for each row.


@lru_cache
def monomials(d: int, degree: int) -> Integers:
    """Return a row (parent, axis, degree) for each monomial, lowest degree first.

    Each is an earlier one, its parent, times the coordinate on that axis. The constant is first.
    """
    if math.comb(d + degree, d) > MOST_TERMS:
        raise ValueError(
            f"a polynomial of degree {degree} in {d} variables has more than {MOST_TERMS} terms; "
            "lower the degree"
        )
    position: dict[tuple[int, ...], int] = {(): 0}
    rows = [(0, 0, 0)]
    for total in range(1, degree + 1):
        for axes in combinations_with_replacement(range(d), total):
            position[axes] = len(rows)
            rows.append((position[axes[:-1]], axes[-1], total))
    return np.array(rows, dtype=np.int64)
