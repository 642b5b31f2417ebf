"""Local polynomials, in a window that is given, balanced against the noise, or chosen from y.

Each function takes one point x0, for which it returns a float, or several, for an array.
"""

import math
from typing import Any

from numpy.typing import ArrayLike

from estimators._inputs import (
    Vectorised,
    as_design,
    as_integer,
    as_points,
    as_positive,
    as_sample,
    as_unchecked_sample,
)
from estimators.smoothing.arguments import Side, as_window, at_each, require_line, warn_if_empty
from estimators.smoothing.kernels import KernelLike, as_kernel

FEWEST_TO_SORT = 12  # For fewer points than this, scanning all rows for each is quicker.


def local_polynomial(
    X: ArrayLike,
    y: ArrayLike,
    x0: ArrayLike,
    *,
    h: ArrayLike,
    degree: int = 1,
    kernel: KernelLike = "epanechnikov",
    ridge: bool = False,
) -> Any:
    """Fit a polynomial around x0 by kernel-weighted least squares, and return its value there.

    A window that cannot support the degree is fitted at the highest degree that it supports.
    An empty one gives NaN and a warning.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the n responses.
    x0 : array_like
        One point or several.
    h : float or array_like
        The radius of the window, or one radius for each column, which makes it an ellipsoid. In one
        dimension, two numbers are a (left, right) pair.
    degree : int
        The total degree. Degree 0 is the Nadaraya-Watson estimator.
    kernel : str or callable
        "rectangular", "triangular", "epanechnikov", "biweight", "triweight", "tricube", "cosine",
        "gaussian" (h is its standard deviation), or a vectorised function of (x - x0) / h. In
        several dimensions its argument is the length of that vector.
    ridge : bool
        Follow Gaïffas' Definition 4: with N rows in the window, add √N to the diagonal of the
        normal equations if their smallest eigenvalue is at most √N, and return 0 if N = 0. This
        shrinks towards 0, so the estimate does not move in step with a shift of y.

    Returns
    -------
    float or ndarray
        A number for one point, and an array for several.

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> import numpy as np
    >>> x = np.arange(6.0)
    >>> local_polynomial(x, x**2, [0.5, 2.5], h=3, degree=2).round(10)
    array([0.25, 6.25])
    """
    from estimators.smoothing.smoother import Smoother

    X, y = as_unchecked_sample(X, y)
    points, (reach, widths) = as_points(x0, X.shape[1]), as_window(h, X.shape[1])
    degree = as_integer(degree, "degree", least=0)
    smoother = Smoother(X, y, degree, as_kernel(kernel), ridge, widths)
    if points.ndim == 1 and math.isfinite(fit := smoother.quickly_at(points, reach)):
        return fit
    as_sample(X, y)  # Only the quick fit looks for NaN and inf itself.
    if points.ndim == 2 and len(points) >= FEWEST_TO_SORT:
        from estimators.smoothing.curves import fit_curve

        fits = fit_curve(smoother, points, reach)
    else:
        fits = at_each(points, lambda point: smoother.at(point, reach))
    warn_if_empty(fits, points, "widen h")
    return fits


def balanced_bandwidth(
    X: ArrayLike, x0: ArrayLike, *, omega: Vectorised, sigma: float, side: Side = "both"
) -> Any:
    """Return H_n, the least h ≤ 1 with ω(h) ≥ σ/√N(h), where N(h) rows lie within h of x0.

    It is exact to the last bit at any scale, and rows farther away than H_n do not affect it.

    Parameters
    ----------
    X, x0 : array_like
        As in `local_polynomial`.
    omega : callable
        The modulus of continuity of the regression function at x0, vectorised.
    sigma : float
        The standard deviation of the noise.
    side : {"both", "left", "right"}
        "left" or "right" counts only the rows on that side of x0, and those at x0.

    Returns
    -------
    float or ndarray
        The bandwidth at each point.

    Raises
    ------
    ValueError
        If no h ≤ 1 qualifies.

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> balanced_bandwidth([0.1, -0.2, 0.3, -0.4, 0.9], 0, omega=lambda h: h, sigma=1)
    0.5
    """
    from estimators.smoothing.balance import bandwidth_at

    X, sigma = as_design(X), as_positive(sigma, "sigma")
    if side not in ("both", "left", "right"):
        raise ValueError(f"side must be 'both', 'left' or 'right', got {side!r}")
    points = as_points(x0, X.shape[1])
    return at_each(points, lambda point: bandwidth_at(X, point, omega, sigma, side))


def balanced_polynomial(
    X: ArrayLike,
    y: ArrayLike,
    x0: ArrayLike,
    *,
    omega: Vectorised,
    sigma: float,
    degree: int = 1,
    kernel: KernelLike = "rectangular",
    ridge: bool = False,
    each_side: bool = False,
) -> Any:
    """Return `local_polynomial` at x0 with the bandwidth H_n of `balanced_bandwidth`.

    It attains the minimax rate without knowing the design. For smoothness s take the degree ⌈s⌉ -
    1.

    The window is never empty. It is closed, and the default kernel gives full weight to the row on
    its edge that often defines H_n. If no h ≤ 1 qualifies, the least larger one is used, and
    failing that every row.

    Parameters
    ----------
    X, y, x0, degree, kernel, ridge
        As in `local_polynomial`.
    omega, sigma
        As in `balanced_bandwidth`.
    each_side : bool
        Whether the left and the right of x0 each get their own H_n.

    Returns
    -------
    float or ndarray
        A number for one point, and an array for several.

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> x, y = [0.1, -0.2, 0.3, -0.4, 0.9], [1, 2, 3, 4, 50]
    >>> balanced_polynomial(x, y, 0, omega=lambda h: h, sigma=1, degree=0)
    2.5
    """
    from estimators.smoothing.balance import balanced_fit
    from estimators.smoothing.smoother import Smoother

    X, y = as_sample(X, y)
    sigma = as_positive(sigma, "sigma")
    smoother = Smoother(X, y, as_integer(degree, "degree", least=0), as_kernel(kernel), ridge)
    points = as_points(x0, X.shape[1])
    return at_each(points, lambda point: balanced_fit(smoother, point, omega, sigma, each_side))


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

    This is Gaïffas' estimator for a Γ-varying design, which has next to no rows near x0. Two empty
    windows give NaN and a warning.

    Parameters
    ----------
    X, y, x0, kernel
        As in `local_polynomial`, for d = 1.
    h : float
        The root of the bandwidth equation.
    rho : float
        The design's auxiliary function at h: h² for the density `exp(-1/|x - x0|)`.

    Returns
    -------
    float or ndarray
        A number for one point, and an array for several.

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> two_window_mean([-1.1, 0.0, 0.9, 3.0], [2, 50, 4, 50], 0, h=1, rho=0.25)
    3.0
    """
    from estimators.smoothing.smoother import mean_in_two_windows

    X, y = as_sample(X, y)
    require_line(X.shape[1], "two_window_mean")
    points, shape = as_points(x0, 1), as_kernel(kernel)
    h, rho = as_positive(h, "h"), as_positive(rho, "rho")
    means = at_each(points, lambda point: mean_in_two_windows(X, y, point, h, rho, shape))
    warn_if_empty(means, points, "widen rho")
    return means


def lepski(
    X: ArrayLike, y: ArrayLike, x0: ArrayLike, *, sigma: float | None = None, degree: int = 1
) -> Any:
    """Estimate the regression function at x0, knowing neither its smoothness nor the design.

    For smoothness up to degree + 1 it comes within a logarithmic factor of the minimax rate,
    which is the price of adapting at a point. It does not use the sample size: rows far beyond
    the chosen window change nothing.

    Parameters
    ----------
    X, y, x0, degree
        As in `local_polynomial`.
    sigma : float, optional
        The standard deviation of the noise near x0. By default it is estimated there.

    Returns
    -------
    float or ndarray
        A number for one point, and an array for several.

    References
    ----------
    O. V. Lepskii (1991). On a problem of adaptive estimation in Gaussian white noise. Theory of
    Probability and Its Applications 35(3), 454-466.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(-1, 1, 5000)
    >>> y = 2 + np.abs(x) + 0.1 * rng.normal(size=5000)
    >>> round(lepski(x, y, 0), 1)
    2.0
    """
    from estimators.smoothing.adaptive import adaptive_fit

    X, y = as_sample(X, y)
    degree = min(as_integer(degree, "degree", least=0), len(X) - 1)
    sigma = None if sigma is None else as_positive(sigma, "sigma")
    points = as_points(x0, X.shape[1])
    return at_each(points, lambda point: adaptive_fit(X, y, point, degree, sigma))
