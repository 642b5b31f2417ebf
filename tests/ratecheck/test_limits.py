"""Limit laws: the textbook's, each kind of fault, and a slow approach."""

import json

import numpy as np
import pytest
from scipy import stats

import ratecheck as rc
from ratecheck import journal
from ratecheck.reports.page import page

NORMAL = rc.Problem(lambda n, rng: rng.normal(size=n), truth=0, rate="n^(-1/2)")
UNIFORM = rc.Problem(lambda n, rng: rng.random(n), truth=1, rate="1/n")


def itself(error):
    return error


def drawn(scaled_error, rate="n^(-1/2)"):
    """A problem whose sample is the error itself, so that a large n costs nothing."""
    return rc.Problem(lambda n, rng: scaled_error(n, rng) / n**0.5, truth=0.0, rate=rate)


@pytest.mark.parametrize(
    ("estimator", "problem", "law"),
    [
        (np.mean, NORMAL, stats.norm()),
        (np.median, NORMAL, stats.norm(0, (np.pi / 2) ** 0.5)),
        (np.max, UNIFORM, stats.weibull_max(1)),
    ],
)
def test_textbook_limits_agree(estimator, problem, law):
    assert rc.assert_limit(estimator, problem, law=law).faults == []


@pytest.mark.parametrize(
    ("scaled_error", "law", "fault"),
    [
        (lambda n, rng: rng.normal(0, 1.15), stats.norm(), "scale"),
        (lambda n, rng: rng.normal(0, 0.85), stats.norm(), "scale"),
        (lambda n, rng: rng.normal(5, 1.3), stats.norm(5), "scale"),
        (lambda n, rng: rng.exponential(1.5), stats.expon(), "scale"),
        (lambda n, rng: rng.normal(0.25), stats.norm(), "centre"),
        (lambda n, rng: rng.standard_cauchy() + 1, stats.cauchy(), "centre"),
        (lambda n, rng: rng.uniform(-1.7, 1.7), stats.norm(), "shape"),
    ],
)
def test_the_part_at_fault_is_named(scaled_error, law, fault):
    verdict = rc.check_limit(itself, drawn(scaled_error), law=law)
    assert (verdict.outcome, verdict.faults) == ("refuted", [fault])
    assert f"the {fault} is wrong" in verdict.explain()


def test_it_climbs_while_the_distance_shrinks():
    slow = drawn(lambda n, rng: rng.normal(15 / n**0.5))
    assert rc.assert_limit(itself, slow, law=stats.norm()).records()[-1]["n"] > 16384
    capped = rc.check_limit(itself, slow, law=stats.norm(), max_n=1024)
    assert (capped.outcome, capped.records()[-1]["n"]) == ("inconclusive", 1024)
    assert "still shrinking" in capped.reason


def test_a_bias_that_passes_through_zero_does_not_agree_there():
    crossing = drawn(lambda n, rng: rng.normal(1 - 64 / n**0.5))
    assert rc.check_limit(itself, crossing, law=stats.norm(), max_n=4096).outcome == "inconclusive"


def test_a_constant_in_the_rate_counts():
    problem = drawn(lambda n, rng: rng.normal(0, 3), rate="3/sqrt(n)")
    assert rc.check_limit(itself, problem, law=stats.norm())
    assert rc.check_limit(itself, problem, law=stats.norm(), rate="1/sqrt(n)").faults == ["scale"]


def test_each_model_has_its_own_law_and_the_counterexample_replays(monkeypatch):
    def mean(X, y):
        return y.mean()

    models = [rc.Model("0", sigma=2), rc.Model("8*x", sigma=1)]
    verdict = rc.check_limit(
        mean, "E[m]", models, law=lambda model: stats.norm(0, model.sigma), max_n=1024
    )
    assert (verdict.outcome, verdict.model) == ("refuted", models[1])
    assert verdict.records()[-1]["model"] != verdict.records()[0]["model"]
    monkeypatch.setattr(journal, "seed_offset", 0)
    assert eval(verdict.replay).summary == verdict.summary


@pytest.mark.parametrize("share", [0.002, 1])
def test_failures_never_agree(share):
    def flaky(error, rng):
        return 1 / 0 if rng.random() < share else error

    verdict = rc.check_limit(flaky, drawn(lambda n, rng: rng.normal()), law=stats.norm())
    assert verdict.outcome == "inconclusive"
    assert "ZeroDivisionError" in verdict.explain()
    json.dumps(verdict.to_dict(), allow_nan=False)


def test_the_plot_sets_the_quantiles_against_the_law():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    verdict = rc.check_limit(itself, drawn(lambda n, rng: rng.normal(3, 2)), law=stats.norm())
    figure = verdict.plot()
    slope, height = np.polyfit(*figure.axes[0].lines[-1].get_data(), 1)
    pyplot.close(figure)
    assert (slope, height) == pytest.approx((2, 3), abs=0.4)
    assert "Q–Q plot" in page([verdict.to_dict()])


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (np.mean, {"law": "normal"}, "frozen continuous distribution.* got 'normal'"),
        (np.mean, {"law": stats.poisson(1)}, "continuous"),
        (np.mean, {"law": stats.gamma}, "must be frozen"),
        (np.mean, {"law": stats.norm(0, -1)}, "one positive scale"),
        (np.mean, {"law": stats.norm([0, 1])}, "one finite centre"),
        (np.mean, {"law": stats.norm(), "max_n": 10}, "max_n must be"),
        (lambda x: x[:3], {"law": stats.norm()}, "one number"),
    ],
)
def test_bad_input_is_named(estimator, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.check_limit(estimator, NORMAL, **options)
