"""Cases on which the metric, the trend and the widening of the intervals were set."""

import numpy as np
from numpy import cos, exp, log, log1p, log10, pi, sin, sqrt, tanh
from scipy.special import expit
from sklearn.datasets import load_diabetes
from statsmodels.datasets import modechoice, randhie

from designs.cases import Case, binary, columns_of, correlated, effect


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


def _ring(rng, n):
    angle, radius = rng.uniform(0, 2 * pi, n), rng.normal(1, 0.05, n)
    return radius * cos(angle), radius * sin(angle)


def _codes(levels, d):
    return lambda rng, n: (rng.integers(0, levels, n), *rng.random((d - 1, n)))


def _mixed(rng, n):
    return rng.lognormal(0, 2, n), rng.poisson(3, n), rng.random(n) < 0.2, rng.normal(size=n)


TRAVEL = columns_of(modechoice, "ttme invc invt gc hinc")
PATIENTS = load_diabetes().data * np.sqrt(442)

CASES = [
    Case("six decades", _decades, lambda a, b: log10(a) / 3 + b, 0.3),
    Case("six decades, wave", _decades, lambda a, b: sin(log10(a) + 4 * b), 0.3),
    Case("six decades, wave on top", _decades, lambda a, b: sin(a / 1e5 + 4 * b), 0.3),
    Case("0.99, contrast", _normal(3, 0.99), lambda a, b, c: cos(7 * (a - b)), 0.3),
    Case("0.99, sum", _normal(3, 0.99), lambda a, b, c: sin(a + b + c), 0.2),
    Case("0.9, five columns", _normal(5, 0.9), lambda *x: x[0] * tanh(2 * (x[1] - x[2])), 0.4),
    Case("0.95, six columns", _normal(6, 0.95), lambda *x: x[0] + cos(6 * (x[1] - x[2])), 0.3),
    Case("0.95, ten columns", _normal(10, 0.95), lambda *x: x[0] + cos(4 * (x[1] - x[2])), 0.3),
    Case(
        "0.99, faint contrast",
        _normal(4, 0.99),
        lambda *x: sin(sum(x) / 2) + cos(9 * (x[0] - x[3])) / 3,
        0.3,
    ),
    Case("0.6, five columns", _normal(5, 0.6), lambda *x: sin(x[0] - x[1]) + x[2] * x[3] / 2, 0.5),
    Case("a ring", _ring, lambda a, b: a + cos(25 * np.hypot(a, b)), 0.3),
    Case(
        "lognormal, six columns",
        _lognormal(6, 0.3),
        lambda *x: log(sum(x)) + sqrt(x[0] * x[1]) / 3,
        0.3,
    ),
    Case("1,000 codes", _codes(1000, 2), lambda a, b: effect(a, 6) + b, 0.5),
    Case(
        "two codes and a number",
        lambda rng, n: (*rng.integers(0, [[15], [6]], (2, n)), rng.normal(size=n)),
        lambda a, b, c: effect(a, 7) * (1 + effect(b, 8) / 2) + sin(c) * effect(b, 9),
        0.4,
    ),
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
    Case("low noise, d = 5", _uniform(5), lambda *x: cos(4 * pi * x[0]), 0.1),
    Case("low noise, d = 3", _uniform(3), lambda a, b, c: sin(20 * a) + abs(b - 0.3) * 3, 0.03),
    Case("low noise, lognormal", _lognormal(3), lambda *x: sum(log(x)), 0.05),
    Case("low noise, a step", _normal(3), lambda a, b, c: (a > 0.3) + b * b, 0.1),
    Case("normal, d = 3", _normal(3), lambda a, b, c: a * b + sin(2 * c), 0.5),
    Case("normal, d = 4", _normal(4), lambda a, b, c, d: sin(a + b - c), 0.5),
    Case("normal, d = 12", _normal(12), lambda *x: x[0] + sin(x[1] * x[2]), 1),
    Case("travel", TRAVEL, lambda *x: log(x[1]) * sin(x[2] / 200) / 3 + x[4] / 50, 0.3),
    Case("travel, costs", TRAVEL[:, 1:4], lambda a, b, c: cos(6 * a / c) + log(b) - 6, 0.3),
    Case("patients", PATIENTS[:, 2:7], lambda *x: tanh(2 * (x[2] - x[3])) + x[0] * x[1] / 2, 0.4),
    Case(
        "near a parabola",
        lambda rng, n: (u := rng.uniform(-1, 1, n), u * u + rng.normal(size=n) / 20),
        lambda a, b: a + sin(20 * (b - a * a)),
        0.3,
    ),
    Case(
        "zero-inflated and counts",
        lambda rng, n: (
            rng.lognormal(3, 2, n) * (rng.random(n) < 0.4),
            rng.negative_binomial(1, 0.2, n),
            rng.random(n),
        ),
        lambda a, b, c: log1p(a) * c / 2 - sqrt(b) / 2,
        lambda a, b, c: 0.2 + c / 2,
    ),
    Case(
        "Weibull(1/2) noise",
        lambda rng, n: rng.beta(2, 5, (2, n)),
        lambda a, b: exp(3 * a - b),
        lambda a, b: exp(3 * a - b) / 2,
        "Weibull",
        np.square,
    ),
    Case(
        "health insurance",
        columns_of(randhie, "lncoins idp lpi fmde physlm disea"),
        lambda coins, plan, pay, most, limit, ill: exp(ill / 30 - coins / 8 + sin(pay) * plan / 3),
        lambda *x: 0.2 + x[5] / 40,
        "chi-squared",
        np.sqrt,
    ),
    Case(
        "rounded pay, noise that grows",
        lambda rng, n: (rng.lognormal(3, 1.5, n).round(), rng.random(n)),
        lambda a, b: log1p(a) * b / 2,
        lambda a, b: 0.1 + log1p(a) / 6,
    ),
]
