"""Local polynomial regression with a given bandwidth."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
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
from estimators.smoothing.kernels import (
    GAUSSIAN,
    GAUSSIAN_UNDERFLOW,
    NAMED,
    Kernel,
    KernelLike,
    as_kernel,
)
from estimators.smoothing.monomials import monomials

FEWEST_TO_SORT = 12  # For fewer points than this, scanning all rows for each is quicker.
HIGHEST_MOMENT_DEGREE = 5  # Above it, the normal equations are too ill-conditioned to try.
SMALL_WINDOW = 400  # With up to this many rows, calls cost more than arithmetic, so are shared.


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
        This shrinks towards 0, so the estimate does not move in step with a shift of y.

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
        from estimators.smoothing.grid import sliding_fits

        line = Line(np.ascontiguousarray(self.X[:, :1]))
        X = line.x[:, None] if self.X.shape[1] == 1 else self.X.take(line.rows, axis=0)
        y, fits = self.y.take(line.rows), np.full(len(points), np.nan)
        if self.kernel in NAMED.values() and self._suits_moments():
            order = points[:, 0].argsort(kind="stable")  # Quick if the grid is in order already.
            grid = points.take(order)
            fits[order] = sliding_fits(line.x, y, grid, reach, self.degree, self.kernel)
        pending = np.flatnonzero(~np.isfinite(fits))
        if len(pending):
            fits[pending] = replace(self, X=X, y=y)._directly(points[pending], reach)
        return fits

    def _directly(self, points: Floats, reach: tuple[float, float]) -> Floats:
        """Fit each window by itself. The rows are sorted by their first column."""
        starts, stops = self._spans(points[:, 0].copy(), reach)
        fits = np.full(len(points), np.nan)
        is_small = (stops - starts <= SMALL_WINDOW) & (self.X.shape[1] == 1 and not self.ridge)
        for g in np.flatnonzero(~is_small):
            rows = slice(starts[g], stops[g])
            fits[g] = replace(self, X=self.X[rows], y=self.y[rows]).at(points[g], reach)
        small = np.flatnonzero(is_small & (starts < stops))
        for first in range(0, len(small), SMALL_WINDOW):
            batch = small[first : first + SMALL_WINDOW]
            fits[batch] = self._weighed_together(points[batch], starts[batch], stops[batch], reach)
        return fits

    def _spans(self, centres: Floats, reach: tuple[float, float]) -> tuple[Integers, Integers]:
        """Return where the sorted rows that can have any weight start and stop."""
        from estimators.smoothing.compiled_grid import cuts

        x, (left, right) = np.ascontiguousarray(self.X[:, 0]), reach
        if self.kernel is not GAUSSIAN or self.X.shape[1] > 1:
            support = math.inf if self.kernel.has_tails else 1.0
            return cuts(x, centres, -support * left), cuts(x, centres, support * right)
        with np.errstate(over="ignore"):  # Gaussian weights are relative to the nearest row's.
            beside = x.take(x.searchsorted(centres) - np.array([[1], [0]]), mode="clip")
            nearest = np.abs(_in_bandwidths(beside - centres, reach)).min(axis=0)
            radii = 1.001 * np.hypot(nearest, GAUSSIAN_UNDERFLOW)
            lows, highs = centres - radii * left, centres + radii * right
        return x.searchsorted(lows), x.searchsorted(highs, "right")

    def _weighed_together(
        self, points: Floats, starts: Integers, stops: Integers, reach: tuple[float, float]
    ) -> list[float]:
        """Fit windows on a line, none of them empty, with one call of the kernel for them all."""
        from estimators.smoothing.compiled_fit import fit

        sizes = stops - starts
        ends = sizes.cumsum()
        rows = np.arange(ends[-1]) + (stops - ends).repeat(sizes)
        with np.errstate(over="ignore"):
            u = _in_bandwidths(self.X.take(rows) - points.repeat(sizes), reach)
        weights = _relative_weights(self.kernel, u, sizes)
        terms = monomials(1, min(self.degree, sizes.max() - 1))
        return [
            fit(self.X, self.y, rows[a:b], weights[a:b], point, terms)[0]
            for point, (a, b) in zip(points, pairwise([0, *ends.tolist()]), strict=True)
        ]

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


def _in_bandwidths(offsets: Floats, reach: tuple[float, float]) -> Floats:
    return offsets / np.where(offsets < 0, *reach)


def _relative_weights(kernel: Kernel, u: Floats, sizes: Integers | None = None) -> Floats:
    """Return the weights up to a common factor, so that Gaussian ones cannot all underflow.

    If u runs through several windows, of these sizes, each has its own factor.
    """
    if kernel is not GAUSSIAN:
        return kernel.weight(u)
    distance = np.abs(u)
    if sizes is None:
        nearest = distance.min()
    else:
        nearest = np.minimum.reduceat(distance, sizes.cumsum() - sizes).repeat(sizes)
    with np.errstate(over="ignore"):
        return np.exp(-0.5 * (distance - nearest) * (distance + nearest))
