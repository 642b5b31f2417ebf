"""Estimators of the whole curve, in L2 and in the largest error."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy.fft import dct, idct
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, Estimator, cell_means, cells, distorted
from benchmarks.zoo.tuning.more.parts import claim, in_order, running_means, shifted_histograms
from ratecheck import models, worst_case


def histograms_with(power: float, factor: float = 1) -> Estimator:
    """Return the shifted histograms of bin width factor·n^power."""
    return lambda X, y, x0, n: shifted_histograms(X, y, x0, factor * n**power)


def histograms(X: Array, y: Array, x0: Array, k: int) -> Array:
    return shifted_histograms(X, y, x0, (k / len(y)) ** (1 / X.shape[1]))


def haar(X: Array, y: Array, x0: Array) -> Array:
    bins = 2 ** math.ceil(math.log2(len(y)) / 3)
    return cell_means(X, y, bins)[0][cells(x0[:, None], bins)]


def polygon(X: Array, y: Array, x0: Array, h: float) -> Array:
    bins = math.ceil(1 / h)
    return np.interp(x0, (np.arange(bins) + 0.5) / bins, cell_means(X, y, bins)[0])


def linear_spline(X: Array, y: Array, x0: Array) -> Array:
    """Fit hat functions by least squares. A tiny ridge covers any that hold no rows."""
    knots = round(2 * len(y) ** 0.2) + 1
    left = cells(X, knots - 1)
    rise = X[:, 0] * (knots - 1) - left
    fall, total = 1 - rise, partial(np.bincount, minlength=knots)
    diagonal = total(left, fall**2) + total(left + 1, rise**2) + 1e-6
    moments = total(left, fall * y) + total(left + 1, rise * y)
    heights = solveh_banded([total(left + 1, fall * rise), diagonal], moments)
    return np.interp(x0, np.linspace(0, 1, knots), heights)


def cosine_series(X: Array, y: Array, x0: Array, power: float) -> Array:
    """Keep the first n^power cosines in the rank of x."""
    coefficients = dct(in_order(X, y))[: round(len(y) ** power)]
    return np.interp(x0, np.sort(X[:, 0]), idct(coefficients, n=len(y)))


def gaussian(X: Array, y: Array, x0: Array, power: float, factor: float) -> Array:
    """Return the binned Nadaraya-Watson fit with h = factor·sd(x)·n^power."""
    h, bins = factor * X.std() * len(y) ** power, 2048
    means, shares = cell_means(X, y, bins)
    sums, mass = gaussian_filter1d([means * shares, shares], h * bins, mode="constant")
    return np.interp(x0, (np.arange(bins) + 0.5) / bins, sums / np.maximum(mass, 1e-300))


def running(X: Array, y: Array, x0: Array, k: int) -> Array:
    return np.interp(x0, np.sort(X[:, 0]), running_means(in_order(X, y), k))


def as_if_equally_spaced(X: Array, y: Array, x0: Array, k: int) -> Array:
    return np.interp(x0, np.linspace(0, 1, len(y)), running_means(in_order(X, y), k))


def zero_padded(X: Array, y: Array, x0: Array, k: int) -> Array:
    fit = running_means(np.pad(in_order(X, y), k), k)[k:-k]
    return np.interp(x0, np.sort(X[:, 0]), fit)


def _claim(norm: str, family: Any = models, d: int = 1, s: int = 1) -> Claim:
    return claim(norm, -s / (2 * s + d), family, d=d, s=s)


L2 = {d: _claim("L2", d=d) for d in (1, 2, 3)}
SUP = {d: _claim("sup", d=d) for d in (1, 2)}
SMOOTH_L2 = _claim("L2", s=2)
WORST_L2, WORST_SUP = _claim("L2", worst_case), _claim("sup", worst_case)

# fmt: off
ENTRIES = [
    L2[1].sound("Haar series", haar, -1 / 3,
        "The number of bins doubles in steps, and stays within a factor 2 of n^(1/3)."),
    L2[3].sound("shifted histograms", histograms, -1 / 5,
        "The spread is k^(-1/2), and the bias at most a bin's width."),
    SMOOTH_L2.sound("linear spline", linear_spline, -2 / 5,
        "With n^(1/5) knots, the squared spacing and the spread are of one order."),
    SUP[2].sound("shifted histograms", histograms, -1 / 4,
        "The largest noise is (log n / k)^(1/2), which theory's k balances with the bias."),
    WORST_L2.sound("cosine series", partial(cosine_series, power=1 / 3), -1 / 3,
        "J terms miss at most 1/J of a Lipschitz function, and have a spread of (J/n)^(1/2)."),
    WORST_SUP.sound("polygon through bin means", polygon, -1 / 3,
        "The bias is within a bin's width, and the largest noise is (log n / nh)^(1/2)."),
    L2[1].slow("n^0.55 cosines", partial(cosine_series, power=0.55), -0.225,
        "The spread of J terms is (J/n)^(1/2)."),
    L2[2].slow("shifted bins of width n^(-0.36)", histograms_with(-0.36), -0.14,
        "A bin holds n^0.28 rows, and the spread is one over their root."),
    SMOOTH_L2.slow("running mean", running, -0.3,
        "Within h = n^(-1/5) of an edge the slope biases a mean by h, which is h^(3/2) in L2."),
    SUP[2].slow("shifted bins of width n^(-1/8)", histograms_with(-1 / 8, 0.7), -1 / 8,
        "In a corner, the slope biases a mean by the bin's width."),
    WORST_L2.slow("Silverman's rule", partial(gaussian, power=-1 / 5, factor=1.06), -1 / 5,
        "That bandwidth suits two derivatives; on a sawtooth a few h wide the bias is h."),
    L2[2].slow("shifted bins of width n^(-0.3)", histograms_with(-0.3, 0.7), -0.2,
        "A bin holds n^0.4 rows, and the spread is one over their root."),
    WORST_L2.slow("Gaussian kernel, h = n^(-0.283)",
        partial(gaussian, power=-1 / 3 + 0.05, factor=2), -1 / 3 + 0.05,
        "On a sawtooth a few h wide the bias is h, and in weak noise it outweighs the spread."),
    L2[1].biased("x taken as equally spaced", as_if_equally_spaced, running,
        "It tends to m at the design's quantiles, which is right on a uniform design only."),
    SUP[1].biased("padded with zeros", zero_padded, running,
        "At each end of the design it tends to half of m."),
    L2[2].biased("an offset", distorted(histograms, plus=0.13), histograms,
        "The offset stays."),
]
# fmt: on
