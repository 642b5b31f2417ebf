import json

import numpy as np
import pytest

import ratecheck as rc

SIZES = (100, 400, 1600, 6400)


def errors_of(exponent, *, sizes=SIZES, replications=1000, bias=0, seed=0):
    n = np.repeat(sizes, replications)
    return n, np.random.default_rng(seed).standard_normal(len(n)) * n**exponent + bias


@pytest.mark.parametrize(
    ("exponent", "sharp", "outcome"),
    [
        (-0.4, False, "agrees"),
        (-0.4, True, "agrees"),
        (-0.6, False, "agrees"),
        (-0.6, True, "refuted"),
        (-0.25, False, "refuted"),
        (0.4, False, "refuted"),
    ],
)
def test_the_outcome_follows_the_signed_slope(exponent, sharp, outcome):
    verdict = rc.judge(*errors_of(exponent), "n^(-0.4)", sharp=sharp)
    assert verdict.outcome == outcome
    assert bool(verdict) == (outcome == "agrees")
    assert verdict.slope == pytest.approx(exponent, abs=0.04)


def test_noise_that_swamps_the_slope_is_inconclusive():
    for seed in range(100):
        few = errors_of(-0.5, sizes=(100, 200, 400), replications=5, seed=seed)
        verdict = rc.judge(*few, "n^(-1/2)")
        assert verdict.outcome == "inconclusive"
    assert "would settle it" in verdict.explain()


def test_the_advice_on_replications_does_settle_it():
    advice = rc.judge(*errors_of(-0.5, replications=20, seed=1), "n^(-1/2)").finding.advice
    factor = float(advice.split()[1])
    repeats = [errors_of(-0.5, replications=round(20 * factor), seed=s) for s in range(40)]
    assert sum(bool(rc.judge(*table, "n^(-1/2)")) for table in repeats) >= 33


def test_the_interval_covers_the_true_slope_95_times_in_100():
    verdicts = [rc.judge(*errors_of(-0.5, replications=30, seed=s), "n^-0.5") for s in range(1000)]
    covered = np.mean([verdict.interval[0] < -0.5 < verdict.interval[1] for verdict in verdicts])
    assert covered == pytest.approx(0.95, abs=0.03)


def test_the_interval_covers_with_few_heavy_tailed_errors_too():
    n = np.repeat(SIZES, 12)
    tables = [np.random.default_rng(s).standard_t(3, len(n)) * n**-0.5 for s in range(1500)]
    intervals = [rc.judge(n, errors, "n^-0.5").interval for errors in tables]
    assert 0.94 < np.mean([low < -0.5 < high for low, high in intervals]) < 0.98


def test_a_refutation_names_the_part_at_fault():
    biased = rc.judge(*errors_of(-0.5, bias=0.03), "n^(-1/2)").finding
    assert (biased.outcome, biased.fault) == ("refuted", "bias")
    assert biased.bias_slope.value == pytest.approx(0, abs=0.08)
    assert biased.spread_slope.value == pytest.approx(-0.5, abs=0.05)
    assert rc.judge(*errors_of(-0.3), "n^(-1/2)").finding.fault == "spread"


def test_a_bias_that_levels_off_after_changing_sign_is_not_refuted():
    n, noise = errors_of(-0.5, sizes=(256, 1024, 4096, 16384, 65536))
    verdict = rc.judge(n, noise + 5 * n**-0.5 * (1 - (1000 / n) ** (1 / 3)), "n^(-1/2)")
    assert verdict.outcome == "inconclusive"


def test_a_constant_error_does_not_pass_for_a_very_slow_rate():
    n, noise = errors_of(0)
    assert not rc.judge(n, 1 + noise / 100, "n^(-1/25)")


def test_a_sum_of_terms_is_held_to_its_slowest():
    assert rc.judge(*errors_of(-0.25), "100*n^(-1/2) + n^(-1/4)", sharp=True)


def test_a_failed_replication_is_counted_and_prevents_agreement():
    n, errors = errors_of(-0.5)
    errors[[3, 1500]] = np.nan, np.inf
    verdict = rc.judge(n, errors, "n^(-1/2)")
    assert (verdict.outcome, verdict.failures) == ("inconclusive", 2)
    assert "2 of 4000 replications failed" in verdict.explain()


def test_a_refutation_flags_heavy_tails():
    n = np.repeat(SIZES, 4000)
    errors = np.random.default_rng(0).lognormal(0, 1.8, len(n)) * n**-0.1
    verdict = rc.judge(n, errors, "n^(-1/2)")
    assert verdict.outcome == "refuted"
    assert "heavy tails" in verdict.explain()


def test_errors_without_a_mean_are_inconclusive_and_the_median_settles_them():
    n = np.repeat(SIZES, 1000)
    tables = [np.random.default_rng(s).standard_cauchy(len(n)) * n**-0.5 for s in range(200)]
    verdicts = [rc.judge(n, errors, "n^(-1/2)") for errors in tables]
    assert {verdict.outcome for verdict in verdicts} == {"inconclusive"}
    assert sum("loss='median'" in verdict.explain() for verdict in verdicts) > 100
    assert sum(bool(rc.judge(n, errors, "n^(-1/2)", loss="median")) for errors in tables) > 170


@pytest.mark.parametrize(("loss", "risk"), [("mae", 0.798), ("rmse", 1), (0.9, 1.645)])
def test_each_loss_measures_what_it_names(loss, risk):
    for rung in rc.judge(*errors_of(-0.5), "n^(-1/2)", loss=loss).finding.rungs:
        assert rung.risk.value == pytest.approx(risk, abs=4.5 * rung.risk.error)
        assert 0.015 < rung.risk.error / risk < 0.04


def test_row_order_and_units_do_not_matter():
    n, errors = errors_of(-0.5)
    order = np.random.default_rng(0).permutation(len(n))
    slopes = [rc.judge(n[order], errors[order] * c, "n^(-1/2)").slope for c in (1e-200, 1, 1e200)]
    assert slopes == pytest.approx([rc.judge(n, errors, "n^(-1/2)").slope] * 3)


@pytest.mark.parametrize(("exponent", "outcome"), [(-0.5, "agrees"), (-0.3, "refuted")])
def test_every_replication_may_have_a_size_of_its_own(exponent, outcome):
    sizes = np.geomspace(100, 100_000, 5000).round()
    assert rc.judge(*errors_of(exponent, sizes=sizes, replications=1), "n^-0.5").outcome == outcome


def test_no_error_at_all_meets_any_upper_bound():
    n = np.repeat(SIZES, 100)
    assert rc.judge(n, 0 * n, "n^(-1/2)")
    assert not rc.judge(n, 0 * n, "n^(-1/2)", sharp=True)


def test_a_pass_never_says_more_than_its_slope():
    verdict = rc.judge(*errors_of(-0.47, replications=20_000), "n^(-1/2)")
    assert verdict.interval[0] > -0.5
    assert "within 0.1 of the exponent of n^(-1/2), up to n = 6400" in verdict.reason


def test_the_slope_shown_is_that_of_the_sizes_that_decided():
    n, errors = errors_of(-0.5, sizes=(25, *SIZES), replications=20_000)
    verdict = rc.judge(n, errors / np.where(n == 25, 3, 1), "n^(-1/2)")
    assert verdict.slope == pytest.approx(-0.5, abs=0.01)
    assert "over n = 100…6400" in verdict.explain()


def test_a_norm_is_not_blamed_on_a_bias():
    n, errors = errors_of(-0.2)
    verdict = rc.judge(n, np.abs(errors), "n^(-1/2)")
    assert (verdict.outcome, verdict.finding.fault) == ("refuted", None)
    assert "oversmoothing" not in verdict.explain()


def test_two_sizes_give_a_slope_and_what_it_excludes():
    verdict = rc.judge(*errors_of(-0.5, sizes=(100, 6400), replications=5000), "n^(-0.48)")
    assert verdict.outcome == "inconclusive"
    assert "excludes a gap of 0.1, but two sizes cannot show that it lasts" in verdict.reason


def test_a_verdict_survives_json():
    verdict = rc.judge(*errors_of(-0.3), "n^(-1/2)")
    record = json.loads(json.dumps(verdict.to_dict(), allow_nan=False))
    assert record["outcome"] == "refuted"
    assert rc.Verdict.from_dict(record).explain() == verdict.explain()


@pytest.mark.parametrize(
    ("n", "errors", "rate", "message"),
    [
        ([1, 2], [1], "1/n", "n has 2 entries and errors has 1"),
        ([], [], "1/n", r"shape \(0,\)"),
        ([10, 20], [[1, 2], [3, 4]], "1/n", r"shape \(2, 2\)"),
        ([10, np.nan], [1, 2], "1/n", r"n\[1\] is nan"),
        ([10, 20], ["a", "b"], "1/n", "errors must hold one number"),
        ([10, 20], [1, 2], -0.5, "formula in n, such as"),
        ([10, 20], [1, 2], "n^-s", "uses s, but it may use only n"),
        ([10, 20], [1, 2], "n^n + 2", "grows with n"),
        ([10, 20], [1, 2], "-1/n", "must be positive"),
    ],
)
def test_bad_input_is_refused_with_the_cause(n, errors, rate, message):
    with pytest.raises(ValueError, match=message):
        rc.judge(n, errors, rate)
