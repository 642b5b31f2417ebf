"""Local polynomial regression with a given bandwidth."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import Floats, Integers, as_integer, as_sample
from estimators.smoothing.arguments import (
    as_points,
    as_positive,
    as_reach,
    as_unchecked_sample,
    at_each,
    require_line,
    warn_if_empty,
)
from estimators.smoothing.kernels import GAUSSIAN, Kernel, KernelLike, as_kernel
from estimators.smoothing.monomials import monomials

FEWEST_TO_SORT = 12  # For fewer points than this, scanning all rows for each is quicker.
HIGHEST_MOMENT_DEGREE = 5  # Above it, the normal equations are too ill-conditioned to try.


def local_polynomial(
    X: ArrayLike,
    y: ArrayLike,
    x0: ArrayLike,
    *,
    h: float | tuple[float, float],
    degree: int = 1,
    kernel: KernelLike = "epanechnikov",
    ridge: bool = False,
) -> Any:
    """Fit a polynomial around x0 by kernel-weighted least squares, and return its value there.

    A window that cannot support the degree is fitted at the highest degree that it supports.
    An empty one gives NaN and a warning.

    Parameters
    ----------
    x0
        One point, for which a float is returned, or several, for which an array is.
    h
        The radius of the window, or in one dimension a (left, right) pair.
    degree
        The total degree. Degree 0 is the Nadaraya-Watson estimator.
    kernel
        "rectangular", "triangular", "epanechnikov", "biweight", "triweight", "tricube",
        "cosine", "gaussian" (h is its standard deviation), or a vectorised function of
        (x - x0) / h. In several dimensions its argument is the Euclidean distance over h.
    ridge
        Follow Gaïffas' Definition 4: with N rows in the window, add √N to the diagonal of the
        normal equations if their smallest eigenvalue is at most √N, and return 0 if N = 0.
        This shrinks towards 0, so the estimate no longer moves in step with a shift of y.

    Examples
    --------
    >>> x = np.arange(6.0)
    >>> local_polynomial(x, x**2, [0.5, 2.5], h=3, degree=2).round(10)
    array([0.25, 6.25])
    """
    X, y = as_unchecked_sample(X, y)
    points, reach = as_points(x0, X.shape[1]), as_reach(h, X.shape[1])
    smoother = Smoother(X, y, as_integer(degree, "degree", least=0), as_kernel(kernel), ridge)
    if points.ndim == 1 and math.isfinite(fit := smoother.quickly_at(points, reach)):
        return fit
    as_sample(X, y)  # Only the quick fit looks for NaN and inf itself.
    if points.ndim == 2 and len(points) >= FEWEST_TO_SORT:
        fits = smoother.along(points, reach)
    else:
        fits = at_each(points, lambda point: smoother.at(point, reach))
    warn_if_empty(fits, points, "widen h")
    return fits


def two_window_mean(
    X: ArrayLike,
    y: ArrayLike,
    x0: ArrayLike,
    *,
    h: float,
    rho: float,
    kernel: KernelLike = "rectangular",
) -> Any:
    """Average y over two windows of radius rho, centred at x0 - h and at x0 + h.

    This is Gaïffas' estimator for a Γ-varying design, which has next to no rows near x0.
    Take h from the bandwidth equation, and for rho the design's auxiliary function at h:
    h² for the density exp(-1/|x - x0|). Two empty windows give NaN and a warning.

    Examples
    --------
    >>> two_window_mean([-1.1, 0.0, 0.9, 3.0], [2, 50, 4, 50], 0, h=1, rho=0.25)
    3.0
    """
    from estimators.smoothing.compiled_fit import fit, within

    X, y = as_sample(X, y)
    require_line(X.shape[1], "two_window_mean")
    points, shape = as_points(x0, 1), as_kernel(kernel)
    h, rho = as_positive(h, "h"), as_positive(rho, "rho")
    support = math.inf if shape.has_tails else 1.0

    def mean(point: Floats) -> float:
        offsets = X[:, 0] - point[0]
        both = [within(offsets, centre, rho, rho, support) for centre in (-h, h)]
        rows, u = map(np.concatenate, zip(*both, strict=True))
        return fit(X, y, rows, _relative_weights(shape, u), point, monomials(1, 0))[0]

    means = at_each(points, mean)
    warn_if_empty(means, points, "widen rho")
    return means


@dataclass
class Smoother:
    """A sample, and how to fit its windows."""

    X: Floats
    y: Floats
    degree: int
    kernel: Kernel
    ridge: bool

    def at(self, point: Floats, reach: tuple[float, float]) -> float:
        """Return the fit at one point, NaN if no row has any weight."""
        from estimators.smoothing.compiled_fit import distances, fit, within

        if math.isfinite(value := self.quickly_at(point, reach)):
            return value
        n, d = self.X.shape
        positions, centre = (
            (self.X.ravel(), point[0]) if d == 1 else (distances(self.X, point), 0.0)
        )
        rows, u = within(positions, centre, *reach, math.inf if self.kernel.has_tails else 1.0)
        if self.ridge:
            return self._with_ridge(rows, u, point, max(reach))
        if not len(rows):
            return math.nan
        terms = monomials(d, min(self.degree, n - 1))
        return fit(self.X, self.y, rows, _relative_weights(self.kernel, u), point, terms)[0]

    def quickly_at(self, point: Floats, reach: tuple[float, float]) -> float:
        """Return the fit at one point from moments, or NaN if it needs more care."""
        from estimators.smoothing.compiled_point import quick_fit

        if self.kernel.exponents is None or not self._suits_moments():
            return math.nan
        return quick_fit(
            self.X.ravel(), self.y, point[0], *reach, self.degree, *self.kernel.exponents
        )

    def along(self, points: Floats, reach: tuple[float, float]) -> Floats:
        """Return the fits at many points, for which it pays to sort the rows."""
        from estimators._neighbours.line import Line
        from estimators.smoothing.compiled_grid import cuts
        from estimators.smoothing.grid import sliding_fits

        line = Line(np.ascontiguousarray(self.X[:, :1]))
        first_column, y, fits = line.x, self.y.take(line.rows), np.full(len(points), np.nan)
        X = first_column[:, None] if self.X.shape[1] == 1 else self.X.take(line.rows, axis=0)
        if self.kernel.piece_degree is not None and self._suits_moments():
            order = np.argsort(points[:, 0])
            grid = points[order, 0]
            fits[order] = sliding_fits(first_column, y, grid, reach, self.degree, self.kernel)

        pending = np.flatnonzero(~np.isfinite(fits))
        support = math.inf if self.kernel.has_tails else 1.0
        starts = cuts(first_column, points[pending, 0], -support * reach[0])
        stops = cuts(first_column, points[pending, 0], support * reach[1])
        for g, start, stop in zip(pending, starts, stops, strict=True):
            fits[g] = replace(self, X=X[start:stop], y=y[start:stop]).at(points[g], reach)
        return fits

    def _suits_moments(self) -> bool:
        return self.X.shape[1] == 1 and self.degree <= HIGHEST_MOMENT_DEGREE and not self.ridge

    def _with_ridge(self, rows: Integers, u: Floats, point: Floats, h: float) -> float:
        count = np.count_nonzero(np.abs(u) <= 1)
        if count == 0:
            return 0.0
        terms, scaled = monomials(len(point), self.degree), (self.X[rows] - point) / h
        basis = np.ones((len(terms), len(rows)))
        for j, (parent, axis, _) in enumerate(terms[1:], start=1):
            basis[j] = basis[parent] * scaled[:, axis]
        weighted = basis * self.kernel.weight(u)
        eigenvalues, vectors = np.linalg.eigh(weighted @ basis.T)
        if eigenvalues[0] <= math.sqrt(count):
            eigenvalues += math.sqrt(count)
        return (vectors[0] / eigenvalues) @ vectors.T @ (weighted @ self.y[rows])


def _relative_weights(kernel: Kernel, u: Floats) -> Floats:
    """Return the weights up to a common factor, so that Gaussian ones cannot all underflow."""
    if kernel is not GAUSSIAN:
        return kernel.weight(u)
    size = np.abs(u)
    nearest = size.min()
    with np.errstate(over="ignore"):
        return np.exp(-0.5 * (size - nearest) * (size + nearest))
