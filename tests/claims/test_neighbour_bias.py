"""The bias of the 1-NN estimator of E[m²]: n^(-2/d) on a smooth design, n^(-1/d) at worst.

Noise adds no bias, so it is left out, and the sample's own mean of m² is subtracted. What remains
is the mean of m(X_i)·δ_i, where δ_i is the change in m from a row to its neighbour.
"""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators import nearest_neighbours, neighbour_moment, residual_variance
from tests.claims.clouds import distinct_clouds
from tests.claims.evidence import assert_judged, assert_mean, examples, generator

# Sample sizes that hold a whole number of stripes, and the replications at each.
LADDERS = {3: {12**3: 400, 20**3: 100, 32**3: 40}, 4: {6**4: 200, 10**4: 40, 14**4: 16}}
beyond_root_n = pytest.mark.parametrize("d", LADDERS)


def ball_volume(d):
    return math.pi ** (d / 2) / math.gamma(1 + d / 2)


def bias(X, m):
    return neighbour_moment(X, m) - np.mean(m**2)


def simulate(statistic, sample, d):
    rng = generator(sample.__name__, d)
    return {
        n: [statistic(*sample(n, d, rng)) for _ in range(count)] for n, count in LADDERS[d].items()
    }


def smooth(n, d, rng):
    X = rng.random((n, d))
    return X, np.cos(np.pi * X[:, 0])


def stripes(n, d, rng):
    """The density is 1 - cos(2πMx₁), in stripes two neighbours wide; a 1-Lipschitz m follows it."""
    count, X = round(n ** (1 / d) / 2), rng.random((n, d))
    phase = np.arccos(2 * rng.beta(1.5, 1.5, n) - 1) / np.pi
    X[:, 0] = (rng.integers(count, size=n) + phase) / count
    return X, 1 + (1 - np.cos(2 * np.pi * phase)) / (2 * np.pi * count)


def neighbours_on_a_torus(X, reach):
    """Return each row's neighbour, among the rows and their images across the faces."""
    images, origins = X, np.arange(len(X))
    for axis, step in enumerate(np.eye(X.shape[1])):
        low, high = images[:, axis] < reach, images[:, axis] > 1 - reach
        images = np.vstack([images, images[low] + step, images[high] - step])
        origins = np.concatenate([origins, origins[low], origins[high]])
    return origins[nearest_neighbours(images)[: len(X), 0]]


def room_taken(X):
    """Return the share of their bounding cube that balls of half the neighbour distance fill."""
    radii = np.linalg.norm(X - X[nearest_neighbours(X)[:, 0]], axis=1)
    d = X.shape[1]
    return ball_volume(d) * np.sum((radii / 2) ** d) / (1 + radii.max()) ** d


@given(distinct_clouds())
def test_neighbour_distances_to_the_power_d_have_a_bounded_sum(X):
    assert room_taken(X) <= 1 + 1e-12


def test_a_regular_grid_reaches_the_bound_on_neighbour_distances():
    assert room_taken(np.linspace(0, 1, 33)[:, None]) == pytest.approx(1)


@beyond_root_n
def test_on_a_smooth_design_the_bias_is_at_most_n_to_the_minus_2_over_d(d):
    """The cube's faces add a term that fades slowly; the torus below shows the rate is exact."""
    biases = simulate(bias, smooth, d)
    assert_judged("agrees", biases, f"n^(-2/{d})", "1-NN bias", sharp=False)
    assert_judged("refuted", biases, f"n^(-1/{d})", "1-NN bias")


@examples(3)
@given(st.integers(3, 4), st.sampled_from([(1, 0), (1, 1), (1, -1)]), st.integers(0, 6))
def test_on_a_torus_the_bias_is_set_by_the_mean_squared_gradient(d, wave, phase):
    n, rng = 4096, generator(d, wave, phase)
    spacing = (n * ball_volume(d)) ** (-1 / d)
    squared_gradient = 2 * np.pi**2 * np.dot(wave, wave)
    limit = -squared_gradient * math.gamma(1 + 2 / d) * spacing**2 / (2 * d)
    biases = []
    for X in rng.random((60, n, d)):
        m = np.cos(2 * np.pi * X[:, :2] @ wave + phase)
        biases.append(np.mean(m * (m[neighbours_on_a_torus(X, 2 * spacing)] - m)))
    assert_mean(np.divide(biases, limit), 1, slack=0.03, sees=0.3)


@beyond_root_n
def test_on_stripes_the_bias_is_n_to_the_minus_1_over_d(d):
    biases = simulate(bias, stripes, d)
    assert_judged("agrees", biases, f"n^(-1/{d})", "1-NN bias")
    assert_judged("refuted", biases, f"n^(-2/{d})", "1-NN bias")


@beyond_root_n
def test_the_difference_form_keeps_n_to_the_minus_2_over_d_even_on_stripes(d):
    biases = simulate(residual_variance, stripes, d)
    assert_judged("agrees", biases, f"n^(-2/{d})", "bias of differences")
