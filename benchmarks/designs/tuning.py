"""Cases on which the metric, the trend and the widening of the intervals were set."""

import numpy as np
from numpy import cos, exp, log, log10, pi, sin, sqrt, tanh
from scipy.special import expit
from sklearn.datasets import load_diabetes
from statsmodels.datasets import modechoice

from designs.cases import Case, binary, correlated, effect


def _uniform(d):
    return lambda rng, n: rng.random((d, n))


def _normal(d, rho=0.0):
    return lambda rng, n: correlated(rng, n, d, rho)


def _lognormal(d, rho=0.0):
    return lambda rng, n: exp(correlated(rng, n, d, rho))


def _cauchy(rng, n):
    return rng.standard_cauchy((2, n))


def _decades(rng, n):
    return 10 ** (6 * rng.random(n)), rng.random(n)


def _codes(levels, d):
    return lambda rng, n: (rng.integers(0, levels, n), *rng.random((d - 1, n)))


def _mixed(rng, n):
    return rng.lognormal(0, 2, n), rng.poisson(3, n), rng.random(n) < 0.2, rng.normal(size=n)


TRAVEL = modechoice.load_pandas().data[["ttme", "invc", "invt", "gc", "hinc"]].to_numpy()
PATIENTS = load_diabetes().data * np.sqrt(442)

CASES = [
    Case("six decades", _decades, lambda a, b: log10(a) / 3 + b, 0.3),
    Case("six decades, wave", _decades, lambda a, b: sin(log10(a) + 4 * b), 0.3),
    Case("six decades, wave on top", _decades, lambda a, b: sin(a / 1e5 + 4 * b), 0.3),
    Case("0.99, contrast", _normal(3, 0.99), lambda a, b, c: cos(7 * (a - b)), 0.3),
    Case("0.99, sum", _normal(3, 0.99), lambda a, b, c: sin(a + b + c), 0.2),
    Case("0.9, five columns", _normal(5, 0.9), lambda *x: x[0] * tanh(2 * (x[1] - x[2])), 0.4),
    Case("lognormal, logs", _lognormal(3), lambda *x: sum(log(x)) / 2, 0.3),
    Case("lognormal, wave", _lognormal(3), lambda a, b, c: sin(log(a * b)) * tanh(c), 0.2),
    Case("lognormal, product", _lognormal(2), lambda a, b: sqrt(a * b), 0.3),
    Case("lognormal, line", _lognormal(2), lambda a, b: a - b, 1),
    Case("lognormal, ratio", _lognormal(2, 0.98), lambda a, b: cos(6 * log(a / b)), 0.3),
    Case("lognormal, one column", _lognormal(1), lambda a: sin(2 * a), 0.3),
    Case("Cauchy, wave", _cauchy, lambda a, b: sin(a), 0.5),
    Case("Cauchy, product", _cauchy, lambda a, b: np.arcsinh(a) * tanh(b), 0.3),
    Case("30 codes alone", _codes(30, 1), lambda a: effect(a, 1), 0.3),
    Case("200 codes alone", _codes(200, 1), lambda a: effect(a, 1), 0.5),
    Case("30 codes", _codes(30, 2), lambda a, b: effect(a, 1) + b, 0.3),
    Case("30 faint codes", _codes(30, 3), lambda a, b, c: effect(a, 2) / 4 + b * c, 0.5),
    Case("100 codes", _codes(100, 2), lambda a, b: effect(a, 3) + sin(4 * b), 0.5),
    Case("20 codes, slopes", _codes(20, 2), lambda a, b: effect(a, 4) * (2 * b - 1), 0.3),
    Case("20 codes, slopes and levels", _codes(20, 3), lambda a, b, c: effect(a, 4) * 2 * b, 0.3),
    Case(
        "10 × 10 cells",
        lambda rng, n: rng.integers(0, 10, (2, n)),
        lambda a, b: effect(10 * a + b, 5),
        0.5,
    ),
    Case(
        "eight indicators",
        lambda rng, n: rng.random((8, n)) < 0.3,
        lambda *x: x[0] * x[1] - x[2] * x[3] + x[4],
        0.3,
    ),
    Case("mixed", _mixed, lambda a, b, c, d: log(a) * (c + 0.3) + sin(b) * tanh(d), 0.4),
    binary("mixed, binary y", _mixed, lambda a, b, c, d: expit(log(a) + d * (b - 3))),
    Case(
        "lognormal y",
        _uniform(2),
        lambda a, b: exp(a + b + 0.5),
        lambda a, b: exp(a + b + 0.5) * sqrt(np.e - 1),
        "lognormal",
        np.square,
    ),
    Case("lognormal noise", _uniform(1), lambda a: 3 + sin(6 * a), 1, "lognormal", np.log),
    Case("t(5) noise", _uniform(3), lambda a, b, c: 3 * a * b, 1, "t(5)", np.square),
    Case("exponential noise", _uniform(1), lambda a: sin(6 * a), 1, "exponential", np.exp),
    Case("noise that grows", _lognormal(1), lambda a: log(a), lambda a: sqrt(a) / 2),
    Case("noise alone", _normal(4, 0.8), lambda *x: 0 * x[0], 1),
    Case("plain, d = 1", _uniform(1), lambda a: sin(2 * pi * a), 1, g=np.exp),
    Case("plain, d = 2", _uniform(2), lambda a, b: sin(2 * pi * (a + b)), 0.3, g=np.exp),
    Case("plain, d = 3", _uniform(3), lambda *x: cos(2 * pi * np.array(x)).prod(axis=0), 0.3),
    Case("plain, d = 6", _uniform(6), lambda *x: sin(3 * x[0] * x[1]) + x[2] ** 2, 0.5),
    Case("normal, d = 3", _normal(3), lambda a, b, c: a * b + sin(2 * c), 0.5),
    Case("normal, d = 4", _normal(4), lambda a, b, c, d: sin(a + b - c), 0.5),
    Case("normal, d = 12", _normal(12), lambda *x: x[0] + sin(x[1] * x[2]), 1),
    Case("travel", TRAVEL, lambda *x: log(x[1]) * sin(x[2] / 200) / 3 + x[4] / 50, 0.3),
    Case("travel, costs", TRAVEL[:, 1:4], lambda a, b, c: cos(6 * a / c) + log(b) - 6, 0.3),
    Case("patients", PATIENTS[:, 2:7], lambda *x: tanh(2 * (x[2] - x[3])) + x[0] * x[1] / 2, 0.4),
]
