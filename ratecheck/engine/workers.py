"""Run batches in other processes: joblib's, or one that we can end when the time is up."""

import math
import multiprocessing
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ratecheck.engine.batches import Batch
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.execution import Bench, Execution, execute_alone
from ratecheck.engine.supervision import Crash, OutOfTime, Supervised, end_with
from ratecheck.engine.user_code import pack
from ratecheck.validation import whole_number


class Task(NamedTuple):
    batch: Batch
    traced: bool


Tasks = Mapping[int, Task]
Finished = Iterator[tuple[int, Execution]]


class _Parcels:
    """Each batch is pickled without its count and seed, so that its fellows share the bytes."""

    def __init__(self, pack: Callable[[object, str], bytes]) -> None:
        self._pack, self._packed = pack, dict[Batch, bytes]()

    def order(self, task: Task) -> tuple[bytes, int, tuple[int, ...], bool]:
        batch = task.batch
        if (kind := replace(batch, count=0, entropy=())) not in self._packed:
            self._packed[kind] = self._pack(kind, batch.estimator.name)
        return self._packed[kind], batch.count, batch.entropy, task.traced


class Worker:
    """One supervised process, which inherits the estimator and these models or problems."""

    def __init__(self, sources: Sequence[object] = ()) -> None:
        self._sources, self._undo = sources, ExitStack()
        self._estimator: Estimator | None = None

    def run(self, tasks: Tasks, deadline: float) -> Finished:
        for index, task in tasks.items():
            if (batch := task.batch).estimator is not self._estimator:
                self._start(batch.estimator)
            try:
                yield index, self._process.call(deadline, _supervised, *self._parcels.order(task))
            except Crash as crash:
                raise ChildProcessError(
                    f"{batch.estimator.name} {crash}, at n = {batch.experiment.n} and "
                    f"seed={batch.entropy[0]}; if it ran out of memory, keep to smaller samples"
                ) from None

    def close(self) -> None:
        self._undo.close()

    def _start(self, estimator: Estimator) -> None:
        self.close()
        self._process = self._undo.enter_context(closing(Supervised([estimator, *self._sources])))
        self._estimator, self._parcels = estimator, _Parcels(self._process.pack)


class Pool:
    """joblib's workers: processes here, or those of a cluster."""

    def __init__(self, workers: int, backend: Any) -> None:
        self.workers, self._backend, self._parcels = workers, backend, _Parcels(pack)

    @staticmethod
    def read(n_jobs: int | None) -> "Pool | None":
        """Return the pool that the option, or joblib's own configuration, asks for."""
        if n_jobs is None and "joblib" not in sys.modules:  # so no parallel_config is in force
            return None
        if n_jobs is not None and not (n_jobs := whole_number("n_jobs", n_jobs, least=-1024)):
            raise ValueError("n_jobs must be a number of workers, or -1 for every core; got 0")
        from joblib import effective_n_jobs
        from joblib.parallel import get_active_backend

        workers, (backend, _) = effective_n_jobs(n_jobs), get_active_backend()
        if workers == 1 and (n_jobs == 1 or not hasattr(backend, "client")):
            return None
        return Pool(workers, backend if backend.supports_return_generator else "loky")

    def run(self, tasks: Tasks, deadline: float) -> Finished:
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        waiting = dict(sorted(tasks.items(), key=lambda item: -item[1].batch.experiment.rows))
        try:
            for index, execution in self._finished(waiting.copy(), deadline):
                del waiting[index]
                yield index, execution
        except (TimeoutError, multiprocessing.TimeoutError):
            raise OutOfTime from None
        except TerminatedWorkerError:  # joblib cannot tell which batch it was
            with closing(Worker()) as alone, suppress(OutOfTime):
                list(alone.run(waiting, deadline))
            batch = next(iter(waiting.values())).batch
            raise ChildProcessError(
                f"{batch.estimator.name} ended a worker, at n = {batch.experiment.n} or below and "
                f"seed={batch.entropy[0]}, but not when run alone; if the workers ran out of "
                "memory, lower n_jobs"
            ) from None

    def _finished(self, tasks: Tasks, deadline: float) -> Finished:
        from joblib import Parallel, delayed

        def left() -> float | None:
            return None if deadline == math.inf else max(deadline - time.monotonic(), 1e-3)

        orders = [(index, os.getpid(), *self._parcels.order(task)) for index, task in tasks.items()]
        if self.workers == 1:  # joblib would run them here, and not on the cluster's one worker
            client = self._backend.client
            yield from (client.submit(_on_a_worker, *order).result(left()) for order in orders)
            return
        parallel = Parallel(
            self.workers,
            self._backend,
            return_as="generator_unordered",
            batch_size=1,
            timeout=left(),
        )
        for finished in (outputs := parallel(delayed(_on_a_worker)(*order) for order in orders)):
            parallel.timeout = left()
            yield finished
            if time.monotonic() > deadline:  # joblib heeds its timeout only while it waits
                outputs.throw(TimeoutError)


def _on_a_worker(
    index: int, client: int, parcel: bytes, count: int, entropy: tuple[int, ...], traced: bool
) -> tuple[int, Execution]:
    if os.getppid() == client and type(multiprocessing.current_process()).__name__ == "LokyProcess":
        end_with(client)
    return index, execute_alone(replace(_unpacked(parcel), count=count, entropy=entropy), traced)


def _supervised(parcel: bytes, count: int, entropy: tuple[int, ...], traced: bool) -> Execution:
    return _bench().execute(replace(_unpacked(parcel), count=count, entropy=entropy), traced)


@cache
def _bench() -> Bench:
    """A process of our own need not be given back as it was."""
    return Bench(ExitStack())


_unpacked = lru_cache(maxsize=128)(pickle.loads)
