"""Time series: autoregressions, long memory and the long-run variance."""

import numpy as np
from numpy.random import Generator
from scipy.fft import dct, irfft, rfft
from scipy.signal import lfilter

import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array


def autoregression(n: int, rng: Generator, root: float) -> Array:
    """Draw an autoregression of order one that starts at zero."""
    return lfilter([1], [1, -root], rng.normal(size=n))


def fractional_noise(n: int, rng: Generator, hurst: float) -> Array:
    """Draw fractional Gaussian noise exactly, by embedding its covariance in a circulant."""
    covariances = np.diff(np.abs(np.arange(-1, n + 2)) ** (2 * hurst), 2) / 2
    spectrum = dct(covariances, type=1)
    return irfft(np.sqrt(spectrum) * rfft(rng.normal(size=2 * n)))[:n]


def least_squares_root(x: Array) -> float:
    past = x[:-1] - x[:-1].mean()
    return float(past @ x[1:] / (past @ past))


def overlapping_batch_means(x: Array, n: int) -> float:
    length = round(2 * n ** (1 / 3))
    sums = np.cumsum(x - x.mean())
    return float(np.mean((sums[length:] - sums[:-length]) ** 2) / length)


def thirty_batch_means(x: Array, n: int) -> float:
    length = n // 30
    return float(length * x[: 30 * length].reshape(30, length).mean(axis=1).var(ddof=1))


LONG_RUN_VARIANCE = rc.Problem(lambda n, rng: autoregression(n, rng, 0.8), 25.0, rate="n^(-1/3)")

CASES = [
    Check(
        "autoregression with root 0.98",
        setting="problem",
        holds=True,
        why="The series is stationary in the limit, though at first it looks like a walk.",
        estimator=least_squares_root,
        target=rc.Problem(lambda n, rng: autoregression(n, rng, 0.98), 0.98),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "unit root",
        setting="problem",
        holds=True,
        why="The error has the Dickey–Fuller limit at 1/n.",
        estimator=least_squares_root,
        target=rc.Problem(lambda n, rng: autoregression(n, rng, 1), 1.0),
        options={"rate": "1/n"},
    ),
    Check(
        "overlapping batch means",
        setting="problem",
        holds=True,
        why="With batches of length n^(1/3), bias and spread are both n^(-1/3).",
        estimator=overlapping_batch_means,
        target=LONG_RUN_VARIANCE,
    ),
    Check(
        "thirty batch means",
        setting="problem",
        holds=False,
        why="It tends to a multiple of χ² with 29 degrees of freedom.",
        estimator=thirty_batch_means,
        target=LONG_RUN_VARIANCE,
    ),
    Check(
        "mean under long memory",
        setting="problem",
        holds=False,
        why="With a Hurst index of 0.65 the spread is exactly n^(-0.35).",
        estimator=lambda x: x.mean(),
        target=rc.Problem(lambda n, rng: fractional_noise(n, rng, 0.65), 0.0),
        options={"rate": "n^(-1/2)"},
    ),
]
