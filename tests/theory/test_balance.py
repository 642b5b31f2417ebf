import pytest
import sympy as sp

from theory import CannotDerive, FormulaError, balance, parse, symbol

n, s, d = map(symbol, "nsd")


@pytest.mark.parametrize(
    ("bound", "over", "optimum", "rate"),
    [
        ("1/sqrt(n*h^3) + h^2 + 1/(n*h^3)", "h", "n^(-1/7)", "n^(-2/7)"),
        ("k^(-1/2) + (k/n)^(s/d)", "k", "n^(2*s/(d + 2*s))", "n^(-s/(d + 2*s))"),
        ("h + sqrt(log(1/h)/(n*h))", "h", "(log(n)/n)^(1/3)", "(log(n)/n)^(1/3)"),
        ("sqrt(h^4 + 1/(n*h))", "h", "n^(-1/5)", "n^(-2/5)"),
        ("max(h, 1/(n*h))", "h", "n^(-1/2)", "n^(-1/2)"),
        ("λ^2 + 1/(n*sqrt(λ))", "λ", "n^(-2/5)", "n^(-4/5)"),
        ("h^2 + log(1/h)/n", "h", "sqrt(log(n)/n)", "log(n)/n"),
        ("1/log(k) + k/n + k^3/n", "k", "n^(1/3)/log(n)^(1/3)", "1/log(n)"),
        ("log(n/k)/k + (k/n)^2", "k", "(n^2*log(n))^(1/3)", "(log(n)/n)^(2/3)"),
        ("exp(-k) + k/n", "k", "log(n)", "log(n)/n"),
        ("h + 1/sqrt(n*h) + exp(-n*h)", "h", "n^(-1/3)", "n^(-1/3)"),
        ("h + 1/(n*h) + n^(-1/4)", "h", "n^(-1/2)", "n^(-1/4)"),
        ("k/n + 1/sqrt(n)", "k", "1", "n^(-1/2)"),
        ("h/n + 1/(n*h)", "h", "1", "1/n"),
        ("log(2*k)/n", "k", "1", "1/n"),
        ("min(h, 1) + 1/(n*h)", "h", "n^(-1/2)", "n^(-1/2)"),
        ("(λ/(1 + λ))^2 + 1/(sqrt(n)*λ) + λ/n", "λ", "n^(-1/6)", "n^(-1/3)"),
        ("k/(n*(k + 1)) + 1/k + k/n", "k", "sqrt(n)", "n^(-1/2)"),
    ],
)
def test_optimum_and_rate(bound, over, optimum, rate):
    found = balance(bound, over=over)
    assert (found.optimum, found.rate) == (parse(optimum), parse(rate))


def test_exponent_is_signed():
    assert balance("1/sqrt(n*h^3) + h^2 + 1/(n*h^3)", over="h").exponent == sp.Rational(-2, 7)


def test_constants_of_the_classical_bandwidth():
    found, C = balance("C*h^4 + sigma^2/(n*h)", over="h"), symbol("C")
    point = {C: 3, symbol("sigma"): 2, n: 1000}
    best = (4 / (4 * 3 * 1000)) ** 0.2
    assert float(found.minimiser.subs(point)) == pytest.approx(best)
    assert float(found.minimum.subs(point)) == pytest.approx(3 * best**4 + 4 / (1000 * best))
    assert "Assume C > 0" in found.explain()


def test_optimum_inside_an_exponential_attains_the_rate():
    found = balance("h^2 + exp(1/h^2)/n", over="h")
    bound = found.optimum**2 + sp.exp(1 / found.optimum**2) / n
    assert found.rate == 1 / sp.log(n)
    assert 1 < (bound / found.rate).evalf(subs={n: sp.Float("1e3000")}) < 3


def test_a_case_that_turns_on_an_irrational_number():
    exponent = balance("h^min(s, exp(-1)) + 1/(n*h)", over="h").exponent
    assert [float(exponent.subs(s, x)) for x in (0.25, 1)] == pytest.approx([-0.2, -0.26894142])


def test_cases_and_assumptions():
    bound = "n^(-1/2) + 1/k + (k/n)^(s/d)"
    exponent = balance(bound, over="k").exponent
    assert [exponent.subs({s: x, d: 2}) for x in (1, 2, 5)] == [-sp.S(1) / x for x in (3, 2, 2)]
    assert balance(bound, over="k", assume="s <= 1, d >= 1").exponent == -s / (d + s)
    assert balance(bound, over="k", assume=s > 2 * d).exponent == -sp.S.Half
    assert balance(bound, over="k", assume="d == 3*s").exponent == -sp.S(1) / 4


@pytest.mark.parametrize(
    ("bound", "over", "error", "reason"),
    [
        ("h^2 + 1/n", "h", CannotDerive, "no optimum"),
        ("1/k + 1/n", "k", CannotDerive, "no optimum"),
        ("(h - 2)^2 + 1/(n*h)", "h", CannotDerive, "may vanish at a fixed h"),
        ("h - 1/(n*h)", "h", CannotDerive, "not positive"),
        ("h + 1/(1 + n*h)", "h", CannotDerive, "matters at the optimum"),
        ("h + (2 + sin(n))/(n*h)", "h", CannotDerive, "oscillates"),
        ("h + 1/(n*h)", "k", CannotDerive, "does not depend on k"),
        ("h + 1/(n*h)", "n", FormulaError, "tuning parameter"),
    ],
)
def test_refusals_give_the_reason(bound, over, error, reason):
    with pytest.raises(error, match=reason):
        balance(bound, over=over)


def test_the_optimum_is_a_number_at_each_n():
    best = balance("C*h^s + 1/sqrt(n*h)", over="h")
    assert best.optimum_at(10**5, s=2) == pytest.approx(0.1)
    assert best.optimum_at(1e3, s=1) == pytest.approx(0.1)
    with pytest.raises(FormulaError, match="such as s=1"):
        best.optimum_at(1000)
    with pytest.raises(FormulaError, match="n must be positive, got -8"):
        best.optimum_at(-8, s=1)


def test_the_optimum_is_not_evaluated_outside_its_assumptions():
    best = balance("h^s + h + 1/(n*h)", over="h", assume="s < 1")
    with pytest.raises(FormulaError, match="break the assumption s < 1"):
        best.optimum_at(1000, s=2)


def test_an_unreadable_argument_is_named():
    with pytest.raises(FormulaError, match=r"^over: "):
        balance("h + 1/(n*h)", over=None)
    with pytest.raises(FormulaError, match=r"^the bound: "):
        balance("h +", over="h")


def test_a_maximum_of_numbers_that_agree_to_600_digits():
    found = balance("max(1e-300, sin(1e-300))*h + 1/(n*h)", over="h")
    assert found.exponent == -sp.S.Half


def test_a_term_that_falls_at_both_ends_is_balanced_at_the_better_one():
    found = balance("1/(n*h) + h + log(n)/log(1/h)^2", over="h")
    assert (str(found.optimum), str(found.rate)) == ("log(n)/n", "1/log(n)")
