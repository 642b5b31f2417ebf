"""Exact roots and log-densities, against formulas written out in mpmath."""

import math

import pytest
from mpmath import mp

from theory import CannotDerive, FormulaError, log_density, pointwise_rate


def test_smaller_of_two_roots():
    found = pointwise_rate("h", F="h*log(1/h)")
    assert mp.nstr(found.bandwidth_at(1000), 9) == "0.0557406633"
    with pytest.raises(CannotDerive, match=r"n = 4 is too small.*at n = 5 it has one"):
        found.bandwidth_at(4)


@pytest.mark.parametrize("gap", ["1e-3", "1e-12", "1e-22"])
def test_beside_a_double_root(gap):
    # 2n·h^3·log(1/h) = 1 has its double root at n = 3e/2.
    found = pointwise_rate("h", F="h*log(1/h)")
    with mp.workdps(50):
        n = 3 * mp.e / 2 * (1 + mp.mpf(gap))
        assert abs(found.bandwidth_at(n) / mp.exp(mp.lambertw(-1.5 / n, -1).real / 3) - 1) < 1e-13
        with pytest.raises(CannotDerive, match="too small"):
            found.bandwidth_at(3 * mp.e / 2 * (1 - mp.mpf(gap)))


def test_beside_a_double_root_by_quadrature():
    # The absolute value changes nothing below h = 1, but hides the closed form.
    found = pointwise_rate("h", nu="abs(log(h)) - 1")
    with mp.workdps(50):
        n = 3 * mp.e / 2 * (1 + mp.mpf("1e-9"))
        assert abs(found.bandwidth_at(n) / mp.exp(mp.lambertw(-1.5 / n, -1).real / 3) - 1) < 1e-12


def test_bandwidth_far_below_the_range_of_floats():
    with mp.workdps(40):
        expected = (mp.mpf(10) ** -300 / 200) ** (1 / mp.mpf("0.03"))
        found = pointwise_rate("h^0.01", nu="h^-0.99").bandwidth_at("1e300")
        assert abs(found / expected - 1) < 1e-15


@pytest.mark.parametrize(
    ("nu", "F", "n"),
    [
        ("1 - cos(h)", lambda h: h - mp.sin(h), 10**300),
        ("exp(-h^2/2)/sqrt(2*pi)", lambda h: mp.ncdf(h) - 0.5, 1000),
        ("1/sqrt(h*(1 - h))", lambda h: 2 * mp.asin(mp.sqrt(h)), 50),
        ("exp(-1/h)", lambda h: mp.gammainc(-1, 1 / h), 10**300),
        ("min(h, 1/64)", lambda h: h / 64 - 1 / 8192, 1000),
        ("1 + 9*(h < 1/64)", lambda h: h + 9 / 64, 1000),
        ("sqrt(log(1/h))", lambda h: mp.gammainc(1.5, -mp.log(h)), 10**6),
        ("1/(h*(1 + log(h)^2))", lambda h: mp.acot(-mp.log(h)), 10**6),
        ("1/(h*log(1/h)*(1 + log(log(1/h)))^2)", lambda h: 1 / (1 + mp.log(-mp.log(h))), 10**6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_root_by_quadrature(nu, F, n):
    root = pointwise_rate("h", nu=nu).bandwidth_at(n)
    with mp.workdps(200):
        below, above = (root * (1 + mp.mpf(x)) for x in (-1e-13, 1e-13))
        assert 2 * n * F(below) * below**2 < 1 < 2 * n * F(above) * above**2


def test_symbols_need_values_that_fit():
    found = pointwise_rate("r*h", nu="h^beta")
    assert float(found.rate_at(500, r=1, beta=0)) == pytest.approx(0.1)
    with pytest.raises(FormulaError, match="beta=1, r=1"):
        found.bandwidth_at(500)
    with pytest.raises(CannotDerive, match="not integrable"):
        found.bandwidth_at(500, r=1, beta=-2)


@pytest.mark.parametrize("n", [0, -5, math.nan, math.inf, "many"])
def test_bad_sample_size(n):
    with pytest.raises(FormulaError, match=f"n must be a .*number, got {n!r}"):
        pointwise_rate("h", nu=1).bandwidth_at(n)


@pytest.mark.parametrize(
    ("nu", "expected"),
    [
        ("1 - cos(h)", lambda L, h: mp.log(2 * h * mp.sin(h / 2) ** 2)),
        (
            "(1 - cos(h))/h^3/log(e/h)^2",
            lambda L, h: mp.log(2 * (mp.sin(h / 2) / h / (1 + L)) ** 2),
        ),
        ("1 - cos(h) + h^3", lambda L, h: mp.log(h * (2 * mp.sin(h / 2) ** 2 + h**3))),
        ("log(1 + h)", lambda L, h: mp.log(h * mp.log1p(h))),
        ("1/(h*log(1/h)^2)", lambda L, h: -2 * mp.log(L)),
        ("exp(-1/h)", lambda L, h: -L - 1 / h),
        ("exp(-1/h) + h^5", lambda L, h: mp.log(h**6 + (h * mp.exp(-1 / h) if L < 20 else 0))),
        ("1/sqrt(1 - h)", lambda L, h: -L - mp.log(-mp.expm1(-L)) / 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_log_density(nu, expected):
    function = log_density(nu)
    for L in (1e-9, 0.3, 1, 2.5, 9, 18, 37, 90, 230, 700, 760, 5e3, 1e7, 1e40, 1e300):
        with mp.workdps(40):
            truth = float(expected(mp.mpf(L), mp.exp(-mp.mpf(L))))
        assert function(L) == pytest.approx(truth, rel=1e-13, abs=1e-13)


def test_log_density_where_there_is_none():
    assert log_density("1 - h")(0) == log_density("h < 0.5")(0.1) == log_density(0)(3) == -math.inf
    assert math.isnan(log_density("log(1/h) - 1")(0.5))
    assert math.isnan(log_density("sqrt(0.5 - h)")(0.1))
