"""The neighbour estimators against their definitions, with every tie-break tried."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from estimators import (
    in_degrees,
    nearest_neighbours,
    neighbour_means,
    neighbour_moment,
    neighbour_plugin,
    neighbour_regression,
    residual_variance,
)
from tests.estimators import brute_force

# Lattices keep their ties under each of these, whose squares need not fit in a float.
PLACEMENTS = [(0, 1), (4e9, 1), (-(2.0**50), 1), (0, 2.0**-1070), (0, 2.0**-600), (0, 2.0**1019)]


@st.composite
def lattice_samples(draw):
    """Draw X, y, k < n and some new points, all rich in ties and duplicates."""
    n, d, side = draw(st.integers(2, 9)), draw(st.integers(1, 4)), draw(st.integers(1, 6))
    offset, scale = draw(st.sampled_from(PLACEMENTS))

    def lattice(rows, reach):
        cells = arrays(int, (rows, d), elements=st.integers(-reach, reach), fill=st.nothing())
        return offset + scale * draw(cells)

    y = draw(arrays(float, n, elements=st.integers(-9, 9), fill=st.nothing()))
    return lattice(n, side), y, draw(st.integers(1, n - 1)), lattice(3, side + 2)


@given(lattice_samples())
def test_graph_takes_the_nearest_and_breaks_ties_cyclically(sample):
    X, _, k, _ = sample
    expected = brute_force.graph(X, k)
    assert nearest_neighbours(X, k).tolist() == expected
    assert in_degrees(X, k).tolist() == [sum(j in row for row in expected) for j in range(len(X))]


@given(lattice_samples())
def test_means_average_over_tie_breaks(sample):
    X, y, k, _ = sample
    expected = brute_force.means(X, y, k)
    assert_allclose(neighbour_means(X, y, k), expected, atol=1e-12)
    assert neighbour_plugin(X, y, np.exp, k) == pytest.approx(np.exp(expected).mean())


@given(lattice_samples())
def test_products_of_every_order_average_over_tie_breaks(sample):
    X, y, k, _ = sample
    expected = brute_force.moment(X, y, k + 1)
    assert neighbour_moment(X, y, k + 1) == pytest.approx(expected, abs=1e-14 * 9 ** (k + 1))


@given(lattice_samples())
def test_residual_variance_averages_over_tie_breaks(sample):
    X, y, _, _ = sample
    assert residual_variance(X, y) == pytest.approx(brute_force.residual_variance(X, y))


@given(lattice_samples(), st.booleans())
def test_regression_at_new_points_averages_over_tie_breaks(sample, one_more):
    X, y, k, points = sample
    k += one_more
    expected = [brute_force.regression(X, y, point, k) for point in points]
    assert_allclose(neighbour_regression(X, y, points, k), expected, atol=1e-12)
    assert_allclose(neighbour_regression(X, y, points[0], k), expected[0], atol=1e-12)


@pytest.fixture(params=[1, 2], ids=["line", "plane"])
def embed(request):
    """Put values on a line in one or two dimensions, so that both searches meet them."""
    return lambda x: np.column_stack([x] * request.param)


def test_a_duplicate_is_not_its_own_neighbour(embed):
    X, y = embed([2, 2, 7, 7]), [1, 5, 2, -4]
    assert (neighbour_moment(X, y), residual_variance(X, y)) == (-1.5, 13)


def test_ties_do_not_follow_row_order(embed):
    assert neighbour_moment(embed([0, 1, 2]), [2, 3, 10]) == 18
    assert neighbour_moment(embed([2, 1, 0]), [10, 3, 2]) == 18


def test_an_offset_cancels_nothing(embed):
    X = embed(4e9 + np.array([0, 1, 3, 7]))
    assert nearest_neighbours(X).ravel().tolist() == [1, 0, 1, 2]
    assert neighbour_moment(X, [1, 2, 3, 4]) == 5.5


def test_small_integers_do_not_overflow(embed):
    X, y = embed(np.uint8([0, 1, 5, 6])), np.uint8([200, 100, 20, 30])
    assert (neighbour_moment(X, y), residual_variance(X, y)) == (10300, 2525)


def test_the_two_zeros_are_one_point(embed):
    assert nearest_neighbours(embed([0.0, -0.0, 0.0, -0.0])).ravel().tolist() == [1, 2, 3, 0]


def test_the_largest_floats_can_be_compared(embed):
    X = embed([-1.7e308, 1.7e308, 1e308])
    assert nearest_neighbours(X, 2).tolist() == [[2, 1], [2, 0], [1, 0]]


def test_the_first_moment_is_the_mean():
    assert neighbour_moment([0, 1, 5], [1, 2, 6], order=1) == 3


def test_a_huge_response_spoils_no_mean_that_leaves_it_out(embed):
    means = neighbour_means(embed([0, 0, 5, 6, 8]), [1e30, 0.1, 0.2, 0.3, 0.4], k=1)
    assert_allclose(means, [0.1, 1e30, 0.3, 0.2, 0.3])
    means = neighbour_means(embed(range(6)), [1e100, 1e50, 0.2, 0.3, 0.4, 0.5], k=1)
    assert_allclose(means, [1e50, 5e99, 5e49, 0.3, 0.4, 0.4])


@given(lattice_samples(), st.data())
def test_means_keep_their_digits_whatever_the_sizes_of_the_responses(sample, data):
    X, _, k, points = sample
    sizes = st.sampled_from([1e-200, 0.3, 1e17, 1e50, 1e100, 1e308, 1.7e308])
    y = data.draw(arrays(float, len(X), elements=sizes, fill=st.nothing()))
    assert_allclose(neighbour_means(X, y, k), brute_force.means(X, y, k), rtol=1e-14)
    expected = [brute_force.regression(X, y, point, k) for point in points]
    assert_allclose(neighbour_regression(X, y, points, k), expected, rtol=1e-14)
    assert_allclose(neighbour_regression(X, y, points[0], k), expected[0], rtol=1e-14)


def test_a_mean_of_the_largest_floats_does_not_overflow(embed):
    X, y = embed(range(4)), [1.6e308] * 4
    assert neighbour_moment(X, y, order=1) == neighbour_plugin(X, y, abs, k=2) == 1.6e308


def test_an_offset_in_y_leaves_the_residual_variance(embed):
    X, y = embed([0, 0, 0, 1, 5]), np.array([1.0, 2, 6, 4, 9])
    assert residual_variance(X, y + 1e12) == pytest.approx(residual_variance(X, y))


def test_means_of_binary_responses_land_exactly_on_a_threshold(embed):
    rng = np.random.default_rng(0)
    means = neighbour_means(embed(rng.random(5000)), rng.random(5000) < 0.3, k=2)
    assert set(means) == {0, 0.5, 1}
