"""Simulation tables of the size that a paper prints."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.zoo.cases import Table
from benchmarks.zoo.parts import Array, Estimator
from benchmarks.zoo.tuning.users import classification, densities, locations, series, treatments
from benchmarks.zoo.tuning.users import functions as f
from benchmarks.zoo.tuning.users.functionals import rice
from benchmarks.zoo.tuning.users.smoothers import isotonic, regressogram
from ratecheck import Model

Replication = Callable[[int, np.random.Generator], float]

POINTS = (np.arange(500) + 0.5) / 500  # where a curve is judged
NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)


def error(
    estimator: Estimator, sample: Callable[[int, np.random.Generator], Any], truth: float
) -> Replication:
    """As for a `Problem`, a sample that is a tuple is unpacked."""

    def replicate(n: int, rng: np.random.Generator) -> float:
        data = sample(n, rng)
        return float((estimator(*data) if isinstance(data, tuple) else estimator(data)) - truth)

    return replicate


def l2_error(smoother: Estimator, model: Model) -> Replication:
    curve = model.regression(POINTS)

    def replicate(n: int, rng: np.random.Generator) -> float:
        return math.sqrt(np.mean((smoother(*model.sample(n, rng), POINTS, n) - curve) ** 2))

    return replicate


def kolmogorov_distance(n: int, rng: np.random.Generator) -> float:
    return float(np.abs(np.sort(rng.random(n)) - (np.arange(n) + 0.5) / n).max() + 0.5 / n)


def discriminant_excess_risk(n: int, rng: np.random.Generator) -> float:
    rule = classification.discriminant(*classification.two_classes(n, rng))
    return classification.excess_risk(rule, classification.BAYES_RISK)


def winsorised_mean(x: Array) -> float:
    kept = len(x) - len(x) // 50
    return float(np.minimum(x, np.partition(x, kept - 1)[kept - 1]).mean())


def twenty_neighbours(X: Array, y: Array) -> float:
    return float(y[np.argpartition(np.abs(X[:, 0] - 0.25), 19)[:20]].mean())


def ridge_error(n: int, rng: np.random.Generator) -> float:
    x, noise = rng.normal(size=(2, n))
    return float(x @ (x + noise) / (x @ x + 0.03 * n) - 1)


def neyman_scott_error(n: int, rng: np.random.Generator) -> float:
    return float(rng.normal(size=(n // 10, 10)).var(axis=1).mean() - 1)


def weak_instrument_error(n: int, rng: np.random.Generator) -> float:
    instrument, confounder, noise = rng.normal(size=(3, n))
    exposure = 2 * n**-0.25 * instrument + confounder
    return float(instrument @ (confounder + noise) / (instrument @ exposure))


def last_iterate(x: Array) -> float:
    """Return where stochastic gradient descent for the mean ends, with steps of 1/(2√t)."""
    steps = 0.5 / np.sqrt(np.arange(1, len(x) + 1))
    kept = np.cumprod(1 - steps)
    return float(kept[-1] * (steps / kept) @ x)


# fmt: off
CASES = [
    Table("table: lognormal mean", True,
        "It is unbiased, with a finite variance.",
        error(np.mean, locations.lognormal, math.exp(0.5)), "n^(-1/2)"),
    Table("table: Cauchy median", True,
        "The density is positive at the median.",
        error(np.median, locations.cauchy, 0), "n^(-1/2)", (50, 100, 200, 400, 800), 1000),
    Table("table: uniform maximum", True,
        "n times the error tends to an exponential law.",
        error(np.max, locations.uniform, 1), "1/n", (50, 200, 1000), 200),
    Table("table: exponential rate", True,
        "Maximum likelihood has the bias 1/n and the spread n^(-1/2).",
        error(lambda x: 1 / x.mean(), locations.exponential, 1), "n^(-1/2)", (50, 100, 200), 1000),
    Table("table: autoregression of 0.9", True,
        "The series is stable, so the bias is 1/n and the spread n^(-1/2).",
        error(series.lag_one_slope, series.autoregression(0.9), 0.9), "n^(-1/2)",
        (50, 100, 250, 500), 1000),
    Table("table: Kolmogorov distance", True,
        "√n times the distance tends to Kolmogorov's law.",
        kolmogorov_distance, "n^(-1/2)", (50, 100, 500, 1000, 5000), 200),
    Table("table: kernel density at the mode", True,
        "The bias is h², and the spread (nh)^(-1/2).",
        error(densities.kernel_density_at_zero(lambda x: 1.06 * x.std() * len(x) ** -0.2),
            locations.normal, NORMAL_PEAK), "n^(-2/5)"),
    Table("table: regressogram on Härdle", True,
        "Bias and spread are both of the order of a bin's width.",
        l2_error(regressogram(lambda n: 2 * n ** (1 / 3)), Model(f.HARDLE, sigma=0.32)),
        "n^(-1/3)", (100, 250, 500, 1000, 2500), 200),
    Table("table: Rice on Doppler", True,
        "The bias ends as n^(-2), and the spread is n^(-1/2).",
        error(rice, Model(f.DOPPLER, sigma=0.1).sample, 0.01), "n^(-1/2)",
        (128, 256, 512, 1024, 2048), 300),
    Table("table: isotonic regression at a point", True,
        "Where m has a slope, n^(1/3) times the error tends to Chernoff's law.",
        error(lambda X, y: isotonic(X, y, 0.5), Model("x^2", sigma=0.3).sample, 0.25), "n^(-1/3)",
        (100, 200, 500, 1000)),
    Table("table: shorth at the cube root", True,
        "The midpoint of the shortest half is a cube-root estimator.",
        error(locations.shorth, locations.normal, 0), "n^(-1/3)",
        (50, 100, 200, 500, 1000, 5000), 1000),
    Table("table: Hill on 2n^(2/3) rows", True,
        "For a Fréchet law the bias is k/n, and the spread k^(-1/2).",
        error(locations.hill(lambda n: 2 * n ** (2 / 3)), locations.frechet, 0.5), "n^(-1/3)",
        (500, 1000, 2000, 5000)),
    Table("table: effect in n^(1/3) strata", True,
        "The confounding left in a stratum is its squared width, n^(-2/3).",
        error(treatments.stratified(lambda n: n ** (1 / 3)), treatments.observational, 1),
        "n^(-1/2)", (200, 1000, 5000)),
    Table("table: excess risk of discriminant analysis", True,
        "The excess risk is quadratic in the rule's error of n^(-1/2).",
        discriminant_excess_risk, "1/n", (50, 100, 200, 400, 800), 300),

    Table("table: winsorised lognormal mean", False,
        "Capping the top 2% leaves a bias of about -0.08.",
        error(winsorised_mean, locations.lognormal, math.exp(0.5)), "n^(-1/2)"),
    Table("table: median where the density vanishes", False,
        "The distribution function is quadratic at the median, so the error is n^(-1/4).",
        error(np.median, locations.v_shaped, 0), "n^(-1/2)", (51, 101, 201, 401), 200),
    Table("table: shorth at root n", False,
        "The error is n^(-1/3).",
        error(locations.shorth, locations.normal, 0), "n^(-1/2)", (100, 400, 1600)),
    Table("table: k = 20 at a peak", False,
        "The spread stays at σ/√20 after the bias has gone.",
        error(twenty_neighbours, Model("sin(2*pi*x)", sigma=0.2).sample, 1), "n^(-1/3)",
        (50, 100, 200, 500, 1000)),
    Table("table: regressogram with 20 bins", False,
        "It tends to a step function.",
        l2_error(regressogram(lambda n: 20), Model("sin(2*pi*x)", sigma=0.5)), "n^(-1/3)",
        replications=200),
    Table("table: kernel density with h = 0.3", False,
        "A fixed kernel lowers the mode by 0.017.",
        error(densities.kernel_density_at_zero(lambda x: 0.3), locations.normal, NORMAL_PEAK),
        "n^(-2/5)", (100, 200, 500, 1000, 2000, 5000)),
    Table("table: effect in five strata", False,
        "Some confounding stays within each stratum.",
        error(treatments.stratified(lambda n: 5), treatments.observational, 1), "n^(-1/2)",
        (250, 500, 1000, 2000)),
    Table("table: mean of a long-memory series", False,
        "With a Hurst index of 0.6 the spread is exactly n^(-2/5).",
        error(np.mean, series.fractional_noise(0.6), 0), "n^(-1/2)", (64, 256, 1024, 4096)),
    Table("table: ridge of 0.03n", False,
        "The slope tends to 1/1.03 of the truth.",
        ridge_error, "n^(-1/2)", replications=1000),
    Table("table: autoregression seen through noise", False,
        "The noise shrinks the limit by 11%.",
        error(series.lag_one_slope, series.autoregression(0.5, measurement_sd=0.4), 0.5),
        "n^(-1/2)", (100, 250, 500, 1000), 1000),
    Table("table: Hill on the top fifth", False,
        "The threshold does not move out, so a bias of about 0.03 stays.",
        error(locations.hill(lambda n: n / 5), locations.frechet, 0.5), "n^(-1/3)",
        (200, 500, 1000, 2000, 5000), 300),
    Table("table: Neyman–Scott", False,
        "With a mean fitted to every ten rows, the variance tends to 0.9 of the truth.",
        neyman_scott_error, "n^(-1/2)", (50, 100, 200, 500), 1000),
    Table("table: weak instrument", False,
        "The first stage shrinks as n^(-1/4), which leaves an error of n^(-1/4).",
        weak_instrument_error, "n^(-1/2)", (100, 500, 2500)),
    Table("table: last iterate of gradient descent", False,
        "Without averaging, the spread is the root of the last step, n^(-1/4).",
        error(last_iterate, locations.normal, 0), "n^(-1/2)", (500, 1000, 2000), 200),
]
# fmt: on
