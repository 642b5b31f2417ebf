"""Textbook estimators of the noise variance and of E[g(m)]."""

from collections.abc import Callable

import numpy as np

from benchmarks.zoo.held_out.smoothers import Array, cell_totals


def binned_plugin(X: Array, y: Array, g: Callable[[Array], Array], bins: float) -> float:
    """Average g of the regressogram over the rows."""
    counts, sums = cell_totals(X, y, int(np.ceil(bins)))
    filled = counts > 0
    return float(np.average(g(sums[filled] / counts[filled]), weights=counts[filled]))


def mean_squared_residual(X: Array, y: Array, bins: float) -> float:
    """Divide the regressogram's residual sum of squares by n."""
    return float(np.mean(y**2)) - binned_plugin(X, y, np.square, bins)


def within_cell_variance(X: Array, y: Array, bins: float) -> float:
    """Divide the regressogram's residual sum of squares by its degrees of freedom."""
    counts, sums = cell_totals(X, y, int(np.ceil(bins)))
    return float((y @ y - np.sum(sums**2 / np.maximum(counts, 1))) / (len(y) - np.sum(counts > 0)))


def linear_residual_variance(X: Array, y: Array) -> float:
    covariance = np.cov(y, X, rowvar=False)
    return float(1 / np.linalg.inv(covariance)[0, 0])


def lagged_differences(X: Array, y: Array, lag: int) -> float:
    """Return half the mean squared difference of responses `lag` apart in the order of x."""
    ordered = y[np.argsort(X[:, 0])]
    return float(np.mean((ordered[lag:] - ordered[:-lag]) ** 2) / 2)


def pseudo_residuals(X: Array, y: Array) -> float:
    """Estimate σ² from each row's distance to the line through its two neighbours."""
    order = np.argsort(X[:, 0])
    x, ordered = X[order, 0], y[order]
    share = (x[2:] - x[1:-1]) / (x[2:] - x[:-2])
    residuals = share * ordered[:-2] + (1 - share) * ordered[2:] - ordered[1:-1]
    return float(np.mean(residuals**2 / (1 + share**2 + (1 - share) ** 2)))


def median_difference(X: Array, y: Array) -> float:
    """Estimate σ² from the median absolute first difference, scaled for normal noise."""
    differences = np.diff(y[np.argsort(X[:, 0])])
    return float((np.median(np.abs(differences)) / 0.6744897501960817) ** 2 / 2)
