"""What two workers gain, what a checkpoint costs, and how good the forecast of time left is.

    python benchmarks/long_studies.py

These are wall times, so run it on an idle machine. The estimator that waits needs no core, and so
shows the scheduling alone.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from joblib.externals.loky import get_reusable_executor

import ratecheck as rc
from ratecheck.reports import progress


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


def cost(y, seconds):
    return seconds * (len(y) / 256) ** 0.5


def waits(X, y, seconds=0.06):
    time.sleep(cost(y, seconds))
    return rice(X, y)


def computes(X, y, seconds=0.025):
    end = time.thread_time() + cost(y, seconds)
    while time.thread_time() < end:
        pass
    return rice(X, y)


def timed(estimator, **options):
    start = time.perf_counter()
    verdict = rc.check_rate(estimator, "sigma^2", **{"progress": False} | options)
    return time.perf_counter() - start, verdict


def speed_up(estimator):
    """One model is the hardest case: its rounds have the fewest batches to share."""
    model = rc.Model("x")
    serial, expected = timed(estimator, models=model)
    print(f"{estimator.__name__}: {serial:.1f} s serial")
    for workers in ("new", "already running"):
        seconds, verdict = timed(estimator, models=model, n_jobs=2)
        print(f"  two workers, {workers}: {serial / seconds:.2f}x; same: {verdict == expected}")
    get_reusable_executor().shutdown()


def checkpoints():
    with tempfile.TemporaryDirectory() as folder:
        plain, first, again = (timed(rice, checkpoint=path)[0] for path in (None, folder, folder))
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
    print(
        f"checkpoint: {plain:.1f} s without, {first:.1f} s with, {again:.1f} s to resume; ", end=""
    )
    print(f"{size / 1e3:.0f} kB")


def forecasts():
    made, original = [], progress.Forecast.record

    def record(forecast, batch, seconds):
        original(forecast, batch, seconds)
        made.append((time.perf_counter(), forecast.seconds_left()))

    progress.Forecast.record = record
    timed(partial(waits, seconds=0.002), progress=True)
    end = time.perf_counter()
    progress.Forecast.record = original
    times, left = np.array(made).T
    for share in (0.1, 0.25, 0.5, 0.75, 0.9):
        at = np.searchsorted(times, times[0] + share * (end - times[0]))
        print(f"at {share:.0%}: forecast {left[at]:.1f} s, in fact {end - times[at]:.1f} s")


if __name__ == "__main__":
    timed(rice)  # imports, and theory's derivation
    checkpoints()
    forecasts()
    speed_up(waits)
    speed_up(computes)
