"""Simulation tables about one parameter. Each function returns the error of one replication."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.zoo.cases import Table
from benchmarks.zoo.held_out.treatments import logistic_fit


def correlation(n: int, rng: Generator) -> float:
    x, noise = rng.normal(size=(2, n))
    return float(np.corrcoef(x, 0.8 * x + 0.6 * noise)[0, 1] - 0.8)


def logistic_slope(n: int, rng: Generator) -> float:
    x = rng.normal(size=n)
    return float(logistic_fit(x, (rng.random(n) < expit(x - 1)).astype(float), steps=6)[1] - 1)


def instrumental_slope(n: int, rng: Generator) -> float:
    """Fit a slope by two-stage least squares. With three instruments it has two moments."""
    Z, (confounder, noise) = rng.normal(size=(n, 3)), rng.normal(size=(2, n))
    dose = 0.2 * Z.sum(axis=1) + confounder
    fitted = Z @ np.linalg.solve(Z.T @ Z, Z.T @ dose)
    return float(fitted @ (confounder + noise) / (fitted @ dose))


def change_point(n: int, rng: Generator) -> float:
    """Locate a shift of one standard deviation, as a share of the series."""
    before = np.arange(1, n)
    x = rng.normal(size=n) + (np.arange(n) >= 0.4 * n)
    contrast = np.cumsum(x - x.mean())[:-1] ** 2 / (before * (n - before))
    return float(before[np.argmax(contrast)] / n - 0.4)


def weighted_mean(n: int, rng: Generator) -> float:
    """Weight each observed outcome by its inverse chance of being observed."""
    x, noise = rng.normal(size=(2, n))
    chance = expit(1.2 * x)
    return float(np.average(x + noise, weights=(rng.random(n) < chance) / chance))


def dynamic_panel(n: int, rng: Generator) -> float:
    """Fit a root of 0.5 with fixed effects to n observations, in series of 25."""
    panel = lfilter([1], [1, -0.5], rng.normal(size=(n // 25, 26)))
    past = panel[:, :-1] - panel[:, :-1].mean(axis=1, keepdims=True)
    return float(np.sum(past * panel[:, 1:]) / np.sum(past**2) - 0.5)


def omitted_variable(n: int, rng: Generator) -> float:
    x, other, noise = rng.normal(size=(3, n))
    return float(x @ (0.1 * (0.4 * x + other) + noise) / (x @ x))


def ridge_slope(n: int, rng: Generator) -> float:
    x, noise = rng.normal(size=(2, n))
    return float(x @ (x + noise) / (x @ x + n**0.75 / 3) - 1)


def mixture_separation(n: int, rng: Generator) -> float:
    """Estimate μ in an even mixture of N(±μ, 1) by moments, when μ is zero."""
    return float(np.sqrt(max(np.mean(rng.normal(size=n) ** 2) - 1, 0)))


def clustered_mean(n: int, rng: Generator) -> float:
    """Average n rows that fall evenly into twenty clusters, each with a shock of its own."""
    return float(np.mean(rng.normal(size=n) + rng.normal(0, 0.15, 20)[np.arange(n) % 20]))


def midrange(n: int, rng: Generator) -> float:
    x = rng.triangular(-1, 0, 1, n)
    return float(x.min() + x.max()) / 2


CASES = [
    Table(
        "table: median of a Laplace law",
        holds=True,
        why="The density is positive at the median.",
        error=lambda n, rng: np.median(rng.laplace(size=n)),
        rate="n^(-1/2)",
        sizes=(50, 100, 200, 400),
        replications=1000,
    ),
    Table(
        "table: variance of a lognormal law",
        holds=True,
        why="The fourth moment is finite, though the normal limit comes late.",
        error=lambda n, rng: rng.lognormal(0, 0.8, n).var(ddof=1) - np.expm1(0.64) * np.exp(0.64),
        rate="n^(-1/2)",
        sizes=(100, 500, 1000, 5000),
        replications=1000,
    ),
    Table(
        "table: correlation",
        holds=True,
        why="The delta method applies.",
        error=correlation,
        rate="n^(-1/2)",
        sizes=(50, 200, 800),
        replications=500,
    ),
    Table(
        "table: logistic slope",
        holds=True,
        why="It is a regular maximum likelihood estimate.",
        error=logistic_slope,
        rate="n^(-1/2)",
        sizes=(100, 250, 500, 1000, 2500),
        replications=300,
    ),
    Table(
        "table: instrumental slope",
        holds=True,
        why="The instruments have a fixed strength, so the limit is normal.",
        error=instrumental_slope,
        rate="n^(-1/2)",
        sizes=(100, 200, 500, 1000, 2000),
        replications=1000,
    ),
    Table(
        "table: change point",
        holds=True,
        why="A shift of fixed size is located to within a few rows.",
        error=change_point,
        rate="1/n",
        sizes=(50, 100, 250, 500, 1000, 2000),
        replications=500,
    ),
    Table(
        "table: inverse probability weighting",
        holds=True,
        why="The weights are lognormal in the tail, and have all moments.",
        error=weighted_mean,
        rate="n^(-1/2)",
        sizes=(200, 1000, 5000),
        replications=500,
    ),
    Table(
        "table: dynamic panel with fixed effects",
        holds=False,
        why="With series of fixed length, Nickell's bias of about −0.06 stays.",
        error=dynamic_panel,
        rate="n^(-1/2)",
        sizes=(100, 250, 500, 1000),
        replications=500,
    ),
    Table(
        "table: omitted variable",
        holds=False,
        why="The omitted variable leaves a bias of 0.04.",
        error=omitted_variable,
        rate="n^(-1/2)",
        sizes=(100, 200, 500, 1000, 2000),
        replications=1000,
    ),
    Table(
        "table: ridge with a penalty of n^(3/4)",
        holds=False,
        why="The shrinkage is n^(-1/4).",
        error=ridge_slope,
        rate="n^(-1/2)",
        sizes=(50, 200, 1000, 5000),
        replications=500,
    ),
    Table(
        "table: separation of a degenerate mixture",
        holds=False,
        why="It is the square root of a root-n error, n^(-1/4).",
        error=mixture_separation,
        rate="n^(-1/2)",
        sizes=(100, 400, 1600),
        replications=200,
    ),
    Table(
        "table: mean of twenty clusters",
        holds=False,
        why="The mean of twenty shocks does not fall with n.",
        error=clustered_mean,
        rate="n^(-1/2)",
        sizes=(100, 200, 400, 800, 1600),
        replications=500,
    ),
    Table(
        "table: midrange of a triangular law",
        holds=False,
        why="The density vanishes at both ends, so the error is n^(-1/2).",
        error=midrange,
        rate="1/n",
        sizes=(50, 100, 200),
        replications=200,
    ),
    Table(
        "table: mean of Student's law with 1.5 degrees of freedom",
        holds=False,
        why="The variance is infinite, and the error has a stable limit at n^(-1/3).",
        error=lambda n, rng: rng.standard_t(1.5, n).mean(),
        rate="n^(-1/2)",
        sizes=(50, 200, 1000, 4000),
        replications=1000,
    ),
]
