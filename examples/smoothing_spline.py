"""Hold scipy's cubic smoothing spline to n^(-2/5), its rate on a twice smooth curve."""

import numpy as np
from scipy.interpolate import make_smoothing_spline

import ratecheck as rc

WAVE = rc.Model("sin(5*x)", s=2, sigma=0.5)


def default_spline(X, y, x0):
    """scipy chooses the penalty by generalised cross-validation."""
    order = np.argsort(X[:, 0])
    return make_smoothing_spline(X[order, 0], y[order])(x0)


def tuned_spline(X, y, x0, n):
    """The spline acts as a kernel of bandwidth (lam/n)^(1/4), which should fall as n^(-1/5).

    Rows with nearly equal x are pooled, because scipy's equations lose all their digits on them.
    """
    x, group, counts = np.unique(X[:, 0].round(3), return_inverse=True, return_counts=True)
    means = np.bincount(group, y) / counts
    return make_smoothing_spline(x, means, w=counts, lam=0.001 * n ** (1 / 5))(x0)


if __name__ == "__main__":
    print(rc.check_rate(tuned_spline, "L2", rc.models(s=2)), end="\n\n")
    print(rc.check_rate(default_spline, "L2", WAVE, seconds=60))
