"""Estimators of a regression curve. Each is tuned by a rule, which is a function of n."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.fft import dct, idct
from scipy.interpolate import BSpline
from scipy.optimize import isotonic_regression

from benchmarks.zoo.parts import Array, Estimator, cell_means, cells, knn
from estimators import local_polynomial

Rule = Callable[[float], float]


def whole(count: float) -> int:
    return max(1, round(count))


def dyadic(count: float) -> int:
    """Return the nearest power of two."""
    return 2 ** max(0, round(math.log2(count)))


def regressogram(bins: Rule) -> Estimator:
    def estimate(X: Array, y: Array, x0: Any, n: float) -> Array:
        across = whole(bins(n))
        return cell_means(X, y, across)[0][cells(np.reshape(x0, (-1, X.shape[1])), across)]

    return estimate


def regressogram_by_cp(X: Array, y: Array, x0: Array, sigma: float) -> Array:
    """Choose a dyadic number of bins by Mallows' Cp."""
    finest = _finest(len(y))
    means, shares = cell_means(X, y, finest)
    fits = []
    for bins in 2 ** np.arange(finest.bit_length()):
        weights = shares.reshape(bins, -1).sum(axis=1)
        fit = (means * shares).reshape(bins, -1).sum(axis=1) / np.maximum(weights, 1 / len(y))
        fits.append((2 * sigma**2 * bins / len(y) - weights @ fit**2, fit))
    return _steps(min(fits, key=lambda scored: scored[0])[1], x0)


def additive(bins: Rule) -> Estimator:
    """Add up one regressogram for each coordinate, which suits independent coordinates."""

    def estimate(X: Array, y: Array, x0: Array, n: float) -> Array:
        smooth, centred = regressogram(bins), y - y.mean()
        return y.mean() + sum(smooth(X[:, [j]], centred, x0[:, j], n) for j in range(X.shape[1]))

    return estimate


def neighbours(k: Rule) -> Estimator:
    return lambda X, y, x0, n: knn(X, y, x0, whole(k(n)))


def nadaraya_watson(h: Rule, kernel: str = "epanechnikov") -> Estimator:
    return lambda X, y, x0, n: local_polynomial(X, y, x0, h=h(n), degree=0, kernel=kernel)


def local_linear(h: Rule, kernel: str = "epanechnikov") -> Estimator:
    return lambda X, y, x0, n: local_polynomial(X, y, x0, h=h(n), degree=1, kernel=kernel)


def isotonic(X: Array, y: Array, x0: Any) -> Array:
    order = np.argsort(X[:, 0])
    return np.interp(x0, X[order, 0], isotonic_regression(y[order]).x)


def polynomial(degree: int) -> Estimator:
    return _least_squares(lambda x, n: np.polynomial.legendre.legvander(2 * x - 1, degree))


def cubic_spline(pieces: Rule) -> Estimator:
    def basis(x: Array, n: float) -> Array:
        knots = np.pad(np.linspace(0, 1, whole(pieces(n)) + 1), 3, mode="edge")
        return BSpline.design_matrix(x, knots, 3).toarray()

    return _least_squares(basis)


def cosine_series(terms: Rule, ridge: Rule = lambda n: 0) -> Estimator:
    def basis(x: Array, n: float) -> Array:
        return np.cos(np.pi * np.outer(x, np.arange(whole(terms(n)) + 1)))

    return _least_squares(basis, ridge)


def universal(n: float, sigma: float) -> float:
    """Return Donoho and Johnstone's threshold for a coefficient in an orthonormal basis."""
    return sigma * math.sqrt(2 * math.log(n) / n)


def haar_thresholding(threshold: Callable[[float, float], float]) -> Estimator:
    """Keep the Haar coefficients above threshold(n, σ)."""

    def estimate(X: Array, y: Array, x0: Array, n: float, sigma: float) -> Array:
        means, details = cell_means(X, y, _finest(n))[0], []
        while len(means) > 1:
            means, detail = (means[::2] + means[1::2]) / 2, (means[::2] - means[1::2]) / 2
            details.append(detail * (np.abs(detail) > threshold(n, sigma) * len(detail) ** 0.5))
        for detail in reversed(details):
            means = np.column_stack([means + detail, means - detail]).ravel()
        return _steps(means, x0)

    return estimate


def cosine_thresholding(X: Array, y: Array, x0: Array, n: float, sigma: float) -> Array:
    """Keep the cosine coefficients above the universal threshold."""
    bins = _finest(n)
    coefficients = dct(cell_means(X, y, bins)[0], norm="ortho")
    coefficients[np.abs(coefficients) < universal(n, sigma) * bins**0.5] = 0
    return _steps(idct(coefficients, norm="ortho"), x0)


def _finest(n: float) -> int:
    """Return a number of bins whose means are ever closer to having equal variances."""
    return dyadic(n ** (2 / 3))


def _steps(heights: Array, x0: Array) -> Array:
    return heights[cells(x0[:, None], len(heights))]


def _least_squares(basis: Callable[[Array, float], Array], ridge: Rule = lambda n: 0) -> Estimator:
    """Fit the centroids of 8√n bins instead of the rows, which moves a smooth fit by O(1/n)."""

    def estimate(X: Array, y: Array, x0: Array, n: float) -> Array:
        numbers = cells(X, whole(8 * n**0.5))
        counts, x, response = (np.bincount(numbers, weights) for weights in (None, X[:, 0], y))
        filled = counts > 0
        design = basis(x[filled] / counts[filled], n)
        gram = design.T * counts[filled] @ design + ridge(n) * np.eye(design.shape[1])
        return basis(x0, n) @ np.linalg.lstsq(gram, design.T @ response[filled])[0]

    return estimate
