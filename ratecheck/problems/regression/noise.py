"""How y scatters about m: noise of mean 0 and variance 1, or binary and count outcomes."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems import laws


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


class Outcomes(NamedTuple):
    """A law of y that its mean alone decides. That mean lies between 0 and `most`."""

    draw: Callable[[np.random.Generator, Array], np.ndarray]
    variance: Callable[[Array], Array]
    most: float
    usual: float  # the level of generated models


OUTCOMES = {
    "bernoulli": Outcomes(lambda rng, m: rng.random(len(m)) < m, lambda m: m * (1 - m), 1, 0.5),
    "poisson": Outcomes(lambda rng, m: rng.poisson(m), lambda m: m, math.inf, 3),
}


def read_noise(noise: Any) -> Any:
    """Return the name of a noise, or the text of a scipy distribution."""
    if isinstance(noise, str) and noise in {*NOISES, *OUTCOMES}:
        return noise
    if (law := laws.as_law(noise)) is None:
        raise ValueError(
            f"noise must be one of {', '.join(map(repr, [*NOISES, *OUTCOMES]))}, or a frozen scipy "
            f"distribution such as stats.t(3); got {noise!r}"
        )
    laws.check_univariate("noise", law)
    if law.std() == 0:
        raise ValueError(f"the noise {laws.law_text(law)} is constant; for none, pass sigma=0")
    return laws.law_text(law)


def draw_noise(noise: Any, rng: np.random.Generator, size: int) -> Array:
    if noise in NOISES:
        return NOISES[noise](rng, size)
    law, centre, spread = _standardised(noise)
    return (law.rvs(size=size, random_state=rng) - centre) / spread


@lru_cache(maxsize=64)
def finite_moments(noise: Any) -> int:
    """Return how many moments the noise has, of the first four."""
    return 4 if noise in {*NOISES, *OUTCOMES} else laws.finite_moments(laws.as_law(noise))


@lru_cache(maxsize=64)
def _standardised(noise: Any) -> tuple[laws.Law, float, float]:
    """A law with no variance keeps its scale, and one with no mean is centred at its median."""
    law: laws.Law = laws.as_law(noise)
    moments = finite_moments(noise)
    return law, law.mean() if moments else law.median(), law.std() if moments >= 2 else 1
