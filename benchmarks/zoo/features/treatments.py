"""The average treatment effect, with one model right, both or neither."""

import numpy as np
from scipy.special import expit

import ratecheck as rc
from benchmarks.zoo.features.parts import Claim


def _with_intercept(X):
    return np.vstack([np.ones(len(X)), X.T - 0.5])


def _propensities(X, a):
    Z = _with_intercept(X)
    beta = np.linalg.solve(Z @ Z.T, Z @ (4 * a - 2.0))  # Newton's first step from 0
    for _ in range(3):
        e = expit(beta @ Z)
        beta += np.linalg.solve(Z * (e * (1 - e)) @ Z.T, Z @ (a - e))
    return expit(beta @ Z)


def _mean_outcomes(X, a, y):
    Z = _with_intercept(X)
    return [np.linalg.solve(arm @ Z.T, arm @ y) @ Z for arm in (Z * ~a, Z * a)]


def regression_alone(X, a, y):
    control, treated = _mean_outcomes(X, a, y)
    return np.mean(treated - control)


def weighting_alone(X, a, y):
    e = _propensities(X, a)
    return np.mean(y * (a - e) / (e * (1 - e)))


def doubly_robust(X, a, y):
    control, treated = _mean_outcomes(X, a, y)
    return np.mean(treated - control) + weighting_alone(X, a, y - np.where(a, treated, control))


def mean_of_the_two(X, a, y):
    return (regression_alone(X, a, y) + weighting_alone(X, a, y)) / 2


def coefficient_of_the_treatment(X, a, y):
    Z = np.vstack([a, _with_intercept(X)])
    return np.linalg.solve(Z @ Z.T, Z @ y)[0]


def matching(X, a, y):
    order = np.argsort(X[:, 0])
    x, a, y = X[order, 0], a[order], y[order]
    return np.mean(np.interp(x, x[a], y[a]) - np.interp(x, x[~a], y[~a]))


EITHER = Claim("one model right", "ATE", rc.treatments())
BOTH = Claim("both models right", "ATE", rc.treatments(linear="both"))
NEITHER = Claim("neither model right", "ATE", rc.treatments(d=1, linear="neither"))

CASES = [
    EITHER.true_of(doubly_robust, "its bias is the product of the two models' errors"),
    EITHER.false_of(regression_alone, "the mean outcomes may bend"),
    EITHER.false_of(weighting_alone, "the logit of the propensity may bend"),
    EITHER.false_of(mean_of_the_two, "it keeps half the bias of whichever is wrong"),
    BOTH.true_of(mean_of_the_two, "both halves are root-n"),
    NEITHER.true_of(matching, "in one dimension, matching leaves a bias of 1/n"),
    NEITHER.false_of(doubly_robust, "neither error vanishes"),
    NEITHER.false_of(coefficient_of_the_treatment, "it weights the effect by e(1 - e)"),
]
