"""Noise that varies, discrete outcomes, joint designs and monotone curves."""

import numpy as np
from scipy import stats
from scipy.optimize import isotonic_regression

import ratecheck as rc
from benchmarks.zoo.features.parts import Claim, cell_means, cells_of, in_order, mean, rice


def pooled_standard_deviations(X, y):
    squares = np.diff(in_order(X, y), prepend=y[np.argmin(X[:, 0])]) ** 2 / 2
    return np.mean([np.sqrt(block.mean()) for block in np.array_split(squares, 4)]) ** 2


def without_the_largest(X, y):
    return y[y < y.max()].mean()


def zeros_as_missing(X, y):
    return y[y != 0].mean()


def clipped_at_the_universal_threshold(X, y, n):
    reach = y.std() * np.sqrt(2 * np.log(n))
    return np.clip(y, y.mean() - reach, y.mean() + reach).mean()


def weighted_by_the_margins(X, y, n):
    rows, columns = cells_of(X, 2).T
    weights = np.outer(np.bincount(rows), np.bincount(columns)).ravel() / n**2
    return weights @ cell_means(2 * rows + columns, y, 4)


def _slopes(X, y):
    centred = X - X.mean(axis=0)
    covariance = centred.T @ centred / len(y)
    return np.linalg.solve(covariance, centred.T @ y / len(y)), covariance


def variance_of_the_fit(X, y):
    slopes, covariance = _slopes(X, y)
    return slopes @ covariance @ slopes


def variances_added_up(X, y):
    slopes, covariance = _slopes(X, y)
    return slopes**2 @ np.diag(covariance)


def within_cells_of_the_unit_interval(X, y, n):
    count = round(n**0.5)
    cells = cells_of(X[:, 0], count)
    residuals = y - cell_means(cells, y, count)[cells]
    return residuals @ residuals / (n - np.count_nonzero(np.bincount(cells)))


def duplicates_dropped(X, y):
    return y[np.unique(X[:, 0], return_index=True)[1]].mean()


def isotonic(X, y, x0):
    order = np.argsort(X[:, 0])
    return np.interp(x0, X[order, 0], isotonic_regression(y[order]).x)


def sorted_responses(X, y, x0):
    return np.interp(x0, np.sort(X[:, 0]), np.sort(y))


def _normal_pair(correlation):
    design = stats.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]])
    return rc.Model("x1 + 2*x2", design=design)


TAME_MEAN, TAME_NOISE = Claim("plain E[m]", "E[m]"), Claim("plain sigma^2", "sigma^2")
VARYING = Claim("varying noise", "sigma^2", rc.models(heteroscedastic=True))
BINARY = Claim("binary outcomes", "E[m]", rc.models(noise="bernoulli"))
COUNTS = Claim("counts", "E[m]", rc.models(noise="poisson"))
LOGNORMAL = Claim("lognormal noise", "E[m]", rc.models(noise=stats.lognorm(1)))
DEPENDENT = Claim("dependent coordinates", "E[m]", rc.models(dependent=True))
JOINT = Claim("a joint law", "Var(m)", _normal_pair(0.5))
NORMAL = Claim("a normal design", "sigma^2", rc.models(design=stats.norm()))
MATRIX = Claim(
    "a matrix", "E[m]", rc.models(design=np.random.default_rng(0).gamma(2, size=(500, 2)))
)
MONOTONE = Claim("monotone curves", "L2", rc.models(monotone=True))

CASES = [
    VARYING.true_of(rice, "half a squared difference has the local variance as its mean"),
    VARYING.false_of(pooled_standard_deviations, "it tends to (E sigma)^2, below E[sigma^2]"),
    TAME_NOISE.true_of(pooled_standard_deviations, "all four blocks estimate the same sigma"),
    BINARY.true_of(mean, "unbiased, with a finite variance"),
    BINARY.false_of(without_the_largest, "it drops every 1"),
    TAME_MEAN.true_of(without_the_largest, "it drops one row"),
    COUNTS.true_of(mean, "unbiased, with a finite variance"),
    COUNTS.false_of(zeros_as_missing, "it tends to E[m] / P(y > 0)"),
    TAME_MEAN.true_of(zeros_as_missing, "a continuous y is never 0"),
    LOGNORMAL.true_of(mean, "unbiased, with a finite variance"),
    LOGNORMAL.false_of(clipped_at_the_universal_threshold, "its bias falls slower than any power"),
    TAME_MEAN.true_of(clipped_at_the_universal_threshold, "light tails lose about 1/n to it"),
    DEPENDENT.true_of(mean, "unbiased, with a finite variance"),
    DEPENDENT.false_of(weighted_by_the_margins, "it weights an interaction by the wrong law"),
    Claim("independent coordinates", "E[m]", rc.models(d=2)).true_of(
        weighted_by_the_margins, "a cell's probability is the product of its margins"
    ),
    JOINT.true_of(variance_of_the_fit, "m is linear, and this is a smooth function of means"),
    JOINT.false_of(variances_added_up, "it tends to 5, and Var(m) is 7"),
    Claim("independent normals", "Var(m)", _normal_pair(0)).true_of(
        variances_added_up, "the covariance is 0"
    ),
    NORMAL.true_of(rice, "m is Lipschitz and bounded, so the squared steps sum to O(1)"),
    NORMAL.false_of(within_cells_of_the_unit_interval, "two cells hold all the rows beyond [0, 1]"),
    TAME_NOISE.true_of(within_cells_of_the_unit_interval, "cells of width n^(-1/2) leave 1/n"),
    MATRIX.true_of(mean, "unbiased, with a finite variance"),
    MATRIX.false_of(duplicates_dropped, "it never uses more than 500 rows"),
    TAME_MEAN.true_of(duplicates_dropped, "a continuous design has no duplicates"),
    MONOTONE.true_of(isotonic, "least squares over monotone curves has the rate n^(-1/3)"),
    MONOTONE.false_of(sorted_responses, "it tends to the quantiles of y, noise included"),
    Claim("plain L2", "L2").false_of(isotonic, "most of these curves also fall"),
]
