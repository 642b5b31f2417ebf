"""Expectations over the unit cube in any dimension, to the accuracy that a check needs.

The value comes from one scrambled Sobol sequence, which is doubled until it is accurate enough.
Its error comes from eight independent scrambles, each an eighth as long: their mean is no more
accurate than the one long sequence, and their scatter gives that mean's standard error.

A jump can hide from the scatter. It splits one cell of each scramble, and all eight may land on
the same side of it. So the error is never less than one such cell can cause.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.sobol import Sobol

_SCRAMBLES = 8
_CHUNK = 2**14  # points at a time, so that they stay in the cache
_MOST_POINTS = 2**24  # a second or two of work


def even_points(count: int, d: int) -> Array:
    """Return evenly spread points of the unit cube, always the same ones."""
    if count <= _CHUNK:
        return _first_chunks(d)[0][:count].copy()
    return Sobol(d, seed=0).random(count)


class Integral:
    """The mean of a function over the unit cube. `jump` is the size of any step it may have."""

    def __init__(self, integrand: Callable[[Array], Array], d: int, jump: float = 0) -> None:
        self._integrand, self._d = integrand, d
        values, scrambled = (integrand(points.copy()) for points in _first_chunks(d))
        self._means = [_means(values, scrambled)]
        self._jump = max(jump, float(np.diff(np.sort(values)).max()))

    def within(self, tolerance: float) -> tuple[float, float]:
        """Return the value and its standard error, from the fewest points that meet `tolerance`.

        The answer does not depend on what was asked before.
        """
        chunks = 1
        while True:
            value, *scrambles = self._first(chunks).mean(axis=0)
            in_one_cell = self._jump / 2 * _SCRAMBLES / (chunks * _CHUNK)  # its largest sd
            error = max(float(np.std(scrambles, ddof=1)), in_one_cell) / math.sqrt(_SCRAMBLES)
            if error <= tolerance or chunks * _CHUNK >= _MOST_POINTS:
                return float(value), error
            chunks *= 2

    def _first(self, chunks: int) -> Array:
        if len(self._means) < chunks:
            for index, points in zip(range(chunks), _chunks(self._d), strict=False):
                if index == len(self._means):
                    self._means.append(_means(*map(self._integrand, points)))
        return np.array(self._means[:chunks])


class Exact(NamedTuple):
    """A mean that needs no integral."""

    value: float

    def within(self, tolerance: float) -> tuple[float, float]:
        return self.value, 0.0


Mean = Integral | Exact


def _chunks(d: int) -> Iterator[tuple[Array, Array]]:
    """Yield the next points of the long sequence, and as many of the scrambles, one by one."""
    long, *scrambles = (Sobol(d, seed) for seed in range(1 + _SCRAMBLES))
    while True:
        parts = [scramble.random(_CHUNK // _SCRAMBLES) for scramble in scrambles]
        yield long.random(_CHUNK), np.concatenate(parts)


@lru_cache(maxsize=8)
def _first_chunks(d: int) -> tuple[Array, Array]:
    return next(_chunks(d))


def _means(values: Array, scrambled: Array) -> Array:
    return np.append(values.mean(), scrambled.reshape(_SCRAMBLES, -1).mean(axis=1))
