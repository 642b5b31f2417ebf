"""Gaïffas' Proposition 3: the design varies regularly if and only if counts scale with the window.

That is, a window C times as wide as γ_n holds φ(C)·λ_n rows. Take γ_n = h_n, so that
λ_n = σ²/ω(h_n)²; then φ(C) = C^(β+1).
"""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import ratecheck as rc
from tests.claims.evidence import assert_probability, examples, generator, twentieths
from tests.claims.windows import betas, slow_average
from theory import pointwise_rate


@examples(5)
@given(betas, twentieths(-2, 2), twentieths(0.1, 10))
def test_regular_variation_makes_mean_counts_scale_as_a_power(beta, log_power, C):
    derived = pointwise_rate("h", nu=f"h^({beta})*log(1/h)^({log_power})")
    n = mpmath.mpf("1e2000")
    h = derived.bandwidth_at(n)
    depth = -float(mpmath.log(C * h))
    mass = 2 * (C * h) ** (beta + 1) * depth**log_power * slow_average(beta + 1, log_power, depth)
    assert float(derived.beta) == beta
    assert float(n * mass * h**2) == pytest.approx(C ** (beta + 1), rel=0.01)


@examples(3)
@given(twentieths(-0.75, 2), twentieths(0.4, 0.9))
def test_sampled_counts_scale_in_the_same_way(beta, C):
    X, _ = rc.Model("0", nu=f"h^({beta})").sample(200_000, generator(beta, C))
    inside = np.abs(X[np.abs(X) <= 0.5])
    assert_probability(inside <= C * 0.5, C ** (beta + 1))


def test_on_a_gamma_varying_design_counts_have_no_such_limit():
    derived = pointwise_rate("h", nu="exp(-1/h)")
    for digits in (10, 100, 1000):
        h = derived.bandwidth_at(10**digits)
        growth = 2 * mpmath.expint(2, 1 / (2 * h)) / mpmath.expint(2, 1 / h)
        assert growth > 10 ** (digits / 4)


def test_counts_concentrate_fast_enough_only_if_they_outgrow_log_n():
    """The third property asks that n/λ_n times the chance of a deviation tend to 0."""

    def weighted_chance(n, mean):
        count = stats.binom(n, mean / n)
        return n / mean * (count.cdf(math.ceil(mean / 2) - 1) + count.sf(1.5 * mean))

    sizes = [10**4, 10**6, 10**9]
    assert np.all(np.diff([weighted_chance(n, math.log(n)) for n in sizes]) > 0)
    assert np.all(np.diff([weighted_chance(n, math.log(n) ** 2) for n in sizes]) < 0)
    assert weighted_chance(10**6, 10**3) < 1e-40


def test_at_beta_minus_one_counts_can_scale_without_regular_variation():
    """For ν = (1 + 0.3·sin L)/(h·L²), with L = log(1/h), φ is 1 but ν(h/2)/ν(h) has no limit."""

    def h_nu(L):
        return (1 + 0.3 * mpmath.sin(L)) / L**2

    def mass(L):
        return 1 / L - 0.3 * (mpmath.ci(L) - mpmath.sin(L) / L)

    assert -mpmath.diff(mass, 50) == pytest.approx(h_nu(50))
    halving = math.log(2)
    for start in (1e3, 1e6):
        depths = [mpmath.mpf(start + step / 4) for step in range(26)]
        assert all(abs(mass(L + halving) / mass(L) - 1) < 2 / start for L in depths)
        ratios = [h_nu(L + halving) / h_nu(L) for L in depths]
        assert min(ratios) < 0.82 < 1.22 < max(ratios)
