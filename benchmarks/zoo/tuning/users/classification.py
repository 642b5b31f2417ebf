"""Two Gaussian classes at ±CENTRE, linear rules for them, and a rule's exact excess risk."""

import numpy as np
from scipy.special import ndtr

from benchmarks.zoo.parts import Array

CENTRE = np.array([1.0, 0.5, 0.0])
COVARIANCE = 0.3 ** np.abs(np.subtract.outer(np.arange(3), np.arange(3)))
BAYES_RISK = float(ndtr(-np.sqrt(CENTRE @ np.linalg.solve(COVARIANCE, CENTRE))))
LEADING_AXIS = np.linalg.eigh(COVARIANCE)[1][:, -1]

_ROOT = np.linalg.cholesky(COVARIANCE)

LinearRule = tuple[Array, float]  # predicts the class +1 where weights @ x > cut


def one_class(n: int, rng: np.random.Generator) -> Array:
    return rng.normal(size=(n, 3)) @ _ROOT.T


def two_classes(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    labels = 2.0 * rng.integers(2, size=n) - 1
    return one_class(n, rng) + np.outer(labels, CENTRE), labels


def discriminant(X: Array, labels: Array) -> LinearRule:
    middle, difference, covariance = _moments(X, labels)
    weights = np.linalg.solve(covariance, difference)
    return weights, float(weights @ middle)


def naive_bayes(X: Array, labels: Array) -> LinearRule:
    middle, difference, covariance = _moments(X, labels)
    weights = difference / np.diag(covariance)
    return weights, float(weights @ middle)


def excess_risk(rule: LinearRule, bayes_risk: float) -> float:
    weights, cut = rule
    margins = weights @ CENTRE + np.array([-cut, cut])
    return float(ndtr(-margins / np.sqrt(weights @ COVARIANCE @ weights)).mean() - bayes_risk)


def principal_axis(X: Array) -> Array:
    return np.linalg.eigh(X.T @ X)[1][:, -1]


def sine_of_angle(axis: Array, truth: Array) -> float:
    return float(np.linalg.norm(axis - (axis @ truth) * truth))


def _moments(X: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Return the midpoint of the class means, their difference, and the pooled covariance."""
    members = np.stack([labels < 0, labels > 0]).astype(float)
    counts = members.sum(axis=1)
    means = members @ X / counts[:, None]
    return means.mean(axis=0), means[1] - means[0], (X.T @ X - means.T * counts @ means) / len(X)
