"""With a fixed number of neighbours a plug-in converges, but not to its target.

Under Gaussian noise an average of k responses is Gaussian with variance σ²/k, which gives the
limits in closed form.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import ratecheck as rc
from estimators import neighbour_plugin
from tests.claims.clouds import neighbours_by_brute_force, scattered_clouds
from tests.claims.evidence import assert_mean, assert_refuted, examples, generator, twentieths

gaussian_models = rc.models(d=1, sigma=1, noise="gaussian")


def samples(model, k):
    rng = generator(model, k)
    for _ in range(60):
        X, y = model.sample(8192, rng)
        yield X, y, model.regression(X)


@examples(5)
@given(scattered_clouds(60, 100), st.integers(1, 5), twentieths(0.7, 1))
def test_given_the_design_noise_inflates_exp_by_exp_of_sigma_squared_over_2k(X, k, sigma):
    m, rng = np.sin(6 * X.sum(axis=1)), generator(k, sigma)
    smoothed = np.exp(m[neighbours_by_brute_force(X, k)].mean(axis=1)).mean()
    noises = rng.normal(0, sigma, (1500, len(X)))
    ratios = [neighbour_plugin(X, m + noise, np.exp, k) / smoothed for noise in noises]
    inflation = np.exp(sigma**2 / (2 * k))
    assert_mean(ratios, inflation, sees=inflation - 1)


@examples(4)
@given(gaussian_models, st.integers(1, 5))
def test_the_exp_plugin_tends_to_its_target_times_exp_of_sigma_squared_over_2k(model, k):
    ratios = [neighbour_plugin(X, y, np.exp, k) / np.exp(m).mean() for X, y, m in samples(model, k)]
    inflation = np.exp(model.sigma**2 / (2 * k))
    assert_mean(ratios, inflation, slack=0.002, sees=(inflation - 1) / 2)


@examples(4)
@given(gaussian_models, st.integers(1, 5), twentieths(0.05, 0.95))
def test_the_threshold_plugin_tends_to_a_smoothed_probability(model, k, share):
    threshold = np.quantile(model.regression(np.linspace(0, 1, 101)), share)
    gaps = [
        neighbour_plugin(X, y, lambda mean: mean > threshold, k)
        - ndtr(np.sqrt(k) * (m - threshold) / model.sigma).mean()
        for X, y, m in samples(model, k)
    ]
    assert_mean(gaps, 0, slack=0.001, sees=0.02)


@pytest.mark.parametrize(
    ("target", "m"), [("E[exp(m)]", "x"), ("P(m > 0.5)", "1/2 - abs(x - 1/2)")]
)
def test_a_fixed_k_is_refuted(target, m):
    def five_neighbours(X, y, g):
        return neighbour_plugin(X, y, g, 5)

    assert_refuted(five_neighbours, target, rc.Model(m), max_n=16384)
