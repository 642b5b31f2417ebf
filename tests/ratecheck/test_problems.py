"""Problems that users write, through every check."""

import json
import sys
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import ratecheck as rc
from ratecheck.cli import main
from tests.ratecheck import problems
from tests.ratecheck.problems import ATE, aipw, entropy, entropy_from_the_sd, gaussian_entropy

ROOT_N = {"rate": "n^(-1/2)", "max_n": 1024}


def normal(n, rng):
    return rng.normal(size=n)


NORMAL = rc.Problem(normal, 0)


@pytest.fixture
def replay(monkeypatch):
    """Run a verdict's replay line, which already holds --rate-seed."""

    def run(verdict, **names):
        monkeypatch.setattr("ratecheck.journal.seed_offset", 0)
        return eval(verdict.replay, globals() | names)

    return run


@pytest.mark.parametrize(
    ("estimator", "problem", "max_n", "outcome"),
    [
        (aipw, ATE, 4096, "agrees"),
        (problems.difference_in_means, ATE, 4096, "refuted"),
        (problems.kde(-1 / 5), problems.DENSITY, None, "agrees"),
        (problems.kde(-3 / 5), problems.DENSITY, 4096, "refuted"),
        (problems.lag_one, problems.SERIES, 4096, "agrees"),
        (problems.lasso, problems.SPARSE, 512, "agrees"),
        (KNeighborsClassifier(5), problems.CLASSES, 4096, "refuted"),
    ],
)
def test_a_problem_gets_the_textbook_verdict(estimator, problem, max_n, outcome):
    verdict = rc.check_rate(estimator, problem, max_n=max_n)
    assert verdict.outcome == outcome, verdict
    assert verdict.model is problem


def test_intervals_are_judged_on_a_problem():
    assert rc.check_coverage(problems.aipw_interval, ATE, n=500)
    shifted = rc.check_coverage(lambda x, a, y: problems.aipw_interval(x, a, y) + 0.2, ATE, n=500)
    assert shifted.outcome == "refuted"


def test_a_strategy_finds_a_bug_that_hides_at_one_scale_and_replays_it(replay):
    scales = st.builds(gaussian_entropy, sigma=st.floats(1, 5))
    assert rc.check_rate(entropy_from_the_sd, gaussian_entropy(1), **ROOT_N)
    assert rc.check_rate(entropy, scales, examples=3, **ROOT_N)
    verdict = rc.check_rate(entropy_from_the_sd, scales, **ROOT_N)
    assert verdict.outcome == "refuted"
    assert "model: gaussian_entropy(sigma=" in verdict.explain()
    assert replay(verdict).finding.rungs == verdict.finding.rungs


def test_a_composite_strategy_is_shown_with_the_values_in_its_closure():
    @st.composite
    def scales(draw):
        return gaussian_entropy(draw(st.just(2.5)))

    verdict = rc.check_rate(entropy_from_the_sd, scales(), **ROOT_N)
    assert "with sigma=2.5" in verdict.finding.model
    assert verdict.replay.endswith("# the lambda has sigma=2.5")


def test_one_refuted_problem_in_a_list_refutes():
    both = [gaussian_entropy(1), gaussian_entropy(3)]
    assert rc.check_rate(entropy_from_the_sd, both, **ROOT_N).model is both[1]


def test_a_sample_brings_its_own_truth_and_hints():
    def drifting(n, rng):
        centre = rng.normal()
        return rc.Sample(rng.normal(centre + 7, size=n), truth=centre, offset=7)

    def estimator(x, offset, n, rng, unused=None):
        assert (len(x), type(rng), unused) == (n, np.random.Generator, None)
        return x.mean() - offset

    assert rc.check_rate(estimator, rc.Problem(drifting), **ROOT_N)


Pair = namedtuple("Pair", "x w")


@pytest.mark.parametrize(
    ("sample", "estimator"),
    [
        (lambda n, rng: pd.DataFrame({"value": normal(n, rng)}), lambda frame: frame.value.mean()),
        (lambda n, rng: Pair(normal(n, rng), np.ones(n)), lambda x, w: x @ w / w.sum()),
        (lambda n, rng: (n, rng.binomial(n, 0.5)), lambda n, k: k / n - 0.5),
        (lambda n, rng: np.random.normal(size=n), np.mean),
    ],
)
def test_a_sample_may_be_any_arguments(sample, estimator):
    assert rc.check_rate(estimator, rc.Problem(sample, 0), gap=0.3, **ROOT_N)


def test_an_array_of_errors_keeps_its_bias_and_spread():
    problem = rc.Problem(lambda n, rng: rng.normal(size=(n, 4)), np.zeros((4, 1)))
    verdict = rc.check_rate(lambda X: X.mean(axis=0) + np.array([0.6, 0, 0, 0]), problem, **ROOT_N)
    top = verdict.records()[-1]
    assert verdict.finding.fault == "bias"
    assert top["bias"] == pytest.approx(0.3, rel=0.15)
    assert top["spread"] == pytest.approx(1024**-0.5, rel=0.5)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (rc.Problem(lambda n, rng: 1 / 0, 0), "sampler raised ZeroDivisionError.*test_problems"),
        (rc.Problem(lambda n, rng: None, 0), "sampler returned None"),
        (rc.Problem(normal, 0, error=lambda e, t: e[t]), "error raised IndexError"),
        (rc.Problem(normal, 0, error=lambda e, t: "small"), "error returned 'small'"),
        (rc.Problem(normal), "truth is None"),
        (rc.Problem(normal, np.nan), "truth is nan"),
        (rc.Problem(normal, 0, error=lambda e, t: np.ones(2 + int(e > 0))), "the shapes"),
    ],
)
def test_a_fault_of_the_problem_is_named_as_such(problem, message):
    with pytest.raises(rc.BadProblem, match=message):
        rc.check_rate(np.mean, problem, **ROOT_N)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.check_rate(np.mean, NORMAL), "knows no rate"),
        (lambda: rc.check_rate(np.mean, "median"), r"not a target.*rc\.Problem"),
        (lambda: rc.check_rate(np.mean, NORMAL, "n^(-1/2)"), "give options by name"),
        (lambda: rc.check_rate(np.mean, "E[m]", NORMAL), "in place of the target"),
        (lambda: rc.check_rate(np.mean, [rc.Model("x")]), "models need a target"),
        (lambda: rc.check_rate(lambda x: x, ATE), "the sample's 3 argument"),
        (lambda: rc.check_rate(lambda x, h: 0, NORMAL, **ROOT_N), "parameter 'h'"),
        (lambda: rc.check_rate(lambda x: x[:3], problems.DENSITY), r"shape \(3,\)"),
        (lambda: rc.Problem(lambda n: n), r"function of \(n, rng\)"),
    ],
)
def test_a_slip_in_the_call_is_refused_with_the_remedy(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_baseline_guards_a_problem(tmp_path):
    def check(estimator, problem=NORMAL, update=False):
        return rc.RiskBaseline(tmp_path / "b.json", update=update).check(estimator, problem, n=64)

    check(np.mean, update=True)
    assert check(np.mean).paired
    with pytest.raises(AssertionError, match=r"(?s)REFUTED.*MSE 1\.[45]"):
        check(np.median)
    with pytest.raises(AssertionError, match=r"recorded (with|for) another.*cannot be compared"):
        check(np.mean, rc.Problem(lambda n, rng: rng.normal(size=n) / 2, 0))


def test_only_the_properties_that_make_sense_are_demanded():
    def sorts(x):
        x.sort()
        return x[len(x) // 2] + np.random.normal()

    series = rc.check_properties(problems.lag_one, problems.SERIES)
    assert series
    assert series.properties["row order"].status == "not applicable"
    assert rc.check_properties(sorts, NORMAL).failed == ["input unchanged", "repeatable"]
    shuffled = rc.Problem(normal, 0, exchangeable=True)
    assert rc.check_properties(lambda x: x[1:].mean(), shuffled).failed == ["row order"]
    assert rc.check_properties(KNeighborsClassifier(), problems.CLASSES, examples=2)
    assert rc.check_properties(np.mean, NORMAL, only="integers").outcome == "inconclusive"


def test_strict_properties_find_an_array_that_is_truncated_as_integers():
    def halved_in_place(weights, x):
        halves = np.empty_like(x)
        halves[:] = x / 2
        return np.average(halves, weights=weights)

    def halved(weights, x):
        return np.average(x / 2, weights=weights)

    # The weights round to zero, on which both raise; x must still be tried.
    weighted = rc.Problem(lambda n, rng: (rng.uniform(0.1, 0.4, n), rng.normal(5, 3, n)), 2.5)
    faulty = rc.check_properties(halved_in_place, weighted, strict=True, examples=2)
    assert faulty.failed == ["narrow integers"]
    assert "with x as int64" in faulty.explain()
    sound = rc.check_properties(halved, weighted, strict=True, examples=2)
    assert sound.properties["narrow integers"].status == "holds"


def test_the_command_line_loads_a_problem_and_reports_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    words = ["check", f"{problems.__file__}:difference_in_means", f"{problems.__file__}:ATE"]
    assert main([*words, "--max-n", "1024", "--json", "--report", str(tmp_path)]) == 1
    assert json.loads(capsys.readouterr().out)["model"].startswith("Problem(trial, truth=1.0")
    assert "<img" in (tmp_path / "report.html").read_text("utf-8")
    assert main([*words, "--d", "2"]) == 2


def test_lambdas_are_named_by_their_source_and_replayed(replay):
    models = [rc.Model(lambda X: X[:, 0]), rc.Model(lambda X: 1 - X[:, 0])]
    verdict = rc.check_rate(lambda X, y: y.mean() + 1, "E[m]", models, max_n=1024)
    assert verdict.estimator == "lambda X, y: y.mean() + 1"
    assert [repr(model) for model in models] == [
        "Model(lambda X: X[:, 0])",
        "Model(lambda X: 1 - X[:, 0])",
    ]
    assert models[0].seed != models[1].seed
    assert replay(verdict).slope == verdict.slope


def test_a_replay_line_says_what_to_substitute(replay):
    nameless = eval("lambda x: x.mean()")
    verdict = rc.check_rate(nameless, NORMAL, name="the mean", **ROOT_N)
    assert verdict.explain().startswith("AGREES  the mean")
    assert verdict.replay.endswith("# substitute your function for `estimator`")
    assert replay(verdict, estimator=nameless) == verdict


def test_a_subclass_of_model_is_honoured_or_refused():
    class Doubled(rc.Model):
        def regression(self, X):
            return 2 * super().regression(X)

    class Resampled(rc.Model):
        def sample(self, n, rng=None):
            return super().sample(2 * n, rng)

    assert rc.check_rate(lambda X, y: 1.0, "E[m]", Doubled("x"), max_n=256)
    with pytest.raises(TypeError, match=r"Resampled overrides Model\.sample.*rc\.Problem"):
        rc.check_rate(lambda X, y: 0.5, "E[m]", Resampled("x"))


def test_every_result_has_the_one_base():
    kinds = rc.Verdict, rc.CoverageVerdict, rc.PropertyVerdict, rc.BaselineVerdict
    assert all(issubclass(kind, rc.Result) for kind in kinds)
