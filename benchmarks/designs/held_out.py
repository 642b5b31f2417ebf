"""Cases that set no constant. One that leads to a change moves to `tuning`."""

import numpy as np
from numpy import cos, exp, log, log1p, sin, sqrt, tanh
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits
from statsmodels.datasets import anes96, co2, fair, fertility

from designs.cases import Case, binary, columns_of, correlated, effect


def _autoregression(rng, n):
    steps = rng.normal(size=(4, n)) * np.array([[1], [0.2], [0.2], [0.2]])
    return steps.cumsum(axis=0)


def _survey(rng, n):
    age = rng.integers(18, 80, n)
    income = exp(9 + 0.02 * age + 0.9 * rng.normal(size=n))
    return age, income, rng.integers(0, 2, n), rng.integers(0, 8, n)


def _clusters(rng, n):
    size = 10.0 ** rng.integers(0, 3, n)
    return size * (3 + rng.normal(size=(2, n)) / 2)


def _zipf(rng, n):
    shares = 1 / np.arange(1, 61)
    return rng.choice(60, n, p=shares / shares.sum()), rng.normal(size=n)


TUMOURS = load_breast_cancer().data
CARBON = co2.load_pandas().data.dropna()
BIRTHS = fertility.load_pandas().data.filter(regex=r"^\d{4}$").to_numpy(float)
BIRTHS = np.column_stack([BIRTHS[:, lag : lag - 10 or None].ravel() for lag in (0, 5, 10)])

CASES = [
    Case(
        "skewed: two Weibull(1/2) columns",
        lambda rng, n: rng.weibull(0.5, (2, n)),
        lambda a, b: a**0.25 * cos(b**0.3),
        0.2,
    ),
    Case(
        "skewed: one chi-squared column",
        lambda rng, n: rng.chisquare(0.5, (1, n)),
        lambda a: sin(log(a) / 2),
        0.2,
        "Laplace",
    ),
    Case(
        "skewed: four gamma columns",
        lambda rng, n: rng.gamma(0.7, size=(4, n)),
        lambda a, b, c, d: sqrt(a * b) + c / (c + d),
        0.4,
        "exponential",
    ),
    Case("skewed: clusters of three sizes", _clusters, lambda a, b: 2 * (a - b) / (a + b), 0.15),
    Case(
        "heavy tails: two Pareto(1) columns",
        lambda rng, n: 1 + rng.pareto(1, (2, n)),
        lambda a, b: log(a) / b,
        0.3,
    ),
    Case(
        "heavy tails: multivariate t(3)",
        lambda rng, n: rng.normal(size=(3, n)) / sqrt(rng.chisquare(3, n) / 3),
        lambda a, b, c: log1p(a * a + b * b) + tanh(c),
        0.5,
        "t(5)",
    ),
    Case(
        "heavy tails: Laplace columns",
        lambda rng, n: rng.laplace(size=(2, n)),
        lambda a, b: sin(a + b) + abs(a) / 2,
        0.3,
    ),
    Case(
        "correlated: a random walk",
        _autoregression,
        lambda a, b, c, d: sin(a) + tanh(6 * (d - c)),
        0.3,
    ),
    Case(
        "correlated: 0.999, two columns",
        lambda rng, n: correlated(rng, n, 2, 0.999),
        lambda a, b: a * sin(30 * (a - b)),
        0.4,
        "uniform",
    ),
    Case(
        "correlated: lognormal prices",
        lambda rng, n: exp(1.5 * correlated(rng, n, 3, 0.97)),
        lambda a, b, c: 2 * abs(log(a / b)) + log(c) / 4,
        0.3,
    ),
    Case(
        "categorical: 60 levels, Zipf",
        _zipf,
        lambda a, b: effect(a, 11) + sin(b),
        0.5,
    ),
    Case(
        "categorical: 12 × 9 × 4 cells",
        lambda rng, n: rng.integers(0, [[12], [9], [4]], (3, n)),
        lambda a, b, c: effect(a, 12) + effect(4 * b + c, 13) / 2,
        0.4,
    ),
    Case(
        "categorical: ten dummies and a slope",
        lambda rng, n: [*np.eye(10)[rng.integers(0, 10, n)].T, rng.random(n)],
        lambda *x: effect(np.argmax(x[:10], axis=0), 14) * (1 + x[10]),
        0.3,
    ),
    Case(
        "categorical: one column of 150 codes",
        lambda rng, n: rng.integers(0, 150, (1, n)),
        lambda a: effect(a, 15),
        0.7,
    ),
    Case(
        "mixed: a survey",
        _survey,
        lambda age, pay, sex, area: (
            (log(pay) - 10) * (1 + sex) / 3 - ((age - 50) / 30) ** 2 + effect(area, 16) / 2
        ),
        0.4,
        "chi-squared",
    ),
    binary(
        "mixed: a survey, binary y",
        _survey,
        lambda age, pay, sex, area: expit(1.5 * (log(pay) - 10) + sex * effect(area, 17)),
    ),
    Case(
        "skewed y: Pareto(5)",
        lambda rng, n: rng.exponential(size=(1, n)),
        lambda a: 1 + sqrt(a),
        0.5,
        "Pareto(5)",
        np.log,
    ),
    Case(
        "real: tumour radius, area, concavity",
        TUMOURS[:, [0, 3, 6]],
        lambda radius, area, concavity: sin(log(area) * 3) + radius * sqrt(concavity) / 5,
        0.3,
    ),
    Case(
        "real: all 30 tumour columns",
        TUMOURS,
        lambda *x: log(x[13]) - 3.5 + sin(x[1] / 4) * x[27] * 5,
        0.4,
    ),
    Case(
        "real: six pixels of digits",
        load_digits().data[:, [10, 20, 21, 28, 36, 43]],
        lambda *x: tanh((x[1] - x[2]) / 6) + x[3] * x[5] / 200,
        0.3,
    ),
    Case(
        "real: election study",
        columns_of(anes96, "popul age educ income"),
        lambda people, age, school, pay: log1p(people) / 4 + sin(age / 12) * pay / 20 - school / 5,
        0.4,
        "exponential",
    ),
    Case(
        "real: marriage survey",
        columns_of(fair, "age yrs_married children religious educ occupation"),
        lambda age, years, children, faith, school, job: (
            cos((age - years) / 4) + effect(job, 18) / 2 + sqrt(children) * faith / 5
        ),
        0.5,
    ),
    Case(
        "correlated: a column and its noisy square root",
        lambda rng, n: (
            u := rng.gamma(2, size=n),
            sqrt(u) + rng.normal(size=n) / 12,
            rng.random(n),
        ),
        lambda a, b, c: tanh(12 * (b - sqrt(a))) + a * c / 3,
        0.4,
    ),
    Case(
        "correlated: near a helix",
        lambda rng, n: (
            np.array([cos(u := 9 * rng.random(n)), sin(u), u]) + rng.normal(size=(3, n)) / 10
        ),
        lambda a, b, c: c / 3 + sin(4 * (a * a + b * b)),
        0.4,
    ),
    Case(
        "categorical: 400 codes, Zipf, noise by code",
        lambda rng, n: (np.minimum(rng.zipf(1.4, n), 400), rng.random(n)),
        lambda a, b: effect(a, 19) * 0.7 + b * b,
        lambda a, b: 0.3 + log(a) / 15,
    ),
    Case(
        "mixed: capped claims and ages",
        lambda rng, n: (
            np.minimum(rng.pareto(1.2, n) * 100, 2000).round(-1) * (rng.random(n) < 0.6),
            rng.integers(18, 70, n),
            rng.random(n) < 0.1,
        ),
        lambda claim, age, flag: sqrt(claim) / 20 * (1 + flag) + cos(age / 10) - 0.5,
        lambda claim, age, flag: 0.3 + sqrt(claim) / 60,
        "Laplace",
    ),
    Case(
        "skewed y: lognormal, on lognormal columns",
        lambda rng, n: exp(correlated(rng, n, 2, 0.5)),
        lambda a, b: (a * b) ** 0.2,
        lambda a, b: (a * b) ** 0.2 * 0.6,
        "lognormal",
        np.square,
    ),
    Case(
        "skewed y: chi-squared, five columns",
        lambda rng, n: rng.beta(0.5, 2, (5, n)),
        lambda a, b, c, d, e: 1 + 2 * a + 3 * b * c,
        lambda a, b, c, d, e: (1 + 2 * a + 3 * b * c) / 2,
        "chi-squared",
        np.square,
    ),
    Case(
        "real: carbon dioxide and the date",
        np.column_stack([CARBON.index.to_julian_date(), CARBON.index.month, CARBON.co2]),
        lambda day, month, level: sin(level / 8) + cos(month / 2) * (day - 2444000) / 8000,
        0.3,
    ),
    Case(
        "real: fertility five years apart",
        BIRTHS[np.isfinite(BIRTHS).all(axis=1)],
        lambda a, b, c: log(a) - 1 + tanh(2 * (c - b)),
        0.25,
        "t(5)",
    ),
]
