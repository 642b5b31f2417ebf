"""Limit laws. Each case is (estimator, problem, law)."""
# ruff: noqa: E501

from math import e, log, pi, sqrt

import numpy as np
from scipy import stats
from scipy.stats import norm

import ratecheck as rc


def problem(sample, truth, rate="n^(-1/2)"):
    return rc.Problem(sample, truth, rate=rate)


def gaussian(n, rng):
    return rng.normal(size=n)


def uniform(n, rng):
    return rng.random(n)


def exponential(n, rng):
    return rng.exponential(size=n)


def regression(n, rng):
    x = rng.normal(size=n)
    return x, 2 * x + rng.normal(size=n)


def heteroscedastic(n, rng):
    x = rng.normal(size=n)
    return x, 2 * x + x * rng.normal(size=n)


def correlated(n, rng):
    x = rng.normal(size=n)
    return x, 0.6 * x + 0.8 * rng.normal(size=n)


def moving_average(n, rng):
    noise = rng.normal(size=n + 1)
    return noise[1:] + 0.5 * noise[:-1]


def random_walk(n, rng):
    return rng.normal(size=n).cumsum()


def slope(x, y):
    return x @ y / (x @ x)


def correlation(x, y):
    return x @ y / sqrt((x @ x) * (y @ y))


def box_density(width):
    """The density at 0, from a window of this half-width."""
    return lambda x, n: np.mean(np.abs(x) < width(n)) / (2 * width(n))


def plus(term):
    return lambda x, n: x.mean() + term(n)


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


CENTRE, VARIANCE = problem(gaussian, 0), problem(gaussian, 1)
ENDPOINT, SLOPE = problem(uniform, 1, "1/n"), problem(regression, 2)
LAPLACE = problem(lambda n, rng: rng.laplace(size=n), 0)
CAUCHY = problem(lambda n, rng: rng.standard_cauchy(n), 0)
SQUARE = problem(gaussian, 0, "1/n")
PEAK = 1 / sqrt(2 * pi)
DENSITY = problem(gaussian, PEAK, "n^(-2/5)")
# With h = n^(-1/5), the bias is f''(0)h²/6 and the variance f(0)/(2nh).
DENSITY_LAW = norm(-PEAK / 6, sqrt(PEAK / 2))
REFLECTED_EXPONENTIAL = stats.weibull_max(1)
LINE = rc.Model("1 + 2*x")

SOUND = {
    "mean": (np.mean, CENTRE, norm()),
    "median": (np.median, CENTRE, norm(0, sqrt(pi / 2))),
    "variance": (np.var, VARIANCE, norm(0, sqrt(2))),
    "standard deviation": (np.std, VARIANCE, norm(0, sqrt(1 / 2))),
    "uniform maximum": (np.max, ENDPOINT, REFLECTED_EXPONENTIAL),
    "uniform minimum": (np.min, problem(uniform, 0, "1/n"), stats.expon()),
    "unbiased maximum": (lambda x, n: x.max() * (1 + 1 / n), ENDPOINT, stats.weibull_max(1, 1)),
    "second least": (lambda x: np.partition(x, 1)[1], problem(uniform, 0, "1/n"), stats.gamma(2)),
    "midrange": (lambda x: (x.min() + x.max()) / 2, problem(uniform, 0.5, "1/n"), stats.laplace(0, 0.5)),
    "triangular minimum": (lambda x: sqrt(x.min()), problem(uniform, 0), stats.weibull_min(2)),
    "squared mean at 0": (lambda x: x.mean() ** 2, SQUARE, stats.chi2(1)),
    "absolute mean at 0": (lambda x: abs(x.mean()), CENTRE, stats.halfnorm()),
    "exponential mean": (np.mean, problem(exponential, 1), norm()),
    "exponential rate": (lambda x: 1 / x.mean(), problem(exponential, 1), norm()),
    "exponential median": (np.median, problem(exponential, log(2)), norm()),
    "upper decile": (lambda x: np.quantile(x, 0.9), problem(uniform, 0.9), norm(0, 0.3)),
    "Laplace median": (np.median, LAPLACE, norm()),
    "Cauchy median": (np.median, CAUCHY, norm(0, pi / 2)),
    "proportion": (lambda x: np.mean(x < 0.3), problem(uniform, 0.3), norm(0, sqrt(0.21))),
    "rare proportion": (lambda x: np.mean(x < 0.002), problem(uniform, 0.002), norm(0, sqrt(0.001996))),
    "lognormal mean": (lambda x: np.exp(x).mean(), problem(gaussian, sqrt(e)), norm(0, sqrt(e * e - e))),
    "very skewed mean": (lambda x: np.exp(1.5 * x).mean(), problem(gaussian, e**1.125), norm(0, sqrt(e**4.5 - e**2.25))),
    "t3 mean": (np.mean, problem(lambda n, rng: rng.standard_t(3, n), 0), norm(0, sqrt(3))),
    "bias 40/n": (plus(lambda n: 40 / n), CENTRE, norm()),
    "bias 3/n^(3/4)": (plus(lambda n: 3 * n**-0.75), CENTRE, norm()),
    "stated root-n bias": (plus(lambda n: n**-0.5), CENTRE, norm(1, 1)),
    "constant in the rate": (np.mean, problem(lambda n, rng: rng.normal(0, 3, n), 0, "3/sqrt(n)"), norm()),
    "slope": (slope, SLOPE, norm()),
    "sandwich": (slope, problem(heteroscedastic, 2), norm(0, sqrt(3))),
    "correlation": (correlation, problem(correlated, 0.6), norm(0, 0.64)),
    "long-run variance": (np.mean, problem(moving_average, 0), norm(0, 1.5)),
    "ratio of means at 0": (lambda x, n: x[::2].mean() / x[1::2].mean() / n, SQUARE, stats.cauchy()),
    "density": (box_density(lambda n: n**-0.2), DENSITY, DENSITY_LAW),
    "Rice": (rice, ("sigma^2", LINE), norm(0, sqrt(3))),
}  # fmt: skip

BROKEN = {
    "sd 15% larger": (np.mean, CENTRE, norm(0, 1 / 1.15)),
    "sd 15% smaller": (np.mean, CENTRE, norm(0, 1 / 0.85)),
    "centre a quarter up": (plus(lambda n: 0.25 * n**-0.5), CENTRE, norm()),
    "centre a quarter down": (np.mean, CENTRE, norm(0.25, 1)),
    "median as efficient": (np.median, CENTRE, norm()),
    "variance for sd": (np.median, CENTRE, norm(0, pi / 2)),
    "half the sample": (lambda x: x[::2].mean(), CENTRE, norm()),
    "70% of the sample": (lambda x, n: x[: int(0.7 * n)].mean(), CENTRE, norm()),
    "Laplace mean as efficient": (np.mean, LAPLACE, norm()),
    "root-n bias": (plus(lambda n: n**-0.5), CENTRE, norm()),
    "root-n bias behind 1/n": (plus(lambda n: 0.6 * n**-0.5 + 10 / n), CENTRE, norm()),
    "biases that cancel at 1024": (plus(lambda n: 0.5 * n**-0.5 - 16 / n), CENTRE, norm()),
    "bias that grows": (plus(lambda n: 0.06 * n**-0.3), CENTRE, norm()),
    "inconsistent": (plus(lambda n: 0.01), CENTRE, norm()),
    "rate too slow": (np.max, problem(uniform, 1), norm()),
    "rate too fast": (np.mean, problem(gaussian, 0, "n^(-0.6)"), norm()),
    "missing logarithm": (np.mean, problem(gaussian, 0, "sqrt(log(n)/n)"), norm()),
    "constant in the rate": (np.mean, problem(gaussian, 0, "2/sqrt(n)"), norm()),
    "normal for a maximum": (np.max, ENDPOINT, norm(-1, 1)),
    "wrong sign": (np.max, ENDPOINT, stats.expon()),
    "exponential 20% wider": (np.min, problem(uniform, 0, "1/n"), stats.expon(0, 1 / 1.2)),
    "normal for a midrange": (lambda x: (x.min() + x.max()) / 2, problem(uniform, 0.5, "1/n"), norm(0, sqrt(0.5))),
    "uniform for a mean": (np.mean, CENTRE, stats.uniform(-sqrt(3), 2 * sqrt(3))),
    "normal for a square": (lambda x: x.mean() ** 2, SQUARE, norm(1, sqrt(2))),
    "two degrees of freedom": (lambda x: x.mean() ** 2, SQUARE, stats.chi2(2)),
    "on the boundary": (lambda x: max(x.mean(), 0), CENTRE, norm()),
    "Hodges at 0": (lambda x, n: x.mean() * (abs(x.mean()) > n**-0.25), CENTRE, norm()),
    "Cauchy mean": (np.mean, CAUCHY, norm(0, pi / 2)),
    "normal kurtosis assumed": (np.var, problem(exponential, 1), norm(0, sqrt(2))),
    "no sandwich": (slope, problem(heteroscedastic, 2), norm()),
    "correlation as if 0": (correlation, problem(correlated, 0.6), norm()),
    "dependence ignored": (np.mean, problem(moving_average, 0), norm(0, sqrt(1.25))),
    "unit root": (lambda x: slope(x[:-1], x[1:]), problem(random_walk, 1, "1/n"), norm(0, sqrt(2))),
    "bandwidth twice too wide": (box_density(lambda n: 2 * n**-0.2), DENSITY, DENSITY_LAW),
    "Rice as efficient": (rice, ("sigma^2", LINE), norm(0, sqrt(2))),
}  # fmt: skip
