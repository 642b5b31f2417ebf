"""Estimators of the noise variance, and of the mean of g(m)."""

from collections.abc import Callable

import numpy as np

from benchmarks.zoo.parts import Array, Estimator, cell_means, cells
from benchmarks.zoo.tuning.more.parts import in_order, running_means
from benchmarks.zoo.tuning.users.smoothers import Rule, whole


def mean_response(X: Array, y: Array) -> float:
    return float(y.mean())


def rice(X: Array, y: Array) -> float:
    return float(np.mean(np.diff(in_order(X, y)) ** 2) / 2)


def in_sample_residuals(rows: int) -> Estimator:
    """Return the mean squared residual of a running mean over an odd number of rows."""

    def estimate(X: Array, y: Array) -> float:
        ordered = in_order(X, y)
        return float(np.mean((ordered - running_means(ordered, rows - 1)) ** 2))

    return estimate


def variance_within_cells(bins: Rule, *, degrees_of_freedom: bool = True) -> Estimator:
    def estimate(X: Array, y: Array, n: float) -> float:
        across = whole(bins(n))
        means, shares = cell_means(X, y, across)
        fitted = np.count_nonzero(shares) if degrees_of_freedom else 0
        return float(np.sum((y - means[cells(X, across)]) ** 2) / (n - fitted))

    return estimate


def binned_plugin(bins: Rule) -> Estimator:
    """Return the mean over the rows of g at a regressogram."""

    def estimate(X: Array, y: Array, g: Callable[[Array], Array], n: float) -> float:
        means, shares = cell_means(X, y, whole(bins(n)))
        return float(shares @ g(means))

    return estimate
