"""The variance of the 1-NN estimator of E[m²], given the design, exactly and at most.

A two-point noise has few enough outcomes to sum over them all. Its skewness and kurtosis change
with the chance of each point, and the variance must not.
"""

import numpy as np
import pytest
from hypothesis import given

from estimators import neighbour_moment
from tests.claims.clouds import every_noise, neighbours_by_brute_force, scattered_clouds
from tests.claims.evidence import examples, generator, twentieths
from theory import in_degree_bound


def variance_over_every_noise(X, m, chance, sigma):
    noises, weights = every_noise(len(X), chance, sigma)
    estimates = np.array([neighbour_moment(X, m + noise) for noise in noises])
    return weights @ (estimates - weights @ estimates) ** 2


@examples(25)
@given(scattered_clouds(2, 8), twentieths(0.05, 0.95), twentieths(0.1, 3))
def test_the_variance_is_set_by_the_neighbour_graph_and_needs_no_fourth_moment(X, chance, sigma):
    n, neighbour = len(X), neighbours_by_brute_force(X)[:, 0]
    m = generator(chance, sigma).normal(1, size=n)
    loadings = m[neighbour] + np.bincount(neighbour, weights=m, minlength=n)
    mutual = np.count_nonzero(neighbour[neighbour] == np.arange(n))
    assert n**2 * variance_over_every_noise(X, m, chance, sigma) == pytest.approx(
        sigma**2 * np.sum(loadings**2) + sigma**4 * (n + mutual)
    )


@examples(15)
@given(scattered_clouds(2, 8), twentieths(0.05, 0.95), twentieths(0.1, 3))
def test_bounded_in_degrees_make_the_variance_of_order_one_over_n(X, chance, sigma):
    """For |m| ≤ 1 a loading is at most 1 + D, and the in-degrees D have mean 1."""
    n, d = X.shape
    bound = (in_degree_bound(d) + 3) * sigma**2 + 2 * sigma**4
    variance = variance_over_every_noise(X, np.ones(n), chance, sigma)
    assert bound / (in_degree_bound(d) + 3) <= n * variance <= bound
