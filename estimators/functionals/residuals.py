"""The noise variance at each row, from products of differences to two neighbours.

A squared difference (y_i - y_j)² is biased by the slope of m, at order R² in the distance R
between neighbours. In the product (y_i - y_j)(y_i - y_l) only the noise of row i is squared,
and the slope cancels on average, since j and l lie in unrelated directions. That fails only
within R of the boundary, which leaves order R³. The same product over a wider neighbourhood
has more of that bias by a known factor, and extrapolating from the two leaves order R⁴.
"""

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.functionals.columns import comparable_columns, without_trend
from estimators.functionals.compiled.comparison import compare
from estimators.functionals.compiled.neighbourhoods import keep_neighbourhoods
from estimators.neighbours.compiled import arrange, leave_one_out_means

NEAR, FAR = 3, 12  # Neighbours in the two products. More give less variance and more bias.
LONGEST_EXTRAPOLATION = 1.5  # In units of the gap between the products. Reached near d = 8.
COVARYING = 4  # Neighbours whose covariance enters the standard error. More only add noise.

# A row is isolated if its near neighbours are beyond both this share of the typical distance and
# this multiple of the median row's. Lower values take more noise that grows in the tails for bias.
ISOLATED_SHARE, ISOLATED_MULTIPLE = 0.1, 5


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
    isolated
        The rows in the tails of the design, where m can pass for noise. Usually there are none.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        n, self._d = X.shape
        if n < 3:
            raise ValueError(f"an interval needs at least 3 rows, got n = {n}")
        X, centred, typical = comparable_columns(X)
        self._low, self._high = float(y.min()), float(y.max())
        self.y, self.unit = y, self._high - self._low or 1.0
        self._detrended = without_trend(centred, (y - self._low) / self.unit)
        self._sites, self._far = arrange(X), min(FAR, n - 1)
        self._neighbourhoods = keep_neighbourhoods(self._sites, X, self._far)

        found = compare(self._neighbourhoods, self._detrended, (min(NEAR, n - 1), self._far))
        self._far_misses = found.difference[1]
        near, far = found.product
        rise = far - near
        self.corrections = _extrapolation(found.distance, found.radius[1]) * rise
        self.variances = near - self.corrections
        lost, signal = rise.sum(), self._detrended @ self._detrended - near.sum()
        self.roughness = 0.0 if lost <= 0 else lost / max(signal, lost)
        gaps = found.distance[0]
        self.sparsity = np.minimum(gaps, typical).sum() / n / typical if typical else 0.0
        self.isolated = _isolated(gaps, typical)

    def pilot(self) -> tuple[Floats, float]:
        """Estimate m at each row, from the trend and the nearest other rows.

        Also return the mean squared error of that, in units of `unit` squared.
        """
        k, misses = _pilot_neighbours(len(self.y), self._d), self._far_misses
        if k != self._far:
            misses = self._detrended - leave_one_out_means(self._sites, self._detrended, k)
        pilot = (self.y - self.unit * misses).clip(self._low, self._high)
        misses = (self.y - pilot) / self.unit
        missed = misses @ misses / len(misses)
        return pilot, max(missed / (k + 1), missed - self.variances.mean())

    def near_excess(self, values: Floats) -> Floats:
        """Sum the values at the rows that share most noise with each row.

        They are measured from the values a little further out, which removes any smooth part.
        """
        if self._far <= COVARYING:
            return np.zeros(len(values))
        near, far = compare(self._neighbourhoods, values, (COVARYING, self._far)).difference
        return COVARYING * self._far / (self._far - COVARYING) * (far - near)


def _isolated(gaps: Floats, typical: float) -> Integers:
    rows = (gaps > ISOLATED_SHARE * typical).nonzero()[0]
    if not len(rows):
        return rows
    median = np.partition(gaps, len(gaps) // 2)[len(gaps) // 2]
    return rows[gaps[rows] > ISOLATED_MULTIPLE * median]


def _pilot_neighbours(n: int, d: int) -> int:
    """Balance the pilot's noise, 1/k², against its bias cubed, (k/n)^(3/d).

    The power of n is kept from 1/3 to 1/2, which costs nothing in the rate.
    """
    exponent = min(max(3 / (2 * d + 3), 1 / 3), 1 / 2)
    k = round(n**exponent)
    return k if k > 1.4 * FAR else min(FAR, n - 1)  # That many have been found already.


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
