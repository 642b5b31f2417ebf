"""Theorem 1 at β = -1: for ν = 1/(h·log(1/h)^α) and s ≤ 1, root-n but for a logarithm."""

import mpmath
import pytest
from hypothesis import given

import ratecheck as rc
from tests.claims.evidence import examples, twentieths
from tests.claims.windows import h_n_estimator
from theory import pointwise_rate, symbol


@pytest.mark.parametrize(("s", "alpha"), [(0.5, 2), (1, 2), (1, 3)])
def test_the_h_n_estimator_attains_the_rate(s, alpha):
    models = rc.models(s=s, nu=f"1/(h*log(1/h)^{alpha})")
    rc.assert_rate(h_n_estimator, "m(x0)", models, sharp=True, examples=2)


@examples(5)
@given(twentieths(0.1, 1), twentieths(1.25, 4), twentieths(0.1, 10))
def test_the_radius_leaves_the_rate_and_the_smoothness_stays_only_in_its_constant(s, alpha, r):
    derived = pointwise_rate(f"{r}*h^{s}", nu=f"1/(h*log(1/h)^{alpha})")
    n = mpmath.mpf("1e10000")
    stated = mpmath.sqrt((alpha - 1) / (2 * n) * (mpmath.log(n) / (2 * s)) ** (alpha - 1))
    assert float(derived.rate.subs(symbol("n"), n) / stated) == pytest.approx(1)
    assert float(derived.rate_at(n) / stated) == pytest.approx(1, rel=0.01)
