"""Simulation tables about curves and tails. Each function returns the error of one replication."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

import estimators as est
from benchmarks.zoo.cases import Table
from benchmarks.zoo.held_out import curves
from benchmarks.zoo.held_out.quantiles import hill
from benchmarks.zoo.held_out.series import autoregression
from benchmarks.zoo.held_out.smoothers import (
    Array,
    cosine_series,
    gaussian_smoother,
    haar_threshold,
    isotonic,
    midpoints,
    regressogram,
)

POINTS = midpoints(499)


def density_at_mode(n: int, rng: Generator, h: float) -> float:
    """Estimate a standard normal density at zero with a normal kernel."""
    return float(
        (np.mean(np.exp(-((rng.normal(size=n) / h) ** 2) / 2)) / h - 1) / np.sqrt(2 * np.pi)
    )


def kolmogorov_distance(n: int, rng: Generator) -> float:
    return float(np.abs(np.sort(rng.random(n)) - midpoints(n)).max() + 0.5 / n)


def current_status(n: int, rng: Generator) -> float:
    """Estimate an exponential distribution at 1 from whether each life had ended at its visit."""
    visits = rng.uniform(0, 2, (n, 1))
    ended = (rng.exponential(size=n) < visits[:, 0]).astype(float)
    return float(isotonic(visits, ended, 1.0) - (1 - np.exp(-1)))


def curve_error(
    m: Callable[[Array], Array], smoother: Callable[[Array, Array, Array, int], Array]
) -> Callable[[int, Generator], float]:
    """Return the L2 error of a smoother, on a uniform design with standard normal noise."""
    truth = m(POINTS[:, None])

    def error(n: int, rng: Generator) -> float:
        X = rng.random((n, 1))
        fit = smoother(X, m(X) + rng.normal(size=n), POINTS, n)
        return float(np.sqrt(np.mean((fit - truth) ** 2)))

    return error


def wave(X: Array) -> Array:
    return 2 * np.sin(5 * np.pi * X[:, 0])


def spectrum_at_zero(n: int, rng: Generator) -> float:
    """Estimate the long-run variance of an autoregression from four lags, with Bartlett weights."""
    x = autoregression(n, rng, 0.3)
    return float(np.mean(np.convolve(x - x.mean(), np.ones(5), "valid") ** 2) / 5 - 1 / 0.7**2)


def maximum_score(n: int, rng: Generator) -> float:
    """Choose the threshold in x that classifies a probit outcome best. The truth is zero."""
    x = np.sort(rng.normal(size=n))
    return float(x[np.argmin(np.cumsum(np.sign(x + rng.normal(size=n))))])


CASES = [
    Table(
        "table: kernel density at the mode",
        holds=True,
        why="With h of order n^(-1/5), bias and spread are both n^(-2/5).",
        error=lambda n, rng: density_at_mode(n, rng, 1.06 * n**-0.2),
        rate="n^(-2/5)",
        sizes=(50, 100, 200, 500, 1000),
        replications=1000,
    ),
    Table(
        "table: Kolmogorov distance",
        holds=True,
        why="The empirical process tends to a Brownian bridge.",
        error=kolmogorov_distance,
        rate="n^(-1/2)",
        sizes=(50, 100, 500),
        replications=1000,
    ),
    Table(
        "table: current status data",
        holds=True,
        why="The isotonic estimate has Chernoff's limit at n^(-1/3).",
        error=current_status,
        rate="n^(-1/3)",
        sizes=(100, 300, 1000, 3000),
        replications=400,
    ),
    Table(
        "table: regressogram on Blocks",
        holds=True,
        why="With √n bins, the jumps and the noise both cost n^(-1/4).",
        error=curve_error(curves.blocks, lambda X, y, x0, n: regressogram(X, y, x0, 2 * n**0.5)),
        rate="n^(-1/4)",
        sizes=(256, 512, 1024, 2048, 4096),
        replications=200,
    ),
    Table(
        "table: local line on a wave",
        holds=True,
        why="The function is smooth, and h is of order n^(-1/5).",
        error=curve_error(wave, lambda X, y, x0, n: gaussian_smoother(X, y, x0, 0.08 * n**-0.2, 1)),
        rate="n^(-2/5)",
        sizes=(100, 200, 400, 800),
        replications=250,
    ),
    Table(
        "table: Haar thresholding on HeaviSine",
        holds=True,
        why="On a function of bounded variation, thresholding loses only a logarithm.",
        error=curve_error(curves.heavisine, lambda X, y, x0, n: haar_threshold(X, y, x0, 1)),
        rate="(log(n)/n)^(1/3)",
        sizes=(256, 1024, 4096),
        replications=200,
    ),
    Table(
        "table: Hill's index from √n extremes",
        holds=True,
        why="The spread 1/√k is n^(-1/4), and so is the bias (k/n)^(1/2) of this Lomax law.",
        error=lambda n, rng: hill(rng.pareto(2, n), round(n**0.5)) - 0.5,
        rate="n^(-1/4)",
        sizes=(200, 500, 1000, 2000, 5000),
        replications=500,
    ),
    Table(
        "table: kernel density with bandwidth 0.3",
        holds=False,
        why="A fixed bandwidth leaves a bias of −0.017.",
        error=lambda n, rng: density_at_mode(n, rng, 0.3),
        rate="n^(-2/5)",
        sizes=(100, 250, 500, 1000, 2500),
        replications=500,
    ),
    Table(
        "table: kernel density with bandwidth n^(-1/2)",
        holds=False,
        why="The spread 1/√(nh) is n^(-1/4).",
        error=lambda n, rng: density_at_mode(n, rng, 2 * n**-0.5),
        rate="n^(-2/5)",
        sizes=(50, 100, 200, 400, 800, 1600),
        replications=1000,
    ),
    Table(
        "table: local line on HeaviSine",
        holds=False,
        why="Each jump costs √h, n^(-1/10).",
        error=curve_error(
            curves.heavisine, lambda X, y, x0, n: gaussian_smoother(X, y, x0, 0.08 * n**-0.2, 1)
        ),
        rate="n^(-2/5)",
        sizes=(200, 500, 1000, 2000, 5000),
        replications=200,
    ),
    Table(
        "table: 20 neighbours on a wave",
        holds=False,
        why="The bias goes, and the noise stays at 1/√20.",
        error=curve_error(wave, lambda X, y, x0, n: est.neighbour_regression(X, y, x0, 20)),
        rate="n^(-1/3)",
        sizes=(100, 200, 500, 1000),
        replications=300,
    ),
    Table(
        "table: cosine series on Blocks",
        holds=False,
        why="The jumps leave a bias of 1/√J, n^(-1/6).",
        error=curve_error(
            curves.blocks, lambda X, y, x0, n: cosine_series(X, y, x0, 3 * n ** (1 / 3))
        ),
        rate="n^(-1/3)",
        sizes=(128, 512, 2048),
        replications=200,
    ),
    Table(
        "table: long-run variance from four lags",
        holds=False,
        why="A fixed number of lags leaves a bias of about −0.27.",
        error=spectrum_at_zero,
        rate="n^(-1/3)",
        sizes=(100, 200, 500, 1000, 2000),
        replications=500,
    ),
    Table(
        "table: maximum score threshold",
        holds=False,
        why="The error has Chernoff's limit at n^(-1/3).",
        error=maximum_score,
        rate="n^(-1/2)",
        sizes=(100, 250, 500, 1000),
        replications=500,
    ),
]
