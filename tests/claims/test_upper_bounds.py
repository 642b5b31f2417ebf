"""Gaïffas' Propositions 1, 4 and 5, corrected, and a function on which the printed forms fail.

The bounds hold if f is within ω(h) of a polynomial that passes through f(x0). The paper's class
lets the polynomial miss f(x0), which costs one more ω(h). Throughout, A = √(k+1)·sup K / λ.
A fit is linear in y, so its weights give its worst bias and its noise without simulation.
"""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from estimators import balanced_bandwidth, local_polynomial
from tests.claims.evidence import assert_mean_between, examples, generator
from tests.claims.windows import KERNELS, PowerProblem, betas, degree_for, kernels, smoothnesses
from theory import noise_moment, upper_risk_constant

degrees, powers = st.integers(0, 3), st.integers(1, 4)
ROUNDING = 1 + 1e-9


def weights_of(fit, rows):
    return np.array([fit(y) for y in np.eye(rows)])


def constant_A(x, h, degree, kernel):
    u = x[np.abs(x) <= h] / h
    basis = np.vander(u, degree + 1)
    smallest = np.linalg.eigvalsh(basis.T * KERNELS[kernel](u) @ basis / len(u))[0]
    return math.sqrt(degree + 1) * KERNELS[kernel](0) / smallest


def window_of(problem, x):
    h = balanced_bandwidth(x, 0, omega=problem.omega, sigma=problem.sigma)
    return h, np.count_nonzero(np.abs(x) <= h)


def absolute_moment(mean, deviation, p):
    z = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    return np.mean(np.abs(mean + deviation * z) ** p)


@examples(30)
@given(betas, degrees, kernels, st.integers(20, 60))
def test_proposition_1_bounds_the_bias_by_A_omega_and_the_noise_by_A_sigma_over_root_N(
    beta, degree, kernel, window
):
    problem = PowerProblem(1, beta, window)
    rng, h = generator(problem, degree), problem.bandwidth
    x = h * rng.choice([-1, 1], window) * rng.random(window) ** (1 / (beta + 1))
    weights = weights_of(
        lambda y: local_polynomial(x, y, 0, h=h, degree=degree, kernel=kernel), window
    )
    A, polynomial = constant_A(x, h, degree, kernel), rng.normal(size=degree + 1)
    worst = np.polyval(polynomial, x / h) + problem.rate * np.sign(weights)
    assert abs(weights @ worst - polynomial[-1]) <= A * problem.rate * ROUNDING
    assert np.linalg.norm(weights) <= A / math.sqrt(window) * ROUNDING


def test_a_window_average_reaches_both_bounds_of_proposition_1():
    x = generator("average").uniform(-1, 1, 25)
    weights = weights_of(
        lambda y: local_polynomial(x, y, 0, h=1, degree=0, kernel="rectangular"), 25
    )
    A = constant_A(x, 1, 0, "rectangular")
    assert (np.abs(weights).sum(), np.linalg.norm(weights)) == pytest.approx((A, A / 5))


@examples(12)
@given(smoothnesses, betas, kernels, powers)
def test_proposition_4_bounds_the_worst_risk_given_the_design(s, beta, kernel, p):
    problem = PowerProblem(s, beta, window=40)
    x = problem.nearest(generator(problem))
    h, _ = window_of(problem, x)
    weights = weights_of(lambda y: problem.estimate(x, y, kernel=kernel), len(x))
    bias, noise = problem.omega(h) * np.abs(weights).sum(), np.linalg.norm(weights)
    bound = noise_moment(p) * (constant_A(x, h, degree_for(s), kernel) * problem.omega(h)) ** p
    assert absolute_moment(bias, noise, p) <= bound


@examples(5)
@given(smoothnesses, betas, kernels, st.integers(1, 2))
def test_proposition_5_bounds_the_risk_by_a_constant_times_the_rate(s, beta, kernel, p):
    problem = PowerProblem(s, beta, window=400)
    errors = problem.scaled_errors(400, generator(problem, kernel), kernel=kernel)
    bound = upper_risk_constant(p, beta, degree_for(s), kernel) ** p
    assert_mean_between(np.abs(errors) ** p, 0, float(bound))


def test_a_window_average_comes_within_half_of_the_bound_of_propositions_4_and_5():
    problem = PowerProblem(s=0.5, beta=4, window=400)
    bound = float(upper_risk_constant(1, problem.beta, degree=0))
    assert_mean_between(np.abs(problem.scaled_errors(1000, generator(problem))), bound / 2, bound)


@given(powers)
def test_the_noise_constant_is_a_moment_of_one_plus_a_folded_normal(p):
    assert float(noise_moment(p)) == pytest.approx(stats.halfnorm(loc=1).moment(p))


class TestTwiceTheModulus:
    """f = 2ω(|x|) is in the printed class, and a window average (A = 1) breaks each bound on it."""

    problem = PowerProblem(s=0.5, beta=4, window=10_000)

    def conditional_errors(self):
        """Return the bias, the noise and ω(H_n) on each of several designs."""
        rng, rows = generator("twice the modulus"), []
        for _ in range(40):
            x = self.problem.nearest(rng)
            h, count = window_of(self.problem, x)
            bias = self.problem.estimate(x, 2 * self.problem.omega(x))
            rows.append((bias, self.problem.sigma / math.sqrt(count), self.problem.omega(h)))
        return np.transpose(rows)

    @pytest.mark.parametrize("h", [1, 0.1, 1e-6])
    def test_it_is_within_omega_of_a_constant_that_misses_f_at_x0(self, h):
        omega = self.problem.omega
        assert np.abs(2 * omega(np.linspace(-h, h, 101)) - omega(h)).max() <= omega(h)

    def test_proposition_1_needs_one_plus_A_for_the_bias(self):
        bias, _, omega = self.conditional_errors()
        assert_mean_between(bias / omega, 1.8, 2)

    def test_proposition_4_fails_as_printed(self):
        bias, noise, omega = self.conditional_errors()
        assert np.all(bias**2 + noise**2 > float(noise_moment(2)) * omega**2)

    def test_proposition_5_fails_as_printed_despite_its_spare_factor(self):
        bias, noise, _ = self.conditional_errors()
        s, beta = self.problem.s, self.problem.beta
        printed = 4 ** (s / (1 + 2 * s + beta)) * float(upper_risk_constant(2, beta, 0)) ** 2
        with_omega_doubled = stats.halfnorm(loc=2).moment(2)
        assert_mean_between(
            (bias**2 + noise**2) / self.problem.rate**2, printed, with_omega_doubled
        )
