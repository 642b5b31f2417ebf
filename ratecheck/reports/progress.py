"""A progress bar with the time left, for a procedure that decides as it goes when to stop.

The time left is a forecast: the replications that each open model still needs for a precise
drift, at the cost that replications of their size have had so far.
"""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

import numpy as np

from ratecheck.simulation.batches import Batch
from ratecheck.verdicts.inquiry import Inquiry
from ratecheck.verdicts.spot_checks import spot_replications

_USUAL_REPLICATIONS = 96  # on the top rung, when a model settles
_USUAL_PRECISION = 0.3  # the drift's standard error by then, as a share of the gap
_REDRAW_EVERY, _LOG_EVERY = 0.2, 10.0  # seconds, on a terminal and elsewhere


class Forecast:
    """How long the inquiries will take yet. A confirmation that is not yet begun is not counted."""

    def __init__(self, inquiries: Sequence[Inquiry]) -> None:
        self._inquiries = inquiries
        self._seconds: dict[float, float] = defaultdict(float)  # by place on the ladder
        self._replications: Counter[float] = Counter()
        self._trends: list[object] = []
        self._unread = 0.0  # seconds of work that no trend shows yet
        self._started = time.monotonic()

    def record(self, batch: Batch, seconds: float) -> None:
        if not self._replications:  # workers take a while to start
            self._started = time.monotonic() - seconds
        scale = batch.size.window if batch.rows < batch.size.n else batch.size.n
        self._seconds[scale] += seconds
        self._replications[scale] += batch.count
        trends: list[object] = [inquiry.trend for inquiry in self._inquiries]
        self._unread = seconds + (self._unread if trends == self._trends else 0)
        self._trends = trends

    def seconds_left(self) -> float:
        work = sum(self._still_needed(i) for i in self._inquiries if not i.is_settled)
        first = self._inquiries[0]
        ladder = first.experiment.ladder
        if any(inquiry.height < ladder.decisive for inquiry in self._inquiries):
            work += spot_replications(first) * self._cost(ladder.scales[ladder.decisive])
        pace = (time.monotonic() - self._started) / sum(self._seconds.values())
        return pace * max(work - self._unread, 0.1 * self._unread)

    def _still_needed(self, inquiry: Inquiry) -> float:
        done = [rung.replications for rung in inquiry.trend.all_rungs]
        wanted: float = _USUAL_REPLICATIONS
        if len(done) == inquiry.height + 1 and len(inquiry.trend.top) > 1:
            shortfall = inquiry.trend.drift.error / (_USUAL_PRECISION * inquiry.standard.gap)
            wanted = done[-1] * min(max(shortfall**2, 2), 64)
        done += [0] * (inquiry.height + 1)
        scales = inquiry.experiment.ladder.scales[: inquiry.height + 1]
        return sum(
            max(wanted * 2 ** min(inquiry.height - height, 2) - done[height], 0) * self._cost(scale)
            for height, scale in enumerate(scales)
        )

    def _cost(self, scale: float) -> float:
        """Return the seconds for one replication; beyond the sizes seen, by a power of the size."""
        seen = sorted(self._seconds)
        x, y = np.log(seen), np.log([self._seconds[s] / self._replications[s] for s in seen])
        below = max(np.searchsorted(x, x[-1] - 1) - 1, 0)
        power = np.clip((y[-1] - y[below]) / (x[-1] - x[below]), 0, 2) if x[-1] > x[0] + 1 else 0.5
        return float(np.exp(np.interp(np.log(scale), x, y)) * max(scale / seen[-1], 1) ** power)


@contextmanager
def showing_progress(
    wanted: bool | None, name: str, inquiries: Sequence[Inquiry]
) -> Iterator[Callable[[Batch, float], None]]:
    """Yield what to call after each batch. Unless `wanted` says, only a terminal gets a display."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (on_terminal if wanted is None else wanted):
        yield lambda batch, seconds: None
        return
    forecast, started, next_look = Forecast(inquiries), time.monotonic(), 0.0

    def watch(batch: Batch, seconds: float) -> None:
        nonlocal next_look
        forecast.record(batch, max(seconds, 1e-9))
        if (elapsed := time.monotonic() - started) >= next_look:
            next_look = elapsed + (_REDRAW_EVERY if on_terminal else _LOG_EVERY)
            left, settled = forecast.seconds_left(), sum(i.is_settled for i in inquiries)
            show(
                elapsed / (elapsed + left),
                f"{settled}/{len(inquiries)} models, n = {batch.size.n:.7g}, "
                f"about {timedelta(seconds=int(left) + 1)} left",
            )

    with (_bar if on_terminal else _log)(name[:30]) as show:
        yield watch


@contextmanager
def _bar(name: str) -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TextColumn("{task.fields[status]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(name, total=None, status="starting")
        yield lambda share, status: bar.update(task, total=1, completed=share, status=status)


@contextmanager
def _log(name: str) -> Iterator[Callable[[float, str], None]]:
    yield lambda share, status: print(f"{name}: {status}", file=sys.stderr, flush=True)
