import contextlib
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from tests.theory.fuzzing import formulas, token_soup
from theory import FormulaError, as_number, parse, symbol

h, m, n, x1, beta, gamma, sigma = map(symbol, ["h", "m", "n", "x1", "beta", "gamma", "sigma"])
half = sp.S.Half


def indicator(condition):
    return sp.Piecewise((1, condition), (0, True))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("h^0.73", h ** sp.Rational(73, 100)),
        ("-h^2 + 2^3**2", 512 - h**2),
        ("n^-1/2", 1 / (2 * n)),
        ("n^{−1/2}", 1 / sp.sqrt(n)),
        ("\ufeff σ² × x₁\n", sigma**2 * x1),
        ("√n · n⁻¹", 1 / sp.sqrt(n)),
        ("beta + gamma + N + λ", beta + gamma + symbol("N") + symbol("lambda")),
        ("np.exp(-1/h) * ln(e)", sp.exp(-1 / h)),
        ("||m| - 1|", abs(abs(m) - 1)),
        ("max(m - 1, 0) + sin(2*m + 1)", sp.Max(m - 1, 0) + sp.sin(2 * m + 1)),
        ("m ≥ 0.5", m >= half),
        ("m > 0 & m < 1", (m > 0) & (m < 1)),
        ("|m| > 1 || m == 0", (abs(m) > 1) | sp.Eq(m, 0)),
        ("m*(m > 0)", m * indicator(m > 0)),
        ("1{m > 0}", indicator(m > 0)),
        ("m if m > 0 else 0", sp.Piecewise((m, m > 0), (0, True))),
        ("Piecewise((m, m > 0), (0, True))", sp.Piecewise((m, m > 0), (0, True))),
        ("+".join(["m"] * 2000), 2000 * m),
        (0.1, sp.Rational(1, 10)),
        (np.float32(0.25), half**2),
        (Fraction(-2, 3), sp.Rational(-2, 3)),
        (sp.Symbol("h") ** 0.73, h ** sp.Rational(73, 100)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_reads_what_people_type(formula, expected):
    assert parse(formula) == expected


def test_symbol_and_as_number_agree_with_parse():
    assert symbol("σ") == parse("σ")
    assert as_number("m > 0") == as_number(m > 0) == indicator(m > 0)
    assert as_number(0.5) == half


@pytest.mark.parametrize("function", [symbol, as_number])
@pytest.mark.parametrize("argument", [None, [1], ""])
def test_symbol_and_as_number_name_a_bad_argument(function, argument):
    with pytest.raises(FormulaError) as refusal:
        function(argument)
    assert repr(argument) in str(refusal.value)


def test_chained_comparison():
    between = parse("0 < m <= 1")
    assert [bool(between.subs(m, x)) for x in (0, half, 1, 2)] == [False, True, True, False]


def test_long_decimal_power_of_a_number_does_not_stall():
    value = parse("(0.35*h)^0.7312345678").subs(h, 1)
    assert float(value) == pytest.approx(0.35**0.7312345678, rel=1e-15)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("9^9^9^9", "limit is 1000"),
        ("exp(exp(exp(9)))", "limit is 1000"),
        ("(h^1000)^1000", "limit is 1000"),
        ("(10^999)^999", "1000 digits"),
        ("1e99999", "1000 digits"),
        ("h+" * 2001, "limit is 4000"),
        ("sin(" * 40 + "h" + ")" * 40, "nests more than 32 deep"),
        ("(" * 300 + "h" + ")" * 300, "nests more than 32 deep"),
        ("-" * 3000 + "h", "nests more than 32 deep"),
        ("2h", r"2\*h"),
        ("log n", r"log\(n\)"),
        ("gamma(1 + beta)", "gamma is a symbol"),
        ("foo(h)", "not a known function"),
        ("h^0,5", "decimals as 0.5"),
        ("(h", r"a closing '\)' is missing"),
        ("m = x", "right-hand side"),
        ("", "incomplete"),
        ("1/0", "divides by zero"),
        ("sqrt(-2)", "not real"),
        ("h.__class__", "no meaning"),
        (float("nan"), "not a real number"),
        (None, "a formula is text"),
        (sp.Function("f")(h), "not an explicit formula"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_give_the_reason(formula, reason):
    with pytest.raises(FormulaError, match=reason):
        parse(formula)


def test_text_is_never_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in ('__import__("os").mkdir("ran")', 'open("ran", "w")', "exec(h)", "exit()"):
        with pytest.raises(FormulaError, match=r"has no meaning|is not a known function"):
            parse(text)
    assert not list(tmp_path.iterdir())


def test_unknown_variable_is_named_beside_the_allowed_ones():
    with pytest.raises(FormulaError, match="uses x3, but it may use only x1, x2"):
        parse("x1 + x3", variables=["x1", "x2"])


@given(st.text() | token_soup() | formulas(["h", "m"]))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(FormulaError):
        assert isinstance(parse(text), sp.Basic)
