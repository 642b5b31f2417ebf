"""Workers, checkpoints, progress and Ctrl-C."""

import io
import os
import re
import runpy
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from types import ModuleType

import joblib
import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor

import ratecheck as rc
from ratecheck import journal
from ratecheck.engine.batches import Batch
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.fingerprints import fingerprint
from ratecheck.engine.runners import running
from ratecheck.engine.streams import Stream, extend
from ratecheck.problems.arguments import Request
from ratecheck.problems.regression.noise import NOISES

LINE = rc.Model("x")
MODELS = [LINE, rc.Model(lambda X: X[:, 0] ** 2)]
JITTER = 1.0


def jittered(X, y, rng):
    time.sleep(0)  # lets another thread in
    return y.mean() + JITTER * (np.random.normal() + rng.normal()) / len(y)


def mean(X, y):
    return y.mean()


def check(estimator=mean, models=LINE, **options):
    return rc.check_rate(estimator, "E[m]", models, **{"max_n": 512} | options)


@pytest.fixture
def computed(monkeypatch):
    """The size of each batch that this process has run, apart from single replications."""
    batches, run = [], Batch.run
    monkeypatch.setattr(Batch, "run", lambda b: batches.extend([b.count] * (b.count > 1)) or run(b))
    return batches


def test_workers_give_the_serial_numbers(monkeypatch, computed):
    offset = 0.3
    try:
        for jitter in (1.0, 5.0):  # workers are reused, and must not keep the first value
            monkeypatch.setitem(globals(), "JITTER", jitter)
            for estimator in (jittered, lambda X, y: y.mean() + offset):
                computed.clear()
                shared = check(estimator, MODELS, n_jobs=2)
                assert not computed
                assert shared == check(estimator, MODELS)
    finally:
        get_reusable_executor().shutdown()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_dask_cluster_gives_the_serial_numbers(computed, threads):
    from distributed import Client, LocalCluster

    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=threads, **place) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        shared = check(jittered, MODELS)
    assert not computed
    assert shared == check(jittered, MODELS)


def test_what_cannot_be_sent_to_workers_is_named():
    lock = threading.Lock()
    with pytest.raises(TypeError, match=r"cannot be sent to workers.*lock"):
        check(lambda X, y: y.mean() + lock.locked(), n_jobs=2)


STUDY = """
import itertools, os, signal
import numpy as np
import ratecheck as rc
from ratecheck.engine import checkpoints

TRIMMED = {"low", "high", "neither"}
calls = itertools.count()

class Location:
    def __call__(self, X, y):
        if next(calls) == int(os.environ.get("DIE_AT", -1)):
            os.kill(os.getpid(), signal.SIGKILL)
        return np.mean(y) + np.random.normal() / len(y) * ("low" in TRIMMED)

def study(**options):
    return rc.check_rate(Location(), "E[m]", rc.Model(lambda X: X[:, 0]), max_n=512, **options)

if __name__ == "__main__":
    checkpoints._WRITE_EVERY = 0
    study(checkpoint="saved")
"""
HALF_A_WRITE = """
import os, signal, sqlite3
database = sqlite3.connect("saved/checkpoint.sqlite")
database.execute("PRAGMA cache_size = 1")
database.execute("UPDATE batches SET estimates = zeroblob(100000)")
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs kill -9")
def test_a_killed_study_resumes_where_it_stopped(tmp_path, computed, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(journal, "seed_offset", 0)
    (tmp_path / "study.py").write_text(STUDY)
    for words in (["study.py"], ["-c", HALF_A_WRITE]):
        killed = subprocess.run([sys.executable, *words], env=os.environ | {"DIE_AT": "170"})
        assert killed.returncode == -signal.SIGKILL

    resumed = runpy.run_path("study.py")["study"](checkpoint="saved")
    after_resuming = len(computed)
    assert resumed == runpy.run_path("study.py")["study"]()
    assert sum(computed[:after_resuming]) < sum(computed[after_resuming:]) - 80
    assert os.listdir("saved") == ["checkpoint.sqlite"]


def test_a_changed_study_is_recomputed(tmp_path, computed, monkeypatch):
    def is_recomputed(*arguments, **options):
        computed.clear()
        verdict = check(*arguments, checkpoint=tmp_path / "saved", **options)
        fresh = len(computed)
        assert verdict == check(*arguments, **options)
        assert fresh in (0, len(computed) - fresh)
        return fresh > 0

    assert is_recomputed()
    assert not is_recomputed()
    assert is_recomputed(seed=1)
    assert is_recomputed(mean, rc.Model("x", sigma=0.5))
    assert is_recomputed(lambda X, y: y.mean() + (len(y) > 500) / 1000)
    for m in (lambda X: X[:, 0], lambda X: X[:, 0] + (X[:, 0] > 0.9999)):
        assert is_recomputed(mean, rc.Model(m))
    setting = tmp_path / "setting"
    for text in "12":
        setting.write_text(text)
        assert is_recomputed(lambda X, y: y.mean() + int(setting.read_text()) / len(y))
    monkeypatch.setitem(NOISES, "gaussian", lambda rng, size: -rng.standard_normal(size))
    assert is_recomputed()


def test_a_change_at_large_n_outside_the_code_is_noticed(tmp_path, monkeypatch):
    def configured(X, y):
        return y.mean() + float(os.getenv("BIAS")) * (len(y) > 2000)

    for bias, outcome in [("0", "agrees"), ("1", "refuted")]:
        monkeypatch.setenv("BIAS", bias)
        assert check(configured, max_n=65536, checkpoint=tmp_path).outcome == outcome


def test_an_estimator_that_cannot_be_repeated_is_never_resumed(tmp_path):
    setting = tmp_path / "bias"

    def unseeded(X, y):
        return (
            y.mean() + float(setting.read_text()) + np.random.default_rng().normal() / len(y) ** 2
        )

    for bias, outcome in [("0", "agrees"), ("1", "refuted")]:
        setting.write_text(bias)
        assert check(unseeded, checkpoint=tmp_path, gap=0.3).outcome == outcome


def test_curves_come_back_from_a_checkpoint_which_says_so(tmp_path, computed, capsys):
    def flat(X, y, x0):
        return np.full(len(x0), y.mean())

    first = rc.check_rate(flat, "L2", rc.Model("1"), max_n=512, checkpoint=tmp_path)
    computed.clear()
    assert rc.check_rate(flat, "L2", rc.Model("1"), max_n=512, checkpoint=tmp_path) == first
    assert not computed
    total = first.finding.replications
    assert f"reused {total - 3} of {total} replications" in capsys.readouterr().err


def test_a_failure_is_tried_again(tmp_path, monkeypatch):
    def hungry(X, y):
        if os.getenv("MEMORY") == "low" and X[0, 0] < 0.1:
            raise MemoryError
        return y.mean()

    for memory, has_failures in [("low", True), ("high", False)]:
        monkeypatch.setenv("MEMORY", memory)
        assert bool(check(hungry, checkpoint=tmp_path).failures) == has_failures


def test_overwritten_bytes_are_refused_or_recomputed(tmp_path):
    path, expected = tmp_path / "checkpoint.sqlite", check(checkpoint=tmp_path, gap=0.2)
    intact, rng = path.read_bytes(), np.random.default_rng(0)
    for start in rng.integers(len(intact) - 16, size=25):
        path.write_bytes(intact[:start] + rng.bytes(16) + intact[start + 16 :])
        with suppress(OSError):
            assert check(checkpoint=tmp_path, gap=0.2) == expected


def test_two_estimators_on_one_runner_keep_their_own_batches(tmp_path):
    experiment = Request("E[m]", LINE).scenarios(0)[0].at(64)
    streams = [Stream(Estimator(f), experiment, (0,)) for f in (mean, lambda X, y: y.mean() + 1)]
    with running(checkpoint=tmp_path) as runner:
        extend(runner, [(stream, 20) for stream in streams])
    np.testing.assert_allclose(streams[1].results.values - streams[0].results.values, 1)


def test_the_multiprocessing_backend_gives_the_serial_numbers():
    try:
        with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
            shared = check(jittered)
    finally:
        get_reusable_executor().shutdown()
    assert shared == check(jittered)


LATE_IMPORT = """
import ratecheck as rc, threadpoolctl

def threads(x):
    import sklearn.neighbors
    return max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())

verdict = rc.check_rate(threads, rc.Problem(lambda n, rng: 0, 0), rate="1/n", max_n=64)
print({float(error) for rung in verdict.finding.rungs for error in rung.errors})
"""


def test_a_library_first_imported_by_the_estimator_gets_one_thread():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    assert (
        subprocess.check_output([sys.executable, "-c", LATE_IMPORT], env=environment).strip()
        == b"{1.0}"
    )


SOURCE = """
import functools, numpy as np
from scipy import special
LIMIT, WEIGHTS, UNUSED = 10, np.array([1.0, 2.0]), "a"

@functools.cache
def helper(n): return helper(n - 1) + 11 if n else LIMIT

class Base:
    @property
    def scale(self): return 12

class Tuning(Base):
    def __init__(self): self.k = 13

def make(power):
    def estimator(X, y, trim=14, *, tuning=Tuning(), how=special.erf):
        import settings_of_mine
        return [helper(15) * WEIGHTS for _ in y], power, neighbour.SHIFT  # a comment
    return estimator

estimator = functools.partial(make(16), trim=17)
"""


def fingerprint_of(monkeypatch, source=SOURCE, shift=0, imported=0):
    settings, neighbour = ModuleType("settings_of_mine"), ModuleType("neighbour")
    settings.VALUE, neighbour.SHIFT = imported, shift
    monkeypatch.setitem(sys.modules, "settings_of_mine", settings)
    exec(source, names := {"neighbour": neighbour, "__name__": "mine"})
    return fingerprint(names["estimator"])


@pytest.mark.parametrize("part", [*map(str, range(10, 18)), "2.0", "special.erf"])
def test_the_fingerprint_follows_everything_that_an_estimator_uses(monkeypatch, part):
    changed = SOURCE.replace(part, "special.erfc" if "erf" in part else "99")
    assert fingerprint_of(monkeypatch, changed) != fingerprint_of(monkeypatch)


def test_the_fingerprint_follows_the_users_modules_but_not_the_layout(monkeypatch):
    original = fingerprint_of(monkeypatch)
    assert fingerprint_of(monkeypatch, shift=1) != original
    assert fingerprint_of(monkeypatch, imported=1) != original
    tidied = "\n\n" + SOURCE.replace("a comment", "another").replace('"a"', '"b"')
    assert fingerprint_of(monkeypatch, tidied) == original


@pytest.mark.parametrize("is_newer", [True, False])
def test_a_damaged_or_newer_checkpoint_is_left_alone(tmp_path, is_newer):
    path = tmp_path / "checkpoint.sqlite"
    if is_newer:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 2")
    else:
        path.write_text("something else entirely" * 99)
    before = path.read_bytes()
    with pytest.raises(OSError, match="newer ratecheck" if is_newer else "not a database"):
        check(checkpoint=tmp_path)
    assert path.read_bytes() == before


def stopping_after(calls):
    remaining = iter(range(calls))

    def estimator(X, y):
        if next(remaining, None) is None:
            signal.raise_signal(signal.SIGINT)
        return y.mean()

    return estimator


@pytest.fixture
def ctrl_c():
    """A process in the background ignores Ctrl-C."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_leaves_a_partial_result_that_never_agrees():
    calls_made = []
    assert check(lambda X, y: calls_made.append(1) or y.mean(), MODELS, max_n=None)
    total = len(calls_made)
    for calls in (total // 2, total - 1):
        with pytest.raises(KeyboardInterrupt) as stop:
            check(stopping_after(calls), MODELS, max_n=None)
        assert rc.last_verdict().outcome == "inconclusive"
        assert rc.last_verdict().slope < 0
        assert "interrupted" in stop.value.__notes__[0]
    with pytest.raises(KeyboardInterrupt):
        check(stopping_after(1))
    assert rc.last_verdict() is None


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "progress", "is_shown"),
    [
        (Terminal, None, True),
        (Terminal, False, False),
        (io.StringIO, None, False),
        (io.StringIO, True, True),
    ],
)
def test_the_time_left_is_shown_on_a_terminal_or_on_request(
    stream, progress, is_shown, monkeypatch
):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setattr(sys, "stderr", stream())
    check(progress=progress)
    assert bool(re.search(r"about \d:\d\d:\d\d left", sys.stderr.getvalue())) == is_shown
