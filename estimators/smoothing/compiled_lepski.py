"""The compiled loop of Lepski's rule."""

import math

import numpy as np

from estimators._compile import kernel
from estimators._inputs import Floats, Integers
from estimators.smoothing.compiled_fit import fit


@kernel
def widest_consistent_fit(
    X: Floats,
    y: Floats,
    order: Integers,
    radii: Floats,
    x0: Floats,
    terms: Integers,
    sigma: float,
    growth: float,
    base: float,
    slope: float,
) -> float:
    """Return the last fit that agrees with all narrower ones. `order` sorts rows by distance."""
    n = len(order)
    weights, values, variances = np.ones(n), np.empty(n), np.empty(n)
    size, kept, value = 0, 0, math.nan
    while size < n:
        size = min(n, int(size * growth) + 1)
        while size < n and radii[size] == radii[size - 1]:
            size += 1
        value, variance, degree = fit(X, y, order[:size], weights, x0, terms)
        if degree < terms[-1, 2] and radii[size - 1] > 0:
            continue  # A fit of lower degree has a bias that its variance does not show.
        for j in range(kept):
            gain = max(variances[j] - variance, 0.01 * variances[j])
            squared_limit = base + slope * math.log(max(variances[j] / variance, 1.0))
            if abs(value - values[j]) > sigma * math.sqrt(gain * squared_limit):
                return values[kept - 1]
        values[kept], variances[kept] = value, variance
        kept += 1
    return value
