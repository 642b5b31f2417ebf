"""The local polynomial at one point: from moments where that is safe, and otherwise directly."""

import math
from dataclasses import dataclass, replace

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.smoothing.arguments import Reach
from estimators.smoothing.compiled.one_pass import quick_fit
from estimators.smoothing.compiled.orthogonal import fit
from estimators.smoothing.compiled.windows import distances, within
from estimators.smoothing.kernels import Kernel
from estimators.smoothing.monomials import monomials

HIGHEST_MOMENT_DEGREE = 5  # Above it, the normal equations are too ill-conditioned to try.


@dataclass
class Smoother:
    """A sample, and how to fit its windows."""

    X: Floats
    y: Floats
    degree: int
    kernel: Kernel
    ridge: bool
    widths: Floats | None = None  # A bandwidth for each column, which then overrides the reach.

    def at(self, point: Floats, reach: Reach) -> float:
        """Return the fit at one point, NaN if no row has any weight."""
        if self.widths is not None:  # In units of the widths, the window is the unit ball.
            with np.errstate(over="ignore"):
                in_units = replace(self, X=(self.X - point) / self.widths, widths=None)
            return in_units.at(np.zeros(len(point)), (1.0, 1.0))
        if math.isfinite(value := self.quickly_at(point, reach)):
            return value
        n, d = self.X.shape
        positions, centre = (
            (self.X.ravel(), point[0]) if d == 1 else (distances(self.X, point), 0.0)
        )
        rows, u = within(positions, centre, *reach, self.kernel.support)
        if self.ridge:
            return self._with_ridge(rows, u, point, max(reach))
        if not len(rows):
            return math.nan
        terms = monomials(d, min(self.degree, n - 1))
        return fit(self.X, self.y, rows, self.kernel.relative_weights(u), point, terms, False)[0]

    def quickly_at(self, point: Floats, reach: Reach) -> float:
        """Return the fit at one point from moments, or NaN if it needs more care."""
        if self.kernel.exponents is None or not self.suits_moments():
            return math.nan
        return quick_fit(
            self.X.ravel(), self.y, point[0], *reach, self.degree, *self.kernel.exponents
        )

    def suits_moments(self) -> bool:
        """Tell whether the normal equations may be tried, if the kernel is a named one."""
        return self.X.shape[1] == 1 and self.degree <= HIGHEST_MOMENT_DEGREE and not self.ridge

    def _with_ridge(self, rows: Integers, u: Floats, point: Floats, h: float) -> float:
        """Follow Gaïffas' Definition 4 to the letter."""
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


def mean_in_two_windows(
    X: Floats, y: Floats, point: Floats, h: float, rho: float, kernel: Kernel
) -> float:
    """Return the weighted mean of y within rho of the point less h, and of the point plus h."""
    offsets = X[:, 0] - point[0]
    both = [within(offsets, centre, rho, rho, kernel.support) for centre in (-h, h)]
    rows, u = map(np.concatenate, zip(*both, strict=True))
    return fit(X, y, rows, kernel.relative_weights(u), point, monomials(1, 0), False)[0]
