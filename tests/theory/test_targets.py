import itertools

import pytest
import sympy as sp

from theory import CannotDerive, FormulaError, functional_rate, read_target, symbol, target_rate

n, m = symbol("n"), symbol("m")
half = sp.S.Half


def textbook(target, d, s, margin):
    """Return the power of n in the rate apart from the root-n floor, and in k."""
    capped = min(s, sp.S(2))
    return {
        "E[m]": (half, 0),
        "E[m^2]": (min(s, sp.S.One) / d, 0),
        "sigma^2": (min(s, sp.S.One) / d, 0),
        "E[exp(m)]": (capped / (capped + d),) * 2,
        "E[abs(m)]": (capped / (2 * capped + d), 2 * capped / (2 * capped + d)),
        "P(m > 0.5)": (capped * margin / (2 * capped + d), 2 * capped / (2 * capped + d)),
    }[target]


@pytest.mark.parametrize(
    "target", ["E[m]", "E[m^2]", "sigma^2", "E[exp(m)]", "E[abs(m)]", "P(m > 0.5)"]
)
def test_default_rates_with_numbers_and_with_symbols(target):
    general = target_rate(target, d="d", s="s", margin="alpha")
    for d, s, margin in itertools.product((1, 3), ("0.73", "2", "3"), ("0.5", "4")):
        values = (d, sp.Rational(s), sp.Rational(margin))
        power, neighbours = textbook(target, *values)
        rate = n**-half + (0 if target == "E[m]" else n**-power)
        found = target_rate(target, d=d, s=float(s), margin=float(margin))
        expected = [rate, -min(power, half), n**neighbours]
        assert [found.rate, found.exponent, found.k] == expected
        point = dict(zip(map(symbol, ("d", "s", "alpha")), values, strict=True))
        assert [x.subs(point) for x in (general.rate, general.exponent, general.k)] == expected


@pytest.mark.parametrize(
    ("target", "size"), [("m(x0)", n), ("L2", n), ("sup", n / sp.log(n))], ids=str
)
def test_curve_rates(target, size):
    found = target_rate(target, d=3, s=4)
    for value, power in ((found.rate, -4), (found.bandwidth, -1), (found.k / n, -3)):
        ratio = value / size ** sp.Rational(power, 11)
        assert float(ratio.subs(n, 10**6)) == pytest.approx(1)
    assert found.exponent == sp.Rational(-4, 11)


@pytest.mark.parametrize(
    ("target", "power"),
    [
        ("Var(m)", lambda d, s, margin: min(half, sp.S.One / d)),
        ("R^2", lambda d, s, margin: min(half, sp.S.One / d)),
        ("m'(x0)", lambda d, s, margin: (s - 1) / (2 * s + d)),
        ("excess risk", lambda d, s, margin: s * (1 + margin) / (2 * s + d)),
        ("entropy", lambda d, s, margin: min(half, min(s, sp.S(2)) / (min(s, 2) + d))),
        ("ATE", lambda d, s, margin: min(half, 2 * s / (2 * s + d))),
    ],
)
def test_rates_that_follow_from_others(target, power):
    general = target_rate(target, d="d", s="s", margin="alpha")
    for values in itertools.product((1, 7), (sp.Rational(3, 2), sp.S(3)), (half, 2)):
        found = target_rate(target, **dict(zip(("d", "s", "margin"), values, strict=True)))
        point = dict(zip(map(symbol, ("d", "s", "alpha")), values, strict=True))
        assert found.exponent == general.exponent.subs(point) == -power(*values)
        slope = sp.log(found.rate.subs(n, 1e300)) / sp.log(1e300)
        assert float(slope) == pytest.approx(float(found.exponent), abs=0.002)
        assert "Minimise" in found.explain()


def test_a_lipschitz_curve_has_no_rate_for_its_derivative():
    with pytest.raises(CannotDerive, match="got s = 1; pass s=2"):
        target_rate("m'(x0)")


@pytest.mark.parametrize(
    ("g", "kind", "breaks"),
    [
        ("3*m - 1", "linear", ()),
        ("(m + 1)^2 - m^2", "linear", ()),
        ("max(m, 0) - max(-m, 0)", "linear", ()),
        ("abs(m)^2", "polynomial", ()),
        ("1/(1 + exp(-m))", "smooth", ()),
        ("max(m, 0)^2", "smooth", ()),
        ("abs(m)^3", "smooth", ()),
        ("Piecewise((m^2/2, abs(m) <= 1), (abs(m) - 1/2, True))", "smooth", ()),
        ("abs(m)^1.5", "kinked", (0,)),
        ("sqrt(m^2)", "kinked", (0,)),
        ("sqrt(m^2 - 2*m + 1)", "kinked", (1,)),
        ("m*(m > 0)", "kinked", (0,)),
        ("||m| - 1|", "kinked", (-1, 0, 1)),
        ("min(max(m, 0), 1)", "kinked", (0, 1)),
        ("sign(m)", "indicator", (0,)),
        ("Heaviside(m - 0.5) + abs(m)", "indicator", (0, half)),
        ("m^2 > 2", "indicator", (-sp.sqrt(2), sp.sqrt(2))),
        ("exp(m) > 2", "indicator", (sp.log(2),)),
        ("m > t", "indicator", (symbol("t"),)),
    ],
)
def test_shape(g, kind, breaks):
    found = functional_rate(g, d=1)
    assert (found.kind, found.breaks, found.domain) == (kind, breaks, sp.S.Reals)


@pytest.mark.parametrize(
    ("g", "domain"),
    [
        ("log(m)", sp.Interval.open(0, sp.oo)),
        ("sqrt(m)", sp.Interval.open(0, sp.oo)),
        ("log(m/(1 - m))", sp.Interval.open(0, 1)),
        ("1/m", sp.S.Reals - {0}),
        ("1/m > 2", sp.S.Reals - {0}),
    ],
)
def test_domain(g, domain):
    assert functional_rate(g, d=1).domain == domain


def test_a_wide_margin_does_not_hide_the_smooth_part():
    exponents = [functional_rate(g, d=4, margin=3).exponent for g in ("m > 1", "exp(m)*(m > 1)")]
    assert exponents == [-half, functional_rate("exp(m)", d=4).exponent]


def test_a_moment_takes_one_neighbour_for_each_further_factor():
    assert functional_rate("m^4 - m", d=2).k == 3


@pytest.mark.parametrize(
    ("g", "options", "error", "reason"),
    [
        ("sqrt(abs(m))", {}, CannotDerive, "slope is infinite at m = 0"),
        ("floor(m)", {}, CannotDerive, "infinitely often"),
        ("abs(sin(m))", {}, CannotDerive, "infinitely often"),
        ("m == 0", {}, CannotDerive, "single point"),
        ("exp(m) > m + 2", {}, CannotDerive, "cannot find exactly"),
        ("abs(m^3 - m - 1e-300)", {}, CannotDerive, "at most 30 digits"),
        ("a < m < b", {}, CannotDerive, "give a, b a value"),
        ("sqrt(-1 - m^2)", {}, ValueError, "not real"),
        ("x^2", {}, FormulaError, "formula in m"),
        ("m", {"d": 1.5}, FormulaError, "whole number"),
        ("m", {"s": 0}, FormulaError, "s must be positive"),
    ],
)
def test_refusals_give_the_reason(g, options, error, reason):
    with pytest.raises(error, match=reason):
        functional_rate(g, **{"d": 1} | options)


@pytest.mark.parametrize(
    ("text", "name", "g"),
    [
        ("E[m**2]", "functional", m**2),
        (" e ( M(X)² ) ", "functional", m**2),
        ("P(m(X) > 0.5)", "functional", sp.Piecewise((1, m > half), (0, True))),
        ("E[min(m, 1)]", "functional", sp.Min(m, 1)),
        *[(text, "sigma^2", None) for text in ("sigma2", "σ²", "Sigma ** 2")],
        *[(text, "m(x0)", None) for text in ("m(x_0)", "m(x₀)")],
        *[(text, "m'(x0)", None) for text in ("m'(x_0)", "m′(x₀)")],
        *[(text, "Var(m)", None) for text in ("var(m(X))", "Var[m]")],
        ("R²", "R^2", None),
        ("l2", "L2", None),
        ("SUP", "sup", None),
    ],
)
def test_reads_targets(text, name, g):
    target = read_target(text)
    assert (target.name, target.g, target.text) == (name, g, text.strip())


@pytest.mark.parametrize("text", ["m^2", "E[m]^2", "E[m] + E[m]", "E[y]", "P(m)", "", None])
def test_bad_target_lists_the_good_ones(text):
    with pytest.raises(FormulaError, match="the targets are"):
        read_target(text)
