"""The paper's examples with symbolic parameters, and designs beyond them."""

import pickle

import pytest
import sympy as sp
from mpmath import mp

from theory import CannotDerive, FormulaError, parse, pointwise_rate, symbol

n, h, s, r, sigma, c = map(symbol, ["n", "h", "s", "r", "sigma", "c"])
alpha, beta, gamma = map(symbol, ["alpha", "beta", "gamma"])
q = 1 + 2 * s + beta
POINTS = [
    dict(zip((n, s, r, sigma, c, alpha, beta, gamma, h), map(sp.Rational, row), strict=True))
    for row in (
        ("1e9", "0.7", "3", "0.2", "1.9", "2.3", "1.4", "-0.6", "0.01"),
        ("1e30", "0.3", "0.4", "5", "0.1", "1.2", "-0.5", "1.7", "0.2"),
    )
]


def same(found, expected):
    return all(abs(sp.N((found / expected).subs(point), 30) - 1) < 1e-25 for point in POINTS)


def test_regular_design():
    found = pointwise_rate("r*h^s", nu="c", sigma="sigma")
    assert same(found.rate, (sigma**2 / (2 * c * n)) ** (s / (1 + 2 * s)) * r ** (1 / (1 + 2 * s)))
    assert found.exponent == -s / (2 * s + 1)
    assert (found.s, found.beta, found.slow_omega, found.slow_nu) == (s, 0, r, c)


def test_power_log_design():
    found = pointwise_rate(
        "r*h^s*log(1/h)^gamma", F="h^(beta+1)*log(1/h)^alpha", sigma="sigma", assume="beta > -1"
    )
    t, kappa = sigma**2 / (2 * n * r**2), (gamma * (1 + beta) - s * alpha) / q
    assert same(found.rate, r * t ** (s / q) * (sp.log(n) / q) ** kappa)
    assert same(found.bandwidth, t ** (1 / q) * (sp.log(n) / q) ** (-(alpha + 2 * gamma) / q))
    assert same(found.slow_nu, (beta + 1) * sp.log(1 / h) ** alpha)
    assert same(
        found.equation.lhs.subs(h, found.closed_form), found.equation.rhs.subs(h, found.closed_form)
    )
    assert (found.theorem, found.hypothesis) == ("Theorem 1", True)


def test_logarithms_cancel_when_gamma_is_s_alpha():
    assert not pointwise_rate("h^s*log(1/h)^(s*alpha)", F="h*log(1/h)^alpha").rate.has(sp.log)


def test_exploding_design():
    found = pointwise_rate(
        "r*h^s*log(1/h)^gamma", nu="1/(h*log(1/h)^alpha)", sigma="sigma", assume="alpha > 1"
    )
    constant = sigma * sp.sqrt((alpha - 1) / 2) * (2 * s) ** ((1 - alpha) / 2)
    assert same(found.rate, constant * sp.log(n) ** ((alpha - 1) / 2) / sp.sqrt(n))
    assert (found.beta, found.hypothesis) == (-1, s <= 1)


def test_flat_design():
    found = pointwise_rate("r*h^s", nu="exp(-1/h^alpha)", assume=["alpha > 0", "s <= 1"])
    assert same(found.rate, r * sp.log(n) ** (-s / alpha))
    assert same(found.rho, h ** (alpha + 1) / alpha)
    assert (found.exponent, found.theorem, found.hypothesis) == (0, "Theorem 2", True)


@pytest.mark.parametrize(
    ("omega", "nu"), [("h^2", "1/(h*log(1/h)^2)"), ("h^2", "exp(-1/h)"), ("1/log(1/h)", 1)]
)
def test_says_when_no_theorem_applies(omega, nu):
    found = pointwise_rate(omega, nu=nu)
    assert found.theorem is None
    assert "outside the hypotheses" in found.explain()


@pytest.mark.parametrize(("power", "degree"), [(0.5, 0), (1, 0), (1.5, 1), (2, 1), (3, 2)])
def test_degree_is_strictly_below_s(power, degree):
    assert pointwise_rate(f"h^{power}", nu=1).degree == degree


def test_dominant_term_depends_on_s():
    found = pointwise_rate("h^s + h^2", nu=1)
    for value in map(sp.Rational, ("1/2", "2", "7")):
        assert found.exponent.subs(s, value) == -min(value, 2) / (2 * min(value, 2) + sp.S.One)
    assert same(found.rate.subs(s, 2), 2 * (8 * n) ** sp.Rational(-2, 5))
    assert pointwise_rate("h^s + h^2", nu=1, assume="s < 1").exponent == -s / (2 * s + 1)


def test_values_without_an_answer_are_left_out_and_explained():
    found = pointwise_rate("h", nu="h^beta")
    assert (found.exponent.subs(beta, 1), found.exponent.subs(beta, -2)) == (-sp.S(1) / 4, sp.nan)
    assert "If beta < -1, there is no answer" in found.explain()


def test_own_symbols_bring_their_signs():
    own_h, own_beta = sp.Symbol("h"), sp.Symbol("beta", positive=True)
    assert pointwise_rate(own_h, nu=own_h**own_beta).exponent == -1 / (beta + 3)


def test_normal_density_needs_no_cases():
    found = pointwise_rate("h", nu="exp(-(h - c)^2/(2*alpha^2))", assume="alpha > 0")
    assert not found.rate.has(sp.Piecewise)
    assert same(found.rate, (2 * n * sp.exp(-(c**2) / (2 * alpha**2))) ** sp.Rational(-1, 3))


def test_the_heavier_side_sets_the_rate():
    found = pointwise_rate("h", nu=("h^alpha", "h^beta"), assume="alpha > -1, beta > -1")
    assert found.beta.subs({alpha: 2, beta: 1}) == found.beta.subs({alpha: 1, beta: 2}) == 1
    assert pointwise_rate("h", nu=(0, 1)).bandwidth == n ** sp.Rational(-1, 3)
    assert float(pointwise_rate("h", F=("h", "3*h")).bandwidth_at(2000)) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("nu", "bandwidth"),
    [
        ("1 - cos(h)", "(3/n)^(1/5)"),
        ("h - sin(h)", "(12/n)^(1/6)"),
        ("30*h^2*(1 - h)^2", "(20*n)^(-1/5)"),
        ("h^h", "(2*n)^(-1/3)"),
        ("min(h, 0.01)", "n^(-1/4)"),
        ("1 + h*sin(1/h)", "(2*n)^(-1/3)"),
        ("erfc(1/h)", "log(n)^(-1/2)"),
        ("exp(-exp(1/h))", "1/log(log(n))"),
        ("exp(-log(1/h)^2)", "exp(3/2 - sqrt(log(n)))"),
        ("exp(sqrt(log(1/h)))", "(2*n)^(-1/3) * exp(-sqrt(log(n)/27) - 1/18)"),
        ("1/(h*log(1/h)*log(log(1/h))^2)", "sqrt(log(log(n))/(2*n))"),
    ],
)
def test_equivalents_beyond_the_paper(nu, bandwidth):
    assert same(pointwise_rate("h", nu=nu).bandwidth, parse(bandwidth))


def test_decimal_exponents():
    found = pointwise_rate("h^0.73", F="h^1.37")
    assert found.exponent == sp.Rational(-73, 283)
    assert mp.nstr(found.bandwidth_at(1000), 11) == "0.068164508161"


@pytest.mark.parametrize(
    ("omega", "options", "error", "reason"),
    [
        ("h", {"nu": "2 + sin(1/h)"}, CannotDerive, "oscillates"),
        ("h", {"nu": "1/h"}, CannotDerive, "not integrable"),
        ("h", {"nu": "1/(h*log(1/h)*log(log(1/h)))"}, CannotDerive, "not integrable"),
        ("h", {"nu": "log(h)"}, CannotDerive, "is negative near 0"),
        ("h", {"nu": "h > 0.1"}, CannotDerive, "zero near 0"),
        ("h", {"nu": "sin(h)^2 + cos(h)^2 - 1"}, CannotDerive, "no leading term was found"),
        ("h", {"F": "1 + h"}, CannotDerive, "does not tend to 0"),
        ("1/h", {"nu": 1}, CannotDerive, "does not tend to 0"),
        ("1/log(1/h)", {"F": "1/log(1/h)"}, CannotDerive, "do not determine"),
        ("h^((a + b + c)^99 + 1)", {"nu": 1}, CannotDerive, "too intricate"),
        ("h", {"nu": "Gamma(1e7 + h)"}, CannotDerive, "limited to 1000"),
        ("h", {"nu": "erfc(1e300 + h)"}, CannotDerive, "limited to 1000"),
        ("h", {}, FormulaError, "either nu"),
        ("h", {"nu": 1, "F": "h"}, FormulaError, "either nu"),
        ("h", {"nu": "x^2"}, FormulaError, "write nu in h"),
        ("h", {"nu": 1, "sigma": 0}, FormulaError, "sigma must be a positive constant, got 0"),
        ("h", {"nu": "h^beta", "assume": "beta > 1, beta < 0"}, FormulaError, "cannot all hold"),
        ("h", {"nu": "h^beta", "assume": "beta"}, FormulaError, "comparison"),
        ('__import__("os").getcwd()', {"nu": 1}, FormulaError, "no meaning"),
    ],
)
def test_refusals_give_the_reason(omega, options, error, reason):
    with pytest.raises(error, match=reason):
        pointwise_rate(omega, **options)


def test_working_in_text_and_latex():
    found = pointwise_rate("r*h^s", nu="h^beta", assume="beta > -1")
    assert "h_n = ((beta + 1)/(2*n*r^2))^(1/(beta + 2*s + 1))" in found.explain()
    latex = found._repr_latex_()
    assert r"\omega(h_n) \sim" in latex
    assert latex.count("{") == latex.count("}")


def test_result_survives_pickling():
    found = pointwise_rate("h", nu="h")
    assert found.bandwidth_at(100) == pickle.loads(pickle.dumps(found)).bandwidth_at(100)
