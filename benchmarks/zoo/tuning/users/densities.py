"""Marron and Wand's normal mixtures, and estimators of a density and of its entropy."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import isotonic_regression
from scipy.special import digamma, entr
from scipy.stats import norm

from benchmarks.zoo.parts import Array, Estimator

GRID = np.linspace(-3, 3, 601)  # where a whole density is judged


@dataclass(frozen=True)
class Mixture:
    weights: tuple[float, ...]
    means: tuple[float, ...]
    sds: tuple[float, ...]

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        component = rng.choice(len(self.weights), n, p=self.weights)
        return np.take(self.means, component) + np.take(self.sds, component) * rng.normal(size=n)

    def density(self, points: ArrayLike) -> Array:
        return norm.pdf(np.asarray(points)[..., None], self.means, self.sds) @ self.weights


SKEWED = Mixture((0.2, 0.2, 0.6), (0, 1 / 2, 13 / 12), (1, 2 / 3, 5 / 9))
KURTOTIC = Mixture((2 / 3, 1 / 3), (0, 0), (1, 0.1))
BIMODAL = Mixture((0.5, 0.5), (-1, 1), (2 / 3, 2 / 3))
CLAW = Mixture((0.5, *[0.1] * 5), (0, -1, -0.5, 0, 0.5, 1), (1, *[0.1] * 5))


def silverman(x: Array) -> float:
    lower, upper = np.quantile(x, [0.25, 0.75])
    return 0.9 * min(x.std(), (upper - lower) / 1.34) * len(x) ** -0.2


def kernel_density(bandwidth: Callable[[Array], float]) -> Estimator:
    """Return a Gaussian kernel estimate on GRID, from counts in bins of an eighth of h."""

    def estimate(x: Array) -> Array:
        width = bandwidth(x) / 8
        numbers = ((x - x.min()) / width).astype(np.intp) + 40  # room for the kernel's tails
        counts = np.bincount(numbers, minlength=numbers.max() + 41)
        heights = gaussian_filter1d(counts / (len(x) * width), 8, mode="constant")
        return np.interp(GRID, x.min() + (np.arange(len(counts)) - 39.5) * width, heights)

    return estimate


def kernel_density_at_zero(bandwidth: Callable[[Array], float]) -> Estimator:
    def estimate(x: Array) -> float:
        h = bandwidth(x)
        return float(np.exp(-((x / h) ** 2) / 2).mean() / (h * math.sqrt(2 * math.pi)))

    return estimate


def reflected_at_zero(x: Array) -> float:
    return 2 * kernel_density_at_zero(silverman)(x)


def histogram(rule: str) -> Estimator:
    """Return numpy's histogram on GRID, with its bins chosen by the named rule."""

    def estimate(x: Array) -> Array:
        heights, edges = np.histogram(x, rule, density=True)
        return np.pad(heights, 1)[np.searchsorted(edges, GRID)]

    return estimate


def grenander(point: float) -> Estimator:
    """Return the maximum likelihood estimate of a decreasing density on (0, ∞)."""

    def estimate(x: Array) -> float:
        ordered = np.sort(x)
        spacings = isotonic_regression(np.diff(ordered, prepend=0)).x
        return float(1 / (len(x) * spacings[np.searchsorted(ordered[:-1], point)]))

    return estimate


def kozachenko_leonenko(x: Array) -> float:
    gaps = np.diff(np.sort(x), prepend=-np.inf, append=np.inf)
    nearest = np.minimum(gaps[:-1], gaps[1:])
    return float(np.log(2 * nearest).mean() + digamma(len(x)) - digamma(1))


def histogram_entropy(x: Array) -> float:
    """Return the entropy of a histogram with n^(2/3) bins on [0, 1]."""
    bins = round(len(x) ** (2 / 3))
    return float(entr(np.bincount((x * bins).astype(np.intp)) / len(x)).sum() - math.log(bins))
