"""The rate at a point is lost by a bandwidth or a degree that ignores the design."""

import ratecheck as rc
from estimators import balanced_polynomial, local_polynomial, neighbour_regression
from tests.claims.evidence import assert_refuted


def assert_too_slow(estimator, **model):
    assert_refuted(estimator, "m(x0)", rc.models(**model), examples=2)


def test_the_usual_bandwidth_is_too_narrow_where_the_design_vanishes():
    def usual_bandwidth(X, y, x0, n):
        return local_polynomial(X, y, x0, h=n ** (-1 / 3), degree=0)

    assert_too_slow(usual_bandwidth, s=1, nu="h")


def test_degree_0_cannot_use_two_derivatives_on_a_one_sided_design():
    def window_average(X, y, x0, omega, sigma):
        return balanced_polynomial(X, y, x0, omega=omega, sigma=sigma, degree=0)

    assert_too_slow(window_average, s=2, nu=("0", "1"))


def test_a_fixed_bandwidth_keeps_its_bias():
    def fixed_bandwidth(X, y, x0):
        return local_polynomial(X, y, x0, h=0.2, degree=0)

    assert_too_slow(fixed_bandwidth, s=1, nu="1")


def test_a_fixed_k_keeps_its_noise():
    def fixed_k(X, y, x0):
        return neighbour_regression(X, y, x0, 10)

    assert_too_slow(fixed_k, s=1, nu="1")
