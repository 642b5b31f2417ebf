"""A process for the user's code, which can be ended when the time is up and may crash alone."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import cloudpickle

from ratecheck.engine.user_code import inherit, pack

T = TypeVar("T")
CAN_FORK = sys.platform == "linux"  # elsewhere it is unsafe, or missing
_LOOK_EVERY = 0.25  # seconds, at whether the other process still lives


class OutOfTime(TimeoutError):
    """The budget of seconds is spent."""


class Crash(ChildProcessError):
    """The process ended. The message gives its exit code, but not the name of the estimator."""


class Supervised:
    """One process. Where it is forked, it has the `inherited` objects as they are.

    So they need not be fit for pickling, and their classes and globals are not duplicated.
    """

    def __init__(self, inherited: Iterable[object]) -> None:
        self._inherited = list(inherited) if CAN_FORK else []
        context: Any = multiprocessing.get_context("fork") if CAN_FORK else _loky()
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._inherited, os.getpid()))
        # Python warns of forking beside other threads, whose locks the worker never takes.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()
        theirs.close()

    def pack(self, work: object, name: str) -> bytes:
        return pack(work, name, self._inherited)

    def run(self, work: Callable[[], T], name: str, deadline: float) -> T:
        """Return what `work` returns there. It may hold the code of the estimator of this name."""
        return self.call(deadline, _unpack_and_run, self.pack(work, name))

    def call(self, deadline: float, function: Callable[..., T], *arguments: object) -> T:
        """Do so more cheaply for a function of ours, on plain arguments."""
        try:
            if time.monotonic() >= deadline:
                raise OutOfTime
            self._pipe.send((function, arguments))
            while not self._pipe.poll(min(max(deadline - time.monotonic(), 0), _LOOK_EVERY)):
                if not self._process.is_alive():  # processes that it started hold the pipe open
                    raise EOFError
                if time.monotonic() >= deadline:
                    raise OutOfTime
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise Crash(f"ended its process, with the exit code {self._process.exitcode}") from None
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def close(self) -> None:
        if self._process.is_alive():
            _kill_with_descendants(self._process.pid)
        self._process.join()
        self._pipe.close()


@cache
def end_with(parent: int) -> None:
    """Do not outlive the process that asked for the work, however it is ended."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_LOOK_EVERY)
        _kill_with_descendants(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Connection, inherited: Sequence[object], parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    end_with(parent)
    inherit(inherited)
    if loky := sys.modules.get("joblib.externals.loky.reusable_executor"):
        vars(loky)["_executor"] = None  # the parent's pool would never answer an estimator here
    with suppress(EOFError):
        while True:
            function, arguments = pipe.recv()
            try:
                answer = function(*arguments)
            except BaseException as error:
                answer = error
            sys.stdout.flush()
            pipe.send_bytes(cloudpickle.dumps(answer))  # a warning's class may be a local one


def _unpack_and_run(work: bytes) -> Any:
    return pickle.loads(work)()


def _kill_with_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()


def _loky() -> Any:
    """Return a way to start a process that, unlike "spawn", does not rerun the user's script."""
    from joblib.externals.loky.backend import get_context

    return get_context("loky")
