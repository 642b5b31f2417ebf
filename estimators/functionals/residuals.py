"""The noise variance at each row, from products of differences to two neighbours.

A squared difference (y_i - y_j)² is biased by the slope of m, at order R² in the distance R
between neighbours. In the product (y_i - y_j)(y_i - y_l) only the noise of row i is squared,
and the slope cancels on average, since j and l lie in unrelated directions. That fails only
within R of the boundary, which leaves order R³. The same product over a wider neighbourhood
has more of that bias by a known factor, and extrapolating from the two leaves order R⁴.
"""

import numpy as np

from estimators._inputs import Floats
from estimators.functionals.columns import sort_sample
from estimators.functionals.compiled.comparison import compare
from estimators.functionals.compiled.neighbourhoods import keep_neighbourhoods
from estimators.functionals.compiled.sums import distance_sums, extrapolate, undo_trend
from estimators.functionals.metrics import choose_metric
from estimators.functionals.trend import fit_trend
from estimators.neighbours.compiled import arrange, leave_one_out_means

NEAR, FAR = 3, 12  # Neighbours in the two products. More give less variance and more bias.
LONGEST_EXTRAPOLATION = 1.5  # In units of the gap between the products. Reached near d = 8.
COVARYING = 4  # Neighbours whose covariance enters the standard error. More only add noise.


class Residuals:
    """A sample, sorted and less its trend, compared with its neighbours.

    Attributes
    ----------
    y, low, high
        The responses in the sorted order, and their ends.
    unit
        The range of y. Variances here are in units of its square, so that none overflows.
    trend
        The additive part of m, as fitted.
    variances
        For each row, an estimate of the noise variance there: very noisy, but nearly unbiased.
    rises, extrapolation
        Each row's far product less its near one, and the multiple of that which was taken off.
    kept
        The share of the noise that the trend left in the products. They are scaled up for it.
    roughness
        The share of the variance of m, less its trend, that the wider neighbourhoods lose.
    sparsity
        The distance to the near neighbours, over the distance between two rows picked at random.
    gaps, typical
        Those distances: one for each row, and the one between random rows.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        n, self._d = X.shape
        if n < 3:
            raise ValueError(f"an interval needs at least 3 rows, got n = {n}")
        columns, self.y, self.low, self.high = sort_sample(X, y)
        self.unit = self.high - self.low or 1.0
        trend = fit_trend(columns, (self.y - self.low) / self.unit)
        self.trend, self._detrended = trend, trend.residuals
        X, typical = choose_metric(columns, trend)

        self._sites, self._far = arrange(X), min(FAR, n - 1)
        counts = min(NEAR, n - 1), self._far
        self._neighbourhoods, distances = keep_neighbourhoods(self._sites, X, *counts)
        near_cubes, far_cubes, gaps = distance_sums(*distances, typical)
        self.sparsity = gaps / n / typical if typical else 0.0
        self.gaps, self.typical = distances.near, typical

        _, self._far_misses, near, far = compare(self._neighbourhoods, self._detrended, *counts)
        self._soaked, soaked_far = compare(self._neighbourhoods, trend.probe, *counts)[2:]
        self.kept = undo_trend(near, self._soaked, self._detrended, trend.df)
        undo_trend(far, soaked_far, self._detrended, trend.df)
        self.extrapolation = _extrapolation(near_cubes, far_cubes)
        self.variances, self.rises, noise, lost = extrapolate(near, far, self.extrapolation)
        signal = self._detrended @ self._detrended * n / trend.df - noise
        self.roughness = 0.0 if lost <= 0 else lost / max(signal, lost)

    def pilot(self) -> tuple[Floats, float]:
        """Estimate m at each row, from the trend and the nearest other rows.

        Also return the mean squared error of that, in units of `unit` squared.
        """
        k, misses = _pilot_neighbours(len(self.y), self._d), self._far_misses
        if k != self._far:
            misses = self._detrended - leave_one_out_means(self._sites, self._detrended, k)
        pilot = (self.y - self.unit * misses).clip(self.low, self.high)
        misses = (self.y - pilot) / self.unit
        missed = misses @ misses / len(misses)
        return pilot, max(missed / (k + 1), missed - self.variances.sum() / len(misses))

    def reweigh(self, weights: Floats) -> Floats:
        """Return weights on `variances` whose sum is unbiased for the given ones on the noise.

        The trend takes more noise from some rows, and all of it from a category's only row. The
        other rows make up for that, so they must do it with the weights of the rows that lost it.
        """
        return self.kept * weights + weights @ self._soaked / len(weights)

    def near_excess(self, values: Floats) -> Floats:
        """Sum the values at the rows that share most noise with each row.

        They are measured from the values a little further out, which removes any smooth part.
        """
        if self._far <= COVARYING:
            return np.zeros(len(values))
        near, far = compare(self._neighbourhoods, values, COVARYING, self._far)[:2]
        return COVARYING * self._far / (self._far - COVARYING) * (far - near)


def _pilot_neighbours(n: int, d: int) -> int:
    """Balance the pilot's noise, 1/k², against its bias cubed, (k/n)^(3/d).

    The power of n is kept from 1/3 to 1/2, which costs nothing in the rate.
    """
    exponent = min(max(3 / (2 * d + 3), 1 / 3), 1 / 2)
    k = round(n**exponent)
    return k if k > 1.4 * FAR else min(FAR, n - 1)  # That many have been found already.


def _extrapolation(near: float, far: float) -> float:
    """Return the bias of the near product over the gap between the two, from cubed distances.

    Measured distances, not the dimension, give the factor: it then also holds for duplicates,
    and for rows on a surface. Each row's are taken relative, so that outliers have no say.
    """
    if near >= LONGEST_EXTRAPOLATION * (far - near):
        return LONGEST_EXTRAPOLATION if near else 0.0
    return near / (far - near)
