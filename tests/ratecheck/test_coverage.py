"""Intervals are judged by how often they cover, with the stated error rates."""

import json
import math
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pytest

import estimators
import ratecheck as rc
from ratecheck import journal
from ratecheck.inference.coverage import CoverageTest, Tally

LINE = rc.Model("1 + x")


def normal_interval(level=0.95, *, stretch=1, bias=0):
    quantile = stretch * NormalDist().inv_cdf((1 + level) / 2)

    def interval(X, y):
        error = y.std(ddof=1) / math.sqrt(len(y))
        centre = y.mean() + bias * error
        return centre - quantile * error, centre + quantile * error

    return interval


def outcomes(test, coverage, runs=300):
    """Decide streams of hits and misses, looking after every 100."""
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        misses = rng.binomial(100, 1 - coverage, test.most_replications // 100).cumsum()
        looks = (test.decide(Tally(int(k), 0, 100 * (i + 1))) for i, k in enumerate(misses))
        found.append(next(filter(None, looks), "inconclusive"))
    return {outcome: found.count(outcome) / runs for outcome in set(found)}


@pytest.mark.parametrize(
    ("level", "sharp", "coverage", "outcome"),
    [
        (0.95, False, 0.94, "agrees"),
        (0.95, False, 0.99, "agrees"),
        (0.95, False, 0.90, "refuted"),
        (0.95, True, 0.96, "agrees"),
        (0.95, True, 0.985, "refuted"),
        (0.8, False, 0.8, "agrees"),
        (0.8, False, 0.65, "refuted"),
        (0.99, False, 0.99, "agrees"),
        (0.99, False, 0.975, "refuted"),
    ],
)
def test_known_coverages_get_their_outcome(level, sharp, coverage, outcome):
    assert outcomes(CoverageTest(level, sharp), coverage)[outcome] >= 0.98


def test_a_tolerated_coverage_is_rarely_refuted_even_before_confirmation():
    assert outcomes(CoverageTest(0.95), 0.93, runs=1000).get("refuted", 0) <= 0.006


def test_honest_intervals_agree_on_generated_models():
    verdict = rc.assert_coverage(normal_interval(), "E[m]", n=200)
    assert len(verdict.models) == 12
    assert verdict.coverage == pytest.approx(0.95, abs=0.015)
    assert "conservative" not in verdict.explain()


def test_our_interval_for_a_second_moment_agrees():
    assert rc.check_coverage(estimators.estimate_second_moment, "E[m^2]", LINE, sharp=True)


def naive_interval(X, y):
    products = y * y[estimators.nearest_neighbours(X)[:, 0]]
    margin = 1.96 * products.std() / math.sqrt(len(y))
    return products.mean() - margin, products.mean() + margin


def test_intervals_that_take_neighbour_products_for_independent_are_refuted(monkeypatch):
    heard = []
    monkeypatch.setattr(journal, "listeners", [heard.append])
    verdict = rc.check_coverage(naive_interval, "E[m^2]", seed=3)
    assert verdict.outcome == "refuted"
    assert verdict.coverage < 0.9
    assert heard == [verdict]

    record = json.loads(json.dumps(verdict.to_dict(), allow_nan=False))
    assert "confirmed on fresh seeds" in record["explanation"]
    monkeypatch.setattr(journal, "seed_offset", 0)
    again = eval(verdict.replay)
    assert (again.outcome, again.tally) == ("refuted", verdict.tally)


def test_the_level_is_the_claim():
    with pytest.raises(AssertionError, match=r"REFUTED.*cover too rarely"):
        rc.assert_coverage(normal_interval(0.9), "E[m]", n=200, examples=3)
    assert rc.check_coverage(normal_interval(0.9), "E[m]", LINE, level=0.9, n=200)


def test_a_bias_is_told_from_a_small_standard_error():
    biased = rc.check_coverage(normal_interval(bias=1.5), "E[m]", LINE, n=200)
    assert "bias" in biased.advice
    assert biased.tally.above > 10 * biased.tally.below


def test_one_bad_model_among_good_ones_is_the_counterexample():
    def assumes_unit_noise(X, y):
        return y.mean() - 1.96 / math.sqrt(len(y)), y.mean() + 1.96 / math.sqrt(len(y))

    models = [rc.Model(str(level)) for level in range(4)] + [rc.Model("0", sigma=1.4)]
    verdict = rc.check_coverage(assumes_unit_noise, "E[m]", models, n=20)
    assert (verdict.outcome, verdict.model) == ("refuted", models[-1])


def test_several_sizes_show_a_bias_that_outgrows_the_standard_error():
    def oversmoothed(z, n):
        return z + n**0.5 / 60 - 1.96, z + n**0.5 / 60 + 1.96

    problem = rc.Problem(lambda n, rng: rng.normal(), truth=0)
    assert rc.check_coverage(oversmoothed, problem, n=[25, 100])
    verdict = rc.check_coverage(oversmoothed, problem, n=[100, 8100])
    assert (verdict.outcome, verdict.n) == ("refuted", 8100)
    biases = {each.n: each.bias for each in verdict.models}
    assert biases == pytest.approx({100: 1 / 6, 8100: 1.5}, abs=0.35)
    assert "outgrows the standard error" in verdict.explain()


def test_a_counterexample_is_shrunk():
    narrow, models = normal_interval(stretch=0.5), rc.models(noise="skewed")
    found, shrunk = (
        rc.check_coverage(narrow, "E[m]", models, n=[50, 100], shrink=shrink)
        for shrink in (False, True)
    )
    assert (found.model.noise, shrunk.model.noise, shrunk.model.m) == ("skewed", "gaussian", "x")
    assert {each.n for each in shrunk.models if each.model is shrunk.model} == {50, 100}


def test_wide_intervals_do_not_pass_as_calibrated():
    def check(estimator, **options):
        return rc.check_coverage(estimator, "E[m]", LINE, n=200, **options)

    wide, huge = normal_interval(stretch=2), normal_interval(stretch=10)
    verdict = check(wide)
    assert verdict
    assert "conservative" in verdict.reason
    assert verdict.models[0].width_ratio == pytest.approx(2, rel=0.3)
    assert check(wide, sharp=True).outcome == "refuted"
    for useless in (huge, lambda X, y: (0, 100), lambda X, y: (-math.inf, math.inf)):
        assert check(useless).outcome == "inconclusive"
    assert check(huge, max_width=math.inf)


def test_a_one_sided_bound_can_agree():
    def upper_bound(X, y):
        return SimpleNamespace(interval=(-math.inf, normal_interval(0.9)(X, y)[1]))

    assert rc.check_coverage(upper_bound, "E[m]", LINE, n=200)


def test_an_interval_at_a_point_agrees():
    def undersmoothed(X, y, x0, sigma):
        near = y[np.argsort(np.abs(X[:, 0] - x0))[:5]]
        return near.mean() + np.array([-1.96, 1.96]) * sigma / math.sqrt(5)

    assert rc.check_coverage(undersmoothed, "m(x0)", n=1000, examples=3)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: (math.nan, 2), "not a number"),
        (lambda: (2, 1), "wrong order"),
    ],
)
@pytest.mark.parametrize("share", [0.05, 1])
def test_failed_replications_are_counted_and_never_agree(failure, cause, share):
    def flaky(X, y):
        return failure() if X[0, 0] < share else normal_interval()(X, y)

    verdict = rc.check_coverage(flaky, "E[m]", LINE, n=200)
    assert verdict.outcome == "inconclusive"
    assert verdict.failures > 0
    assert cause in verdict.explain()
    json.dumps(verdict.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((lambda X, y: y.mean(), "E[m]", LINE), {}, r"a pair \(low, high\)"),
        ((naive_interval, "L2"), {}, "covers a number"),
        ((naive_interval, "E[m]", rc.worst_case()), {}, "fixed models"),
        ((naive_interval, "E[m]"), {"level": 95}, "level must be .* got 95"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.check_coverage(*arguments, **options)
