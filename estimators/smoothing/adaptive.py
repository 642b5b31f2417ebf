"""Lepski's rule: take the widest window whose fit agrees with those of all narrower ones.

Windows hold geometrically more rows, so the rule adapts to the design as well as to the
smoothness. Two nested least-squares fits differ by noise of variance σ²(v_narrow - v_wide),
where σ²v is a fit's own variance. A difference well beyond that is bias.
"""

import math

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.sorting import stable_sort
from estimators.neighbours.estimates import residual_variance
from estimators.smoothing.compiled.lepski import widest_consistent_fit
from estimators.smoothing.compiled.windows import distances
from estimators.smoothing.monomials import monomials

NOISE_ROWS = 256  # An unknown σ is estimated from this many rows nearest x0, to about 6%.


def adaptive_fit(X: Floats, y: Floats, point: Floats, degree: int, sigma: float | None) -> float:
    """Return the fit that the rule chooses at one point."""
    n, d = X.shape
    order, radii = stable_sort(distances(X, point))
    if sigma is None:
        near = order[: radii.searchsorted(radii[min(NOISE_ROWS, n) - 1], "right")]
        sigma = _noise_level(X[near], y[near])
    value, supported = widest_consistent_fit(X, y, order, radii, point, monomials(d, degree), sigma)
    if math.isnan(value) and supported < degree:
        return adaptive_fit(X, y, point, supported, sigma)
    return value


def _noise_level(X: Floats, y: Floats) -> float:
    spread = np.ptp(y)
    return spread * math.sqrt(residual_variance(X, (y - y[0]) / spread)) if spread else 0.0
