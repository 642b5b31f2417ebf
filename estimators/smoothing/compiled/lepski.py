"""Lepski's rule at one point: fit ever wider windows, and compare each with all before it."""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import jit
from estimators.smoothing.compiled.orthogonal import fit

GROWTH = 1.3  # Rows in a window over rows in the last. Finer steps cost time and gain little.

# Two fits are compared at the level BASE + SLOPE·log(v_narrow / v_wide). Falling back to the
# narrow fit by mistake multiplies the squared error by that ratio, so it must be that much
# rarer. Higher levels make fewer such mistakes and let in more bias.
BASE, SLOPE = 4.0, 2.0
DECISIVE = 50.0  # Past a disagreement at this level, no wider window is tried.


@jit
def widest_consistent_fit(
    X: Floats,
    y: Floats,
    order: Integers,
    radii: Floats,
    x0: Floats,
    terms: Integers,
    sigma: float,
) -> tuple[float, int]:
    """Return the widest fit that agrees with all narrower ones. `order` sorts rows by distance.

    If no window supports the degree, return NaN, and beside it the degree that all rows support.
    """
    n = len(order)
    weights, values, variances = np.ones(n), np.empty(n), np.empty(n)
    size, kept, degree, chosen = 0, 0, 0, math.nan
    while size < n:
        size = min(n, int(size * GROWTH) + 1)
        while size < n and radii[size] == radii[size - 1]:
            size += 1
        # A literal True would be a type of its own, for which `fit` would be compiled again.
        value, variance, degree = fit(X, y, order[:size], weights, x0, terms, np.bool_(True))
        if degree < terms[-1, 2] and radii[size - 1] > 0:
            continue  # A fit of lower degree has a bias that its variance does not show.
        agrees = True
        for j in range(kept):
            gain = max(variances[j] - variance, 0.01 * variances[j])
            gap = abs(value - values[j]) / (sigma * math.sqrt(gain))
            if gap > _limit(DECISIVE, variances[j]):
                return chosen, degree
            level = BASE + SLOPE * math.log(max(variances[j] / variance, 1.0))
            agrees &= not gap > _limit(level, variances[j])
        if agrees:
            chosen = value
        values[kept], variances[kept] = value, variance
        kept += 1
    return chosen, degree


@jit
def _limit(level: float, variance: float) -> float:
    """Return the gap, in standard errors, that noise exceeds with chance about exp(-level / 2).

    The second term, as in Bernstein's inequality, allows for exponential tails in a small window.
    """
    return math.sqrt(level) + 0.25 * level * math.sqrt(min(variance, 1.0))
