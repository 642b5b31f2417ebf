"""Run a quick part of each example, and check its verdicts against what is known without them."""

import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import ratecheck as rc
from ratecheck import journal

EXAMPLES = Path(__file__).parent.parent / "examples"
WAVE = rc.Model("sin(5*x)", s=2, sigma=0.5)
POINTS = np.linspace(0.1, 0.9, 50)

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture(autouse=True)
def unlisted(monkeypatch):
    monkeypatch.setattr(journal, "listeners", [])


def example(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


@pytest.mark.parametrize(
    ("script", "name", "s"),
    [
        ("scikit_learn", "tuned_neighbours", 1),
        ("scikit_learn", "tuned_tree", 1),
        ("kernel_smoothers", "tuned_kernel", 2),
        ("kernel_smoothers", "tuned_lowess", 2),
        ("smoothing_spline", "tuned_spline", 2),
    ],
)
def test_a_tuned_regressor_attains_its_rate(script, name, s):
    model = rc.Model("sin(5*x)", s=s, sigma=0.5)
    rc.assert_rate(getattr(example(script), name), "L2", model, max_n=16384, gap=0.2)


@pytest.mark.parametrize(
    ("regressor", "averaged"), [(KNeighborsRegressor(), 5), (DecisionTreeRegressor(), 1)], ids=str
)
def test_a_default_regressor_keeps_the_noise_of_the_few_rows_that_it_averages(regressor, averaged):
    verdict = rc.check_rate(regressor, "L2", rc.Model("x"), max_n=4096)
    assert verdict.outcome == "refuted"
    assert verdict.records()[-1]["risk"] == pytest.approx(averaged**-0.5, rel=0.1)


def test_robust_lowess_does_not_estimate_the_mean_of_skewed_noise():
    smoothers = example("kernel_smoothers")
    X, y = smoothers.SKEWED.sample(4000, rng=0)
    robust, plain = (
        f(X, y, POINTS, 4000) for f in (smoothers.robust_lowess, smoothers.tuned_lowess)
    )
    assert np.mean(plain - robust) > 0.1


def test_the_new_estimator_reaches_a_figure_and_a_table(tmp_path):
    example("new_estimator").main(WAVE, tmp_path)
    assert (tmp_path / "broken_line.pdf").read_bytes().startswith(b"%PDF")
    assert set(pd.read_csv(tmp_path / "broken_line.csv").outcome) == {"agrees"}
    assert (tmp_path / "baseline.json").exists()


def test_the_tests_of_the_ci_job_pass_and_leave_a_report(pytester):
    shutil.copy(EXAMPLES / "ci" / "test_rice.py", pytester.path)
    result = pytester.runpytest_subprocess("--update-baselines", "--rate-report", "rate-report")
    assert result.ret == 0
    assert "rice" in (pytester.path / "rate-report" / "report.html").read_text("utf-8")
