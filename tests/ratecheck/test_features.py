"""Regression beyond constant noise on independent coordinates, and the targets that go with it."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression

import ratecheck as rc
from ratecheck import Model
from ratecheck.problems.arguments import Request
from ratecheck.problems.regression.targets import read_target
from ratecheck.protocol import Limits

UNLIKELY = 1e-6  # the false-alarm rate of each test of a distribution
ROWS = np.array([[0.0, 1.0], [2.0, 5.0], [4.0, 3.0]])
NORMAL_PAIR = stats.multivariate_normal([1, 0], [[1, 0.5], [0.5, 2]])
COIN = Model("x", noise="bernoulli")
STATED = [
    Model("x", sigma="0.1 + x1"),
    COIN,
    Model("1 + x", noise="poisson"),
    Model("x", noise=stats.gamma(np.float64(2), scale=3), design=stats.beta(2, 5)),
    Model("x1*x2", design=NORMAL_PAIR),
    Model("x1", design=stats.dirichlet([1, 2, 3])),
    Model("x1 + x2", d=2, design=(stats.poisson(3), "1 + x"), dependence=-0.5),
]


def experiment(target, model, n=256):
    return Request(target, model).scenarios(0)[0].at(n)


@pytest.mark.parametrize(
    ("model", "target", "exact"),
    [
        (Model("x", sigma="0.1 + x1"), "sigma^2", 0.01 + 0.1 + 1 / 3),
        (COIN, "sigma^2", 1 / 6),
        (COIN, "R^2", 1 / 3),
        (Model("1 + x", noise="poisson"), "sigma^2", 1.5),
        (Model("x", noise=stats.expon(scale=9), sigma=0.5), "sigma^2", 0.25),
        (Model("1e9 + x"), "Var(m)", 1 / 12),
        (Model("x1 + x2", d=2, sigma="x1"), "R^2", 1 / 3),
        (Model("x", design=stats.norm(5, 2)), "E[m^2]", 29),
        (Model("x", design=stats.beta(0.5, 0.5)), "Var(m)", 1 / 8),
        (Model("x", design=stats.binom(4, 0.3)), "P(m > 0.5)", 1 - 0.7**4),
        (Model("x", design=stats.rv_discrete(values=([1, 5], [0.2, 0.8]))(loc=2)), "E[m]", 6.2),
        (Model("x1*x2", design=NORMAL_PAIR), "E[m]", 0.5),
        (Model("x1 + x2", design=NORMAL_PAIR), "Var(m)", 4),
        (Model("x1*x2", design=ROWS), "E[m]", 22 / 3),
        (Model("x1", design=pd.DataFrame(ROWS)), "Var(m)", 8 / 3),
        (
            Model("(x1 - 0.5)*(x2 - 0.5)", d=2, dependence=0.5),
            "E[m]",
            sum(8 * 0.5**k / (math.pi * k) ** 4 for k in range(1, 99, 2)),
        ),
    ],
)
def test_a_truth_is_accurate_and_its_error_honest(model, target, exact):
    truth = read_target(target).truth(model, accuracy=2e-5 * exact)
    assert truth.error <= 2e-5 * exact
    assert abs(truth.value - exact) <= 4 * truth.error + 1e-7 * exact


def test_a_law_without_quantiles_is_integrated_by_monte_carlo():
    truth = read_target("E[m]").truth(Model("x1", design=stats.dirichlet([1, 2, 3])), accuracy=5e-4)
    assert abs(truth.value - 1 / 6) <= 4 * truth.error <= 2e-3


@pytest.mark.parametrize(
    ("model", "slope"),
    [
        (Model("sin(3*x)", x0=0.2), 3 * math.cos(0.6)),
        (Model("2*x + sign(x - 0.43)*abs(x - 0.43)^1.1", x0=0.43), 2),
        (Model("x^1.5 - x", x0=0), -1),
        (Model("x1*x2^2", d=2, x0=(0.5, 0.2)), [0.04, 0.2]),
        (Model("x^2", design=stats.norm(300, 10)), 600),
        (Model(lambda X: np.exp(X[:, 0])), math.exp(0.5)),
    ],
)
def test_the_derivative(model, slope):
    assert model.truth("m'(x0)") == pytest.approx(slope, rel=1e-9)


@pytest.mark.parametrize("m", ["abs(x - 0.5)", "x > 0.5", lambda X: np.abs(X[:, 0] - 0.5)])
def test_a_kink_or_a_step_has_no_derivative(m):
    with pytest.raises(ValueError, match="no derivative at x0"):
        Model(m).truth("m'(x0)")


@pytest.mark.parametrize(
    ("model", "cdf"),
    [
        (Model("x", sigma="0.1 + x"), lambda x, y: stats.norm.cdf(y, x, 0.1 + x)),
        (Model("x", sigma=2, noise="expon(7, 3)"), lambda x, y: stats.expon.cdf(y, x - 2, 2)),
        (Model("x", sigma=2, noise=stats.cauchy(5)), lambda x, y: stats.cauchy.cdf(y, x, 2)),
        (Model("x", noise="bernoulli"), lambda x, y: stats.bernoulli.cdf(y, x)),
        (Model("1 + 4*x", noise="poisson"), lambda x, y: stats.poisson.cdf(y, 1 + 4 * x)),
    ],
)
def test_y_follows_its_law_given_x(model, cdf):
    X, y = model.sample(20_000, rng=0)
    below, at = cdf(X[:, 0], y - 1e-9), cdf(X[:, 0], y)
    ranks = np.random.default_rng(1).uniform(below, at)
    for half in (X[:, 0] < 0.5, X[:, 0] >= 0.5):
        assert stats.kstest(ranks[half], "uniform").pvalue > UNLIKELY


@pytest.mark.parametrize("dependence", [0.6, -0.9])
def test_dependent_coordinates_keep_their_margins(dependence):
    margins = ("uniform", "1 + 2*x", stats.expon())
    X, _ = Model("0", d=3, design=margins, dependence=dependence).sample(50_000, rng=2)
    for column, cdf in zip(X.T, ("uniform", lambda x: (x + x**2) / 2, "expon"), strict=True):
        assert stats.kstest(column, cdf).pvalue > UNLIKELY
    assert np.diag(stats.spearmanr(X).statistic, 1) == pytest.approx([dependence] * 2, abs=0.025)


def test_rows_are_drawn_whole_and_evenly_from_a_copy():
    matrix = ROWS.copy()
    model = Model("x1", design=matrix)
    matrix[:] = 0
    rows, counts = np.unique(model.sample(3000, rng=3)[0], axis=0, return_counts=True)
    np.testing.assert_array_equal(rows, ROWS)
    assert stats.chisquare(counts).pvalue > UNLIKELY


@pytest.mark.parametrize("model", [*STATED, Model("x1", design=ROWS)], ids=str)
def test_a_repr_and_a_pickle_rebuild_the_model(model):
    for rebuilt in (eval(repr(model)), pickle.loads(pickle.dumps(model))):
        assert rebuilt == model
        np.testing.assert_array_equal(rebuilt.sample(20, rng=0)[1], model.sample(20, rng=0)[1])


def test_a_baseline_stores_and_rebuilds_the_models(tmp_path):
    class Triangle(stats.rv_continuous):
        def _ppf(self, q):
            return np.sqrt(q)

    def check(rows, update=False):
        own = [Model("x1", design=rows), Model("x", noise=Triangle(a=0, b=1)())]
        baseline = rc.RiskBaseline(tmp_path / "stored.json", update=update)
        return baseline.check(lambda X, y: y.mean(), "E[m]", STATED + own, n=8, replications=32)

    check(ROWS, update=True)
    stored = json.loads((tmp_path / "stored.json").read_text())["baselines"]["E[m]"]["models"]
    assert [Model(**entry["model"]) for entry in stored[:-2]] == STATED
    assert check(ROWS).ratio == pytest.approx(1, abs=1e-4)
    with pytest.raises(AssertionError, match="another value of `models`"):
        check(ROWS + 1)


def test_a_verdict_names_a_matrix_and_says_what_to_substitute():
    code, notes = Request("E[m]", Model("x1", design=ROWS)).scenarios(0)[0].code()
    assert code == "'E[m]', rc.Model('x1', d=2, design=matrix)"
    assert notes == ["substitute your 3 × 2 matrix for `matrix`"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sigma": "x - 0.5"}, "sigma must be finite and at least 0, but is -"),
        ({"sigma": "z"}, "uses z, but it may use only x1, x"),
        ({"m": "2*x", "noise": "bernoulli"}, "between 0 and 1, but is 1"),
        ({"m": "-x", "noise": "poisson"}, "at least 0, but is -"),
        ({"noise": "poisson", "sigma": 2}, "leave out sigma=2"),
        ({"noise": stats.t}, r"call it, as in stats.t\("),
        ({"noise": stats.t(-1)}, r"valid parameters.*stats.t\(-1\)"),
        ({"noise": NORMAL_PAIR}, "one number"),
        ({"noise": "describe([1, 2])"}, "noise must be one of"),
        ({"design": "beta(2)"}, "scipy refuses"),
        ({"design": stats.zipf(2)}, "too many values"),
        ({"design": object()}, "a frozen scipy distribution"),
        ({"design": ROWS, "d": 3}, "has 2 coordinates, but d=3"),
        ({"design": [[1, np.nan]]}, "1 missing"),
        ({"design": [[1, 2], [3]]}, "rows of equal length"),
        ({"design": ROWS, "dependence": 0.5}, "leave it out"),
        ({"dependence": 0.5}, "raise d"),
    ],
)
def test_a_bad_feature_is_refused_with_the_cause(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Model(**{"m": "x1"} | arguments)


@pytest.mark.parametrize(
    ("target", "model", "need"),
    [
        ("L2", Model("x1", design=ROWS), "a regular design"),
        ("L2", Model("x", design=stats.norm()), "a regular design"),
        ("E[exp(m)]", Model("x", design=stats.beta(2, 2)), "a regular design"),
        ("m(x0)", Model("x1", design=ROWS), "a design with a positive density at x0"),
        ("m(x0)", Model("x", design=stats.expon(), x0=-1), "a design with a positive density"),
        ("E[m]", Model("x", noise=stats.t(2)), "noise with 2 moments"),
        ("sigma^2", Model("x", noise=stats.t(3)), "noise with 4 moments"),
        ("E[m]", Model("x", design=stats.cauchy()), "a design with 4 moments"),
        ("m'(x0)", Model("x"), "a smoothness above 1"),
        (lambda model: 1, Model("x"), "a target that theory knows"),
    ],
)
def test_a_claim_whose_hypotheses_fail_asks_for_the_rate(target, model, need):
    with pytest.raises(ValueError, match=f"needs {need}.*rate="):
        rc.check_rate(lambda X, y: 0.0, target, model)


def test_the_bandwidth_has_the_units_of_the_design():
    (unit,), (wide,) = (
        experiment("L2", Model("x", design=design)).draw(1, np.random.default_rng(0))
        for design in ("uniform", stats.uniform(100, 50))
    )
    assert wide.hints["h"] == pytest.approx(50 * unit.hints["h"], rel=1e-3)


@pytest.mark.parametrize(("cut", "risk"), [(0.5, 0), (0.51, 0.01**2), (0.2, 0.3**2)])
def test_the_excess_risk_is_unbiased_even_in_a_thin_layer(cut, risk):
    trial = experiment("excess risk", COIN, n=64)
    samples = trial.draw(300, np.random.default_rng(0))
    errors = [trial.error(sample.hints["x0"] > cut, sample) for sample in samples]
    assert abs(np.mean(errors) - risk) <= 4 * stats.sem(errors) <= risk / 4


def test_the_excess_risk_takes_a_classifier_and_refuses_probabilities():
    trial = experiment("excess risk", COIN, n=4000)
    (sample,) = trial.draw(1, np.random.default_rng(0))
    assert 0 <= trial.error(LogisticRegression().fit(*sample.arguments), sample) < 0.003
    with pytest.raises(TypeError, match=r"as a label.*0 or 1"):
        rc.check_rate(LinearRegression(), "excess risk", COIN)
    with pytest.raises(ValueError, match="needs a Model with noise='bernoulli'"):
        rc.check_rate(LogisticRegression(), "excess risk", Model("x"))


def test_an_excess_risk_may_stall_only_while_m_is_within_the_noise_of_one_half():
    def growth(m):
        (scenario,) = Request("excess risk", Model(m, noise="bernoulli")).scenarios(0)
        ladder = scenario.ladder(None, Limits(), ())
        return ladder.theory(2**16).sound_bias / ladder.theory(2**13).sound_bias

    assert growth("0.5 + (x - 0.5)/1000") == pytest.approx(8 ** (2 / 3), rel=0.02)
    assert growth("x") == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_sound_classifier_is_not_refuted_on_a_faint_signal(seed):
    def majority_in_cells(X, y, x0, n):
        count = round(n ** (1 / 3))
        votes = np.bincount((X[:, 0] * count).astype(int), y - 0.5, count)
        return votes[(x0 * count).astype(int)] > 0

    faint = Model("0.49 + 0.02*x", noise="bernoulli")
    verdict = rc.check_rate(majority_in_cells, "excess risk", faint, seed=seed, max_n=2**18)
    assert verdict.outcome == "inconclusive"


def test_a_regressor_is_no_estimate_of_a_slope():
    with pytest.raises(TypeError, match="is a regressor"):
        rc.check_rate(LinearRegression(), "m'(x0)", Model("x", s=2))


def both_moments(model):
    return model.truth("E[m]"), model.truth("E[m^2]") + model.truth("sigma^2")


def test_a_function_of_the_model_is_a_target():
    options = {"models": Model("1 + x"), "rate": "n^(-1/2)", "max_n": 16384}
    assert rc.check_rate(lambda X, y: [y.mean(), np.mean(y**2)], both_moments, **options)
    verdict = rc.check_rate(lambda X, y: [y.mean(), y.var()], both_moments, **options)
    assert verdict.outcome == "refuted"
    assert "both_moments, rc.Model('1 + x')" in verdict.replay


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (lambda n, rng: 0, "take the model alone"),
        (lambda model: "high", "returned 'high'"),
        (lambda model: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_bad_function_of_the_model_is_blamed(target, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.check_rate(lambda X, y: y.mean(), target, Model("x"), rate="n^(-1/2)")


def binned_variance(X, y):
    cells = np.argsort(np.argsort(X[:, 0])) * 8 // len(y)
    return np.var((np.bincount(cells, y) / np.bincount(cells))[cells])


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (binned_variance, "Var(m)"),
        (lambda X, y: binned_variance(X, y) / y.var(), "R^2"),
        (lambda X, y: np.polyfit(X[:, 0] - X.mean(), y, 1)[0], "m'(x0)"),
    ],
)
def test_each_target_follows_the_units_of_y_in_its_own_way(estimator, target):
    options = {"only": ["shift", "scale"], "examples": 2}
    assert rc.check_properties(estimator, target, **options)
    assert not rc.check_properties(lambda X, y: y.mean(), target, **options)


TARGETS = st.sampled_from(["sigma^2", "m(x0)", "sup", "E[log(m)]", "P(m > 0.5)", "E[abs(m - 0.3)]"])
CLASSES = {"d": st.integers(1, 4), "s": st.sampled_from([0.5, 1, 2])}


@settings(max_examples=30)
@given(rc.models(**CLASSES, heteroscedastic=True, dependent=True, monotone=True), TARGETS)
def test_generated_features_survive_adaptation(model, target):
    model = model.adapted_to(read_target(target))
    X, _ = model.sample(4000, rng=0)
    assert model.variance(X).max() > 4 * model.variance(X).min() > 0
    assert model.d == 1 or abs(np.corrcoef(X.T)[0, 1]) > 0.4
    further = X + 0.05 * np.random.default_rng(0).random(X.shape)
    assert (model.regression(further) >= model.regression(X) - 1e-12).all()


@settings(max_examples=30)
@given(
    rc.models(
        **CLASSES,
        noise=st.sampled_from(["bernoulli", "poisson"]),
        design=st.sampled_from([None, stats.lognorm(1, scale=100)]),
    ),
    TARGETS,
)
def test_generated_outcomes_have_a_mean_that_is_valid_and_varies(model, target):
    for each in (model, model.adapted_to(read_target(target))):
        X, y = each.sample(4000, rng=0)
        m = each.regression(X + np.random.default_rng(0).uniform(-1, 1, X.shape) * each.wander)
        assert 0 < m.min() < m.max() - 0.05 < (0.95 if each.noise == "bernoulli" else 9)
        assert set(y) <= set(range(2 if each.noise == "bernoulli" else 99))


def test_relatives_keep_one_feature_at_a_time_and_stay_monotone():
    models = rc.models(heteroscedastic=True, dependent=True, monotone=True)
    x = np.linspace(0, 1, 99)
    for scenario in Request("sigma^2", models).scenarios(0, examples=6):
        plain, noisy, linked, *others = (each.source for each in scenario.simpler())
        assert plain == Model("x1 + x2", d=2, sigma=plain.sigma)
        assert noisy == Model("x1 + x2", d=2, sigma=scenario.source.sigma)
        assert (linked.sigma, linked.dependence) == (plain.sigma, scenario.source.dependence)
        assert all((np.diff(each.regression(np.c_[x, x])) >= 0).all() for each in others)


def test_generated_classification_problems_cross_one_half():
    for scenario in Request("excess risk", rc.models(d=2)).scenarios(0):
        assert (
            0.1 < np.mean(scenario.source.regression(scenario.source.sample(999, 0)[0]) > 0.5) < 0.9
        )


def test_a_counterexample_shrinks_to_the_feature_that_matters():
    def weighted_by_the_margins(X, y):
        rows, columns = (X > 0.5).T
        shares = np.outer(np.bincount(rows), np.bincount(columns)).ravel() / len(y) ** 2
        return shares @ (np.bincount(2 * rows + columns, y) / np.bincount(2 * rows + columns))

    models = rc.models(heteroscedastic=True, dependent=True)
    verdict = rc.check_rate(weighted_by_the_margins, "E[m]", models)
    assert "only when the coordinates are dependent" in verdict.explain()
    assert verdict.model.dependence
    assert verdict.model.has_constant_noise
