"""Expectations over the unit cube in any dimension, to the accuracy that a check needs.

Scrambled Sobol points are doubled until the estimate is accurate enough. Each eighth of the
sequence is itself a net, so the scatter of the eighths bounds the error of their mean.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.sobol import Sobol

_PARTS = 8
_FIRST_CHUNK = 2**14  # points; later chunks are as large, so that they stay in the cache
_MOST_POINTS = 2**24  # about a second's work


@lru_cache(maxsize=8)
def _first_chunk(d: int) -> Array:
    return Sobol(d, seed=0).random(_FIRST_CHUNK)


def even_points(count: int, d: int) -> Array:
    """Return evenly spread points of the unit cube, always the same ones."""
    if count <= _FIRST_CHUNK:
        return _first_chunk(d)[:count].copy()
    return Sobol(d, seed=0).random(count)


class Integral:
    """The mean of a function over the unit cube."""

    def __init__(self, integrand: Callable[[Array], Array], d: int) -> None:
        self._integrand, self._d = integrand, d
        self._means = self._part_means(even_points(_FIRST_CHUNK, d))

    def within(self, tolerance: float) -> tuple[float, float]:
        """Return the value and its standard error, from the fewest points that meet `tolerance`.

        The answer does not depend on what was asked before.
        """
        chunks = 1
        while True:
            eighths = self._first(chunks).reshape(_PARTS, -1).mean(axis=1)
            error = float(eighths.std(ddof=1)) / math.sqrt(_PARTS)
            if error <= tolerance or chunks * _FIRST_CHUNK >= _MOST_POINTS:
                return float(eighths.mean()), error
            chunks *= 2

    def _first(self, chunks: int) -> Array:
        if (known := len(self._means) // _PARTS) < chunks:
            sequence = Sobol(self._d, seed=0)
            for _ in range(known):
                sequence.random(_FIRST_CHUNK)
            more = [self._part_means(sequence.random(_FIRST_CHUNK)) for _ in range(known, chunks)]
            self._means = np.concatenate([self._means, *more])
        return self._means[: chunks * _PARTS]

    def _part_means(self, points: Array) -> Array:
        return self._integrand(points).reshape(_PARTS, -1).mean(axis=1)
