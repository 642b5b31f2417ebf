"""Gaïffas' Theorem 1: on a regularly varying design the risk at a point is of order ω(h_n).

Here h_n is the smallest root of 2n·F(h)·ω(h)² = σ², and ω(h_n) is n^(-s/(1+2s+β)) times a slowly
varying factor.
"""

import itertools

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given

import ratecheck as rc
from tests.claims.evidence import assert_mean, assert_mean_between, examples, generator, twentieths
from tests.claims.windows import PowerProblem, betas, degree_for, h_n_estimator, smoothnesses
from theory import lower_risk_constant, pointwise_rate, symbol, upper_risk_constant

log_powers = twentieths(-2, 2)


@pytest.mark.parametrize("s", [0.5, 1, 2, 3])
@pytest.mark.parametrize("beta", [-0.5, 0, 1, 3])
def test_the_h_n_estimator_attains_the_rate_on_power_designs(beta, s):
    models = rc.models(s=s, nu=f"h^({beta})")
    rc.assert_rate(h_n_estimator, "m(x0)", models, sharp=True, examples=2)


@pytest.mark.parametrize("s", [0.5, 1, 1.5])
def test_it_attains_the_rate_on_generated_designs_and_moduli_with_logarithms(s):
    """In weak noise a window of few rows is already narrow enough for the logarithms."""
    models = rc.models(s=s, nu=rc.design_shapes(), omega=rc.moduli(s), sigma=0.1)
    rc.assert_rate(h_n_estimator, "m(x0)", models, sharp=True, examples=3)


@examples(3)
@given(smoothnesses, betas)
def test_the_constants_do_not_depend_on_sigma_or_r_as_each_varies_100_fold(s, beta):
    derived = pointwise_rate(f"r*h^{s}", F=f"h^({beta} + 1)/2", sigma="sigma")
    lower, upper = lower_risk_constant(1), upper_risk_constant(1, beta, degree_for(s))
    ratios = []
    for sigma, r in itertools.product([0.01, 1], [1, 100]):
        problem = PowerProblem(s, beta, window=100, sigma=sigma, r=r)
        errors = problem.rate * problem.scaled_errors(400, generator(problem))
        ratios.append(np.abs(errors) / float(derived.rate_at(problem.n, sigma=sigma, r=r)))
    pooled = np.concatenate(ratios)
    assert_mean_between(pooled, float(lower), float(upper))
    for first, second in itertools.combinations(ratios, 2):
        assert_mean(first - second, 0, sees=pooled.mean() / 2)


def test_a_holder_ball_on_a_power_design_has_the_rate_in_closed_form():
    n, s, r, sigma, c, beta = map(symbol, ["n", "s", "r", "sigma", "c", "beta"])
    derived = pointwise_rate("r*h^s", F="c*h^(beta + 1)", sigma="sigma", assume="beta > -1")
    q = 1 + 2 * s + beta
    stated = (sigma**2 / (2 * c * n)) ** (s / q) * r ** ((beta + 1) / q)
    assert sp.simplify(derived.exponent + s / q) == 0
    for values in generator("closed form").uniform(0.2, 3, (5, 6)):
        point = dict(zip((n, s, r, sigma, c, beta), values, strict=True))
        assert float((derived.rate / stated).subs(point)) == pytest.approx(1)


@examples(6)
@given(smoothnesses, betas, log_powers, log_powers)
def test_logarithms_in_the_design_and_the_modulus_leave_a_power_of_log_n(s, beta, alpha, gamma):
    derived = pointwise_rate(f"h^{s}*log(1/h)^({gamma})", F=f"h^({beta} + 1)*log(1/h)^({alpha})")
    n, q = mpmath.mpf("1e10000"), 1 + 2 * s + beta
    log_n, log_power = float(mpmath.log(n)), (gamma * (1 + beta) - s * alpha) / q
    log_stated = -s / q * (log_n + np.log(2)) + log_power * np.log(log_n / q)
    assert float(mpmath.log(derived.rate_at(n))) == pytest.approx(log_stated, abs=0.02)
    equivalent = derived.rate.subs(symbol("n"), n)
    assert float(sp.log(equivalent)) == pytest.approx(log_stated, abs=1e-6)
