"""Expectations over the unit cube in any dimension, to the accuracy that a check needs.

Scrambled Sobol points are doubled until the estimate is accurate enough. Each eighth of the
sequence is itself a net, so the scatter of the eighths bounds the error of their mean.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ratecheck.modelling.numeric import Array

_PARTS = 8
_FIRST_CHUNK = 2**14  # points; later chunks are as large, so that they stay in the cache
_MOST_POINTS = 2**24  # about a second's work


def _sobol(d: int) -> Any:
    from scipy.stats import qmc  # slow to import, and many checks never integrate

    return qmc.Sobol(d, bits=52, seed=0)


@lru_cache(maxsize=8)
def _first_chunk(d: int) -> Array:
    return _sobol(d).random(_FIRST_CHUNK)


def even_points(count: int, d: int) -> Array:
    """Return evenly spread points of the unit cube, always the same ones."""
    if count <= _FIRST_CHUNK:
        return _first_chunk(d)[:count].copy()
    return _sobol(d).random_base2(math.ceil(math.log2(count)))[:count]


class Integral:
    """The mean of a function over the unit cube: its `value`, and a bound on its `error`."""

    def __init__(self, integrand: Callable[[Array], Array], d: int) -> None:
        self._integrand, self._d = integrand, d
        self._take(self._part_means(even_points(_FIRST_CHUNK, d)))

    def refine(self, tolerance: float) -> None:
        """Add points until the error is within `tolerance`, or no more can be afforded."""
        while self.error > tolerance and self._chunks * _FIRST_CHUNK < _MOST_POINTS:
            sequence = _sobol(self._d)
            for _ in range(self._chunks):
                sequence.random(_FIRST_CHUNK)
            more = [self._part_means(sequence.random(_FIRST_CHUNK)) for _ in range(self._chunks)]
            self._take(np.concatenate([self._means, *more]))

    def _take(self, means: Array) -> None:
        eighths = means.reshape(_PARTS, -1).mean(axis=1)
        self._means, self.value = means, float(means.mean())
        self.error = float(eighths.std(ddof=1)) / math.sqrt(_PARTS)

    @property
    def _chunks(self) -> int:
        return len(self._means) // _PARTS

    def _part_means(self, points: Array) -> Array:
        return self._integrand(points).reshape(_PARTS, -1).mean(axis=1)
