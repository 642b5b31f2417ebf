"""Time local linear regression against statsmodels, fastlowess and plain numpy.

Run `python benchmarks/smoothing.py`. Validation and sorting are included. A window holds about
a tenth of the rows. The LOWESS peers choose it by that share, not by its width. fastlowess fits
only at rows and interpolates elsewhere, so it is timed where there are as many distinct rows as
grid points, and told to fit them all. The grid is evenly spaced in probability.
"""

import argparse
import warnings
from functools import partial
from itertools import product

import numpy as np
from fastlowess import Lowess
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess
from timing import against_fastest_peer, cpu_seconds

from estimators import balanced_polynomial, lepski, local_polynomial

SHARE = 0.1
DESIGNS = {
    "uniform": lambda rng, n: rng.random(n),
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "heavy-tailed": lambda rng, n: rng.standard_cauchy(n),
    "clustered": lambda rng, n: rng.integers(0, 10, n) + 0.2 * rng.normal(size=n),
    "duplicated": lambda rng, n: rng.integers(0, 100, n) / 100,
}


def epanechnikov(u):
    return 1 - u * u


def tricube(u):
    inner = 1 - np.abs(u * u * u)
    return inner * inner * inner


def gaussian(u):
    return np.exp(-0.5 * u * u)


KERNELS = {weight.__name__: weight for weight in (epanechnikov, tricube, gaussian)}


def intercept(u, y, weight):
    w = weight(u)
    wu = w * u
    s0, s1, s2 = w.sum(), wu.sum(), wu @ u
    return (s2 * (w @ y) - s1 * (wu @ y)) / (s0 * s2 - s1 * s1)


def numpy_at(x, y, x0, radius, h, weight):
    rows = np.flatnonzero(np.abs(x - x0) <= radius)
    return intercept((x[rows] - x0) / h, y[rows], weight)


def numpy_along(x, y, grid, radius, h, weight):
    order = np.argsort(x)
    x, y = x[order], y[order]
    windows = zip(grid, x.searchsorted(grid - radius), x.searchsorted(grid + radius), strict=True)
    return [intercept((x[a:b] - x0) / h, y[a:b], weight) for x0, a, b in windows]


def spread_like(x, points):
    """Return distinct points that follow the rows: statsmodels would skip repeated ones."""
    return np.quantile(np.unique(x), np.linspace(0.02, 0.98, points))


def rivals(x, y, points, kernel):
    middle = np.quantile(x, 0.52)
    h = np.quantile(np.abs(x - middle), SHARE) * 1.01
    x0 = middle if points == 1 else spread_like(x, points)
    if kernel == "gaussian":
        h /= 2.6  # The same variance as the tricube kernel.
    radius, weight = 9 * h if kernel == "gaussian" else h, KERNELS[kernel]
    calls = {
        "ours": partial(local_polynomial, x, y, x0, h=h, kernel=kernel),
        "numpy": partial(numpy_at if points == 1 else numpy_along, x, y, x0, radius, h, weight),
    }
    if len(x) * points > 1e7:  # The others take seconds here, and are far behind numpy.
        return calls
    if kernel == "gaussian":
        calls["statsmodels"] = lambda: KernelReg(y, x, "c", bw=[h], rng=0).fit(np.atleast_1d(x0))
        return calls
    if kernel == "tricube":
        calls["statsmodels"] = partial(lowess, y, x, SHARE, it=0, xvals=np.atleast_1d(x0))
    if points == len(np.unique(x)):
        model = Lowess(
            SHARE,
            iterations=0,
            delta=0.0,
            weight_function=kernel,
            boundary_policy="noboundary",
            parallel=False,
        )
        calls["fastlowess"] = partial(model.fit, x, y)
    return calls


def sample(design, n):
    rng = np.random.default_rng(n)
    x = DESIGNS[design](rng, n)
    return x, np.sin(3 * x) + rng.normal(size=n)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10**3, 10**4, 10**5, 10**6])
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--points", type=int, nargs="+", default=[1, 1000])
    options = parser.parse_args()
    for points, kernel in product(options.points, options.kernels):
        print(f"\n{points} point(s), {kernel}: our time, and the fastest peer's as a multiple")
        for n in options.sizes:
            cells = []
            for design in options.designs:
                with warnings.catch_warnings(action="ignore"):  # Some windows are empty.
                    seconds = cpu_seconds(rivals(*sample(design, n), points, kernel), budget=0.2)
                peer, ratio = against_fastest_peer(seconds)
                cells.append(f"{design} {1e3 * seconds['ours']:7.3f} ms {ratio:5.1f}× {peer}")
            print(f"n = {n:<8}", " | ".join(cells), flush=True)

    print("\nEstimators that choose their window, at one point of a uniform design")
    for n in options.sizes:
        x, y = sample("uniform", n)
        for name, call in {
            "balanced": partial(balanced_polynomial, x, y, 0.5, omega=np.square, sigma=1),
            "lepski": partial(lepski, x, y, 0.5),
        }.items():
            print(f"n = {n:<8} {name:9} {1e3 * cpu_seconds({name: call})[name]:8.3f} ms")


if __name__ == "__main__":
    main()
