"""Run one batch in this process, and measure it.

Wherever a batch runs, it has the global random generators to itself and one BLAS thread, since
sums in several threads round differently. So its numbers are the same everywhere.
"""

import os
import sys
import threading
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import NamedTuple, NoReturn

from threadpoolctl import ThreadpoolController

from ratecheck.engine.batches import Batch, Results, global_generators_kept

_ONE_AT_A_TIME = threading.RLock()  # threads share the global generators


class Execution(NamedTuple):
    """`peak` is in bytes, if memory was traced. Each warning is its text, class, file and line."""

    results: Results
    seconds: float
    peak: int | None
    warnings: list[tuple[str, type[Warning], str, int]]


class Bench:
    """This process, made ready for batches. `prepared` gives it back as it was."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo, self._modules, self._libraries = undo, 0, set[str]()
        self._take_control()

    def execute(self, batch: Batch, traced: bool) -> Execution:
        execution = _measured(batch, traced)
        # A library that the estimator has only now imported was neither limited nor seeded.
        return _measured(batch, traced) if self._take_control() else execution

    def _take_control(self) -> bool:
        """Limit every library to one thread, and return whether any is new."""
        if len(sys.modules) == self._modules:
            return False
        self._modules, pools = len(sys.modules), _thread_pools(len(sys.modules))
        libraries = {pool["filepath"] for pool in pools.info()}
        libraries |= {"numba.cpython.randomimpl"} & sys.modules.keys()
        if is_new := libraries != self._libraries:
            self._undo.enter_context(pools.limit(limits=1))
        self._libraries = libraries
        return is_new


@contextmanager
def prepared() -> Iterator[Bench]:
    with ExitStack() as undo:
        undo.enter_context(global_generators_kept())
        undo.enter_context(_exit_raising())
        yield Bench(undo)


def execute_alone(batch: Batch, traced: bool) -> Execution:
    """Do so on a worker, which may be one thread of several."""
    with _ONE_AT_A_TIME, ExitStack() as undo:
        return Bench(undo).execute(batch, traced)


def _measured(batch: Batch, traced: bool) -> Execution:
    traced = traced and not tracemalloc.is_tracing()
    with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught:
        if traced:
            tracemalloc.start()
        try:
            start, results = time.perf_counter(), batch.run()
            seconds = time.perf_counter() - start
            peak = tracemalloc.get_traced_memory()[1] if traced else None
        finally:
            if traced:
                tracemalloc.stop()
    heard = [(str(each.message), each.category, each.filename, each.lineno) for each in caught]
    return Execution(results, seconds, peak, heard)


@contextmanager
def _exit_raising() -> Iterator[None]:
    """Turn os._exit into sys.exit, lest a program that was cut off by it seem to have passed."""
    original, process = os._exit, os.getpid()

    def exit_(status: int) -> NoReturn:
        if os.getpid() != process:
            original(status)
        raise SystemExit(status)

    os._exit = exit_
    try:
        yield
    finally:
        os._exit = original


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()
