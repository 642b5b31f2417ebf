import math
import pickle

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import ratecheck as rc
from ratecheck import Model
from ratecheck.problems.regression.targets import read_target

UNLIKELY = 1e-6  # the false-alarm rate of each test of a distribution


@pytest.mark.parametrize(
    ("model", "target", "truth", "tolerance"),
    [
        (Model("1 + x"), "E[m^2]", 7 / 3, 1e-7),
        (Model("x", design="1 + 2*x"), "E[m]", 7 / 12, 1e-7),
        (Model("x", design="x*(1 - x)"), "E[m^2]", 3 / 10, 1e-5),
        (Model("sqrt(abs(x - 0.5))"), "E[m]", math.sqrt(2) / 3, 1e-7),
        (Model("x^2"), "P(m > 0.5)", 1 - math.sqrt(0.5), 1e-6),
        (Model("0.5"), "P(m > 0.5)", 0, 0),
        (Model("x1*x2", d=2), "P(m > 0.5)", 0.5 + 0.5 * math.log(0.5), 2e-5),
        (Model("x1 + x2 + x3", d=3), "E[exp(m)]", (math.e - 1) ** 3, 1e-6),
        (Model(lambda X: X.sum(axis=1), d=12), "E[m^2]", 37, 1e-5),
        (Model("abs(x)", nu="h^2"), "E[m]", 3 / 4, 1e-5),
        (Model("x", sigma=0.5), "sigma^2", 0.25, 0),
        (Model("x1 - 2*x2", d=2, x0=(0.5, 1)), "m(x0)", -1.5, 0),
    ],
)
def test_a_model_knows_its_truth(model, target, truth, tolerance):
    assert model.truth(target) == pytest.approx(truth, abs=tolerance)


@pytest.mark.parametrize(
    "case",
    [
        lambda t: (Model("x"), f"P(m > {t})", 1 - t),
        lambda t: (Model("x1", d=3), f"P(m > {t})", 1 - t),
        lambda t: (Model(f"x*(x > {t})"), "E[m]", (1 - t**2) / 2),
        lambda t: (Model("x1*x2", d=2), f"P(m > {t})", 1 - t + t * math.log(t)),
    ],
)
def test_the_error_of_a_truth_is_honest_at_a_jump(case):
    for t in (0.54, 0.13, 0.31, 0.77, 0.9):
        model, target, exact = case(t)
        truth = read_target(target).truth(model)
        assert abs(truth.value - exact) <= 3 * truth.error < 0.01


def test_an_event_too_rare_to_be_seen_is_within_the_error():
    assert read_target("P(m > 0.999999)").truth(Model("x")).error > 1e-6


def test_a_truth_at_a_jump_is_refined():
    assert Model("x").truth("P(m > 0.54)") == pytest.approx(0.46, abs=1e-7)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("3", lambda x: 3 + 0 * x),
        ("x", lambda x: x),
        ("x^5 - x^1.5 + x^-1 + 2^x", lambda x: x**5 - x**1.5 + 1 / x + 2**x),
        ("max(x, 0.4) - min(x, 0.2, x^2)", lambda x: np.maximum(x, 0.4) - np.minimum(0.2, x**2)),
        ("x*(x > 0.3) + (0.2 < x <= 0.6)", lambda x: x * (x > 0.3) + ((x > 0.2) & (x <= 0.6))),
        ("erf(x) + tanh(pi*x) + e", lambda x: special.erf(x) + np.tanh(np.pi * x) + np.e),
        (sp.cos(sp.Symbol("x")) / 3 + 0.25, lambda x: np.cos(x) / 3 + 0.25),
    ],
)
def test_a_formula_gives_the_same_values_as_numpy(formula, expected):
    x = np.linspace(0.01, 1, 50)
    model = pickle.loads(pickle.dumps(Model(formula)))
    np.testing.assert_allclose(model.regression(x), expected(x), rtol=1e-13)


@pytest.mark.parametrize(
    ("noise", "skewness"), [("gaussian", 0), ("bounded", 0), ("skewed", 1.06), ("heavy", None)]
)
def test_noise_has_mean_zero_and_the_stated_variance(noise, skewness):
    _, y = Model("2", sigma=3, noise=noise).sample(400_000, rng=1)
    assert y.mean() == pytest.approx(2, abs=5 * 3 / math.sqrt(len(y)))
    assert y.var() == pytest.approx(9, rel=0.03)
    if skewness is None:
        assert stats.kurtosis(y) > 2
    else:
        assert stats.skew(y) == pytest.approx(skewness, abs=0.03)


def test_each_coordinate_follows_its_own_density():
    X, _ = Model("0", d=2, design=("1 + 2*x", "uniform")).sample(50_000, rng=2)
    assert stats.kstest(X[:, 0], lambda x: (x + x**2) / 2).pvalue > UNLIKELY
    assert stats.kstest(X[:, 1], "uniform").pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("nu", "mass_within"),
    [
        ("h^3", lambda h: h**4),
        ("h^(-0.9)", lambda h: h**0.1),
        ("h*log(1/h)", lambda h: h**2 * (1 - 2 * np.log(h))),
        ("1 - cos(h)", lambda h: (h - np.sin(h)) / (1 - np.sin(1))),
        ("exp(-1/h)", lambda h: h * special.expn(2, 1 / h) / special.expn(2, 1)),
    ],
)
def test_distances_from_x0_follow_nu(nu, mass_within):
    X, _ = Model("0", nu=nu).sample(50_000, rng=3)
    assert stats.kstest(np.abs(X[:, 0]), mass_within).pvalue > UNLIKELY
    assert stats.binomtest(int((X > 0).sum()), len(X)).pvalue > UNLIKELY


def test_an_exploding_design_keeps_its_precision_next_to_x0():
    X, _ = Model("0", nu="1/(h*log(1/h)^2)").sample(200_000, rng=4)
    for depth in (2, 10, 100, 700):  # the mass within exp(-depth) is 1/depth
        nearer = int((np.abs(X) < math.exp(-depth)).sum())
        assert stats.binomtest(nearer, len(X), 1 / depth).pvalue > UNLIKELY


@pytest.mark.parametrize("mass", [1e-3, 1e-30, 1e-290])
def test_quantiles_are_accurate_far_below_any_full_sample(mass):
    (h,) = Model("0", nu=(0, "exp(-1/h)")).covariates.beside(0, np.array([mass]))[0]
    tail, _ = integrate.quad(lambda u: math.exp(-u) / (u + 1 / h) ** 2, 0, np.inf)
    log_mass = -1 / h + math.log(tail / special.expn(2, 1))
    assert log_mass == pytest.approx(math.log(mass), abs=2e-3)


def test_the_two_sides_of_x0_may_differ():
    X, _ = Model("0", nu=("h", "1")).sample(50_000, rng=5)
    cdf = lambda x: np.where(x < 0, (1 - x**2) / 3, (1 + 2 * x) / 3)  # noqa: E731
    assert stats.kstest(X[:, 0], cdf).pvalue > UNLIKELY
    assert Model("0", nu=(0, "h")).sample(1000, rng=5)[0].min() >= 0


@settings(max_examples=25)
@given(rc.models(d=st.integers(1, 3), s=st.sampled_from([0.5, 1, 2.5])) | rc.models(nu=("h", 1)))
def test_a_repr_rebuilds_the_model(model):
    rebuilt = eval(repr(model), {"Model": Model})
    assert rebuilt == model
    np.testing.assert_array_equal(rebuilt.sample(20, rng=0)[1], model.sample(20, rng=0)[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"m": "x3", "d": 2}, "uses x3, but it may use only x1, x2"),
        ({"m": "x", "d": 0}, "d must be a whole number from 1 to 50, got 0"),
        ({"m": "x", "sigma": -1}, "sigma must be .* got -1"),
        ({"m": "x", "sigma": float("nan")}, "sigma must be .* got nan"),
        ({"m": "x", "noise": "normal"}, "'gaussian'.*got 'normal'"),
        ({"m": "1e300*1e300*x"}, "m must be finite"),
        ({"m": "log(x - 0.5)"}, "m must be finite"),
        ({"m": "x", "design": "x - 0.5"}, "finite and positive"),
        ({"m": "x", "design": ["1", "1"]}, "design needs one entry or 1"),
        ({"m": "x", "nu": "1/h"}, "integrable"),
        ({"m": "x", "nu": "h", "x0": 0.5}, "around x0 = 0"),
        ({"m": "x", "nu": 0}, "both sides"),
        ({"m": lambda X: X.sum()}, "one value for each row"),
        ({"m": "__import__('os').getcwd()"}, "'_' has no meaning in a formula"),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        Model(**arguments)


def test_a_target_outside_its_domain_is_refused():
    with pytest.raises(ValueError, match="not finite at m = -"):
        Model("x - 0.5").truth("E[log(m)]")
