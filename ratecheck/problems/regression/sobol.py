"""Scrambled Sobol points: those of `scipy.stats.qmc.Sobol(d, bits=52, seed=seed)`.

Importing scipy.stats would take about as long as a whole check. Stored baselines rest on these
numbers, so they must never change.

Each axis has one direction number for each binary digit. A point is the one before it, XORed with
the direction numbers of the lowest set bit of its index. To scramble, multiply the digits of the
direction numbers by a random triangular matrix, modulo 2, and start from a random point.
"""

from functools import cache

import numpy as np

from ratecheck.arrays import Array

_BITS = 52
# Joe and Kuo's table, as scipy has it, for axes 2 to 50: a primitive polynomial, with its
# coefficients as binary digits, and the first terms of its recurrence.
_RECURRENCES = {
    3: (1,), 7: (1, 3), 11: (1, 3, 1), 13: (1, 1, 1), 19: (1, 1, 3, 3), 25: (1, 3, 5, 13),
    37: (1, 1, 5, 5, 17), 41: (1, 1, 5, 5, 5), 47: (1, 1, 7, 11, 19), 55: (1, 1, 5, 1, 1),
    59: (1, 1, 1, 3, 11), 61: (1, 3, 5, 5, 31), 67: (1, 3, 3, 9, 7, 49), 91: (1, 1, 1, 15, 21, 21),
    97: (1, 3, 1, 13, 27, 49), 103: (1, 1, 1, 15, 7, 5), 109: (1, 3, 1, 15, 13, 25),
    115: (1, 1, 5, 5, 19, 61), 131: (1, 3, 7, 11, 23, 15, 103), 137: (1, 3, 7, 13, 13, 15, 69),
    143: (1, 1, 3, 13, 7, 35, 63), 145: (1, 3, 5, 9, 1, 25, 53), 157: (1, 3, 1, 13, 9, 35, 107),
    167: (1, 3, 1, 5, 27, 61, 31), 171: (1, 1, 5, 11, 19, 41, 61), 185: (1, 3, 5, 3, 3, 13, 69),
    191: (1, 1, 7, 13, 1, 19, 1), 193: (1, 3, 7, 5, 13, 19, 59), 203: (1, 1, 3, 9, 25, 29, 41),
    211: (1, 3, 5, 13, 23, 1, 55), 213: (1, 3, 7, 3, 13, 59, 17), 229: (1, 3, 1, 3, 5, 53, 69),
    239: (1, 1, 5, 5, 23, 33, 13), 241: (1, 1, 7, 7, 1, 61, 123), 247: (1, 1, 7, 9, 13, 61, 49),
    253: (1, 3, 3, 5, 3, 55, 33), 285: (1, 3, 1, 15, 31, 13, 49, 245),
    299: (1, 3, 5, 15, 31, 59, 63, 97), 301: (1, 3, 1, 11, 11, 11, 77, 249),
    333: (1, 3, 1, 11, 27, 43, 71, 9), 351: (1, 1, 7, 15, 21, 11, 81, 45),
    355: (1, 3, 7, 3, 25, 31, 65, 79), 357: (1, 3, 1, 1, 19, 11, 3, 205),
    361: (1, 1, 5, 9, 19, 21, 29, 157), 369: (1, 3, 7, 11, 1, 33, 89, 185),
    391: (1, 3, 3, 3, 15, 9, 79, 71), 397: (1, 3, 7, 11, 15, 39, 119, 27),
    425: (1, 1, 3, 1, 11, 31, 97, 225), 451: (1, 1, 1, 3, 23, 43, 57, 177),
}  # fmt: skip


class Sobol:
    """A sequence of evenly spread points of the unit cube. Each seed scrambles it differently."""

    def __init__(self, d: int, seed: int) -> None:
        rng, places = np.random.default_rng(seed), np.arange(_BITS, dtype=np.uint64)
        self._point = rng.integers(2, size=(d, _BITS), dtype=np.uint64) @ (1 << places)
        matrices = np.tril(rng.integers(2, size=(d, _BITS, _BITS), dtype=np.uint64))
        matrices[:, places, places] = 1
        rows = matrices @ (1 << places[::-1])
        directions = np.array([_directions(axis) for axis in range(d)], dtype=np.uint64)
        digits = np.bitwise_count(directions.T[:, :, None] & rows) % 2
        self._directions, self._index = digits @ (1 << places[::-1]), 0

    def random(self, count: int) -> Array:
        """Return the next points, one in each row."""
        following = self._index + np.arange(1, count + 1)
        lowest_bits = np.bitwise_count(following ^ (following - 1)) - 1
        steps = np.concatenate([[self._point], self._directions.take(lowest_bits, axis=0)])
        points = np.bitwise_xor.accumulate(steps, out=steps)
        self._point, self._index = points[-1].copy(), self._index + count
        return np.multiply(points[:-1].view(np.int64), 2.0**-_BITS)


@cache
def _directions(axis: int) -> list[int]:
    """Return the direction numbers of an axis, as binary fractions times 2^_BITS."""
    if axis == 0:
        return [1 << place for place in reversed(range(_BITS))]
    polynomial, first = list(_RECURRENCES.items())[axis - 1]
    terms, degree = list(first), len(first)
    while len(terms) < _BITS:
        term = terms[-degree]
        for lag in range(1, degree + 1):
            term ^= (polynomial >> (degree - lag) & 1) * (terms[-lag] << lag)
        terms.append(term)
    return [term << (_BITS - place) for place, term in enumerate(terms, 1)]
