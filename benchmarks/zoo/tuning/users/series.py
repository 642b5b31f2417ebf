"""Dependent samples, and the autoregression coefficient."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.signal import lfilter

from benchmarks.zoo.parts import Array

Series = Callable[[int, np.random.Generator], Array]


def autoregression(coefficient: float, measurement_sd: float = 0) -> Series:
    """Return a sampler of an AR(1) series that starts at 0, seen through independent noise."""

    def sample(n: int, rng: np.random.Generator) -> Array:
        series = lfilter([1], [1, -coefficient], rng.normal(size=n))
        return series + measurement_sd * rng.normal(size=n)

    return sample


def fractional_noise(hurst: float) -> Series:
    """Return a sampler of fractional Gaussian noise, whose mean has the spread n^(hurst - 1)."""

    def sample(n: int, rng: np.random.Generator) -> Array:
        lags = next_fast_len(n, real=True)
        return irfft(_root_spectrum(hurst, lags) * rfft(rng.normal(size=2 * lags)))[:n]

    return sample


def lag_one_slope(x: Array) -> float:
    before = x[:-1] - x[:-1].mean()
    return float(before @ x[1:] / (before @ before))


@lru_cache(maxsize=8)
def _root_spectrum(hurst: float, lags: int) -> Array:
    """Embed the covariance in a circulant matrix, as Davies and Harte do, and take its root."""
    covariance = np.diff(np.abs(np.arange(-1, lags + 2)) ** (2 * hurst), 2) / 2
    return np.sqrt(rfft(np.concatenate([covariance, covariance[-2:0:-1]])).real)
