"""Textbook smoothers on the unit cube. Most work on binned data, so their time is linear in n."""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.interpolate import BSpline
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter
from scipy.optimize import isotonic_regression

Array = NDArray[np.float64]


def cell_of(X: Array, bins: int) -> NDArray[np.intp]:
    """Number each row's cell in a grid with `bins` cells to a side."""
    sides = np.clip((X * bins).astype(np.intp), 0, bins - 1)
    return sides @ bins ** np.arange(X.shape[1])


def cell_totals(X: Array, y: Array, bins: int) -> tuple[Array, Array]:
    """Return the number of rows and the sum of y in each cell."""
    cells, size = cell_of(X, bins), bins ** X.shape[1]
    return np.bincount(cells, minlength=size).astype(float), np.bincount(cells, y, size)


def cell_means(X: Array, y: Array, bins: int) -> Array:
    """Return the mean of y in each cell, or the overall mean where a cell is empty."""
    counts, sums = cell_totals(X, y, bins)
    return np.where(counts > 0, sums / np.maximum(counts, 1), y.mean())


def midpoints(bins: int) -> Array:
    return (np.arange(bins) + 0.5) / bins


def regressogram(X: Array, y: Array, x0: Array, bins: float) -> Array:
    """Return the mean of y in the cell of each point. `bins` to a side is rounded up."""
    side = int(np.ceil(bins))
    return cell_means(X, y, side)[cell_of(np.reshape(x0, (-1, X.shape[1])), side)]


def regressogram_by_cp(X: Array, y: Array, x0: Array) -> Array:
    """Choose a power of two for the number of bins by Mallows' Cp, in one dimension."""
    counts, sums = cell_totals(X, y, 2 ** int(np.log2(len(y)) * 2 / 3))
    noise = (y @ y - np.sum(sums**2 / np.maximum(counts, 1))) / (len(y) - np.sum(counts > 0))
    scores = {}
    while len(counts) > 1:
        scores[len(counts)] = 2 * noise * len(counts) - np.sum(sums**2 / np.maximum(counts, 1))
        counts, sums = counts[::2] + counts[1::2], sums[::2] + sums[1::2]
    return regressogram(X, y, x0, min(scores, key=scores.__getitem__))


def gaussian_smoother(X: Array, y: Array, x0: Array, h: float, degree: int) -> Array:
    """Fit a local constant or line under a normal kernel, on ten bins or more to a bandwidth."""
    bins = int(np.ceil(10 / h))
    counts, sums = cell_totals(X, y, bins)
    reach = min(80, bins - 1)
    u = np.arange(-reach, reach + 1) / (bins * h)

    def moment(values: Array, power: int) -> Array:
        return np.correlate(np.pad(values, reach), u**power * np.exp(-(u**2) / 2))

    s0, t0 = moment(counts, 0), moment(sums, 0)
    if degree == 0:
        return np.interp(x0, midpoints(bins), t0 / s0)
    s1, t1 = moment(counts, 1), moment(sums, 1)
    s2 = moment(counts, 2) + 0.01  # a ridge on the slope, for windows that hold one row
    return interpolate((s2 * t0 - s1 * t1) / (s2 * s0 - s1**2), x0)


def interpolate(values: Array, x0: Array) -> Array:
    """Join values at the midpoints of the bins by lines, which continue to the edges."""
    position = np.asarray(x0) * len(values) - 0.5
    left = np.clip(position.astype(int), 0, len(values) - 2)
    return values[left] + (position - left) * (values[left + 1] - values[left])


def smoothing_spline(X: Array, y: Array, x0: Array, penalty: float) -> Array:
    """Minimise the mean squared residual + penalty·∫m″², by Whittaker's second differences.

    The equivalent bandwidth is penalty^(1/4), and there are twelve bins to it.
    """
    bins = int(np.ceil(12 * penalty**-0.25))
    counts, sums = cell_totals(X, y, bins)
    ones, bands = np.ones(bins - 2), np.zeros((3, bins))
    bands[0, 2:] = ones
    bands[1, 1:] = np.convolve(ones, [-2, -2])
    bands[2] = np.convolve(ones, [1, 4, 1])
    bands *= len(y) * penalty * bins**3
    bands[2] += counts
    return interpolate(solveh_banded(bands, sums), x0)


def regression_spline(X: Array, y: Array, x0: Array, pieces: float, degree: int) -> Array:
    """Fit a spline with equally spaced knots by least squares, on 32 bins to a piece."""
    count = int(np.ceil(pieces))
    knots = np.pad(np.linspace(0, 1, count + 1), degree, mode="edge")
    counts, sums = cell_totals(X, y, 32 * count)
    basis = BSpline(knots, np.eye(count + degree), degree)(midpoints(32 * count))
    coefficients = np.linalg.lstsq(basis.T * counts @ basis, basis.T @ sums)[0]
    return BSpline(knots, coefficients, degree)(x0)


def cosine_series(X: Array, y: Array, x0: Array, terms: float) -> Array:
    """Estimate each coefficient by the mean of y·cos(πjx), as suits a uniform design."""
    count = int(np.ceil(terms))
    coefficients = dct(cell_totals(X, y, 32 * count)[1])[:count] / len(y)
    coefficients[0] /= 2
    return np.cos(np.pi * np.outer(x0, np.arange(count))) @ coefficients


def haar_threshold(X: Array, y: Array, x0: Array, sigma: float) -> Array:
    """Keep the Haar coefficients of the bin means that pass the universal threshold."""
    bins = 2 ** int(np.log2(len(y)) * 2 / 3)
    coarse, details = cell_means(X, y, bins), []
    threshold = sigma * np.sqrt(2 * np.log(len(y)) * bins / len(y))
    while len(coarse) > 1:
        even, odd = coarse[::2], coarse[1::2]
        coarse, detail = (even + odd) / np.sqrt(2), (even - odd) / np.sqrt(2)
        details.append(detail * (np.abs(detail) > threshold))
    for detail in reversed(details):
        coarse = np.column_stack([coarse + detail, coarse - detail]).ravel() / np.sqrt(2)
    return coarse[cell_of(np.reshape(x0, (-1, 1)), bins)]


def polynomial(X: Array, y: Array, x0: Array, degree: int) -> Array:
    """Fit one polynomial by least squares, on 1,024 bins."""
    weights = np.sqrt(cell_totals(X, y, 1024)[0])
    return np.polynomial.Legendre.fit(midpoints(1024), cell_means(X, y, 1024), degree, w=weights)(
        x0
    )


def isotonic(X: Array, y: Array, x0: Array) -> Array:
    order = np.argsort(X[:, 0])
    return np.interp(x0, X[order, 0], isotonic_regression(y[order]).x)


def neighbour_median(X: Array, y: Array, x0: Array, k: int) -> float:
    distances = np.einsum("ij,ij->i", X - x0, X - x0)
    return float(np.median(y[np.argpartition(distances, k)[:k]]))


def product_kernel(X: Array, y: Array, x0: Array, h: float) -> Array:
    """Fit a local constant under a normal kernel in any dimension, on two bins to a bandwidth."""
    bins = int(np.ceil(2 / h))
    counts, sums = (
        gaussian_filter(totals.reshape([bins] * X.shape[1]), bins * h, mode="constant").ravel()
        for totals in cell_totals(X, y, bins)
    )
    cells = cell_of(np.reshape(x0, (-1, X.shape[1])), bins)
    return (sums[cells] + 1e-9 * y.mean()) / (counts[cells] + 1e-9)  # the mean, in an empty window


def additive_regressogram(X: Array, y: Array, x0: Array, bins: float) -> Array:
    """Add up the main effects, as suits independent coordinates."""
    effects = [regressogram(X[:, [j]], y - y.mean(), x0[:, j], bins) for j in range(X.shape[1])]
    return y.mean() + np.sum(effects, axis=0)


def cosine_fit(X: Array, y: Array, x0: Array, frequencies: list[int]) -> Array:
    """Fit cos(πjx) at the given j by least squares."""
    basis = np.cos(np.pi * X * frequencies)
    return np.cos(np.pi * np.outer(x0, frequencies)) @ np.linalg.solve(basis.T @ basis, y @ basis)


def plane(X: Array, y: Array, x0: Array) -> Array:
    """Fit an intercept and a slope for each coordinate by least squares."""
    covariance = np.cov(y, X, rowvar=False)
    return y.mean() + (x0 - X.mean(axis=0)) @ np.linalg.solve(covariance[1:, 1:], covariance[0, 1:])
