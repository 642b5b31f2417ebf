import math
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ratecheck as rc
from ratecheck.problems.arguments import Request
from ratecheck.problems.regression.targets import read_target

dimensions, smoothness = st.integers(1, 4), st.sampled_from([0.5, 1, 1.5, 2, 3])
few = settings(max_examples=20)


def adapt(model, target):
    return model.adapted_to(read_target(target))


def gather(strategy, seed):
    return [scenario.source for scenario in Request("E[m]", strategy).scenarios(seed)]


def values_of(model, target):
    fitted = adapt(model, target)
    return fitted, fitted.regression(fitted.sample(20_000, rng=0)[0])


@few
@given(rc.models(d=dimensions, s=smoothness))
def test_a_function_depends_on_every_coordinate(model):
    X = np.random.default_rng(0).random((200, model.d))
    for axis in range(model.d):
        moved = X.copy()
        moved[:, axis] = X[::-1, axis]
        assert np.std(model.regression(moved) - model.regression(X)) > 0.02


@few
@given(rc.models(s=smoothness) | rc.models(s=smoothness, nu="h"))
def test_a_function_is_within_its_modulus_of_its_taylor_polynomial(model):
    x, x0 = sp.Symbol("x", real=True), float(model.point[0])
    m = sp.sympify(model.m, {"x": x, "abs": sp.Abs}, rational=True)
    t = sp.Symbol("t", positive=True)
    right = m.subs(x, sp.nsimplify(x0) + t)
    taylor = [
        float(right.diff(t, j).subs(t, 0)) / math.factorial(j) for j in range(math.ceil(model.s))
    ]
    offsets = np.linspace(-0.37, 0.37, 401)
    remainder = model.regression(x0 + offsets) - np.polyval(taylor[::-1], offsets)
    assert (np.abs(remainder) <= model.modulus(np.abs(offsets)) + 1e-12).all()


@few
@given(rc.models(s=0.5, nu="h", omega=rc.moduli(0.5)))
def test_a_function_with_a_given_modulus_attains_it(model):
    h = np.array([1e-2, 1e-5, 1e-9])
    changes = np.abs([model.regression(side * h) - model.regression(0.0) for side in (-1, 1)])
    np.testing.assert_allclose(changes.max(axis=0), model.modulus(h), rtol=1e-6)


@settings(max_examples=8)
@given(rc.models(nu=rc.design_shapes()))
def test_at_a_point_the_truth_is_away_from_zero(model):
    assert abs(adapt(model, "m(x0)").truth("m(x0)")) >= 1


SHELF = rc.Model("2*sign(x - 0.43)*abs(x - 0.43)^1.5 - 0.5*(x - 0.43)", s=1.5, adaptable=True)
CLIFF = rc.Model("3*sign(x - 0.5)*abs(x - 0.5)^0.5 - 0.5625*x", s=0.5, adaptable=True)


@few
@given(rc.models(d=dimensions, s=smoothness), st.sampled_from([0.5, -7]))
@example(SHELF, 0.5)
@example(CLIFF, 0.5)
def test_m_meets_a_threshold_with_a_margin(model, threshold):
    _, m = values_of(model, f"P(m > {threshold})")
    distance = np.abs(m - threshold) / m.std()
    assert np.mean(distance < 0.3) > 0.02
    assert all(np.mean(distance < width) < 4 * width for width in (0.02, 0.05, 0.2))


def test_a_threshold_is_kept_off_the_level_of_a_saddle():
    saddle = rc.Model("(x1 - 0.5)*(x2 - 0.5)", d=2, s=2, adaptable=True)
    fitted, m = values_of(saddle, "P(m > 0)")
    assert abs(fitted.regression([0.5, 0.5])[0]) > m.std() / 8


@few
@given(rc.models(s=0.5, margin=2))
def test_a_larger_margin_thins_the_mass_near_the_threshold(model):
    _, m = values_of(model, "P(m > 0)")
    near, nearer = (np.mean(np.abs(m) < width * np.abs(m).mean()) for width in (0.6, 0.3))
    assert 2.5 < near / nearer < 6.5


@few
@given(rc.models(d=dimensions), st.sampled_from([("log(m)", 0, 9), ("log(m/(1 - m))", 0, 1)]))
def test_even_the_responses_stay_in_the_domain_of_g(model, case):
    g, low, high = case
    _, y = values_of(model, f"E[{g}]")[0].sample(20_000, rng=0)
    assert low < y.min() < y.max() < high


@few
@given(rc.models())
@example(rc.Model("1 - 2*(x - 0.43)^2 + 0.5*(x - 0.43)", adaptable=True))
def test_a_rapidly_bending_g_gets_a_gentle_model(model):
    fitted, m = values_of(model, "E[sin(20*m)]")
    assert 20 * fitted.sigma < 1.5
    assert 20 * np.ptp(m) < 8


def test_a_model_that_the_user_wrote_is_never_altered():
    model = rc.Model("x + 5", sigma=3)
    assert adapt(model, "P(m > 0.5)") is model


@pytest.mark.parametrize("seed", range(5))
def test_the_models_of_a_check_are_varied(seed):
    models = gather(rc.models(), seed)
    assert len(set(models)) == 12
    assert {model.noise for model in models} == {"gaussian", "bounded", "skewed"}
    assert {model.design == "uniform" for model in models} == {True, False}
    assert len({model.sigma for model in models}) >= 3


def test_the_models_of_a_seed_do_not_depend_on_what_else_is_imported(tmp_path):
    (tmp_path / "constants.py").write_text("VALUES = " + repr([0.31 + i / 997 for i in range(200)]))
    script = (
        "import constants, ratecheck as rc, hypothesis.strategies as st\n"
        "from ratecheck.problems.arguments import Request\n"
        "request = Request('E[m]', rc.models(sigma=st.floats(0.1, 1)))\n"
        "print([scenario.source for scenario in request.scenarios(3)])"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.strip() == str(gather(rc.models(sigma=st.floats(0.1, 1)), 3))


def test_bad_options_fail_at_once():
    with pytest.raises(ValueError, match="got 'cauchy'"):
        rc.models(noise="cauchy")
    with pytest.raises(ValueError, match="margin\\*s at most 1"):
        rc.check_rate(lambda X, y: 0.5, "P(m > 0)", rc.models(margin=2))
