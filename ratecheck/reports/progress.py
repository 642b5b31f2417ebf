"""A progress bar on a terminal, or a line now and then elsewhere.

It is redrawn by a thread of its own, so that it goes on while the estimator is busy.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from ratecheck.naming import printable
from ratecheck.validation import flag

_REDRAW_EVERY, _LOG_EVERY = 0.2, 10.0  # seconds, on a terminal and elsewhere


class Status(NamedTuple):
    """How far a check has come, and a forecast of the seconds left if there is one yet."""

    text: str
    seconds_left: float | None


@contextmanager
def showing_progress(
    wanted: bool | None, name: str, status: Callable[[], Status]
) -> Iterator[None]:
    """Show the status while the block runs. Unless `wanted` says, only a terminal gets it."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (on_terminal if wanted is None else flag("progress", wanted)):
        yield
        return
    started, finished = time.monotonic(), threading.Event()

    def draw() -> None:
        elapsed, (text, left) = time.monotonic() - started, status()
        forecast = "" if left is None else f", about {timedelta(seconds=int(left) + 1)} left"
        share = 0.0 if left is None else elapsed / (elapsed + left)
        show(share, f"{text}, {timedelta(seconds=int(elapsed))} spent{forecast}")

    def keep_drawing() -> None:
        while not finished.wait(_REDRAW_EVERY if on_terminal else _LOG_EVERY):
            draw()

    with (_bar if on_terminal else _log)(printable(name[:30])) as show:
        (drawer := threading.Thread(target=keep_drawing, daemon=True)).start()
        try:
            yield
        finally:
            finished.set()
            drawer.join()
        draw()


@contextmanager
def _bar(name: str) -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        TextColumn("{task.fields[status]}"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(name, total=1, status="starting")
        yield lambda share, status: bar.update(task, completed=share, status=status, refresh=True)


@contextmanager
def _log(name: str) -> Iterator[Callable[[float, str], None]]:
    yield lambda share, status: print(f"{name}: {status}", file=sys.stderr, flush=True)
