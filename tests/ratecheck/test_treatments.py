import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import ratecheck as rc
from ratecheck import Treatment

STUDY = Treatment("0.2 + 0.6*x1", "x1 + x2", "3*x1^2", sigma=0.5)


def test_a_study_follows_its_formulas():
    X, a, y = STUDY.sample(50_000, rng=0)
    x1, x2 = X.T
    assert np.polyfit(x1, a, 1) == pytest.approx([0.6, 0.2], abs=0.03)
    assert stats.kstest((y - x1 - x2 - 3 * a * x1**2) / 0.5, "norm").pvalue > 1e-6
    assert STUDY.truth("ATE") == pytest.approx(1, abs=1e-7)


def biases(study):
    """Of four estimators, given the whole population: no adjustment, each model, and both."""
    X = stats.qmc.Sobol(study.d, seed=1).random(4096)
    e, control, gain = (
        part.regression(X) for part in (study.assignment, study.control, study.gain)
    )
    Z, fitted = np.c_[np.ones(len(X)), X], np.full(len(X), 0.5)
    beta = np.zeros(study.d + 1)
    for _ in range(8):
        beta += np.linalg.solve(Z.T * (fitted * (1 - fitted)) @ Z, Z.T @ (e - fitted))
        fitted = expit(Z @ beta)

    def means(m, share, modelled):
        line = Z @ np.linalg.solve(Z.T * share @ Z, Z.T @ (share * m))
        weights = share / modelled
        robust = np.mean(line + weights * (m - line))
        return np.array([np.average(m, weights=share), line.mean(), np.mean(weights * m), robust])

    return np.abs(
        means(control + gain, e, fitted) - means(control, 1 - e, 1 - fitted) - gain.mean()
    )


@pytest.mark.parametrize("linear", ["propensity", "outcomes", "neither"])
@settings(max_examples=20)
@given(data=st.data())
def test_each_wrong_model_leaves_a_bias_that_only_the_other_can_remove(linear, data):
    classes = {"d": st.integers(1, 3), "s": st.sampled_from([0.5, 1, 2, 3])}
    study = data.draw(rc.treatments(**classes, linear=linear))
    unadjusted, regression, weighting, robust = biases(study)
    assert 0.07 < study.overlap < 0.35
    assert unadjusted > 0.3
    assert regression < 1e-9 if linear == "outcomes" else regression > 0.05
    assert weighting < 1e-9 if linear == "propensity" else weighting > 0.05
    assert robust > 0.05 if linear == "neither" else robust < 1e-9
    assert eval(repr(study)) == study


def test_intervals_and_baselines_work_on_a_study(tmp_path):
    def weighted(X, a, y, propensity):
        terms = y * (a / propensity(X) - ~a / (1 - propensity(X)))
        return terms.mean() + np.array([-1.96, 1.96]) * terms.std() / len(y) ** 0.5

    assert rc.check_coverage(weighted, "ATE", STUDY, n=300)
    for update in (True, False):
        baseline = rc.RiskBaseline(tmp_path / "stored.json", update=update)
        result = baseline.check(lambda X, a, y: y.mean(), "ATE", n=16, examples=3, replications=32)
    assert result.ratio == pytest.approx(1, abs=1e-4)


def test_the_exact_properties_apply():
    verdict = rc.check_properties(lambda X, a, y: y[a][1:].mean(), "ATE", examples=2)
    assert verdict.failed == ["row order"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Treatment("2*x1", "0", "1"), "strictly between 0 and 1"),
        (lambda: Treatment("0.5", "0", "x3"), "uses x3, but it may use only x1, x2"),
        (lambda: Treatment("0.5", "0.5", "0", noise="bernoulli"), "write an rc.Problem"),
        (lambda: rc.treatments(linear="all"), "linear must be one of"),
        (lambda: rc.check_rate(np.mean, "L2", STUDY), "targets of a Treatment are 'ATE'"),
        (lambda: rc.check_rate(np.mean, "ATE", Treatment("x1", "0", "1")), "between 0.01.*rate="),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_outcome_in_the_place_of_the_treatment_is_refused():
    with pytest.raises(TypeError, match="takes y in place of a"):
        rc.check_rate(lambda X, y, t: y[t].mean(), "ATE", STUDY)
