"""The noise variance at each row, from products of differences to two neighbours.

A squared difference (y_i - y_j)² is biased by the slope of m, at order R² in the distance R
between neighbours. In the product (y_i - y_j)(y_i - y_l) only the noise of row i is squared,
and the slope cancels on average, since j and l lie in unrelated directions. That fails only
within R of the boundary, which leaves order R³. The same product over a wider neighbourhood
has more of that bias by a known factor, and extrapolating from the two leaves order R⁴.
"""

import math

import numpy as np

from estimators._inputs import Floats

NEAR, FAR = 3, 12  # Neighbours in the two products. More give less variance and more bias.
LONGEST_EXTRAPOLATION = 1.5  # In units of the gap between the products. Reached near d = 8.
ROWS_FOR_EACH_SLOPE = 10  # With fewer, a linear trend would soak up noise.
COVARYING = 4  # Neighbours whose covariance enters the standard error. More only add noise.


class Residuals:
    """A sample, less its linear trend, compared with its neighbours.

    Attributes
    ----------
    unit
        The range of y. Variances here are in units of its square, so that none overflows.
    variances
        For each row, an estimate of the noise variance there: very noisy, but nearly unbiased.
    corrections
        What extrapolation took off each of those.
    roughness
        The share of the variance of m, less its trend, that the wider neighbourhoods lose.
    sparsity
        The distance to the near neighbours, over the distance between two rows picked at random.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        from estimators._neighbours import arrange
        from estimators.functionals.compiled import compare, keep_neighbourhoods

        n = len(y)
        if n < 3:
            raise ValueError(f"an interval needs at least 3 rows, got n = {n}")
        X, centred = _comparable_columns(X)
        self.y, self.unit = y, float(y.max() - y.min()) or 1.0
        self._detrended = _without_trend(centred, (y - y.min()) / self.unit)
        self._sites, self._far = arrange(X), min(FAR, n - 1)
        self._neighbourhoods = keep_neighbourhoods(self._sites, X, self._far)

        found = compare(self._neighbourhoods, self._detrended, (min(NEAR, n - 1), self._far))
        self._far_misses = found.difference[1]
        near, far = found.product
        self.corrections = _extrapolation(found.distance, found.radius[1]) * (far - near)
        self.variances = near - self.corrections
        lost, signal = (far - near).sum(), self._detrended @ self._detrended - near.sum()
        self.roughness = 0.0 if lost <= 0 else lost / max(signal, lost)
        typical = math.sqrt(2 * np.vdot(centred, centred) / n)
        self.sparsity = found.distance[0].sum() / n / typical if typical else 0.0

    def pilot(self, k: int) -> Floats:
        """Return an estimate of m at each row, from the trend and its k nearest other rows."""
        from estimators._neighbours import leave_one_out_means

        misses = self._far_misses
        if k != self._far:
            misses = self._detrended - leave_one_out_means(self._sites, self._detrended, k)
        return np.clip(self.y - self.unit * misses, self.y.min(), self.y.max())

    def near_excess(self, values: Floats) -> Floats:
        """Sum the values at the rows that share most noise with each row.

        They are measured from the values a little further out, which removes any smooth part.
        """
        from estimators.functionals.compiled import compare

        if self._far <= COVARYING:
            return np.zeros(len(values))
        near, far = compare(self._neighbourhoods, values, (COVARYING, self._far)).difference
        return COVARYING * self._far / (self._far - COVARYING) * (far - near)


def _comparable_columns(X: Floats) -> tuple[Floats, Floats]:
    """Bring the spreads of the columns within a factor of 2. Also return them centred, as rows.

    Otherwise a column in small units would be ignored, and its effect taken for noise. Scaling
    by powers of two is exact, so it neither makes nor breaks a tie between similar columns.
    """
    columns = np.ascontiguousarray(X.T)
    exponents = np.frexp(np.abs(columns).max(axis=1, keepdims=True))[1]
    columns = np.ldexp(columns, -exponents)
    centred = columns - columns[:, :1]
    centred -= centred.sum(axis=1, keepdims=True) / len(X)
    spreads = np.sqrt((centred * centred).sum(axis=1, keepdims=True))
    if len(columns) > 1 and spreads.any():
        varies = spreads > 0
        sizes = np.log2(np.where(varies, spreads, 1.0)) + exponents
        widest = sizes[varies].max()
        # The 0.03 keeps ratios of exactly 2, 4, … clear of rounding, which follows the row order.
        doublings = np.floor(widest - sizes + 0.03) + exponents - round(widest)
        scales = np.exp2(np.where(varies, doublings, -np.inf))
        columns, centred = columns * scales, centred * scales
    return np.ascontiguousarray(columns.T), centred


def _without_trend(centred: Floats, y: Floats) -> Floats:
    y = y - y.sum() / len(y)
    if len(y) < ROWS_FOR_EACH_SLOPE * (len(centred) + 1):
        return y
    return y - np.linalg.lstsq(centred @ centred.T, centred @ y, rcond=1e-10)[0] @ centred


def _extrapolation(distances: Floats, radii: Floats) -> float:
    """Return the bias of the near product over the gap between the two.

    Measured distances, not the dimension, give the factor: it then also holds for duplicates,
    and for rows on a surface. Each row's are taken relative, so that outliers have no say.
    """
    relative = distances / np.where(radii > 0, radii, 1.0)
    near, far = (relative * relative * relative).sum(axis=1)
    if near >= LONGEST_EXTRAPOLATION * (far - near):
        return LONGEST_EXTRAPOLATION if near else 0.0
    return near / (far - near)
