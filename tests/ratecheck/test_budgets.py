"""Estimators that are slow, hungry, hanging or crashing."""

import os
import re
import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import psutil
import pytest

import ratecheck as rc
from ratecheck.engine import execution
from ratecheck.engine.costs import Costs

LINE = rc.Model("1 + x")


def mean(X, y):
    return y.mean()


def replayed(verdict, monkeypatch, **names):
    monkeypatch.setattr("ratecheck.journal.seed_offset", 0)
    return eval(verdict.replay, {"rc": rc} | names)


@pytest.fixture
def costing(monkeypatch):
    """Return a mean whose calls move the engine's clock on, and the sizes that it has seen."""
    clock, seen = [0.0], []
    monkeypatch.setattr(execution, "time", type("Clock", (), {"perf_counter": lambda: clock[0]}))

    def make(seconds, bias=0):
        def slow(X, y):
            seen.append(len(y))
            clock[0] += seconds(len(y))
            return y.mean() + bias

        return slow, seen

    return make


def test_costs_are_forecast_from_their_growth():
    costs = Costs()
    for rows, seconds in [(256, 9), (256, 0.001), (1024, 0.016)]:  # the first call compiled
        costs.record(rows, 1, seconds, 8 * rows**2)
    assert (costs.seconds(4096), costs.bytes(4096)) == pytest.approx((0.256, 8 * 4096**2))


def test_a_cheap_estimator_that_is_held_up_at_first_gets_the_same_check(costing):
    delays = iter([0.04] * 6)
    held_up = rc.check_rate(costing(lambda n: next(delays, 0))[0], "E[m]", LINE, max_n=4096)
    assert not held_up.limited
    assert held_up.findings == rc.check_rate(mean, "E[m]", LINE, max_n=4096).findings


def test_a_cubic_cost_keeps_the_sizes_low_and_is_replayed(costing, monkeypatch):
    slow, seen = costing(lambda n: (n / 1024) ** 3 / 4)
    verdict = rc.assert_rate(slow, "E[m]", LINE)
    assert max(seen) == 1024
    assert "limited by cost: a call at n = 4096 would take about 16 s" in verdict.explain()
    assert "up to n = 1024" in verdict.reason
    again = replayed(verdict, monkeypatch, slow=mean)
    assert (again.outcome, again.findings) == (verdict.outcome, verdict.findings)


def test_a_fixed_cost_is_spent_on_a_wide_span(costing):
    slow, seen = costing(lambda n: 1)
    assert rc.check_rate(slow, "E[m]", LINE).limited
    assert seen.count(65536) > seen.count(256) / 3


def test_sizes_that_the_user_set_are_never_lowered(costing):
    slow, seen = costing(lambda n: n / 100, bias=1)
    assert rc.check_rate(slow, "E[m]", LINE, max_n=16384).outcome == "refuted"
    assert max(seen) == 16384


def test_a_glaring_model_is_pursued_before_the_others_are_screened():
    verdict = rc.check_rate(lambda X, y: y.mean() + 1, "E[m]", shrink=False)
    assert (verdict.outcome, len(verdict.findings)) == ("refuted", 1)


def test_a_call_that_would_exhaust_the_memory_is_never_started():
    seen = set()

    def hungry(X, y):
        seen.add(len(y))
        np.empty((len(y), len(y)))
        return y[:5000].mean()

    verdict = rc.check_rate(hungry, "E[m]", LINE)
    assert max(seen) <= 16384
    assert re.search(r"calls at n = \d+ would need about [\d.]+ GB", verdict.explain())
    assert f"n = {max(seen)}" in verdict.reason or verdict.outcome == "inconclusive"


def test_a_memory_error_is_never_a_pass():
    def hungry(X, y):
        if len(y) > 30_000:
            raise MemoryError
        return y.mean()

    verdict = rc.check_rate(hungry, "E[m]", LINE)
    assert verdict.outcome == "inconclusive"
    assert re.search(r"risk / theory .* failed\n", verdict.explain())


def test_a_memory_error_is_not_forgotten_when_the_sizes_are_lowered(costing):
    slow, _ = costing(lambda n: (n / 512) ** 3)

    def hungry(X, y):
        estimate = slow(X, y)
        if len(y) > 1000:
            raise MemoryError
        return estimate

    verdict = rc.check_rate(hungry, "E[m]", LINE)
    assert verdict.outcome == "inconclusive"
    assert "× MemoryError" in verdict.explain()


def test_memory_is_forecast_for_the_second_size_too(costing):
    slow, seen = costing(lambda n: 1)
    verdict = rc.check_rate(
        lambda X, y: (np.empty((len(y), len(y))), slow(X, y))[1], "E[m]", LINE, min_n=8192
    )
    assert (verdict.outcome, set(seen)) == ("inconclusive", {8192})
    assert "calls at n = 32768 would need about 8.6 GB" in verdict.limited


@pytest.mark.parametrize("design", [{100: 50}, {100: 50, 400: 50}], ids=str)
def test_a_design_of_few_sizes_gets_a_verdict_on_them(design):
    verdict = rc.check_rate(mean, "E[m]", LINE, replications=design)
    assert (verdict.outcome, verdict.sizes) == ("inconclusive", tuple(design))
    assert "time" not in verdict.reason
    assert "100…100" not in verdict.explain()


def test_a_comparison_without_a_replication_says_why_it_has_no_records():
    study = rc.compare({"hangs": lambda X, y: time.sleep(99)}, "E[m]", LINE, n=9, seconds=0.01)
    with pytest.raises(AttributeError, match="no replication was finished; raise seconds"):
        study.records()


def test_a_budget_that_is_not_needed_changes_nothing():
    assert rc.check_rate(mean, "E[m]", LINE, seconds=600) == rc.check_rate(mean, "E[m]", LINE)


def test_a_call_that_hangs_is_ended_and_the_verdict_says_what_it_did_not_reach(monkeypatch):
    def hangs(X, y):
        return sum(range(10**15)) if len(y) > 20_000 else y.mean()  # without releasing the GIL

    verdict = rc.check_rate(hangs, "E[m]", LINE, seconds=3)
    assert "the budget of 3 s ran out; the usual n = 65536 was not reached" in verdict.limited
    assert replayed(verdict, monkeypatch, hangs=mean).finding.rungs == verdict.finding.rungs


@pytest.mark.parametrize("check", [rc.check_rate, rc.check_coverage])
def test_no_pass_comes_of_a_first_call_that_hangs_and_progress_goes_on(check, monkeypatch, capsys):
    monkeypatch.setattr("ratecheck.reports.progress._LOG_EVERY", 0.05)
    verdict = check(lambda X, y: time.sleep(99), "E[m]", LINE, seconds=0.5, progress=True)
    assert verdict.to_dict()["outcome"] == "inconclusive"
    assert "the time ran out" in verdict.explain()
    assert capsys.readouterr().err.count("spent") > 2


@pytest.mark.parametrize("options", [{"seconds": 60}, {"n_jobs": 2}], ids=str)
def test_a_crash_names_the_estimator_the_size_and_the_seed(options):
    def crashes(X, y):
        return os.kill(os.getpid(), signal.SIGKILL) if len(y) == 1024 else y.mean()

    with pytest.raises(ChildProcessError, match=r"crashes ended its process.*n = 1024 and seed=\d"):
        rc.check_rate(crashes, "E[m]", LINE, **options)


@pytest.mark.parametrize("leave", [sys.exit, lambda code: os._exit(code)])
def test_an_exit_is_never_a_pass(leave):
    with pytest.raises(TypeError, match=r"called sys\.exit\(0\) or os\._exit"):
        rc.check_rate(lambda X, y: leave(0), "E[m]", LINE)


WAITING = """
import os, pathlib, time, ratecheck as rc

def waits(X, y):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    time.sleep(99)

rc.check_rate(waits, "E[m]", rc.Model("x"), n_jobs=2)
"""


def test_workers_end_with_the_process_that_started_them(tmp_path):
    check = subprocess.Popen(
        [sys.executable, "-c", WAITING], cwd=tmp_path, stderr=subprocess.DEVNULL
    )
    while len(files := list(tmp_path.glob("*.pid"))) < 2 and check.poll() is None:
        time.sleep(0.1)
    workers = [psutil.Process(int(file.stem)) for file in files]
    check.terminate()
    check.wait()
    for _ in range(200):
        if not (alive := [w for w in workers if w.is_running() and w.status() != "zombie"]):
            break
        time.sleep(0.1)
    assert (len(workers), alive) == (2, [])


def test_many_warnings_give_a_count_and_the_first_few():
    def grumbles(X, y):
        warnings.warn(f"the mean is {y.mean()}", stacklevel=1)
        return y.mean()

    with pytest.warns(UserWarning, match="the mean is|more warnings") as heard:
        verdict = rc.check_rate(grumbles, "E[m]", LINE, max_n=1024)
    assert len(heard) == 4
    assert f"{verdict.finding.replications - 3} more warnings" in str(heard[-1].message)


def test_pytest_gives_each_check_a_budget(pytester):
    pytester.makepyfile("""
        import time, ratecheck as rc

        def test_hangs():
            rc.assert_rate(lambda X, y: time.sleep(99), "E[m]", rc.Model("x"))
    """)
    result = pytester.runpytest_subprocess("--rate-seconds=0.2", "--rate-report=out")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*the budget of 0.2 s ran out*"])
