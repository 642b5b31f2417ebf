"""An observational study with one confounder, and estimators of its average effect, which is 1."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

import ratecheck as rc
from benchmarks.zoo.parts import Array, Estimator


def observational(n: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """The effect at x is 2x, and the chance of treatment runs from 0.05 to 0.95."""
    x = rng.random(n)
    a = (rng.random(n) < _propensity(x)).astype(float)
    return x, a, 6 * x**2 + 2 * x * a + rng.normal(size=n)


def with_known_propensity(n: int, rng: np.random.Generator) -> "rc.Sample":
    """The truth is the average effect in this sample."""
    x, a, y = observational(n, rng)
    return rc.Sample(x, a, y, truth=2 * x.mean(), propensity=_propensity(x))


def stratified(strata: Callable[[int], float]) -> Estimator:
    """Average the differences in means over the strata of x that hold both arms."""

    def estimate(x: Array, a: Array, y: Array) -> float:
        count = round(strata(len(x)))
        groups = 2 * (x * count).astype(np.intp) + a.astype(np.intp)
        sizes, sums = (np.bincount(groups, w, 2 * count).reshape(-1, 2) for w in (None, y))
        both = sizes.all(axis=1)
        control, treated = (sums[both] / sizes[both]).T
        return float(np.average(treated - control, weights=sizes[both].sum(axis=1)))

    return estimate


def augmented_weighting(x: Array, a: Array, y: Array, propensity: Array) -> float:
    treated, control = _line(x, y, a), _line(x, y, 1 - a)
    correction = a * (y - treated) / propensity - (1 - a) * (y - control) / (1 - propensity)
    return float(np.mean(treated - control + correction))


def clipped_weighting(x: Array, a: Array, y: Array, propensity: Array) -> float:
    clipped = np.clip(propensity, 0.1, 0.9)
    return float(np.mean(a * y / clipped - (1 - a) * y / (1 - clipped)))


def _propensity(x: Array) -> Array:
    return expit(6 * x - 3)


def _line(x: Array, y: Array, arm: Array) -> Array:
    """Return at every row the least-squares line of the rows in this arm."""
    centred = x - arm @ x / arm.sum()
    return arm @ y / arm.sum() + centred * ((arm * centred) @ y / (arm @ centred**2))
