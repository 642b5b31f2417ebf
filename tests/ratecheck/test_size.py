"""Tests are judged by how often they reject a true null."""

import json

import numpy as np
import pytest
from scipy import stats

import ratecheck as rc
from ratecheck import journal

UNIFORM = rc.Problem(lambda n, rng: rng.random())


def unequal_groups(n, rng):
    return rng.normal(0, 3, n), rng.normal(size=3 * n)


def test_welch_holds_its_size_where_student_does_not():
    null = rc.Problem(unequal_groups)
    rc.assert_size(lambda x, y: stats.ttest_ind(x, y, equal_var=False), null, n=15)
    with pytest.raises(AssertionError, match="rejects too often"):
        rc.assert_size(stats.ttest_ind, null, n=15)


@pytest.mark.parametrize(
    ("size", "options", "outcome"),
    [
        (0.055, {}, "agrees"),
        (0.08, {}, "refuted"),
        (0.025, {}, "agrees"),
        (0.025, {"sharp": True}, "refuted"),
        (0.05, {"sharp": True}, "agrees"),
        (0.01, {"alpha": 0.01}, "agrees"),
        (0.02, {"alpha": 0.01}, "refuted"),
    ],
)
def test_known_sizes_get_their_outcome(size, options, outcome):
    factor = options.get("alpha", 0.05) / size
    assert rc.check_size(lambda u: min(u * factor, 1), UNIFORM, **options).outcome == outcome


def test_the_rates_are_given_at_three_levels_and_a_tie_with_the_level_rejects():
    verdict = rc.check_size(lambda u: np.ceil(20 * u) / 20, UNIFORM, sharp=True)
    assert verdict.rejection_rates == pytest.approx({0.01: 0, 0.05: 0.05, 0.1: 0.1}, abs=0.025)
    assert verdict
    assert "conservative" in rc.check_size(lambda u: 1.0, UNIFORM).reason


def test_the_size_that_fails_is_named_and_replays(monkeypatch):
    def early(u, n):
        return u / (1 + 20 / n)

    verdict = rc.check_size(early, UNIFORM, n=[10, 1000])
    assert (verdict.outcome, verdict.n) == ("refuted", 10)
    assert "n = 1000: rejects" in verdict.explain()
    monkeypatch.setattr(journal, "seed_offset", 0)
    assert eval(verdict.replay).size == verdict.size


@pytest.mark.parametrize("bad", [np.nan, -0.1, 1.5])
def test_a_p_value_out_of_range_is_a_failure(bad):
    verdict = rc.check_size(lambda u: bad if u > 0.9 else u, UNIFORM)
    assert (verdict.outcome, verdict.failures > 0) == ("inconclusive", True)
    json.dumps(rc.check_size(lambda u: bad, UNIFORM).to_dict(), allow_nan=False)


@pytest.mark.parametrize("test", [lambda u: u < 0.05, lambda u: (2.0, u), lambda u: None])
def test_what_is_no_p_value_is_refused(test):
    with pytest.raises(TypeError, match="must return one p-value"):
        rc.check_size(test, UNIFORM)


def test_a_fault_at_a_small_size_is_found_before_a_large_one_is_paid_for():
    seen = []

    def liberal_on_few_rows(x):
        seen.append(len(x))
        return x[0] / 3 if len(x) == 10 else x[0]

    verdict = rc.check_size(
        liberal_on_few_rows, rc.Problem(lambda n, rng: rng.random(n)), n=[10, 50]
    )
    assert verdict.outcome == "refuted"
    assert 10 not in seen[seen.index(50) :]
