"""Estimators are measured on the same samples, from Python and from the command line."""

import json
import shutil
import subprocess
import time
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import ratecheck as rc
from ratecheck.cli import main

NORMAL = rc.Problem(lambda n, rng: rng.normal(size=n), truth=0, name="normal")
CENTRES = {"mean": np.mean, "median": np.median}


def by_estimator(comparison):
    return {record["estimator"]: record for record in comparison.records()}


def test_the_median_has_efficiency_two_over_pi_to_a_few_per_cent():
    _, median = rc.compare(CENTRES, NORMAL, n=201).ratios(to="mean")
    assert median["ratio"] ** -2 == pytest.approx(2 / np.pi, rel=0.1)
    assert 1.02 < median["high"] / median["ratio"] < 1.03


def test_the_figures_are_those_of_the_samples_which_each_has_to_itself():
    seen = []

    def vandal(x):
        x[:] = 7
        return 1.0

    def witness(x):
        seen.append(x.mean())
        return seen[-1]

    found = by_estimator(rc.compare({"a": vandal, "b": witness}, NORMAL, n=10, replications=77))
    errors = np.array(seen[:77])
    assert (found["a"]["bias"], found["b"]["replications"]) == (1, 77)
    expected = errors.mean(), errors.std(ddof=1), np.mean(errors**2) ** 0.5
    assert [found["b"][name] for name in ("bias", "sd", "rmse")] == pytest.approx(expected)
    assert found["b"]["sd"] == pytest.approx(10**-0.5, rel=0.3)


def test_intervals_give_coverage_and_width():
    def interval(x):
        return x.mean() - 0.2, x.mean() + 0.2

    def both(x):
        return SimpleNamespace(value=x.mean() + 1, interval=interval(x), standard_error=0.3)

    found = by_estimator(rc.compare({"pair": interval, "both": both}, NORMAL, n=25))
    assert found["pair"]["coverage"] == found["both"]["coverage"] == pytest.approx(0.683, abs=0.04)
    assert found["pair"]["coverage_se"] <= 0.01
    assert (found["pair"]["width"], found["pair"]["rmse"]) == (pytest.approx(0.4), None)
    assert (found["both"]["bias"], found["both"]["model_se"]) == pytest.approx((1, 0.3), abs=0.02)


def test_a_pair_is_an_estimate_where_the_problem_says_so():
    def halves(x):
        return x[::2].mean(), x[1::2].mean()

    for options in ({"truth": (0, 0)}, {"truth": 0, "error": lambda pair, truth: pair[0] - truth}):
        (record,) = rc.compare({"a": halves}, rc.Problem(NORMAL.sample, **options), n=8).records()
        assert (record["rmse"], "coverage" in record) == (pytest.approx(0.5, rel=0.12), False)


def test_tests_give_their_power():
    def z_test(x):
        return stats.norm.sf(x.mean() * len(x) ** 0.5)

    shifted = rc.Problem(lambda n, rng: rng.normal(0.5, size=n))
    for tests, options, power in [
        ({"z": z_test}, {"alpha": 0.1}, stats.norm.cdf(2 - 1.2816)),
        ({"z": lambda x: SimpleNamespace(pvalue=z_test(x))}, {}, stats.norm.cdf(2 - 1.645)),
    ]:
        (record,) = rc.compare(tests, shifted, n=16, **options).records()
        assert record["power"] == pytest.approx(power, abs=0.04)


def test_one_estimators_failures_cost_the_others_nothing():
    estimators = {"mean": np.mean}
    estimators |= {"half": lambda x: x.mean() if x[0] > 0 else 1 / 0, "never": lambda x: np.nan}
    comparison = rc.compare(estimators, NORMAL, n=5, replications=200)
    found = by_estimator(comparison)
    assert [found[name]["failures"] for name in ("mean", "never")] == [0, 200]
    assert 70 < found["half"]["failures"] < 130
    assert f"{found['half']['failures']} × ZeroDivisionError" in comparison.explain()
    assert [row["ratio"] for row in comparison.ratios()] == [1, pytest.approx(1), None]
    json.dumps(comparison.to_dict(), allow_nan=False)
    assert rc.compare({"never": estimators["never"]}, NORMAL, n=5).records()[0]["rmse"] is None


def test_curves_are_measured_on_named_models():
    flat = {"zero": lambda X, y, x0: 0 * x0, "mean": lambda X, y, x0: 0 * x0 + y.mean()}
    found = by_estimator(rc.compare(flat, "L2", {"level": rc.Model("2")}, n=100))
    assert (found["zero"]["model"], found["zero"]["bias"]) == ("level", pytest.approx(2))
    assert found["mean"]["rmse"] == pytest.approx(0.1, rel=0.12)


def test_workers_and_checkpoints_change_no_number(tmp_path):
    def records(**options):
        return rc.compare(CENTRES, NORMAL, n=[5, 20], replications=100, **options).records()

    assert records() == records(checkpoint=tmp_path) == records(checkpoint=tmp_path, n_jobs=2)
    assert records() == records(n_jobs=2) != records(seed=1)


def test_a_budget_leaves_what_was_measured():
    comparison = rc.compare(CENTRES, NORMAL, n=10, replications=10**7, seconds=0.2)
    assert 0 < comparison.records()[0]["replications"] < 10**7
    assert "The time ran out" in comparison.to_latex()


def test_each_call_is_timed():
    def slow(x):
        time.sleep(0.002)
        return x.mean()

    (timing,) = rc.compare({"slow": slow}, NORMAL, n=5, replications=4).timings()
    assert timing["seconds"] >= 0.002


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_table_compiles_whatever_the_names(tmp_path):
    estimators = {
        "[a] 5% & #_{": np.mean,
        "*σ̂ \\bad é": lambda x: 1e-9 * x[0],
        "–": lambda x: None / 0,
    }
    table = rc.compare(estimators, [NORMAL] * 5, n=[5, 10, 20], replications=20).to_latex()
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(paper % table, encoding="ascii")
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0
    assert b"Float too large" not in run.stdout


@pytest.mark.parametrize(
    ("estimators", "options", "message"),
    [
        ([np.mean], {}, "dict from names"),
        ({"a": np.mean, "b": lambda x, k: 0.0}, {}, "^b has a parameter 'k'"),
        ({"a": np.mean, "b": lambda x: "text"}, {}, "^b returned 'text'"),
        ({"a": np.mean, "b": lambda x: x[:3]}, {}, "the same thing"),
        (CENTRES, {"n": []}, "n is empty"),
        (CENTRES, {"replications": 1}, "replications must be"),
    ],
)
def test_bad_input_is_named(estimators, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.compare(estimators, NORMAL, **{"n": 5} | options)


MINE = """
import numpy as np
import ratecheck as rc
from numpy import mean, median
from scipy.special import ndtr

normal = rc.Problem(lambda n, rng: rng.normal(size=n), truth=0)
interval = lambda x, n: (x.mean() - 1.96 / n**0.5, x.mean() + 1.96 / n**0.5)
z_test = lambda x: 2 * ndtr(-abs(x.mean()) / x.std() * len(x) ** 0.5)
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)

    def run(line):
        code = main([*line.split(), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


LIMIT = "limit mine.py:median mine.py:normal --rate n^(-1/2) --max-n 1024 --law "


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (LIMIT + "norm(0,scale=1.253)", 0),
        (LIMIT + "norm(0.5)", 1),
        (LIMIT + "gamma", 2),
        (LIMIT + "print(1)", 2),
        ("coverage mine.py:interval mine.py:normal --n 10 100", 0),
        ("coverage mine.py:interval mine.py:normal --n 10 --level 0.99", 1),
        ("size mine.py:z_test mine.py:normal --n 200", 0),
        ("size mine.py:z_test mine.py:normal --n 5 200", 1),
        ("compare mine.py:mean mine.py:mean mine.py:normal --n 5", 2),
    ],
)
def test_the_commands_exit_with_their_outcome(command, line, code):
    assert command(line)[0] == code


def test_the_command_writes_tables_a_figure_and_a_report(command, tmp_path):
    pytest.importorskip("matplotlib")
    code, printed = command(
        "compare mine.py:mean middle=mine.py:median mine.py:normal --n 5 20 --replications 50 "
        "--latex t.tex --markdown t.md --figure f.svg --report out"
    )
    assert (code, printed["outcome"]) == (0, "measured")
    assert [record["estimator"] for record in printed["records"]] == ["mean", "middle"] * 2
    assert (tmp_path / "t.tex").read_text() == (tmp_path / "out/comparison-1.tex").read_text()
    assert "middle" in (tmp_path / "t.md").read_text()
    assert "middle" in (tmp_path / "f.svg").read_text()
    assert "<img" in (tmp_path / "out/report.html").read_text("utf-8")
