"""Samples large enough for deep trees, several batches, wrong guesses and heavy duplication."""

import tracemalloc
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from estimators import (
    in_degrees,
    nearest_neighbours,
    neighbour_means,
    neighbour_moment,
    neighbour_regression,
    residual_variance,
)

CLOUDS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "heavy-tailed": lambda rng, shape: rng.standard_cauchy(shape),
    "lattice": lambda rng, shape: rng.integers(0, rng.choice([2, 4, 30]), shape) * 1.0,
    "rounded": lambda rng, shape: np.round(rng.standard_cauchy(shape)),
    "resampled": lambda rng, shape: rng.choice(rng.random(shape), shape[0]),
    "offset": lambda rng, shape: 4e9 + 1e-4 * rng.random(shape),
    "sorted": lambda rng, shape: np.sort(rng.random(shape), axis=0),
    "far clusters": lambda rng, shape: rng.random(shape) + 1e7 * rng.integers(0, 3, (shape[0], 1)),
    # Distances that differ in float64 and not in float32.
    "near ties": lambda rng, shape: rng.integers(16, 25, shape) + 1e-9 * rng.random(shape),
}


def squared_distances(points, X):
    return sum((points[:, None, axis] - X[:, axis]) ** 2 for axis in range(X.shape[1]))


def shares(distances, k):
    """Return each row's chance of being among the k nearest, divided by k."""
    radius = np.sort(distances)[:, [k - 1]]
    inner, tied = distances < radius, distances == radius
    return (inner + tied * (k - inner.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / k


def assert_matches_all_pairs(X, k, points):
    n = len(X)
    rows, y = np.arange(n), np.random.default_rng(n).normal(size=n)
    distances = squared_distances(X, X)
    np.fill_diagonal(distances, np.inf)
    graph = np.lexsort(((rows - rows[:, None]) % n, distances))[:, :k]
    nearest = shares(distances, 1)

    assert_array_equal(nearest_neighbours(X, k), graph)
    assert_allclose(neighbour_means(X, y, k), shares(distances, k) @ y, atol=1e-12)
    assert neighbour_moment(X, y) == pytest.approx(y @ nearest @ y / n)
    assert residual_variance(X, y) == pytest.approx(np.sum(nearest * (y - y[:, None]) ** 2) / 2 / n)
    expected = shares(squared_distances(points, X), k) @ y
    assert_allclose(neighbour_regression(X, y, points, k), expected, atol=1e-12)


@pytest.mark.parametrize("cloud", CLOUDS)
@settings(max_examples=settings().max_examples // 4)
@given(
    n=st.sampled_from([63, 64, 150, 400, 700]),
    d=st.sampled_from([2, 1, 3, 6, 20]),
    k=st.sampled_from([1, 2, 5, 15, 16, 17, 62]),
    seed=st.integers(0, 2**32),
)
def test_search_matches_all_pairs(cloud, n, d, k, seed):
    both = CLOUDS[cloud](np.random.default_rng(seed), (n + 80, d))
    assert_matches_all_pairs(both[:n], k, both[n:])


@pytest.mark.parametrize("k", [1, 20])
def test_a_tie_may_hold_every_row(k):
    X = np.vstack([np.zeros(200), np.eye(200)])
    assert_matches_all_pairs(X, k, X[:3] / 2)


@pytest.mark.parametrize("k", [1, 20])
def test_scales_may_differ_by_hundreds_of_powers_of_two(k):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 2)) * 2.0 ** rng.integers(-300, 300, (700, 1))
    assert_matches_all_pairs(X, k, X[:50] * 1.1)


@pytest.mark.parametrize("d", [1, 2])
def test_k_may_be_all_the_other_rows(d):
    rng = np.random.default_rng(0)
    X, y = rng.random((2500, d)), rng.normal(size=2500)
    assert_allclose(neighbour_means(X, y, 2499), (y.sum() - y) / 2499, atol=1e-12)


@pytest.mark.parametrize(("d", "k"), [(1, 3), (2, 1), (2, 24), (3, 4)])
def test_a_large_sample_matches_scipy(d, k):
    X = np.random.default_rng(d).normal(size=(30_000, d))
    assert_array_equal(nearest_neighbours(X, k), KDTree(X).query(X, k + 1)[1][:, 1:])


def peak_bytes(call):
    call()  # Compile first.
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("d", [1, 2])
def test_means_do_not_store_the_neighbours(d):
    n, k = 10_000, 1000
    X = np.random.default_rng(0).random((n, d))
    assert peak_bytes(lambda: neighbour_means(X, X[:, 0], k)) < n * k  # One byte a neighbour.


@pytest.mark.parametrize("d", [1, 3])
def test_heavy_duplication_is_cheap(d):
    """Pairing these rows would take 1e10 steps, and listing their subsets would never end."""
    n, size = 100_000, 25_000
    site = np.arange(n) % 4
    X, y = np.column_stack([site] * d), (np.arange(n) < n // 2) * 1.0

    assert_array_equal(nearest_neighbours(X, 2), (np.arange(n)[:, None] + [4, 8]) % n)
    assert set(in_degrees(X, 3)) == {3}
    assert residual_variance(X, y) == pytest.approx(size / (size - 1) / 4)
    for order in (2, 5, 120):
        chance = comb(size // 2, order) / comb(size, order)
        assert neighbour_moment(X, y, order) == pytest.approx(chance, rel=1e-9, abs=0)
    assert_allclose(neighbour_means(X, y, 10), (size / 2 - y) / (size - 1))
    assert_allclose(neighbour_means(X, y, 2 * size - 1), (size - y) / (2 * size - 1))
    assert_allclose(neighbour_regression(X, y, X + 0.5, 7), 0.5)
    assert peak_bytes(lambda: neighbour_moment(X, y, 5)) < 200 * n


@pytest.mark.parametrize("d", [1, 2])
def test_a_row_between_two_crowds_draws_from_both(d):
    size = 50_000
    x = np.repeat([0, -1, 1], [1, size, size])
    X, y = np.column_stack([x] * d), np.repeat([2 * size + 1, 0, 1], [1, size, size])
    own_product = y[0] * comb(size, 3) / comb(2 * size, 3)
    assert neighbour_moment(X, y, 4) == pytest.approx((own_product + size) / len(y), rel=1e-9)
    assert nearest_neighbours(X, 3)[0].tolist() == [1, 2, 3]
