"""At one point, k = n^(2s/(2s+d)) neighbours estimate m at the rate n^(-s/(2s+d))."""

import pytest

import ratecheck as rc
from estimators import neighbour_regression
from tests.claims.evidence import assert_refuted


def nearest_mean(X, y, x0, n, s, d):
    return neighbour_regression(X, y, x0, round(n ** (2 * s / (2 * s + d))))


def cone(d, s, sigma):
    """Return ‖x - x0‖^s, whose bias is as large as its smoothness allows."""
    squares = " + ".join(f"(x{axis + 1} - 1/2)^2" for axis in range(d))
    return rc.Model(f"1 + ({squares})^({s}/2)", d=d, s=s, sigma=sigma)


@pytest.mark.parametrize(("d", "s"), [(1, 1), (2, 2), (3, 1)])
def test_the_rate_bounds_the_error(d, s):
    rate = f"n^(-{s}/{2 * s + d})"
    rc.assert_rate(nearest_mean, "m(x0)", rc.models(d=d, s=s), rate=rate, examples=2)


@pytest.mark.parametrize(("d", "s"), [(1, 0.5), (1, 2), (2, 1), (4, 1)])
def test_a_cone_attains_the_rate(d, s):
    rate = f"n^(-{s}/{2 * s + d})"
    rc.assert_rate(nearest_mean, "m(x0)", cone(d, s, sigma=0.1), rate=rate, sharp=True)


def test_the_printed_k_is_refuted_at_a_point():
    def with_the_printed_k(X, y, x0, n):
        return neighbour_regression(X, y, x0, round(n ** (1 / 3)))

    assert_refuted(with_the_printed_k, "m(x0)", cone(1, 1, sigma=1))
