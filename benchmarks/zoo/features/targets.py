"""Var(m), R², the derivative, the excess risk, and a function of the model."""

import numpy as np

import ratecheck as rc
from benchmarks.zoo.features.parts import Claim, cell_means, cells_of, in_order, rice


def neighbour_covariance(X, y):
    centred = in_order(X, y) - y.mean()
    return np.mean(centred[1:] * centred[:-1])


def variance_of_means_of_ten(X, y, n):
    cells = cells_of(X[:, 0], n // 10)
    return cell_means(cells, y, n // 10)[cells].var()


def one_less_the_noise_share(X, y):
    return 1 - rice(X, y) / y.var()


def squared_correlation(X, y):
    return np.corrcoef(X[:, 0], y)[0, 1] ** 2


def local_slope(X, y, x0, h):
    offsets = X - x0
    near = np.abs(offsets).max(axis=1) <= h
    centred = offsets[near] - offsets[near].mean(axis=0)
    return np.linalg.solve(centred.T @ centred, centred.T @ y[near])


def slope_at_a_lipschitz_bandwidth(X, y, x0, n):
    return local_slope(X, y, x0, n ** (-1 / 3))


def _cell_means_at(X, y, x0):
    d = X.shape[1]
    count = round(len(y) ** (1 / (2 + d)))
    cells, wanted = (cells_of(x, count) @ count ** np.arange(d) for x in (X, x0.reshape(-1, d)))
    return cell_means(cells, y, count**d)[wanted]


def majority_in_cells(X, y, x0):
    return _cell_means_at(X, y, x0) > 0.5


def cut_at_the_base_rate(X, y, x0):
    return _cell_means_at(X, y, x0) > y.mean()


def height_above_the_mean(model):
    return model.truth("m(x0)") - model.truth("E[m]")


def _window_mean(X, y, x0):
    return y[np.abs(X[:, 0] - x0) <= len(y) ** (-1 / 3)].mean()


def window_less_the_mean(X, y, x0):
    return _window_mean(X, y, x0) - y.mean()


def window_less_the_mean_over_cells(X, y, x0):
    return _window_mean(X, y, x0) - cell_means(cells_of(X[:, 0], 8), y, 8).mean()


SIGNAL, SHARE = Claim("Var(m)", "Var(m)"), Claim("R^2", "R^2")
SLOPE, RISK = Claim("m'(x0)", "m'(x0)"), Claim("excess risk", "excess risk")
OWN = Claim("a function of the model", height_above_the_mean, options={"rate": "n^(-1/3)"})

CASES = [
    SIGNAL.true_of(neighbour_covariance, "the noise of two rows is independent"),
    SIGNAL.false_of(variance_of_means_of_ten, "it keeps a tenth of the noise variance"),
    SHARE.true_of(one_less_the_noise_share, "a ratio of two root-n estimators"),
    SHARE.false_of(squared_correlation, "it counts only what a line explains"),
    SLOPE.true_of(local_slope, "a bias of h and a spread of (n h^3)^(-1/2), at h = n^(-1/5)"),
    SLOPE.false_of(slope_at_a_lipschitz_bandwidth, "n h^3 is constant, and so is the spread"),
    Claim("the gradient", "m'(x0)", rc.models(d=2, s=2)).true_of(local_slope, "as in d = 1"),
    RISK.true_of(majority_in_cells, "it errs within n^(-1/3) of 1/2, at a cost of n^(-1/3)"),
    RISK.false_of(cut_at_the_base_rate, "it tends to another boundary than m = 1/2"),
    Claim("excess risk in d = 2", "excess risk", rc.models(d=2)).true_of(
        majority_in_cells, "it errs within n^(-1/4) of 1/2, at a cost of n^(-1/4)"
    ),
    OWN.true_of(window_less_the_mean, "the window's rate, and a root-n mean"),
    OWN.false_of(window_less_the_mean_over_cells, "it weights m as if the design were uniform"),
]
