"""Gaïffas' Theorem 2: on a Γ-varying design the risk is still ω(h_n), now slowly varying.

For ν = exp(-1/h^α) and ω = r·h^s it is r·(log n)^(-s/α).
"""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given

import ratecheck as rc
from tests.claims.evidence import assert_mean, assert_mean_between, examples, generator, twentieths
from tests.claims.windows import FlatDesign, h_n_estimator
from theory import lower_risk_constant, pointwise_rate, symbol, upper_risk_constant

DESIGN = FlatDesign()


def scaled_risks(n, sigma, r, replications):
    """Return |error| / ω(h_n) at f = 1 + r·√|x|, with theory's h_n."""

    def omega(h):
        return r * np.sqrt(h)

    derived = pointwise_rate("r*sqrt(h)", nu="exp(-1/h)", sigma="sigma")
    rate = float(derived.rate_at(n / DESIGN.total, sigma=sigma, r=r))
    rng, rows, errors = generator(n, sigma, r), round(2 * (sigma / rate) ** 2) + 50, []
    for _ in range(replications):
        x = DESIGN.nearest(n, rows, rng)
        y = rng.normal(1 + omega(np.abs(x)), sigma)
        errors.append(h_n_estimator(x, y, 0, omega, sigma, s=0.5) - 1)
    return np.abs(errors) / rate


@pytest.mark.parametrize(("s", "alpha"), [(1, 1), (0.5, 1), (1, 2)])
def test_the_h_n_estimator_attains_the_rate(s, alpha):
    models = rc.models(s=s, nu=f"exp(-1/h^{alpha})")
    rc.assert_rate(h_n_estimator, "m(x0)", models, sharp=True, examples=2)


@pytest.mark.parametrize("n", [1e6, 1e20, 1e100, 1e300])
def test_risk_over_omega_h_n_is_flat_out_to_1e300(n):
    """Nearly every row in the window is on its edge, so the error tends to ω(h_n)·(1 + Z)."""
    limit = math.erf(1 / math.sqrt(2)) + math.sqrt(2 / (math.pi * math.e))
    assert_mean(scaled_risks(n, 1, 1, 1200), limit, slack=0.5 / math.log(n), sees=0.22)


@pytest.mark.parametrize(("sigma", "r"), [(0.1, 0.1), (10, 10), (0.1, 0.03), (3, 10)])
def test_the_risk_keeps_between_the_same_constants_as_sigma_and_r_vary_100_fold(sigma, r):
    bounds = lower_risk_constant(1), upper_risk_constant(1, beta=0, degree=0)
    assert_mean_between(scaled_risks(1e100, sigma, r, 400), *map(float, bounds))


@examples(5)
@given(twentieths(0.1, 1), twentieths(0.5, 3), twentieths(0.1, 10), twentieths(0.1, 10))
def test_the_rate_is_a_power_of_log_n_in_which_the_noise_plays_no_part(s, alpha, r, sigma):
    derived = pointwise_rate(f"{r}*h^{s}", nu=f"exp(-1/h^{alpha})", sigma=sigma)
    n = mpmath.mpf("1e10000")
    stated = r * float(mpmath.log(n)) ** (-s / alpha)
    assert derived.theorem == "Theorem 2"
    assert float(derived.rate.subs(symbol("n"), n)) == pytest.approx(stated)
    assert float(derived.rate_at(n)) == pytest.approx(stated, rel=0.01)


def test_that_power_is_reached_very_slowly():
    derived = pointwise_rate("h", nu="exp(-1/h)")
    ratios = [float(derived.rate_at(n)) * math.log(n) for n in (1e6, 1e300)]
    assert ratios[0] > 1.5 > 1.05 > ratios[1] > 1.03
