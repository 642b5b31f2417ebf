"""Run batches in other processes: joblib's, or one that we can end when the time is up."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, lru_cache
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import cloudpickle

from ratecheck.engine.batches import Batch
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.execution import Bench, Execution, execute_alone
from ratecheck.engine.user_code import pack
from ratecheck.validation import whole_number

_CAN_FORK = sys.platform == "linux"  # elsewhere it is unsafe, or missing


class OutOfTime(TimeoutError):
    """The budget of seconds is spent."""


class Task(NamedTuple):
    batch: Batch
    traced: bool


Tasks = Mapping[int, Task]
Finished = Iterator[tuple[int, Execution]]


class _Parcels:
    """Each batch is pickled without its count and seed, so that its fellows share the bytes."""

    def __init__(self) -> None:
        self._packed: dict[Batch, bytes] = {}

    def order(self, task: Task, *, with_estimator: bool = True) -> tuple[Any, ...]:
        batch = task.batch
        if (kind := replace(batch, count=0, entropy=())) not in self._packed:
            contents = kind if with_estimator else replace(kind, estimator=None)  # type: ignore[arg-type]
            self._packed[kind] = pack(contents, batch.estimator.name)
        return self._packed[kind], batch.count, batch.entropy, task.traced


class Supervised:
    """One worker. Where it is forked it starts at once, and inherits the estimator unpickled."""

    def __init__(self) -> None:
        self._parcels = _Parcels()
        self._process: Any = None
        self._estimator: Estimator | None = None

    def run(self, tasks: Tasks, deadline: float) -> Finished:
        for index, task in tasks.items():
            if task.batch.estimator is not self._estimator:
                self._start(task.batch.estimator)
            self._pipe.send(self._parcels.order(task, with_estimator=not _CAN_FORK))
            left = deadline - time.monotonic()
            if not self._pipe.poll(None if left == math.inf else max(left, 0)):
                raise OutOfTime
            try:
                answer = self._pipe.recv()
            except (EOFError, ConnectionError):
                raise self._crash(task.batch) from None
            if isinstance(answer, BaseException):
                raise answer
            yield index, answer

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = self._estimator = None

    def _start(self, estimator: Estimator) -> None:
        self.close()
        context: Any = multiprocessing.get_context("fork") if _CAN_FORK else _loky()
        self._pipe, theirs = context.Pipe()
        self._estimator, inherited = estimator, estimator if _CAN_FORK else None
        self._process = context.Process(target=_serve, args=(theirs, inherited, os.getpid()))
        # Python warns of forking beside other threads, whose locks the worker never takes.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()
        theirs.close()

    def _crash(self, batch: Batch) -> ChildProcessError:
        self._process.join()
        return ChildProcessError(
            f"{batch.estimator.name} ended its process, with the exit code "
            f"{self._process.exitcode}, at n = {batch.experiment.n} and seed={batch.entropy[0]}; "
            "if it ran out of memory, lower max_n"
        )


class Pool:
    """joblib's workers: processes here, or those of a cluster."""

    def __init__(self, workers: int, backend: Any) -> None:
        self.workers, self._backend, self._parcels = workers, backend, _Parcels()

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
            alone = Supervised()
            try:
                yield from alone.run(waiting, deadline)
            finally:
                alone.close()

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
        for finished in parallel(delayed(_on_a_worker)(*order) for order in orders):
            parallel.timeout = left()
            yield finished


def _on_a_worker(
    index: int, client: int, parcel: bytes, count: int, entropy: tuple[int, ...], traced: bool
) -> tuple[int, Execution]:
    if os.getppid() == client and type(multiprocessing.current_process()).__name__ == "LokyProcess":
        _end_with(client)
    return index, execute_alone(replace(_unpacked(parcel), count=count, entropy=entropy), traced)


def _serve(pipe: Connection, estimator: Estimator | None, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    _end_with(parent)
    with ExitStack() as undo, suppress(EOFError):
        bench = Bench(undo)
        while True:
            parcel, count, entropy, traced = pipe.recv()
            try:
                batch = replace(_unpacked(parcel), count=count, entropy=entropy)
                answer: object = bench.execute(
                    replace(batch, estimator=estimator or batch.estimator), traced
                )
            except BaseException as error:
                answer = error
            sys.stdout.flush()
            pipe.send_bytes(cloudpickle.dumps(answer))  # a warning's class may be a local one


def _loky() -> Any:
    """Return a way to start a process that, unlike "spawn", does not rerun the user's script."""
    from joblib.externals.loky.backend import get_context

    return get_context("loky")


@cache
def _end_with(parent: int) -> None:
    """Do not outlive the process that asked for the work, however it is ended."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


_unpacked = lru_cache(maxsize=128)(pickle.loads)
