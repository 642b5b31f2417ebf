"""A budget moves the estimator to a process of its own, which must change nothing else."""

import ctypes
import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import ratecheck as rc
from ratecheck.cli import main
from ratecheck.problems.arguments import Request

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the process is forked")
NORMAL = rc.Problem(lambda n, rng: rng.normal(size=n), truth=0, rate="n^(-1/2)")


class Series:
    def __init__(self, values):
        self.values = values


def test_a_problem_keeps_its_classes_and_need_not_be_fit_for_pickling():
    lock = threading.Lock()

    def sample(n, rng):
        with lock:
            return Series(rng.normal(size=n))

    def mean(data):
        return data.values.mean() if isinstance(data, Series) else 1.0

    claim = mean, rc.Problem(sample, truth=0, rate="n^(-1/2)")
    assert rc.assert_rate(*claim, max_n=1024, seconds=600) == rc.check_rate(*claim, max_n=1024)


def test_processes_that_the_estimator_started_end_with_the_check(tmp_path):
    started = []

    def mean(x):
        if not started:
            started.append(subprocess.Popen(["sleep", "99"]))
            (tmp_path / "pid").write_text(str(started[0].pid))
        return x.mean()

    rc.assert_rate(mean, NORMAL, max_n=1024, seconds=600)
    pid = int((tmp_path / "pid").read_text())
    for _ in range(100):
        if not (lives := _lives(pid)):
            break
        time.sleep(0.1)
    assert not lives


def _lives(pid):
    try:
        return psutil.Process(pid).status() != "zombie"
    except psutil.NoSuchProcess:
        return False


def test_a_crash_is_seen_though_a_child_of_the_estimator_lives_on(tmp_path):
    def crashes(x):
        if helper := os.fork():
            (tmp_path / "pid").write_text(str(helper))
        else:
            time.sleep(99)
        os.kill(os.getpid(), signal.SIGKILL)

    try:
        with pytest.raises(ChildProcessError, match="crashes ended its process"):
            rc.check_rate(crashes, NORMAL, seconds=60)
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)


def test_an_estimator_can_use_joblib_and_a_crash_that_does_not_recur_is_no_pass(tmp_path):
    from joblib import Parallel, delayed

    def parallel(x):
        return x.mean() * Parallel(2)([delayed(abs)(1)])[0]

    def crashes_once(x):
        if not (tmp_path / "crashed").exists():
            (tmp_path / "crashed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return x.mean()

    parallel(np.ones(1))  # so that this process has a pool, which the fork inherits
    verdict = rc.check_rate(parallel, NORMAL, replications={8: 2}, seconds=60)
    assert (verdict.finding.replications, verdict.failures) == (2, 0)
    with pytest.raises(ChildProcessError, match=r"crashes_once ended a worker, at n = \d+"):
        rc.check_rate(crashes_once, NORMAL, max_n=1024, n_jobs=2)


def test_the_budget_includes_the_making_of_the_problems(monkeypatch):
    clock = time.monotonic

    def takes_an_hour(*arguments, **options):
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
        return Request(*arguments, **options)

    monkeypatch.setattr("ratecheck.checks.rates.Request", takes_an_hour)
    assert rc.check_rate(np.mean, NORMAL, seconds=600).summary == "no replication was finished"


def exits_from_c(X, y):
    ctypes.CDLL(None)._exit(0)


def test_an_exit_from_c_is_not_the_exit_code_of_the_command(capsys):
    assert main(["check", f"{__file__}:exits_from_c", "E[m]", "--examples", "1"]) == 2
    assert "exits_from_c ended its process, with the exit code 0" in capsys.readouterr().err


def test_a_budget_changes_no_property_and_no_counterexample():
    claim, options = (lambda X, y: y[1:].mean(), "E[m]"), {"only": ["row order", "repeatable"]}
    verdict = rc.check_properties(*claim, **options, seconds=600, progress=False)
    assert verdict.failed == ["row order"]
    assert verdict.to_dict() == rc.check_properties(*claim, **options).to_dict()


def test_properties_that_the_time_did_not_reach_are_no_pass():
    calls = itertools.count()
    verdict = rc.check_properties(
        lambda x: x.mean() if next(calls) < 20 else time.sleep(99), NORMAL, seconds=0.5
    )
    assert (verdict.outcome, verdict.reason) == ("inconclusive", "the time ran out")


@pytest.mark.parametrize("leave", [sys.exit, lambda code: os._exit(code)])
def test_an_exit_does_not_end_a_check_of_properties_in_silence(leave):
    with pytest.raises(TypeError, match=r"called sys\.exit\(0\) or os\._exit"):
        rc.check_properties(lambda x: leave(0), NORMAL)
