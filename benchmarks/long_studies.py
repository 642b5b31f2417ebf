"""What two workers gain, what a checkpoint costs, and how good the forecast of time left is.

    python benchmarks/long_studies.py

The slow estimator sleeps. It needs no core, and so shows the scheduling alone, also on a busy
machine.
"""

import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from joblib.externals.loky import get_reusable_executor

import ratecheck as rc
from ratecheck.checks import studies

# A slow estimator's own design depends on its timings, so both sides are given the same one.
DESIGN = {256: 256, 1024: 128, 4096: 32, 16384: 8}


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


def sleeps(X, y, seconds=0.06):
    time.sleep(seconds * (len(y) / 256) ** 0.5)
    return rice(X, y)


def timed(estimator, clock=time.perf_counter, **options):
    start = clock()
    verdict = rc.check_rate(estimator, "sigma^2", progress=False, **options)
    return clock() - start, verdict


def speed_up():
    """One model is the hardest case: it has the fewest batches to share."""
    options = {"models": rc.Model("x"), "replications": DESIGN}
    serial, expected = timed(sleeps, **options)
    print(f"serial: {serial:.1f} s")
    for workers in ("new", "already running"):
        seconds, verdict = timed(sleeps, n_jobs=2, **options)
        print(f"two workers, {workers}: {serial / seconds:.2f}x; same: {verdict == expected}")
    get_reusable_executor().shutdown()


def checkpoints(turns=5):
    times = []
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as folder:
            paths = None, folder, folder
            times.append([timed(rice, time.process_time, checkpoint=path)[0] for path in paths])
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
    plain, first, again = np.median(times, axis=0)
    print(f"CPU time: {plain:.2f} s, {first:.2f} s with a checkpoint, {again:.2f} s to resume")
    print(f"its size: {size / 1e3:.0f} kB")


def forecasts():
    """Note what the progress bar would say at each call of the estimator."""
    made = []

    def noting(X, y):
        *_, status = shown.call_args.args
        made.append((time.perf_counter(), status().seconds_left or np.nan))
        return sleeps(X, y, seconds=0.002)

    with mock.patch.object(studies, "showing_progress", wraps=studies.showing_progress) as shown:
        timed(noting)
    times, left = np.array(made).T
    for share in (0.1, 0.25, 0.5, 0.75, 0.9):
        at = np.searchsorted(times, times[0] + share * (times[-1] - times[0]))
        print(f"at {share:.0%}: forecast {left[at]:.1f} s, in fact {times[-1] - times[at]:.1f} s")


if __name__ == "__main__":
    timed(rice)  # imports, and theory's derivation
    checkpoints()
    forecasts()
    speed_up()
