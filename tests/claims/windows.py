"""Designs around x0 = 0 and the estimator of Gaïffas' paper, for the claims about one point.

The samplers here invert closed forms, and share nothing with the checker's.
"""

import math
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from scipy import integrate, optimize, special

from estimators import balanced_polynomial
from tests.claims.evidence import twentieths

KERNELS = {
    "rectangular": lambda u: 1 / 2 * (np.abs(u) <= 1),
    "triangular": lambda u: np.maximum(1 - np.abs(u), 0),
    "epanechnikov": lambda u: 3 / 4 * np.maximum(1 - u**2, 0),
    "tricube": lambda u: 70 / 81 * np.maximum(1 - np.abs(u) ** 3, 0) ** 3,
}
kernels = st.sampled_from(list(KERNELS))
smoothnesses, betas = twentieths(0.25, 3), twentieths(-0.75, 4)


def degree_for(s):
    """Return the largest whole number strictly below s."""
    return math.ceil(s) - 1


def h_n_estimator(X, y, x0, omega, sigma, s, **options):
    return balanced_polynomial(X, y, x0, omega=omega, sigma=sigma, degree=degree_for(s), **options)


def smallest_uniforms(n, rows, rng):
    """Return the smallest of n uniform draws, from exponential spacings."""
    arrivals = np.cumsum(rng.exponential(size=rows))
    return arrivals / (arrivals[-1] + rng.standard_gamma(n + 1 - rows))


def on_either_side(distances, rng):
    return distances * rng.choice([-1, 1], np.shape(distances))


@dataclass(frozen=True)
class PowerProblem:
    """The density (β + 1)|x|^β/2 on [-1, 1] and the modulus r·h^s.

    The sample is so large that on average `window` of its rows lie within h_n of 0.
    """

    s: float
    beta: float
    window: float
    sigma: float = 1
    r: float = 1

    @property
    def rate(self):
        return self.sigma / math.sqrt(self.window)

    @property
    def bandwidth(self):
        return (self.rate / self.r) ** (1 / self.s)

    @property
    def n(self):
        return self.window / self.bandwidth ** (self.beta + 1)

    def omega(self, h):
        return self.r * np.abs(h) ** self.s

    def nearest(self, rng):
        """Draw the rows nearest 0, far more of them than lie within H_n."""
        rows = min(round(2 * self.window) + 50, int(self.n))
        return on_either_side(smallest_uniforms(self.n, rows, rng) ** (1 / (self.beta + 1)), rng)

    def estimate(self, x, y, **options):
        return h_n_estimator(x, y, 0, self.omega, self.sigma, self.s, **options)

    def scaled_errors(self, replications, rng, **options):
        """Return the errors over ω(h_n) at f = 1 + ω(|x|), which attains the modulus."""
        designs = (self.nearest(rng) for _ in range(replications))
        samples = ((x, rng.normal(1 + self.omega(x), self.sigma)) for x in designs)
        return np.array([self.estimate(x, y, **options) - 1 for x, y in samples]) / self.rate


class FlatDesign:
    """The density proportional to exp(-1/|x|) on [-1, 1], which is Γ-varying with ρ(h) = h²."""

    total = 2 * special.expn(2, 1)
    _inverse_distances = np.geomspace(700, 1, 50_000)

    def __init__(self):
        self._log_masses = self.log_mass(1 / self._inverse_distances)

    def log_mass(self, h):
        return np.log(2 * h / self.total) + np.log(special.expn(2, 1 / h))

    def bandwidth(self, n, omega, sigma):
        def balance(h):
            return math.log(n) + self.log_mass(h) + 2 * math.log(omega(h) / sigma)

        return optimize.brentq(balance, 1 / 700, 1, xtol=1e-15)

    def nearest(self, n, rows, rng):
        log_masses = np.log(smallest_uniforms(n, rows, rng))
        distances = 1 / np.interp(log_masses, self._log_masses, self._inverse_distances)
        return on_either_side(distances, rng)


def slow_average(power, log_power, depth, kernel=lambda y: 1):
    """Return ∫ y^power·K(y)·ℓ(yh)/ℓ(h) dy/y over (0, 1), for ℓ = log(1/h)^log_power.

    `depth` is log(1/h), so that h may lie far below the smallest float.
    """

    def integrand(v):
        u = math.exp(v)  # log(1/y)
        return u * math.exp(-power * u) * kernel(math.exp(-u)) * (1 + u / depth) ** log_power

    return integrate.quad(integrand, -30, 60, points=[0, 3, math.log(depth)], limit=200)[0]
