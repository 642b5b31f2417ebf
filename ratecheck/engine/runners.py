"""Carry out batches of replications: here, on joblib's workers, or from a checkpoint.

Wherever a batch runs, it has the global random generators to itself and one BLAS thread, since
sums in several threads round differently. So its numbers are the same everywhere.
"""

import math
import pickle
import sys
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

from ratecheck.engine.batches import Batch, Results, global_generators_kept
from ratecheck.engine.checkpoints import Checkpoint
from ratecheck.engine.costs import Costs
from ratecheck.engine.user_code import pack
from ratecheck.validation import whole_number

_GLOBAL_GENERATORS = threading.RLock()


class OutOfTime(TimeoutError):
    """The budget of seconds is spent."""


class Runner:
    """Runs batches, and learns what they cost."""

    def __init__(self, workers: int = 1, checkpoint: Checkpoint | None = None) -> None:
        self.workers, self._checkpoint = workers, checkpoint
        self.deadline = math.inf
        self.costs, self.latest_n = Costs(), 0.0
        self._parcels: dict[Hashable, bytes] = {}

    def run(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Results]]:
        """Yield the index and the results of each batch, as it is finished."""
        missing = {}
        for index, batch in enumerate(batches):
            if self._checkpoint and (stored := self._checkpoint.load(batch)):
                yield index, stored
            else:
                missing[index] = batch
        compute = self._on_workers if self.workers > 1 and missing else _in_turn
        for index, results, seconds in compute(missing):
            if self._checkpoint:
                self._checkpoint.save(missing[index], results)
            experiment = missing[index].experiment
            self.costs.record(experiment.rows, len(results.values), seconds)
            self.latest_n = experiment.n
            yield index, results
            if time.monotonic() > self.deadline:
                raise OutOfTime

    def _on_workers(self, batches: dict[int, Batch]) -> Iterator[tuple[int, Results, float]]:
        from joblib import Parallel, delayed

        largest_first = sorted(batches.items(), key=lambda item: -item[1].experiment.rows)
        tasks = [
            delayed(_on_a_worker)(index, self._parcel(batch), batch.count, batch.entropy)
            for index, batch in largest_first
        ]
        return Parallel(self.workers, return_as="generator_unordered", batch_size=1)(tasks)

    def _parcel(self, batch: Batch) -> bytes:
        """Return the batch pickled without its count and seed, so that its fellows share it."""
        if (kind := replace(batch, count=0, entropy=())) not in self._parcels:
            self._parcels[kind] = pack(kind, batch.estimator.name)
        return self._parcels[kind]


@contextmanager
def running(
    n_jobs: int | None = None, checkpoint: Any = None, seconds: float | None = None
) -> Iterator[Runner]:
    """Yield a runner for one check, given the user's options."""
    workers = _workers(n_jobs)
    store = None if checkpoint is None else Checkpoint(checkpoint)
    try:
        with global_generators_kept(), _one_thread():
            runner = Runner(workers, store)
            runner.deadline = time.monotonic() + (seconds or math.inf)
            yield runner
    finally:
        if store:
            store.close()


def _workers(n_jobs: int | None) -> int:
    if n_jobs is None and "joblib" not in sys.modules:  # so no parallel_config is in force
        return 1
    if n_jobs is not None and not (n_jobs := whole_number("n_jobs", n_jobs, least=-1024)):
        raise ValueError("n_jobs must be a number of workers, or -1 for every core; got 0")
    from joblib import effective_n_jobs

    return effective_n_jobs(n_jobs)


def _in_turn(batches: dict[int, Batch]) -> Iterator[tuple[int, Results, float]]:
    return ((index, *_timed(batch)) for index, batch in batches.items())


def _on_a_worker(
    index: int, parcel: bytes, count: int, entropy: tuple[int, ...]
) -> tuple[int, Results, float]:
    with _GLOBAL_GENERATORS:
        batch = replace(_unpacked(parcel), count=count, entropy=entropy)
        with _one_thread():
            return index, *_timed(batch)


def _timed(batch: Batch) -> tuple[Results, float]:
    with _GLOBAL_GENERATORS:
        start = time.perf_counter()
        return batch.run(), time.perf_counter() - start


_unpacked = lru_cache(maxsize=64)(pickle.loads)


def _one_thread() -> Any:
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()
