"""A point is among the k nearest of at most k·K_d others, where K_d is the kissing number.

So each term of a nearest-neighbour estimator depends on boundedly many others.
"""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators import in_degrees, nearest_neighbours, neighbour_means
from tests.claims.clouds import distinct_clouds, lattice_clouds
from tests.claims.evidence import examples, generator
from theory import in_degree_bound

neighbour_counts = st.integers(1, 5)


def shortest(entries, length, squared_norm, belongs=lambda vector: True):
    vectors = itertools.product(entries, repeat=length)
    return [v for v in vectors if sum(x * x for x in v) == squared_norm and belongs(v)]


# Whole coordinates keep the ties exact. The hexagon lies in a plane of three-dimensional space.
KISSING = {
    1: [(-1,), (1,)],
    2: shortest([-1, 0, 1], 3, 2, lambda v: sum(v) == 0),
    3: shortest([-1, 0, 1], 3, 2),
    4: shortest([-1, 0, 1], 4, 2),
    8: shortest([-2, 0, 2], 8, 8) + shortest([-1, 1], 8, 8, lambda v: sum(v) % 4 == 0),
}
GOLDEN = (1 + np.sqrt(5)) / 2
PENTAGON = [(np.cos(angle), np.sin(angle)) for angle in 2 * np.pi * np.arange(5) / 5]
ICOSAHEDRON = [np.roll([0, a, b], i) for a in (-1, 1) for b in (-GOLDEN, GOLDEN) for i in range(3)]


def with_centre(points):
    return np.vstack([np.zeros(len(points[0])), points])


def dependents(X):
    """Count for each row i the other rows j whose pair {j, N(j)} meets {i, N(i)}."""
    pairs = [{i, int(j)} for i, (j,) in enumerate(nearest_neighbours(X))]
    return np.array([sum(bool(pair & other) for other in pairs) - 1 for pair in pairs])


@given(distinct_clouds(), neighbour_counts)
def test_in_degree_is_at_most_k_kissing_numbers(X, k):
    assert in_degrees(X, k).max() <= in_degree_bound(X.shape[1], k)


@given(lattice_clouds(distinct=False), neighbour_counts)
def test_duplicates_add_at_most_k(X, k):
    assert in_degrees(X, k).max() <= in_degree_bound(X.shape[1], k) + k


@examples(25)
@given(st.sampled_from(list(KISSING)), neighbour_counts, st.integers(1, 3), st.integers(0, 99))
def test_the_bounds_hold_on_kissing_configurations_in_any_order(d, k, copies, order):
    X = generator(order).permutation(np.repeat(with_centre(KISSING[d]), copies, axis=0))
    k = min(k, len(X) - 1)
    assert in_degrees(X, k).max() <= in_degree_bound(d, k) + k * (copies > 1)


@pytest.mark.parametrize("d", KISSING)
def test_a_kissing_configuration_reaches_the_bound_if_ties_go_to_the_centre(d):
    X = with_centre(KISSING[d])
    share_of_centre = neighbour_means(X, np.arange(len(X)) == 0, k=1)
    assert np.count_nonzero(share_of_centre) == in_degree_bound(d)


def test_without_ties_a_pentagon_gives_five_and_an_icosahedron_the_full_twelve():
    assert in_degrees(with_centre(PENTAGON))[0] == in_degree_bound(2) - 1
    assert in_degrees(with_centre(ICOSAHEDRON))[0] == in_degree_bound(3)


@given(st.integers(1, 20))
def test_a_line_reaches_the_bound_for_every_k(k):
    ray = 3.0 ** np.arange(k)
    assert in_degrees([0, *ray, *-ray], k)[0] == in_degree_bound(1, k)


def test_duplicates_do_need_the_extra_one():
    assert in_degrees([-1, 1, 0, 0]).max() == in_degree_bound(1) + 1


@given(distinct_clouds())
def test_a_term_shares_a_row_with_fewer_than_two_kissing_numbers_of_others(X):
    neighbour, degree = nearest_neighbours(X)[:, 0], in_degrees(X)
    is_mutual = neighbour[neighbour] == np.arange(len(X))
    counts = dependents(X)
    assert np.array_equal(counts, degree + degree[neighbour] - is_mutual)
    assert counts.max() <= 2 * in_degree_bound(X.shape[1]) - 1


def test_four_points_on_a_line_reach_the_dependency_count():
    assert dependents([0, 2, 3, 5]).max() == 2 * in_degree_bound(1) - 1
