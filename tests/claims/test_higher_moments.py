"""The product of a response and its L - 1 nearest estimates E[m^L] at the rate of E[m²]."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecheck as rc
from estimators import nearest_neighbours, neighbour_moment
from tests.claims.clouds import every_noise, neighbours_by_brute_force, scattered_clouds
from tests.claims.evidence import assert_mean, examples, generator, twentieths
from theory import functional_rate


@pytest.mark.parametrize(("order", "d"), [(3, 1), (3, 3), (4, 2)])
def test_a_higher_moment_has_the_rate_of_the_second(order, d):
    def product(X, y):
        return neighbour_moment(X, y, order)

    assert functional_rate(f"m^{order}", d=d).rate == functional_rate("m^2", d=d).rate
    rc.assert_rate(product, f"E[m^{order}]", rc.models(d=d), examples=2)


@examples(20)
@given(scattered_clouds(5, 7), st.integers(2, 5), twentieths(0.05, 0.95))
def test_noise_adds_no_bias_to_the_product(X, order, chance):
    m = generator(order, chance).normal(1, size=len(X))
    noises, weights = every_noise(len(X), chance, sigma=1)
    mean = weights @ [neighbour_moment(X, m + noise, order) for noise in noises]
    neighbours = neighbours_by_brute_force(X, order - 1)
    assert mean == pytest.approx(np.mean(m * m[neighbours].prod(axis=1)), abs=1e-9)


@examples(3)
@given(twentieths(1, 2), twentieths(0.8, 1.5))
def test_repeating_one_neighbour_as_printed_adds_the_noise_variance_times_the_mean(level, sigma):
    rng, excesses = generator(level, sigma), []
    for x in rng.random((200, 2000)):
        y = level + sigma * rng.normal(size=len(x))
        second = nearest_neighbours(x, 2)[:, 1]
        excesses.append(np.mean(y * y[second] ** 2) - neighbour_moment(x, y, 3))
    assert_mean(np.divide(excesses, sigma**2 * level), 1, sees=0.1)
