"""Problems outside regression, with sound and broken estimators, as users would write them."""

import numpy as np
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.linear_model import Lasso

import ratecheck as rc

GRID = np.linspace(-3, 3, 25)


def trial(n, rng):
    x = rng.random(n)
    a = rng.random(n) < expit(4 * x - 2)
    return x, a, 2 * x + a + rng.normal(size=n)


def doubly_robust_scores(x, a, y):
    """The model of the propensity is wrong, and those of the outcomes are right."""
    propensity = np.polyval(np.polyfit(x, a, 1), x).clip(0.05, 0.95)
    treated, control = (np.polyval(np.polyfit(x[arm], y[arm], 1), x) for arm in (a, ~a))
    residuals = np.where(a, (y - treated) / propensity, (control - y) / (1 - propensity))
    return treated - control + residuals


def aipw(x, a, y):
    return doubly_robust_scores(x, a, y).mean()


def aipw_interval(x, a, y):
    scores = doubly_robust_scores(x, a, y)
    return scores.mean() + np.array([-1.96, 1.96]) * stats.sem(scores)


def difference_in_means(x, a, y):
    return y[a].mean() - y[~a].mean()


def kde(power):
    return lambda x: stats.gaussian_kde(x, len(x) ** power)(GRID)


def autoregression(n, rng):
    return lfilter([1], [1, -0.6], rng.normal(size=n))


def lag_one(x):
    return x[1:] @ x[:-1] / (x @ x)


def sparse_regression(n, rng):
    beta, X = np.arange(2 * n) < 3, rng.normal(size=(2 * n, n)).T
    return rc.Sample(X, X[:, :3].sum(axis=1) + rng.normal(size=n), truth=beta, sigma=1)


def lasso(X, y, n, sigma):
    return Lasso(sigma * np.sqrt(2 * np.log(2 * n) / n), copy_X=False).fit(X, y).coef_


def labelled(n, rng):
    X = rng.random((n, 1))
    return X, rng.random(n) < X[:, 0]


def excess_risk(classifier, truth):
    x = (np.arange(200) + 0.5) / 200
    return np.mean(np.abs(2 * x - 1) * (classifier.predict(x[:, None]) != (x > 0.5)))


def gaussian_entropy(sigma):
    return rc.Problem(
        lambda n, rng: rng.normal(0, sigma, n), np.log(2 * np.pi * np.e * sigma**2) / 2
    )


def entropy(x):
    return np.log(2 * np.pi * np.e * x.var()) / 2


def entropy_from_the_sd(x):
    return np.log(2 * np.pi * np.e * x.std()) / 2


ATE = rc.Problem(trial, truth=1.0, rate="n^(-1/2)")
DENSITY = rc.Problem(lambda n, rng: rng.normal(size=n), stats.norm.pdf(GRID), rate="n^(-2/5)")
SERIES = rc.Problem(autoregression, 0.6, rate="n^(-1/2)")
SPARSE = rc.Problem(
    sparse_regression, error=lambda b, beta: np.linalg.norm(b - beta), rate="sqrt(log(n)/n)"
)
CLASSES = rc.Problem(labelled, error=excess_risk, rate="n^(-2/3)")
