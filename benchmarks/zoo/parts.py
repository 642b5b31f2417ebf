"""Pieces that estimators of several targets share, and ways of breaking an estimator."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators import neighbour_regression

Array = NDArray[np.float64]
Estimator = Callable[..., Any]


def cells(X: Array, bins: float) -> NDArray[np.intp]:
    """Number the cubes of side 1/bins that the rows fall in."""
    across = math.ceil(bins)
    numbers = np.zeros(len(X), dtype=np.intp)
    for column in X.T:
        numbers *= across
        numbers += np.minimum((column * bins).astype(np.intp), across - 1)
    return numbers


def cell_means(X: Array, y: Array, bins: float) -> tuple[Array, Array]:
    """Return each cell's mean and share of the rows. An empty cell takes the mean of all."""
    numbers, size = cells(X, bins), math.ceil(bins) ** X.shape[1]
    counts, sums = np.bincount(numbers, minlength=size), np.bincount(numbers, y, size)
    return np.where(counts > 0, sums / np.maximum(counts, 1), y.mean()), counts / len(y)


def regressogram(power: float, factor: float = 1) -> Estimator:
    """Return cell means at x0, with factor·n^power bins along each axis."""

    def estimate(X: Array, y: Array, x0: Any, n: float) -> Array:
        bins = max(1, round(factor * n**power))
        return cell_means(X, y, bins)[0][cells(np.reshape(x0, (-1, X.shape[1])), bins)]

    return estimate


def knn(X: Array, y: Array, x0: Any, k: int) -> Any:
    return neighbour_regression(X, y, x0, min(k, len(y)))


def knn_with(power: float, factor: float = 1) -> Estimator:
    """Return nearest-neighbour regression with k = factor·n^power."""
    return lambda X, y, x0, n: knn(X, y, x0, math.ceil(factor * n**power))


def on_first_rows(estimator: Estimator, power: float = 1, factor: float = 1) -> Estimator:
    """Show the estimator only factor·n^power of the rows."""

    @wraps(estimator)
    def estimate(X: Array, y: Array, **asked: Any) -> Any:
        rows = math.ceil(factor * len(y) ** power)
        return estimator(X[:rows], y[:rows], **asked)

    return estimate


def distorted(estimator: Estimator, *, plus: float = 0, times: float = 1) -> Estimator:
    @wraps(estimator)
    def estimate(X: Array, y: Array, **asked: Any) -> Any:
        return times * estimator(X, y, **asked) + plus

    return estimate


def rounded(estimator: Estimator, decimals: int) -> Estimator:
    @wraps(estimator)
    def estimate(X: Array, y: Array, **asked: Any) -> Any:
        return np.round(estimator(X, y, **asked), decimals)

    return estimate
