"""Carry out batches of replications: here, on joblib's workers, or from a checkpoint.

Wherever a batch runs, it has the global random generators to itself and one BLAS thread, since
sums in several threads round differently. So its numbers are the same everywhere.
"""

import math
import pickle
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

from ratecheck.simulation.batches import Batch, Estimates, global_generators_kept
from ratecheck.simulation.checkpoints import Checkpoint
from ratecheck.simulation.user_code import pack
from ratecheck.validation import whole_number

_GLOBAL_GENERATORS = threading.RLock()


class Runner:
    """Runs batches. `watch` is told of each one that it computes, and the seconds that it took."""

    def __init__(self, n_jobs: int = 1, checkpoint: Checkpoint | None = None) -> None:
        self.watch: Callable[[Batch, float], None] = lambda batch, seconds: None
        self._n_jobs, self._checkpoint = n_jobs, checkpoint
        self._ready: dict[Hashable, Estimates] = {}
        self._parcels: dict[Hashable, bytes] = {}
        self._seconds: dict[float, float] = {}  # that a batch last took, by n

    def run(self, batches: Sequence[Batch]) -> list[Estimates]:
        self._fetch(batches)
        return [self._ready.pop(_identity(batch)) for batch in batches]

    def prefetch(self, batches: Iterable[Batch]) -> None:
        """Run together what will be asked for in small lots, so that no worker is idle."""
        if self._n_jobs > 1:
            self._fetch(batches)

    def _fetch(self, batches: Iterable[Batch]) -> None:
        missing = []
        for batch in batches:
            if _identity(batch) in self._ready:
                continue
            if self._checkpoint and (stored := self._checkpoint.load(batch)):
                self._ready[_identity(batch)] = stored
            else:
                missing.append(batch)
        compute = self._on_workers if self._n_jobs > 1 and missing else _in_turn
        for index, estimates, seconds in compute(missing):
            self._ready[_identity(missing[index])] = estimates
            if self._checkpoint:
                self._checkpoint.save(missing[index], estimates)
            self._seconds[missing[index].size.n] = seconds
            self.watch(missing[index], seconds)

    def _on_workers(self, batches: list[Batch]) -> Iterator[tuple[int, Estimates, float]]:
        from joblib import Parallel, delayed

        costs = [self._seconds.get(batch.size.n, math.inf) for batch in batches]
        longest_first = sorted(range(len(batches)), key=costs.__getitem__, reverse=True)
        tasks = [
            delayed(_on_a_worker)(index, self._parcel(batches[index]), batches[index].entropy)
            for index in longest_first
        ]
        return Parallel(self._n_jobs, return_as="generator_unordered", batch_size=1)(tasks)

    def _parcel(self, batch: Batch) -> bytes:
        """Return the batch pickled without its seed, which is all that its fellows differ in."""
        if (kind := _kind(batch)) not in self._parcels:
            self._parcels[kind] = pack(replace(batch, entropy=()), batch.subject.name)
        return self._parcels[kind]


@contextmanager
def running(n_jobs: int | None = None, checkpoint: Any = None) -> Iterator[Runner]:
    """Yield a runner for one check, given the user's options."""
    workers = _workers(n_jobs)
    store = None if checkpoint is None else Checkpoint(checkpoint)
    try:
        with global_generators_kept(), _one_thread():
            yield Runner(workers, store)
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


def _kind(batch: Batch) -> Hashable:
    return batch.model, batch.size.n, batch.rows, batch.count


def _identity(batch: Batch) -> Hashable:
    return _kind(batch), batch.entropy


def _in_turn(batches: list[Batch]) -> Iterator[tuple[int, Estimates, float]]:
    return ((index, *_timed(batch)) for index, batch in enumerate(batches))


def _on_a_worker(index: int, parcel: bytes, entropy: Any) -> tuple[int, Estimates, float]:
    with _GLOBAL_GENERATORS:
        batch = replace(_unpacked(parcel), entropy=entropy)
        with _one_thread():
            return index, *_timed(batch)


def _timed(batch: Batch) -> tuple[Estimates, float]:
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
