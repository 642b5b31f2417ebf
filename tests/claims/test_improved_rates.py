"""Bias corrections keep the root-n rate in dimensions where Chen's estimators lose it."""

import numpy as np
import pytest
from sympy import Rational

import ratecheck as rc
from estimators import (
    estimate_functional,
    estimate_noise_variance,
    estimate_second_moment,
    residual_variance,
)
from tests.claims.evidence import SMALL_SIZES, assert_mean_between, generator
from theory import improved_rate

ROOT_N = "n^(-1/2)"


def assert_root_n_on_smooth_models(estimator, target, method, d):
    assert improved_rate(method, d=d, s=2).exponent == -Rational(1, 2)
    rc.assert_rate(estimator, target, rc.models(d=d, s=2), rate=ROOT_N, examples=2, **SMALL_SIZES)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_a_smooth_functional_is_root_n_up_to_three_dimensions(d):
    assert_root_n_on_smooth_models(estimate_functional, "E[exp(m)]", "second-order", d)


def test_the_second_moment_is_root_n_in_six_dimensions():
    assert_root_n_on_smooth_models(estimate_second_moment, "E[m^2]", "extrapolated", 6)


def test_the_noise_variance_is_root_n_in_six_dimensions():
    assert_root_n_on_smooth_models(estimate_noise_variance, "sigma^2", "extrapolated", 6)


def test_there_the_bias_of_plain_differences_outgrows_root_n_and_the_correction_removes_most():
    """Noise would hide the bias at these sizes, and adds none, so it is left out."""
    rng = generator("six dimensions")

    def scaled_biases(n):
        samples = [(X, X[:, 0] + X[:, 1] ** 2) for X in rng.random((40, n, 6))]
        rows = [(residual_variance(X, m), estimate_noise_variance(X, m).value) for X, m in samples]
        return np.sqrt(n) * np.transpose(rows)

    (plain_before, _), (plain, corrected) = scaled_biases(256), scaled_biases(4096)
    assert_mean_between(plain - plain_before, 0, np.inf)
    assert_mean_between(corrected / plain_before.mean(), -1 / 2, 1 / 2)
