"""Gaïffas' §5.1: if the design differs between the sides of x0, the denser side sets the rate."""

import pytest
from hypothesis import given

import ratecheck as rc
from tests.claims.evidence import examples
from tests.claims.windows import betas, h_n_estimator, smoothnesses
from theory import pointwise_rate

LOPSIDED = [(1, 2, 0), (2, -0.5, 1)]  # s, and β on the left and on the right


def models_and_rate(s, left, right):
    models = rc.models(s=s, nu=(f"h^({left})", f"h^({right})"))
    return {"models": models, "rate": f"n^(-{s}/{1 + 2 * s + min(left, right)})", "examples": 2}


@examples(6)
@given(smoothnesses, betas, betas)
def test_the_exponent_takes_the_smaller_beta(s, left, right):
    derived = pointwise_rate(f"h^{s}", nu=(f"h^({left})", f"h^({right})"))
    assert float(derived.exponent) == pytest.approx(-s / (1 + 2 * s + min(left, right)))
    h = derived.bandwidth_at(10**6)
    mass = sum(h ** (beta + 1) / (beta + 1) for beta in (left, right))
    assert float(10**6 * mass * h ** (2 * s)) == pytest.approx(1)


@pytest.mark.parametrize(("s", "left", "right"), LOPSIDED)
def test_one_bandwidth_attains_that_rate(s, left, right):
    rc.assert_rate(h_n_estimator, "m(x0)", sharp=True, **models_and_rate(s, left, right))


@pytest.mark.parametrize(("s", "left", "right"), LOPSIDED)
def test_so_does_throwing_the_sparser_side_away(s, left, right):
    def denser_side(X, y, x0, omega, sigma):
        kept = (X[:, 0] < x0) == (left < right)
        return h_n_estimator(X[kept], y[kept], x0, omega, sigma, s)

    rc.assert_rate(denser_side, "m(x0)", sharp=True, **models_and_rate(s, left, right))


def test_so_does_a_bandwidth_for_each_side():
    def each_side(X, y, x0, omega, sigma, s):
        return h_n_estimator(X, y, x0, omega, sigma, s, each_side=True)

    model = rc.Model("1 + abs(x)", nu=("h^4", "1"))
    rc.assert_rate(each_side, "m(x0)", model, sharp=True, sampler="full", max_n=16384)
