"""What a repository would check on every push. Record first, with pytest --update-baselines."""

import numpy as np

import ratecheck as rc


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


@rc.parametrize_with_properties([rice], "sigma^2")
def test_properties(estimator, check):
    check(estimator)


def test_rate():
    rc.assert_rate(rice, "sigma^2", rc.models(d=1))


def test_risk_has_not_risen(risk_baseline):
    risk_baseline.check(rice, "sigma^2", rc.models(d=1))
