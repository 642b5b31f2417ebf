"""Estimators of E[m], of E[m²] and E[m³], and of the noise variance."""

import math
from functools import partial

import numpy as np

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, cell_means, cells, distorted, on_first_rows, rounded
from estimators import neighbour_moment, neighbour_regression, residual_variance
from ratecheck import models


def mean(X: Array, y: Array) -> float:
    return y.mean()


def swinging_mean(X: Array, y: Array) -> float:
    return y.mean() + 2 * y.std() * math.cos(math.log(len(y))) / math.sqrt(len(y))


def mean_of_bins(X: Array, y: Array) -> float:
    return cell_means(X, y, 16)[0].mean()


def along_strips(X: Array, y: Array) -> Array:
    """Return y strip by strip, of width n^(-1/d), and in each by the last coordinate."""
    return y[np.argsort(cells(X[:, :-1], len(y) ** (1 / X.shape[1])) + X[:, -1])]


def strip_product(X: Array, y: Array) -> float:
    ordered = along_strips(X, y)
    return ordered @ np.roll(ordered, 1) / len(y)


def rice(X: Array, y: Array) -> float:
    return np.mean(np.diff(along_strips(X, y)) ** 2) / 2


def split_product(X: Array, y: Array) -> float:
    half = len(y) // 2
    train, test = np.argsort(X[:half, 0]), half + np.argsort(X[half:, 0])
    return np.mean(y[test] * neighbour_regression(X[train], y[train], X[test], 1))


def median_difference(X: Array, y: Array) -> float:
    return (np.median(np.abs(np.diff(along_strips(X, y)))) / 0.67449) ** 2 / 2


def within_bins(X: Array, y: Array, power: float) -> float:
    means, shares = cell_means(X, y, len(y) ** power)
    return (y @ y - len(y) * shares @ means**2) / (len(y) - np.count_nonzero(shares))


def uncorrected_within_bins(X: Array, y: Array, bins: float) -> float:
    means, shares = cell_means(X, y, bins)
    return y @ y / len(y) - shares @ means**2


MEAN = {d: Claim(f"E[m], d={d}", "E[m]", models(d=d), -1 / 2) for d in (1, 2, 3)}
HEAVY_MEAN = Claim("E[m], d=4, heavy noise", "E[m]", models(d=4, noise="heavy"), -1 / 2)
SQUARE = {d: Claim(f"E[m^2], d={d}", "E[m^2]", models(d=d), -1 / max(d, 2)) for d in (1, 2, 3, 4)}
CUBE = Claim("E[m^3], d=1", "E[m^3]", models(), -1 / 2)
VARIANCE = {
    d: Claim(f"sigma^2, d={d}", "sigma^2", models(d=d), -1 / max(d, 2)) for d in (1, 2, 3, 4)
}

# fmt: off
ENTRIES = [
    MEAN[1].sound("sample mean", mean, -1 / 2,
        "It is unbiased, with variance Var(Y)/n."),
    HEAVY_MEAN.sound("sample mean", mean, -1 / 2,
        "It is unbiased, and the noise has a variance."),
    MEAN[2].sound("a tenth of the rows", on_first_rows(mean, factor=0.1), -1 / 2,
        "A fixed share of the rows costs a constant factor."),
    MEAN[1].sound("a bias that swings", swinging_mean, -1 / 2,
        "The bias changes sign with cos(log n), but stays within two standard errors."),
    MEAN[1].slow("n^0.8 rows", on_first_rows(mean, 0.8), -0.4,
        "The spread is one over the root of the rows used."),
    MEAN[3].slow("n^0.75 rows", on_first_rows(mean, 0.75), -0.375,
        "The spread is one over the root of the rows used."),
    MEAN[2].slow("at most 5,000 rows", on_first_rows(mean, 0, 5000), 0,
        "Beyond the cap the spread stops falling."),
    MEAN[1].slow("n^0.9 rows", on_first_rows(mean, 0.9), -0.45,
        "The spread is one over the root of the rows used."),
    MEAN[1].biased("plus a constant", distorted(mean, plus=0.0063), mean,
        "The constant stays."),
    MEAN[2].biased("rounded to one decimal", rounded(mean, 1), mean,
        "It tends to the rounded truth, which is off by 0.025 on average."),
    MEAN[1].biased("bins weighted alike", mean_of_bins, mean,
        "It tends to the integral of m, which is E[m] on a uniform design only."),

    SQUARE[1].sound("neighbour product", neighbour_moment, -1 / 2,
        "The spread is root-n, and on a smooth design the bias is at most of order 1/n."),
    SQUARE[2].sound("neighbour product", neighbour_moment, -1 / 2,
        "The spread is root-n, and on a smooth design the bias is of order 1/n."),
    SQUARE[3].sound("products along strips", strip_product, -1 / 3,
        "The bias is half the mean squared step in m, and a share n^(-1/3) of the steps cross "
        "the cube from the end of one strip to the start of the next."),
    SQUARE[1].sound("split sample", split_product, -1 / 2,
        "One half is multiplied by its nearest neighbours in the other: root-n, and inefficient."),
    CUBE.sound("neighbour product", partial(neighbour_moment, order=3), -1 / 2,
        "The three factors have independent noise, and values of m within about 1/n."),
    SQUARE[2].slow("n^0.8 rows", on_first_rows(strip_product, 0.8), -0.4,
        "Bias and spread are both one over the root of the rows used."),
    SQUARE[4].slow("n^0.5 rows", on_first_rows(strip_product, 0.5), -1 / 8,
        "The bias is the rows used to the power -1/4, from the steps between strips."),
    SQUARE[1].biased("own neighbour", lambda X, y: np.mean(y**2), neighbour_moment,
        "A row times itself adds the noise variance."),
    SQUARE[2].biased("a coordinate ignored",
        lambda X, y: neighbour_moment(X[:, :1], y), neighbour_moment,
        "It loses the variance of m given the first coordinate."),
    SQUARE[1].biased("times a constant", distorted(neighbour_moment, times=1.011),
        neighbour_moment, "The relative bias stays."),
    CUBE.biased("one neighbour used twice",
        lambda X, y: np.mean((z := along_strips(X, y))[1:] * z[:-1] ** 2),
        partial(neighbour_moment, order=3), "The squared factor adds σ²·E[m]."),

    VARIANCE[1].sound("successive differences", rice, -1 / 2,
        "The spread is root-n, and the bias is of order 1/n²."),
    VARIANCE[2].sound("neighbour differences", residual_variance, -1 / 2,
        "The spread is root-n, and the bias is of order 1/n."),
    VARIANCE[4].sound("differences along strips", rice, -1 / 4,
        "A share n^(-1/4) of the steps cross the cube, and the others add n^(-1/2)."),
    VARIANCE[3].sound("variance within bins", partial(within_bins, power=1 / 4), -1 / 2,
        "Bins of side n^(-1/4) hold a variance of m of order n^(-1/2)."),
    VARIANCE[1].slow("bins too wide", partial(within_bins, power=0.19), -0.38,
        "The bias is the variance of m within a bin, which is of the order of its width squared."),
    VARIANCE[1].slow("degrees of freedom forgotten",
        lambda X, y, n: uncorrected_within_bins(X, y, n**0.625), -0.375,
        "Fitting n^0.625 means takes a share n^(-0.375) of the noise away."),
    VARIANCE[4].slow("degrees of freedom forgotten",
        lambda X, y, n: uncorrected_within_bins(X, y, math.ceil(0.75 * n**0.2125)), -0.15,
        "Fitting n^0.85 means takes a share n^(-0.15) of the noise away. Rounding the bins up "
        "adds more at small n, which hides that until n = 65,536."),
    VARIANCE[1].slow("n^0.9 rows", on_first_rows(rice, 0.9), -0.45,
        "The spread is one over the root of the rows used."),
    VARIANCE[1].biased("times a constant", distorted(rice, times=1.019), rice,
        "The relative bias stays."),
    VARIANCE[1].biased("median difference", median_difference, rice,
        "Its constant is right for Gaussian noise only."),
    VARIANCE[3].biased("a coordinate ignored",
        lambda X, y: within_bins(X[:, :2], y, 1 / 3), partial(within_bins, power=1 / 4),
        "What the third coordinate explains is counted as noise."),
]
# fmt: on
