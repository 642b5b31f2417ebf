"""What replications have cost, and a forecast for sizes that have not been tried."""

import numpy as np

_STEEPEST = 3  # power of n at which a cost is taken to grow


class Costs:
    """The least time that a replication has taken, by its rows. Longer ones compiled, or waited."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}

    def record(self, rows: int, count: int, seconds: float) -> None:
        each = max(seconds / count, 1e-9)
        self._seconds[rows] = min(each, self._seconds.get(rows, each))

    def seconds(self, rows: int) -> float:
        """Return the forecast for one replication; 0 before any has been timed."""
        return _forecast(self._seconds, rows)


def _forecast(known: dict[int, float], rows: int) -> float:
    """Interpolate on log-log axes, and beyond the largest size go on as over its last doubling."""
    if not (points := sorted(known.copy().items())):
        return 0.0
    x, y = np.log(points).T
    below = int(np.searchsorted(x, x[-1] - np.log(1.99))) - 1
    power = np.clip((y[-1] - y[below]) / (x[-1] - x[below]), 0, _STEEPEST) if below >= 0 else 1
    return float(np.exp(np.interp(np.log(rows), x, y) + power * max(np.log(rows) - x[-1], 0)))
