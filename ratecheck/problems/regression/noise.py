"""Noise laws, each with mean 0 and variance 1."""

import math
from collections.abc import Callable

import numpy as np

from ratecheck.arrays import Array


def _gaussian(rng: np.random.Generator, size: int) -> Array:
    return rng.standard_normal(size)


def _bounded(rng: np.random.Generator, size: int) -> Array:
    return rng.uniform(-math.sqrt(3), math.sqrt(3), size)


def _skewed(rng: np.random.Generator, size: int) -> Array:
    """The cube of a uniform: skewness 1.06, yet bounded, as the plug-in claims need."""
    noise = rng.random(size)
    noise *= noise * noise
    noise -= 1 / 4
    noise *= math.sqrt(112 / 9)
    return noise


def _heavy(rng: np.random.Generator, size: int) -> Array:
    """Student's t with 5 degrees of freedom: four moments, and no exponential one."""
    return rng.standard_t(5, size) * math.sqrt(3 / 5)


NOISES: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "gaussian": _gaussian,
    "bounded": _bounded,
    "skewed": _skewed,
    "heavy": _heavy,
}
