"""Global summaries of a regression function, with intervals and without tuning.

Around a pilot a that does not use row i, g(m) ≈ g(a) + g'(a)(m - a) + g''(a)(m - a)²/2. Here
y - a is unbiased for m - a, and (y - a)² less the noise variance for its square. So the pilot's
error enters only at third order, and for g(m) = m² not at all.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import Vectorised, as_response
from estimators._origin import centred_design
from estimators.functionals.result import Estimate

if TYPE_CHECKING:
    from estimators.functionals.residuals import Residuals

MOST_OUTSIDE = 0.02  # Up to this share of pilots outside the domain of g is put down to noise.

# A jump of g misplaces at most the rows within a step of it, whose mean misfit is twice the jump.
# The interval reaches about twice the allowance, so this share covers them all.
BIAS_PER_MISFIT = 0.25


def estimate_functional(X: ArrayLike, y: ArrayLike, g: Vectorised) -> Estimate:
    """Estimate E[g(m(X))], where m(x) = E[y | X = x], for a smooth vectorised g.

    The error is root-n for d ≤ 3. The noise need not be Gaussian, nor of constant variance.
    A kink or a jump in g widens the interval, and the result's `caveats` say so.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the n responses. Columns may be skewed, correlated,
        in any units, or numeric codes for categories.
    g : callable
        A vectorised function.

    Returns
    -------
    Estimate
        The value, its 95% interval and any caveats.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.random((5000, 2))
    >>> y = X[:, 0] + rng.normal(size=5000)
    >>> low, high = estimate_functional(X, y, np.exp).interval
    >>> low < np.e - 1 < high
    True
    """
    from estimators.functionals.expansion import expand
    from estimators.functionals.intervals import summarise

    residuals = _residuals(X, y)
    own, weights, misfit, moved, outside = expand(g, residuals)
    doubts = {
        "g is not smooth at the scale to which m is known": BIAS_PER_MISFIT * misfit,
        "m comes near the edge of the domain of g": moved,
    }
    estimate = summarise(residuals, own, weights, doubts=doubts)
    if outside > MOST_OUTSIDE:
        caveat = f"m seems to leave the domain of g at {outside:.0%} of the rows"
        return replace(estimate, caveats=(*estimate.caveats, caveat))
    return estimate


def estimate_second_moment(X: ArrayLike, y: ArrayLike) -> Estimate:
    """Estimate E[m(X)²], as the mean of y² less the noise variance. Root-n for d ≤ 6.

    Parameters
    ----------
    X, y : array_like
        As in `estimate_functional`.

    Returns
    -------
    Estimate
        The value, its 95% interval and any caveats.

    Examples
    --------
    >>> x = np.linspace(0, 3, 1001)
    >>> round(estimate_second_moment(x, x).value, 2)
    3.0
    """
    from estimators.functionals.intervals import summarise

    residuals = _residuals(X, y)
    weights = np.full(len(residuals.y), -residuals.unit * residuals.unit)
    return summarise(residuals, residuals.y**2, weights, limits=(0, math.inf))


def estimate_noise_variance(X: ArrayLike, y: ArrayLike) -> Estimate:
    """Estimate E[(y - m(X))²], the least mean squared error of any predictor. Root-n for d ≤ 6.

    Parameters
    ----------
    X, y : array_like
        As in `estimate_functional`.

    Returns
    -------
    Estimate
        The value, its 95% interval and any caveats.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.random((5000, 3))
    >>> y = 5 * np.sin(6 * X[:, 0]) + rng.normal(size=5000)
    >>> round(estimate_noise_variance(X, y).value, 1)
    1.0
    """
    from estimators.functionals.intervals import summarise

    residuals = _residuals(X, y)
    weights = np.full(len(residuals.y), residuals.unit * residuals.unit)
    return summarise(residuals, np.zeros(len(weights)), weights, limits=(0, math.inf))


def explained_variance(X: ArrayLike, y: ArrayLike) -> Estimate:
    """Estimate Var m(X) / Var y, the highest R² that any predictor can reach. Root-n for d ≤ 6.

    Parameters
    ----------
    X, y : array_like
        As in `estimate_functional`.

    Returns
    -------
    Estimate
        The value, its 95% interval and any caveats.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 1001)
    >>> round(explained_variance(x, x**2).value, 3)
    1.0
    """
    from estimators.functionals.intervals import summarise

    residuals = _residuals(X, y)
    scaled, n = (residuals.y - residuals.low) / residuals.unit, len(residuals.y)
    squares = (scaled - scaled.sum() / n) ** 2
    total = squares.sum() / (n - 1)
    if total == 0:
        raise ValueError(f"y has no variance to explain: every row is {residuals.low:g}")
    unexplained = residuals.variances.sum() / n / total
    # The own terms average to 1, and carry the error of the denominator by the delta method.
    own = squares * (unexplained / total) + (1 - unexplained * (n - 1) / n)
    return summarise(residuals, own, np.full(n, -1 / total), limits=(0, 1))


def _residuals(X: ArrayLike, y: ArrayLike) -> "Residuals":
    from estimators.functionals.residuals import Residuals

    X = centred_design(X)
    return Residuals(X, as_response(y, len(X)))
