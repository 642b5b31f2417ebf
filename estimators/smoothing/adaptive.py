"""Lepski's rule: take the widest window whose fit agrees with those of all narrower ones.

Windows hold geometrically more rows, so the rule adapts to the design as well as to the
smoothness. Two nested least-squares fits differ by noise of variance σ²(v_narrow - v_wide),
where σ²v is a fit's own variance. A difference well beyond that is bias.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import Floats, as_integer, as_sample
from estimators.neighbours import residual_variance
from estimators.smoothing.arguments import as_points, as_positive, at_each
from estimators.smoothing.monomials import monomials

NOISE_ROWS = 256  # An unknown σ is estimated from this many rows nearest x0, to about 6%.


def lepski(
    X: ArrayLike, y: ArrayLike, x0: ArrayLike, *, sigma: float | None = None, degree: int = 1
) -> Any:
    """Estimate the regression function at x0, knowing neither its smoothness nor the design.

    For smoothness up to degree + 1 it comes within a logarithmic factor of the minimax rate,
    which is the price of adapting at a point. It does not use the sample size: rows far beyond
    the chosen window change nothing.

    Parameters
    ----------
    sigma
        The standard deviation of the noise near x0. By default it is estimated there.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(-1, 1, 5000)
    >>> y = 2 + np.abs(x) + 0.1 * rng.normal(size=5000)
    >>> round(lepski(x, y, 0), 1)
    2.0
    """
    from estimators._neighbours.line import Line
    from estimators.smoothing.compiled_fit import distances
    from estimators.smoothing.compiled_lepski import widest_consistent_fit

    X, y = as_sample(X, y)
    n, d = X.shape
    degree = min(as_integer(degree, "degree", least=0), n - 1)
    known = None if sigma is None else as_positive(sigma, "sigma")

    def estimate(point: Floats) -> float:
        by_distance = Line(distances(X, point)[:, None])
        order, radii = by_distance.rows, by_distance.x
        near = order[: radii.searchsorted(radii[min(NOISE_ROWS, n) - 1], "right")]
        noise = known or _noise_level(X[near], y[near])
        terms = monomials(d, degree)
        return widest_consistent_fit(X, y, order, radii, point, terms, noise)

    return at_each(as_points(x0, d), estimate)


def _noise_level(X: Floats, y: Floats) -> float:
    spread = np.ptp(y)
    return spread * math.sqrt(residual_variance(X, (y - y[0]) / spread)) if spread else 0.0
