"""Chen's three regimes: the smoother g is, the faster neighbours estimate E[g(m(X))].

Each rate bounds the error on every Lipschitz model, and some model has an error that large.
"""

import pytest
from sympy import Rational

import ratecheck as rc
from estimators import neighbour_moment, neighbour_plugin
from tests.claims.evidence import SMALL_SIZES
from theory import functional_rate, symbol

n, HALF = symbol("n"), Rational(1, 2)
in_each_dimension = pytest.mark.parametrize("d", [1, 2, 3, 4])


@in_each_dimension
def test_one_neighbour_estimates_a_polynomial_at_root_n_plus_n_to_the_minus_1_over_d(d):
    derived = functional_rate("m^2", d=d)
    assert (derived.k, derived.exponent) == (1, -min(HALF, Rational(1, d)))
    rc.assert_rate(neighbour_moment, "E[m^2]", rc.models(d=d), examples=2)


@in_each_dimension
def test_a_smooth_functional_has_the_rate_n_to_the_minus_1_over_1_plus_d(d):
    """Beyond d = 2, strong noise and the neighbours' distance give biases that cancel up to huge n.

    So the noise is weak there, and the constant below shows its part of the bias.
    """
    derived = functional_rate("exp(m)", d=d)
    assert (derived.k, derived.exponent) == (n ** Rational(1, 1 + d), -Rational(1, 1 + d))
    models = rc.models(d=d) if d <= 2 else rc.models(d=d, sigma=0.1)
    rc.assert_rate(neighbour_plugin, "E[exp(m)]", models, examples=2, max_n=16384)


@in_each_dimension
def test_a_threshold_has_the_pointwise_rate_n_to_the_minus_1_over_2_plus_d(d):
    derived = functional_rate("m > 0.5", d=d)
    assert (derived.k, derived.exponent) == (n ** Rational(2, 2 + d), -Rational(1, 2 + d))
    rc.assert_rate(neighbour_plugin, "P(m > 0.5)", rc.models(d=d), examples=2, **SMALL_SIZES)


@in_each_dimension
def test_a_jump_attains_the_polynomial_rate(d):
    """No fixed Lipschitz model does so beyond d = 2; see the bias on stripes."""
    jump = rc.Model("sign(x1 - 1/2)", d=d, sigma=0.1)
    rc.assert_rate(neighbour_moment, "E[m^2]", jump, sharp=True)


@in_each_dimension
def test_a_constant_attains_the_smooth_rate(d):
    rc.assert_rate(neighbour_plugin, "E[exp(m)]", rc.Model("0", d=d), sharp=True, max_n=65536)


@in_each_dimension
def test_a_tent_attains_the_threshold_rate(d):
    """At these sizes stronger noise would swamp the tent, and weaker noise show the boundary."""
    tent = rc.Model("1/2 - abs(x1 - 1/2)", d=d, sigma=0.75)
    rc.assert_rate(neighbour_plugin, "P(m > 0.5)", tent, sharp=True, **SMALL_SIZES)


def test_the_margin_exponent_multiplies_the_threshold_rate():
    assert functional_rate("m > 0.5", d=1, margin=HALF).exponent == -HALF / 3
    dome = rc.Model("1/2 - (x - 1/2)^2", sigma=0.25, margin=0.5)
    rc.assert_rate(neighbour_plugin, "P(m > 0.5)", dome, sharp=True)
