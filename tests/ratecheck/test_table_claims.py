"""What is concluded from a table: groups, copies, summaries, coverage and measures."""

import math
import statistics

import numpy as np
import pandas as pd
import pytest

import ratecheck as rc

RATE, SIZES = "n^(-1/2)", np.array([100, 400, 1600, 6400])


def runs(exponent=-0.5, replications=500, seed=0, **columns):
    """Normal errors, whose spread at n = 800 is the same for every exponent."""
    n = np.repeat(SIZES, replications)
    error = np.random.default_rng(seed).normal(size=n.size) * (n / 800) ** exponent / 30
    return pd.DataFrame({"n": n, "error": error, **columns})


def outcomes(table, rate=RATE, **options):
    return [verdict.outcome for verdict in rc.judge_table(table, rate, **options)]


@pytest.mark.parametrize(
    ("column", "levels"), [("method", "abc"), ("kind", "abc"), ("sd", [1, 2, 3])]
)
def test_a_broken_group_cannot_hide_among_sound_ones(column, levels):
    parts = zip([-0.5, -0.3, -0.5], levels, strict=True)
    table = pd.concat(runs(e, 1500, s, **{column: level}) for s, (e, level) in enumerate(parts))
    table = table.sample(frac=1, random_state=0)
    for call in (rc.read_table, rc.measure_table, outcomes):
        with pytest.raises(ValueError, match=rf"by=\['{column}'\]"):
            call(table)
    assert sorted(outcomes(table, by=column)) == ["agrees", "agrees", "refuted"]


def test_every_column_that_matters_is_named_at_once():
    cells = [(d, sigma) for d in (1, 2) for sigma in (1, 2)]
    table = pd.concat(runs(seed=s, d=d, sigma=sigma) for s, (d, sigma) in enumerate(cells))
    with pytest.raises(ValueError, match="'d' and 'sigma'"):
        outcomes(table.assign(error=table.error * table.d * table.sigma))


def test_batches_and_outcomes_make_no_groups():
    table = runs()
    z = table.error * table.n**0.5
    table = table.assign(batch=table.index % 5, node=["a", "b"] * 1000, k=table.n // 10)
    table = table.assign(hit=1 * (z.abs() < 1.9), positive=z > 0, steps=(3 * z).abs().round())
    assert outcomes(table.assign(status=np.where(z > 2, "slow", "ok"))) == ["agrees"]


def test_squared_errors_are_rooted():
    table = runs(-0.25, 2000)
    squares = pd.DataFrame({"n": table.n, "mse": table.error**2})
    assert outcomes(squares) == outcomes(squares, mse="mse") == ["refuted"]
    assert outcomes(squares, mae="mse") == ["agrees"]


@pytest.mark.parametrize(("distinct", "copies"), [(50, 10), (10, 50)])
def test_copies_give_the_evidence_of_their_originals(distinct, copies):
    table = runs(replications=distinct)
    copied = pd.concat([table] * copies).sample(frac=1, random_state=0)
    once, often = (rc.judge(each.n, each.error, RATE) for each in (table, copied))
    assert often.outcome == once.outcome
    assert often.interval == pytest.approx(once.interval)
    assert f"{4 * distinct * (copies - 1):,} errors are copies" in often.explain()
    assert [row["replications"] for row in rc.measure_table(copied).records()] == [distinct] * 4


def kept(errors_at):
    rng = np.random.default_rng(0)
    errors = np.concatenate([errors_at(rng, n) for n in SIZES])
    verdict = rc.judge(np.repeat(SIZES, 500), errors, RATE)
    return verdict.finding.replications / 4


@pytest.mark.parametrize(
    ("errors_at", "most"),
    [
        (lambda rng, n: rng.choice(rng.normal(size=50), 500), 55),
        (lambda rng, n: np.tile(rng.normal(size=50).round(2), 10), 55),
        (lambda rng, n: np.r_[np.tile(rng.normal(size=40), 10), rng.normal(size=100)], 140),
        (lambda rng, n: np.tile(rng.binomial(n, 0.3, 50) / n - 0.3, 10), 55),
        (lambda rng, n: np.full(500, rng.normal()), 1),
    ],
    ids=["a pool of seeds", "rounded", "some batches", "a proportion", "one seed"],
)
def test_other_copies_are_seen_too(errors_at, most):
    assert kept(errors_at) <= most


@pytest.mark.parametrize(
    "errors_at",
    [
        lambda rng, n: rng.binomial(n, 0.3, 500) / n - 0.3,
        lambda rng, n: np.log(rng.poisson(n, 500) / n),
        lambda rng, n: rng.binomial(arm := rng.binomial(n, 0.5, 500), 0.3) / arm - 0.3,
        lambda rng, n: rng.integers(-3, 4, 500) / n,
        lambda rng, n: rng.choice([-1, 1], 500) / n,
        lambda rng, n: (rng.normal(size=500) / n**0.5).round(3),
        lambda rng, n: rng.normal(size=500).clip(0, 1) / n,
        lambda rng, n: np.full(500, 3 / n),
    ],
    ids=[
        "proportion",
        "log of a count",
        "ratio",
        "change point",
        "sign",
        "rounded",
        "clipped",
        "no noise",
    ],
)
def test_errors_that_tie_by_nature_all_count(errors_at):
    assert kept(errors_at) == 500


def summary(exponent, **options):
    """Return the RMSE of each size, and its standard error by the delta method."""
    squares = runs(exponent, 1000, **options).set_index("n").error.pow(2).groupby("n")
    rmse = squares.mean() ** 0.5
    return pd.DataFrame({"rmse": rmse, "rmse_se": squares.sem() / 2 / rmse}).reset_index()


@pytest.mark.parametrize(("exponent", "outcome"), [(-0.5, "agrees"), (-0.3, "refuted")])
def test_a_summary_gives_the_verdict_and_the_interval_of_its_replications(exponent, outcome):
    full, table = runs(exponent, 1000), summary(exponent)
    expected = rc.judge(full.n, full.error, RATE, loss="rmse")
    moments = full.groupby("n").error.agg(bias="mean", sd="std", reps="size").reset_index()
    cells = [f"{row.rmse:.5f} ({row.rmse_se:.5f})" for row in table.itertuples()]
    for each, options in [
        (table, {}),
        (table[["n", "rmse"]], {"error": "rmse", "replications": 1000}),
        (table.rename(columns={"rmse_se": "s"}), {"se": "s"}),
        (table[["n"]].assign(mse=table.rmse**2, mcse=2 * table.rmse * table.rmse_se), {}),
        (table[["n"]].assign(RMSE=cells), {}),
        (pd.DataFrame([cells], columns=SIZES), {"rmse": "{n}"}),
        (moments, {}),
        (moments.rename(columns={"bias": "estimate"}), {"truth": 0}),
    ]:
        [verdict] = rc.judge_table(each, RATE, **options)
        assert verdict.outcome == outcome
        assert verdict.interval == pytest.approx(expected.interval, abs=0.002)


def test_a_summary_of_simdesign_is_judged_for_each_method_and_condition():
    table = pd.concat(
        pd.DataFrame({"sample_size": SIZES, "rho": rho, "bias.mean": 0.001 * rho})
        .assign(**{"RMSE.mean": summary(-0.5).rmse, "RMSE.mode": summary(exponent).rmse})
        .assign(REPLICATIONS=1000, SIM_TIME=["1s", "2s", "3s", "9s"], SEED=SIZES + 7 * rho)
        for rho, exponent in [(0, -0.5), (0.5, -0.3)]
    )
    assert {verdict.estimator: verdict.outcome for verdict in rc.judge_table(table, RATE)} == {
        "RMSE.mean, rho=0": "agrees",
        "RMSE.mode, rho=0": "agrees",
        "RMSE.mean, rho=0.5": "agrees",
        "RMSE.mode, rho=0.5": "refuted",
    }


def test_a_summary_is_measured_with_the_errors_that_its_count_implies():
    table = pd.DataFrame({"n": [9], "mse": 0.25 + 1e-9, "coverage": 0.9, "reps": 200})
    [record] = rc.measure_table(table).records()
    assert (record["n"], record["replications"], record["bias"]) == (9, 200, None)
    figures = [record[name] for name in ("rmse", "rmse_se", "coverage_se")]
    assert figures == pytest.approx([0.5, 0.5 / 20, 0.3 / 200**0.5])


def test_a_bias_that_does_not_fall_withholds_the_pass_of_a_summary():
    table = pd.DataFrame({"n": SIZES, "bias": 0.004, "reps": 5000})
    table["rmse"] = np.hypot(0.004, SIZES**-0.5)
    assert outcomes(table.drop(columns="bias")) == ["agrees"]
    assert outcomes(table) != ["agrees"]


def test_rounding_in_print_refutes_nothing():
    printed = pd.DataFrame({"n": SIZES, "rmse": (0.44 / SIZES**0.5).round(2)})
    assert printed.rmse.tolist() == [0.04, 0.02, 0.01, 0.01]
    assert outcomes(printed, replications=10_000) == ["inconclusive"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (summary(-0.5)[["n", "rmse"]], {}, "number of replications.*standard errors"),
        (summary(-0.5), {"loss": "median"}, "holds the loss 'rmse'"),
        (summary(-0.5).assign(coverage=0.9), {"level": 0.95}, "its number of replications"),
        (summary(-0.5).set_axis(["n", "l2", "s"], axis=1), {"error": "l2"}, r"Pass rmse=\['l2'\]"),
        (runs(replications=1), {}, "bias alone"),
        (runs(replications=8, scenario=[*range(8)] * 4), {}, "bias alone"),
        (runs(replications=8, rho=[*np.linspace(0, 0.7, 8)] * 4), {}, "bias alone"),
        (runs(), {"replications": 500}, "this has several"),
        (runs(), {"level": 0.95}, "'low', 'high'"),
        (runs(low=1, high=0, truth=0), {"level": 0.95}, "row 1.*above the interval's upper end"),
        (runs(se=-1), {"level": 0.95}, "row 1.*negative"),
    ],
)
def test_what_a_table_lacks_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        rc.judge_table(table, RATE, **options)


@pytest.mark.parametrize(("last", "outcome"), [(1, "agrees"), (0.7, "refuted")])
def test_coverage_is_judged_at_each_size_however_it_was_saved(last, outcome):
    table = runs(replications=1500)
    se = (table.n / 800) ** -0.5 / 30 * np.where(table.n == 6400, last, 1)
    low, high = table.error - 1.959964 * se, table.error + 1.959964 * se
    covered = (low < 0) & (high > 0)
    shares = covered.groupby(table.n).mean()
    for each, options in [
        (table.assign(se=se), {}),
        (
            pd.DataFrame({"n": table.n, "a": low + 3, "b": high + 3}),
            {"low": "a", "high": "b", "truth": 3},
        ),
        (pd.DataFrame({"n": table.n, "covered": covered}), {}),
        (pd.DataFrame({"coverage": 100 * shares, "nsim": 1500}), {}),
    ]:
        [verdict] = rc.judge_table(each, level=0.95, **options)
        assert (verdict.outcome, verdict.coverage) == (outcome, pytest.approx(shares.min()))


def test_few_missing_or_huge_intervals_do_not_pass():
    table = runs(0, se=1 / 30).drop(columns="n")
    assert outcomes(table, None, level=0.95) == ["agrees"]
    for each in (table[:40], table.assign(se=100), table.assign(se=table.se[1:])):
        assert outcomes(each, None, level=0.95) == ["inconclusive"]


def test_the_measures_are_those_of_the_textbook():
    estimates, se = [0.2, 0.9, 0.4, 0.75, 0.5], [0.1, 0.3, 0.25, 0.2, 0.1]
    table = pd.DataFrame({"b": [*estimates, math.inf], "se": [*se, None]})
    [record] = rc.measure_table(table, estimate="b", truth=0.5).records()
    expected = {
        "replications": 6,
        "failures": 1,
        "bias": 0.05,
        "bias_se": statistics.stdev(estimates) / 5**0.5,
        "sd": statistics.stdev(estimates),
        "mse": (0.09 + 0.16 + 0.01 + 0.0625) / 5,
        "model_se": math.hypot(*se) / 5**0.5,
        "coverage": 0.8,
        "power": 0.8,
    }
    assert {name: record[name] for name in expected} == pytest.approx(expected)


def test_methods_are_paired_by_their_replication_or_by_their_row():
    wide = pd.DataFrame({"rep": range(2000), "a": runs(0).error})
    wide["b"] = wide.a + runs(0, seed=1).error / 10
    long = wide.melt("rep", var_name="method", value_name="error").sample(frac=1, random_state=0)
    studies = [
        rc.measure_table(wide.drop(columns="rep"), error=["a", "b"]),
        rc.measure_table(long, by="method"),
        rc.measure_table(long.drop(columns="rep"), by="method"),
    ]
    widths = [max(row["high"] - row["low"] for row in study.ratios("a")) for study in studies]
    assert widths[0] == pytest.approx(widths[1])
    assert widths[2] > 5 * widths[0]
