"""Bias corrections keep the root-n rate in dimensions where Chen's estimators lose it."""

import pytest
from sympy import Rational

import ratecheck as rc
from estimators import (
    estimate_functional,
    estimate_noise_variance,
    estimate_second_moment,
    neighbour_plugin,
    residual_variance,
)
from tests.claims.evidence import assert_refuted
from theory import improved_rate

ROOT_N = "n^(-1/2)"


def assert_root_n_on_smooth_models(estimator, target, method, d):
    assert improved_rate(method, d=d, s=2).exponent == -Rational(1, 2)
    rc.assert_rate(estimator, target, rc.models(d=d, s=2), rate=ROOT_N, examples=2, max_n=2048)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_a_smooth_functional_is_root_n_up_to_three_dimensions(d):
    assert_root_n_on_smooth_models(estimate_functional, "E[exp(m)]", "second-order", d)


def test_the_second_moment_is_root_n_in_six_dimensions():
    assert_root_n_on_smooth_models(estimate_second_moment, "E[m^2]", "extrapolated", 6)


@pytest.mark.parametrize("d", [5, 6])
def test_the_noise_variance_is_root_n_up_to_six_dimensions(d):
    assert_root_n_on_smooth_models(estimate_noise_variance, "sigma^2", "extrapolated", d)


def test_in_three_dimensions_the_correction_is_what_makes_a_functional_root_n():
    model, options = rc.Model("x1/2", d=3), {"rate": ROOT_N, "max_n": 2048}
    assert_refuted(neighbour_plugin, "E[exp(m)]", model, **options)
    rc.assert_rate(estimate_functional, "E[exp(m)]", model, **options)


def test_in_six_dimensions_the_correction_is_what_makes_the_noise_variance_root_n():
    model, options = rc.Model("3*x1", d=6, sigma=0.5), {"rate": ROOT_N, "max_n": 4096}
    assert_refuted(residual_variance, "sigma^2", model, **options)
    rc.assert_rate(estimate_noise_variance, "sigma^2", model, **options)
