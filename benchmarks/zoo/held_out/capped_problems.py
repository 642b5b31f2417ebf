"""Problems that may use only a few thousand rows, some because their cost is quadratic."""

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array, midpoints


def line_in_cauchy_noise(n: int, rng: Generator) -> tuple[Array, Array]:
    x = rng.normal(size=n)
    return x, 2 * x + rng.standard_cauchy(n)


def mismeasured(n: int, rng: Generator) -> tuple[Array, Array]:
    """Draw a line of slope 1 whose covariate is seen with an error of variance 0.04."""
    x, error, noise = rng.normal(size=(3, n))
    return x + 0.2 * error, x + noise


def censored(n: int, rng: Generator) -> tuple[Array, Array]:
    """Draw standard exponential lifetimes, and whether each ended before it was censored."""
    lifetime, censoring = rng.exponential(size=n), rng.exponential(4, n)
    return np.minimum(lifetime, censoring), lifetime <= censoring


def two_clouds(n: int, rng: Generator) -> tuple[Array, Array]:
    """Draw two samples from the uniform law on the cube in four dimensions."""
    return rng.random((n, 4)), rng.random((n, 4))


def theil_sen(x: Array, y: Array) -> float:
    i, j = np.triu_indices(len(x), 1)
    return float(np.median((y[i] - y[j]) / (x[i] - x[j])))


def kaplan_meier_at_one(time: Array, ended: Array) -> float:
    order = np.argsort(time)
    at_risk = np.arange(len(time), 0, -1)
    return float(np.prod(1 - (ended[order] & (time[order] <= 1)) / at_risk))


def mean_distance_across(first: Array, second: Array) -> float:
    """Return the mean distance to the other sample, which vanishes if the supports are equal."""
    return float(KDTree(second).query(first)[0].mean())


def shortest_half(x: Array) -> Array:
    ordered, half = np.sort(x), len(x) // 2
    start = np.argmin(ordered[half:] - ordered[:-half])
    return ordered[start : start + half + 1]


def wasserstein_to_uniform(x: Array) -> float:
    """Return the mean gap between the empirical and uniform quantiles."""
    return float(np.mean(np.abs(np.sort(x) - midpoints(len(x)))))


SURVIVAL = rc.Problem(censored, np.exp(-1), rate="n^(-1/2)")

CASES = [
    Check(
        "capped: Theil–Sen slope in Cauchy noise",
        setting="cap",
        holds=True,
        why="It inverts a U-statistic with a bounded kernel.",
        estimator=theil_sen,
        target=rc.Problem(line_in_cauchy_noise, 2.0),
        options={"rate": "n^(-1/2)", "max_n": 500},
    ),
    Check(
        "capped: Kaplan–Meier",
        setting="cap",
        holds=True,
        why="Censoring is independent, and rows remain at risk at time 1.",
        estimator=kaplan_meier_at_one,
        target=SURVIVAL,
        options={"max_n": 2000},
    ),
    Check(
        "capped: Wasserstein distance on the line",
        setting="cap",
        holds=True,
        why="The quantile process is of order n^(-1/2).",
        estimator=wasserstein_to_uniform,
        target=rc.Problem(lambda n, rng: rng.random(n), 0.0),
        options={"rate": "n^(-1/2)", "max_n": 1000},
    ),
    Check(
        "capped: kurtosis of an exponential law",
        setting="cap",
        holds=True,
        why="All moments exist, so the delta method applies, though slowly.",
        estimator=lambda x: np.mean((x - x.mean()) ** 4) / x.var() ** 2,
        target=rc.Problem(lambda n, rng: rng.exponential(size=n), 9.0),
        options={"rate": "n^(-1/2)", "max_n": 4096},
    ),
    Check(
        "capped: survival of the uncensored rows",
        setting="cap",
        holds=False,
        why="Long lives are censored more often, so the limit is exp(−1.25).",
        estimator=lambda time, ended: np.mean(time[ended] > 1),
        target=SURVIVAL,
        options={"max_n": 500},
    ),
    Check(
        "capped: least squares on a mismeasured covariate",
        setting="cap",
        holds=False,
        why="The slope tends to 1/1.04.",
        estimator=lambda x, y: x @ y / (x @ x),
        target=rc.Problem(mismeasured, 1.0),
        options={"rate": "n^(-1/2)", "max_n": 3000},
    ),
    Check(
        "capped: mean of the shortest half",
        setting="cap",
        holds=False,
        why="The shortest half is located only to n^(-1/3).",
        estimator=lambda x: shortest_half(x).mean(),
        target=rc.Problem(lambda n, rng: rng.normal(size=n), 0.0),
        options={"rate": "n^(-1/2)", "max_n": 4096},
    ),
    Check(
        "capped: distance between two samples, d = 4",
        setting="cap",
        holds=False,
        why="The nearest point of the other sample is n^(-1/4) away.",
        estimator=mean_distance_across,
        target=rc.Problem(two_clouds, 0.0),
        options={"rate": "n^(-1/2)", "max_n": 1000},
    ),
    Check(
        "capped: mean of a lognormal law, winsorised at 1%",
        setting="cap",
        holds=False,
        why="The clipped upper tail leaves a bias.",
        estimator=lambda x: np.clip(x, *np.quantile(x, [0.01, 0.99])).mean(),
        target=rc.Problem(lambda n, rng: rng.lognormal(size=n), np.exp(0.5)),
        options={"rate": "n^(-1/2)", "max_n": 2500},
    ),
]
