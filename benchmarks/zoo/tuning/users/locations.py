"""Samples and estimators for centres, tails and split points."""

from collections.abc import Callable

import numpy as np

from benchmarks.zoo.parts import Array, Estimator


def normal(n: int, rng: np.random.Generator) -> Array:
    return rng.normal(size=n)


def uniform(n: int, rng: np.random.Generator) -> Array:
    return rng.random(n)


def exponential(n: int, rng: np.random.Generator) -> Array:
    return rng.exponential(size=n)


def lognormal(n: int, rng: np.random.Generator) -> Array:
    return rng.lognormal(size=n)


def cauchy(n: int, rng: np.random.Generator) -> Array:
    return rng.standard_cauchy(n)


def frechet(n: int, rng: np.random.Generator) -> Array:
    """The extreme value index is 1/2, and the second-order parameter -1."""
    return rng.exponential(size=n) ** -0.5


def pareto(n: int, rng: np.random.Generator) -> Array:
    """The tail index is 3/2, so the mean is 3 and the variance infinite."""
    return 1 + rng.pareto(1.5, n)


def v_shaped(n: int, rng: np.random.Generator) -> Array:
    """The density is |x| on [-1, 1], which vanishes at the median."""
    u = rng.uniform(-1, 1, n)
    return np.sign(u) * np.sqrt(np.abs(u))


def shifted_mean(n: int, rng: np.random.Generator) -> Array:
    """The mean rises by one standard deviation after 40% of the series."""
    return (np.arange(n) >= 0.4 * n) + rng.normal(size=n)


def dose_response(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The chance of a response equals the dose, so the best split is at 1/2."""
    dose = rng.random(n)
    return dose, (rng.random(n) < dose).astype(float)


def mean(x: Array) -> float:
    return float(x.mean())


def shorth(x: Array) -> float:
    """Return the midpoint of the shortest interval that holds half the sample."""
    ordered, half = np.sort(x), len(x) // 2
    start = np.argmin(ordered[half:] - ordered[:-half])
    return float(ordered[start] + ordered[start + half]) / 2


def hodges_lehmann(x: Array) -> float:
    return float(np.median(np.add.outer(x, x)[np.triu_indices(len(x))]) / 2)


def hill(k: Callable[[int], float]) -> Estimator:
    def estimate(x: Array) -> float:
        below = len(x) - round(k(len(x))) - 1
        top = np.partition(x, below)[below:]
        return float(np.log(top[1:] / top[0]).mean())

    return estimate


def change_point(x: Array) -> float:
    """Return the share of the series that lies before the peak of its cumulative sum."""
    return float(np.argmax(np.abs(np.cumsum(x - x.mean()))) + 1) / len(x)


def maximum_score(dose: Array, response: Array) -> float:
    """Return the split that misclassifies the fewest responses."""
    order = np.argsort(dose)
    return float(dose[order[np.argmin(np.cumsum(2 * response[order] - 1))]])
