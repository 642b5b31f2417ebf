"""Classifiers' excess risk, covariance matrices and sparse vectors."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

import estimators as est
import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array, midpoints, regressogram

COVARIANCE = 0.5 ** np.abs(np.subtract.outer(np.arange(4), np.arange(4)))
ROOT = np.linalg.cholesky(COVARIANCE)
SHIFT = np.array([0.6, 0.5, 0.5, 0.6])  # the class means are ±SHIFT
GRID = midpoints(2**14)


def correlated(n: int, rng: Generator) -> Array:
    return rng.normal(size=(n, 4)) @ ROOT.T


def two_normals(n: int, rng: Generator) -> tuple[Array, Array]:
    signs = rng.choice([-1.0, 1.0], n)
    return correlated(n, rng) + np.outer(signs, SHIFT), signs


def linear_risk(direction: Array) -> float:
    """Return the chance that the sign of direction·x is the wrong class."""
    return float(ndtr(-(direction @ SHIFT) / np.sqrt(direction @ COVARIANCE @ direction)))


def discriminant(X: Array, signs: Array) -> Array:
    """Return Fisher's direction, to which least squares on the signs is parallel."""
    return np.linalg.solve(X.T @ X, X.T @ signs)


def chance_of_one(x: Array) -> Array:
    return 0.5 + 0.4 * np.sin(11 * x + 1)


def noisy_labels(n: int, rng: Generator) -> tuple[Array, Array]:
    X = rng.random((n, 1))
    return X, (rng.random(n) < chance_of_one(X[:, 0])).astype(float)


def excess_on_grid(labels: Array, chances: Array) -> float:
    return float(np.mean(np.abs(2 * chances - 1) * (labels != (chances > 0.5))))


def shrunk_covariance(X: Array) -> Array:
    covariance = np.cov(X, rowvar=False)
    return 0.98 * covariance + 0.02 * np.diag(np.diag(covariance))


def sparse_sequence(n: int, rng: Generator) -> rc.Sample:
    """Observe n coefficients, of which ten are not zero, in noise of variance 1/n."""
    coefficients = np.pad(1 / np.arange(1, 11), (0, n - 10))
    return rc.Sample(coefficients + rng.normal(size=n) / np.sqrt(n), truth=coefficients)


def soft_threshold(z: Array, n: int) -> Array:
    return np.sign(z) * np.maximum(np.abs(z) - np.sqrt(2 * np.log(n) / n), 0)


LINEAR_EXCESS = rc.Problem(
    two_normals,
    linear_risk(np.linalg.solve(COVARIANCE, SHIFT)),
    error=lambda direction, bayes: linear_risk(direction) - bayes,
    rate="1/n",
)
PLUGIN_EXCESS = rc.Problem(noisy_labels, chance_of_one(GRID), error=excess_on_grid, rate="n^(-2/3)")

CASES = [
    Check(
        "linear discriminant",
        setting="problem",
        holds=True,
        why="The excess risk is quadratic in a root-n error of the direction.",
        estimator=discriminant,
        target=LINEAR_EXCESS,
    ),
    Check(
        "histogram classifier",
        setting="problem",
        holds=True,
        why="With margin exponent 1, the excess risk is the square of n^(-1/3).",
        estimator=lambda X, y, n: regressogram(X, y, GRID, 2 * n ** (1 / 3)) > 0.5,
        target=PLUGIN_EXCESS,
    ),
    Check(
        "sample covariance in operator norm",
        setting="problem",
        holds=True,
        why="The dimension is fixed, and every entry is root-n consistent.",
        estimator=lambda X: np.cov(X, rowvar=False),
        target=rc.Problem(
            correlated, COVARIANCE, error=lambda S, truth: np.linalg.norm(S - truth, 2)
        ),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "soft thresholding of a sparse sequence",
        setting="problem",
        holds=True,
        why="Each of ten coefficients is off by the threshold, and almost all others vanish.",
        estimator=soft_threshold,
        target=rc.Problem(sparse_sequence, error=lambda z, truth: np.linalg.norm(z - truth)),
        options={"rate": "sqrt(log(n)/n)"},
    ),
    Check(
        "nearest centroid with correlated features",
        setting="problem",
        holds=False,
        why="It ignores the covariance, so its limit is not the Bayes direction.",
        estimator=lambda X, signs: X.T @ signs,
        target=LINEAR_EXCESS,
    ),
    Check(
        "vote of 101 neighbours",
        setting="problem",
        holds=False,
        why="A vote of fixed size keeps erring where the chance is near one half.",
        estimator=lambda X, y, n: est.neighbour_regression(X, y, GRID, min(101, n)) > 0.5,
        target=PLUGIN_EXCESS,
    ),
    Check(
        "covariance shrunk by 2%",
        setting="problem",
        holds=False,
        why="The shrinkage does not fall with n.",
        estimator=shrunk_covariance,
        target=rc.Problem(correlated, COVARIANCE),
        options={"rate": "n^(-1/2)"},
    ),
]
