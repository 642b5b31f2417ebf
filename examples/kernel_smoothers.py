"""Hold statsmodels' local linear smoothers to n^(-2/5), their rate on a twice smooth curve."""

from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess

import ratecheck as rc

WAVE = rc.Model("sin(5*x)", s=2, sigma=0.5)
SKEWED = rc.Model("x", s=2, noise="skewed")


def tuned_kernel(X, y, x0, n):
    return KernelReg(y, X, "c", bw=[0.15 * n ** (-1 / 5)]).fit(x0)[0]


def tuned_lowess(X, y, x0, n):
    return lowess(y, X[:, 0], frac=n ** (-1 / 5), it=0, xvals=x0)


def default_lowess(X, y, x0):
    return lowess(y, X[:, 0], xvals=x0)


def robust_lowess(X, y, x0, n):
    """Tuned, but with the default three rounds of robust reweighting."""
    return lowess(y, X[:, 0], frac=n ** (-1 / 5), xvals=x0)


if __name__ == "__main__":
    for smoother, models in [
        (tuned_kernel, rc.models(s=2)),
        (tuned_lowess, rc.models(s=2)),
        (default_lowess, WAVE),
        (robust_lowess, SKEWED),
    ]:
        print(rc.check_rate(smoother, "L2", models, seconds=60), end="\n\n")
