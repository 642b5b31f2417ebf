"""Pieces that the held-out estimators of several targets share."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import correlate1d

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, cells
from ratecheck import models

_BITS = 12  # of each coordinate on the Z curve


def claim(target: str, claimed: float, family: Any = models, **options: Any) -> Claim:
    settings = ", ".join(f"{name}={value}" for name, value in options.items())
    return Claim(f"{target}, {family.__name__}({settings})", target, family(**options), claimed)


def in_order(X: Array, y: Array) -> Array:
    """Return y along the line, or for d > 1 along the Z curve.

    Rows k places apart are then (k/n)^(1/d) apart in mean square, up to a logarithm for d = 2.
    """
    d = X.shape[1]
    if d == 1:
        return y[np.argsort(X[:, 0])]
    keys = np.zeros(len(y), dtype=np.int64)
    for axis, column in enumerate(X.T):
        keys |= _spaced_bits(d).take((column * 2**_BITS).astype(np.intp), mode="clip") << axis
    return y[np.argsort(keys)]


@cache
def _spaced_bits(d: int) -> NDArray[np.int64]:
    places = np.arange(_BITS)
    return ((np.arange(2**_BITS)[:, None] >> places & 1) << d * places).sum(axis=1)


def block_means(ordered: Array, k: float) -> tuple[Array, Array]:
    """Return the mean and the share of each run of about k rows."""
    edges = np.linspace(0, len(ordered), max(1, round(len(ordered) / k)) + 1).astype(np.intp)
    counts = np.diff(edges)
    return np.add.reduceat(ordered, edges[:-1]) / counts, counts / len(ordered)


def running_means(ordered: Array, k: float) -> Array:
    """Return the mean of about k rows around each row. The window is cut short at the ends."""
    reach, rows = round(k / 2), np.arange(len(ordered))
    low, high = np.maximum(rows - reach, 0), np.minimum(rows + reach + 1, len(ordered))
    totals = np.concatenate([[0], np.cumsum(ordered)])
    return (totals[high] - totals[low]) / (high - low)


def shifted_histograms(X: Array, y: Array, points: Array, width: float) -> Array:
    """Pool the regressograms of this bin width at three offsets along each axis."""
    d, bins = X.shape[1], max(3, round(3 / width))
    numbers = cells(X, bins)
    grids = np.stack([np.bincount(numbers, weights, bins**d) for weights in (y, None)])
    grids = grids.reshape(2, *[bins] * d)
    for axis in range(d):
        grids = correlate1d(grids, [1, 2, 3, 2, 1], axis + 1, mode="constant")
    sums, counts = grids.reshape(2, -1)
    means = np.where(counts > 0, sums / np.maximum(counts, 1), y.mean())
    return means[cells(points.reshape(-1, d), bins)]
