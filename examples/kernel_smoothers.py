"""Hold statsmodels' local linear smoothers to n^(-2/5), their rate on a twice smooth curve."""

from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess

import ratecheck as rc

WAVE = rc.Model("sin(5*x)", s=2, sigma=0.5)
SKEWED = rc.Model("x", s=2, noise="skewed")


def tuned_kernel(X, y, x0, n):
    return KernelReg(y, X, "c", bw=[0.15 * n ** (-1 / 5)]).fit(x0)[0]


def default_kernel(X, y, x0):
    return KernelReg(y, X, "c").fit(x0)[0]


def tuned_lowess(X, y, x0, n):
    return lowess(y, X[:, 0], frac=n ** (-1 / 5), it=0, xvals=x0)


def default_lowess(X, y, x0):
    return lowess(y, X[:, 0], xvals=x0)


def robust_lowess(X, y, x0, n):
    """Tuned, but with the default three rounds of robust reweighting."""
    return lowess(y, X[:, 0], frac=n ** (-1 / 5), xvals=x0)


if __name__ == "__main__":
    for smoother in tuned_kernel, tuned_lowess:
        print(rc.check_rate(smoother, "L2", rc.models(s=2), max_n=16384), end="\n\n")
    # These three fit at every row, so their cost grows as n².
    print(rc.check_rate(default_lowess, "L2", WAVE, max_n=1024), end="\n\n")
    print(rc.check_rate(robust_lowess, "L2", SKEWED, max_n=1024), end="\n\n")
    print(rc.check_rate(default_kernel, "L2", WAVE, max_n=256))
