"""What replications have cost in time and memory, and a forecast for sizes not yet tried."""

import math
from itertools import accumulate

import numpy as np

_STEEPEST = 3  # power of n at which a cost is taken to grow


class Costs:
    """The cost of one replication, by its rows. The least time counts: longer ones compiled."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}
        self._bytes: dict[int, float] = {}
        self._traced: set[int] = set()
        self._total = self._longest = 0.0

    def should_trace(self, rows: int) -> bool:
        """Whether to trace the memory of the next batch: once at each size, after any imports."""
        is_new = bool(self._seconds) and rows > max(self._traced, default=0)
        self._traced |= {rows} if is_new else set()
        return is_new

    def record(self, rows: int, count: int, seconds: float, peak: int | None) -> None:
        self._seconds[rows] = min(max(seconds / count, 1e-9), self._seconds.get(rows, math.inf))
        self._total, self._longest = self._total + seconds, max(self._longest, seconds)
        if peak:
            self._bytes[rows] = peak

    @property
    def largest_tried(self) -> int:
        return max(self._seconds, default=0)

    @property
    def spent(self) -> float:
        """The seconds of all batches but the longest, which may have compiled or been held up."""
        return self._total - self._longest

    def seconds(self, rows: float) -> float:
        """Return the forecast for one replication; 0 before any has been timed.

        Fewer rows never cost more, so a time is lowered to the least at any larger size.
        """
        timed = sorted(self._seconds.copy().items(), reverse=True)
        least = accumulate((seconds for _, seconds in timed), min)
        return _forecast(dict(zip((size for size, _ in timed), least, strict=True)), rows, 0)

    def bytes(self, rows: float) -> float:
        return _forecast(self._bytes, rows, 2)


def _forecast(known: dict[int, float], rows: float, power: float) -> float:
    """Interpolate on log-log axes, and go on as over the last doubling or else with this power."""
    if not (points := sorted(known.copy().items())):
        return 0.0
    x, y = np.log(points).T
    below = int(np.searchsorted(x, x[-1] - math.log(1.99))) - 1
    if below >= 0:
        power = min(max((y[-1] - y[below]) / (x[-1] - x[below]), 0), _STEEPEST)
    return math.exp(np.interp(math.log(rows), x, y) + power * max(math.log(rows) - x[-1], 0))
