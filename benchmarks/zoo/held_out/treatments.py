"""Treatment effects under confounding, at a discontinuity, and with an instrument."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array, cell_means


def confounded(n: int, rng: Generator) -> tuple[Array, Array, Array]:
    """Draw a covariate, a treatment with logistic propensity, and an outcome. The effect is 1."""
    x = rng.uniform(-1, 1, n)
    a = (rng.random(n) < expit(2.5 * x)).astype(float)
    return x, a, np.exp(x) + a * (1 + x) + rng.normal(size=n)


def discontinuity(n: int, rng: Generator) -> tuple[Array, Array]:
    """Draw a running variable and an outcome that jumps by 0.5 at zero."""
    x = rng.uniform(-1, 1, n)
    return x, np.where(x > 0, 0.5 + 0.8 * x - 2 * x**2, 1.2 * x + 3 * x**2) + rng.normal(0, 0.5, n)


def fading_instrument(n: int, rng: Generator) -> tuple[Array, Array, Array]:
    """Draw an instrument of strength 2·n^(-1/6), a confounded dose, and an outcome of slope 1."""
    z, confounder, noise = rng.normal(size=(3, n))
    dose = 2 * n ** (-1 / 6) * z + confounder
    return z, dose, dose + confounder + noise


def logistic_fit(x: Array, a: Array, steps: int = 5) -> Array:
    """Return the intercept and slope of a logistic regression, by Newton's method."""
    design, coefficients = np.stack([np.ones(len(x)), x]), np.zeros(2)
    for _ in range(steps):
        p = expit(coefficients @ design)
        coefficients += np.linalg.solve(design * (p * (1 - p)) @ design.T, design @ (a - p))
    return coefficients


def propensity(x: Array, a: Array) -> Array:
    intercept, slope = logistic_fit(x, a)
    return expit(intercept + slope * x)


def fitted_line(x: Array, y: Array, weights: Array, points: Array | float) -> Array:
    """Evaluate the weighted least-squares line at the points."""
    centre, level = np.average(x, weights=weights), np.average(y, weights=weights)
    weighted = weights * (x - centre)
    return level + (weighted @ y) / (weighted @ x) * (points - centre)


def augmented_weighting(x: Array, a: Array, y: Array) -> float:
    p, treated, control = propensity(x, a), fitted_line(x, y, a, x), fitted_line(x, y, 1 - a, x)
    return float(
        np.mean(treated - control + a * (y - treated) / p - (1 - a) * (y - control) / (1 - p))
    )


def clipped_weighting(x: Array, a: Array, y: Array) -> float:
    p = np.clip(propensity(x, a), 0.1, 0.9)
    return float(np.average(y, weights=a / p) - np.average(y, weights=(1 - a) / (1 - p)))


def matching(x: Array, a: Array, y: Array) -> float:
    """Impute each missing outcome from the nearest row of the other arm."""
    order = np.argsort(x)
    x, a, y = x[order], a[order], y[order]

    def nearest(arm: int) -> Array:
        places = x[a == arm]
        return y[a == arm][np.searchsorted((places[1:] + places[:-1]) / 2, x)]

    return float(np.mean(nearest(1) - nearest(0)))


def five_strata(x: Array, a: Array, y: Array) -> float:
    """Average the differences in means over five strata of equal probability."""
    treated = cell_means((x[a == 1, None] + 1) / 2, y[a == 1], 5)
    control = cell_means((x[a == 0, None] + 1) / 2, y[a == 0], 5)
    return float(np.mean(treated - control))


def jump_in_lines(x: Array, y: Array, n: int) -> float:
    weights = np.maximum(1 - np.abs(x) / n**-0.2, 0)
    return float(fitted_line(x, y, weights * (x > 0), 0) - fitted_line(x, y, weights * (x <= 0), 0))


def jump_in_means(x: Array, y: Array, n: int) -> float:
    near = np.abs(x) < 0.4 * n**-0.2
    return float(y[near & (x > 0)].mean() - y[near & (x <= 0)].mean())


EFFECT = rc.Problem(confounded, 1.0, rate="n^(-1/2)")
JUMP = rc.Problem(discontinuity, 0.5, rate="n^(-2/5)")

CASES = [
    Check(
        "augmented weighting with a wrong outcome model",
        setting="problem",
        holds=True,
        why="The propensity model is right, which is enough for root n.",
        estimator=augmented_weighting,
        target=EFFECT,
    ),
    Check(
        "matching on one covariate",
        setting="problem",
        holds=True,
        why="With one covariate the bias of matching is O(1/n).",
        estimator=matching,
        target=EFFECT,
    ),
    Check(
        "local lines at a discontinuity",
        setting="problem",
        holds=True,
        why="With h = n^(-1/5), bias and spread are both n^(-2/5).",
        estimator=jump_in_lines,
        target=JUMP,
    ),
    Check(
        "weighting with propensities clipped to [0.1, 0.9]",
        setting="problem",
        holds=False,
        why="True propensities reach 0.076 and 0.924, so clipping leaves a bias.",
        estimator=clipped_weighting,
        target=EFFECT,
    ),
    Check(
        "five strata",
        setting="problem",
        holds=False,
        why="The confounding within a stratum stays.",
        estimator=five_strata,
        target=EFFECT,
    ),
    Check(
        "local means at a discontinuity",
        setting="problem",
        holds=False,
        why="The slopes on the two sides give a bias of h, n^(-1/5).",
        estimator=jump_in_means,
        target=JUMP,
    ),
    Check(
        "instrument that fades with n",
        setting="problem",
        holds=False,
        why="The spread is 1/√n over the instrument's strength, n^(-1/3).",
        estimator=lambda z, dose, y: (z @ y) / (z @ dose),
        target=rc.Problem(fading_instrument, 1.0),
        options={"rate": "n^(-1/2)", "loss": "median"},
    ),
]
