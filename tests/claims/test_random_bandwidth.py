"""The law of the bandwidth H_n, and Gaïffas' Proposition 2: H_n / h_n tends to 1.

H_n ≤ h exactly when σ²/ω(h)² rows lie within h of x0, and their number is binomial.
"""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from estimators import balanced_bandwidth
from tests.claims.evidence import (
    assert_mean,
    assert_probability,
    examples,
    generator,
    twentieths,
)
from tests.claims.windows import PowerProblem, betas, smoothnesses
from theory import pointwise_rate


def chance_of_at_most(h, n, s, beta):
    """Return P(H_n ≤ h) for ω = h^s, σ = 1 and P(|X| ≤ h) = h^(β+1)."""
    h = min(h, 1)
    return stats.binom.sf(math.ceil(h ** (-2 * s)) - 1, n, h ** (beta + 1))


def chance_of_straying(epsilon, n, s, beta):
    h = n ** (-1 / (1 + 2 * s + beta))
    below, above = (chance_of_at_most(h * (1 + sign * epsilon), n, s, beta) for sign in (-1, 1))
    return below + (1 - above)


def proposition_2(eta, n, s, beta):
    half_mass = (n ** (-1 / (1 + 2 * s + beta)) / 2) ** (beta + 1) / 2
    return 4 * math.exp(-(eta**2) / (1 + eta / 3) * n * half_mass)


@given(smoothnesses, st.integers(2, 200), twentieths(0.05, 1))
def test_h_n_is_the_first_distance_or_noise_level_at_which_the_bias_catches_up(s, n, sigma):
    x = generator(s, n).uniform(-1, 1, n)
    candidates = np.maximum(np.sort(np.abs(x)), (sigma / np.sqrt(np.arange(1, n + 1))) ** (1 / s))
    found = balanced_bandwidth(x, 0, omega=lambda h: h**s, sigma=sigma)
    assert found == pytest.approx(candidates.min(), rel=1e-12)


@examples(4)
@given(smoothnesses, betas, st.integers(20, 500))
def test_the_law_of_h_n_is_a_binomial_tail(s, beta, n):
    distances = generator(s, beta, n).random((1000, n)) ** (1 / (beta + 1))
    drawn = np.array([balanced_bandwidth(x, 0, omega=lambda h: h**s, sigma=1) for x in distances])
    q = 1 + 2 * s + beta
    h_n, spread = n ** (-1 / q), n ** (-s / q) / q
    for h in h_n * np.exp(spread * np.array([-1.57, -0.53, 0.01, 0.53, 1.57])):
        assert_probability(drawn <= h, chance_of_at_most(h, n, s, beta))


@examples(3)
@given(smoothnesses, betas)
def test_h_n_over_its_deterministic_twin_is_one_give_or_take_the_noise_of_a_count(s, beta):
    """To first order H_n/h_n - 1 = Z/(q·√N), with N rows in the window and q = 1 + 2s + β."""
    problem = PowerProblem(s, beta, window=900)
    h_n = float(pointwise_rate(f"h^{s}", F=f"h^({beta} + 1)/2").bandwidth_at(problem.n))
    rng = generator(problem)
    drawn = [
        balanced_bandwidth(problem.nearest(rng), 0, omega=problem.omega, sigma=1)
        for _ in range(600)
    ]
    scores = (np.divide(drawn, h_n) - 1) * (1 + 2 * s + beta) * math.sqrt(problem.window)
    share_outside = problem.bandwidth ** (beta + 1)
    assert_mean(scores, 0, slack=0.05, sees=0.4)
    assert_mean(np.abs(scores), math.sqrt(2 / math.pi * (1 - share_outside)), slack=0.02, sees=0.25)


@given(twentieths(0.1, 3), twentieths(-0.9, 4), twentieths(0.05, 0.5), st.integers(3, 12))
def test_proposition_2_holds_with_an_explicit_eta(s, beta, epsilon, digits):
    eta, n = min(epsilon, 1 - (1 + epsilon) ** (-2 * s)), 10**digits
    assert chance_of_straying(epsilon, n, s, beta) <= proposition_2(eta, n, s, beta)


def test_proposition_2_fails_with_eta_equal_to_epsilon():
    case = (0.25, 10**4, 0.1, -0.9)
    assert chance_of_straying(*case) > 0.08 > 1e-4 > proposition_2(*case)


@given(st.integers(10, 10**6), twentieths(0.05, 0.95), twentieths(0.05, 1))
def test_the_count_in_a_window_obeys_bernsteins_inequality(n, mass, epsilon):
    count, mean = stats.binom(n, mass), n * mass
    strays = count.cdf(math.ceil(mean * (1 - epsilon)) - 1) + count.sf(mean * (1 + epsilon))
    assert strays <= 2 * math.exp(-(epsilon**2) * mean / 2 / (1 + epsilon / 3))
