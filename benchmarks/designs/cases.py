"""A law of X, a regression function and a law of the noise, with the truths that follow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

POPULATION = 2_000_000  # Rows behind a simulated truth.

# Each has mean 0 and variance 1.
NOISES = {
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: rng.uniform(-1, 1, n) * np.sqrt(3),
    "exponential": lambda rng, n: rng.exponential(size=n) - 1,
    "chi-squared": lambda rng, n: (rng.chisquare(1, n) - 1) / np.sqrt(2),
    "Laplace": lambda rng, n: rng.laplace(size=n) / np.sqrt(2),
    "t(5)": lambda rng, n: rng.standard_t(5, n) * np.sqrt(3 / 5),
    "lognormal": lambda rng, n: (rng.lognormal(size=n) - np.exp(0.5)) / np.sqrt(np.e**2 - np.e),
    "Weibull": lambda rng, n: (rng.weibull(0.5, n) - 2) / np.sqrt(20),
    "Pareto(5)": lambda rng, n: (rng.pareto(5, n) - 1 / 4) / np.sqrt(5 / 48),
}


@dataclass(frozen=True)
class Case:
    """y = m(X) + sigma·noise. X is a sampler, or a real matrix whose rows are drawn once each.

    m and a variable sigma take the columns as arguments. "Bernoulli" noise makes y 0 or 1.
    """

    name: str
    X: Callable | np.ndarray
    m: Callable
    sigma: float | Callable
    noise: str = "Gaussian"
    g: Callable = np.tanh

    @property
    def most_rows(self):
        return np.inf if callable(self.X) else len(self.X)

    def sample(self, n, rng):
        X = self._rows(n, rng)
        if self.noise == "Bernoulli":
            return X, 1.0 * (rng.random(n) < self.m(*X.T))
        return X, self.m(*X.T) + self._sigma(X) * NOISES[self.noise](rng, n)

    def truths(self):
        """Return the noise variance, the explained share and E[g(m)]."""
        X = self._rows(min(POPULATION, self.most_rows), np.random.default_rng(0))
        m, noise = self.m(*X.T), np.mean(self._sigma(X) ** 2)
        return noise, m.var() / (m.var() + noise), self.g(m).mean()

    def _rows(self, n, rng):
        if callable(self.X):
            return np.column_stack(self.X(rng, n)).astype(float)
        return self.X[rng.choice(len(self.X), n, replace=False)]

    def _sigma(self, X):
        return self.sigma(*X.T) if callable(self.sigma) else self.sigma


def binary(name, X, m, g=np.square):
    """Return the case in which y is 1 with probability m."""
    return Case(name, X, m, lambda *x: np.sqrt(m(*x) * (1 - m(*x))), "Bernoulli", g)


def correlated(rng, n, d, rho):
    """Return d standard normal columns, each pair with correlation rho."""
    return np.sqrt(rho) * rng.normal(size=n) + np.sqrt(1 - rho) * rng.normal(size=(d, n))


def effect(codes, seed):
    """Return a standard normal number for each category, the same in every sample."""
    return np.random.default_rng(seed).normal(size=1000)[codes.astype(int)]


def columns_of(dataset, names):
    """Return the named columns of a data set in statsmodels."""
    return dataset.load_pandas().data[names.split()].to_numpy(float)
