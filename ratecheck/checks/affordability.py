"""What a check of a rate can afford, given what the estimator's calls have cost so far.

A cheap estimator is planned for as if a call cost its number of rows, so that its check is the
same on every machine. Measured costs enter only where they are large, and the verdict then says so.
"""

import math
from collections.abc import Sequence

from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream
from ratecheck.protocol import Limits
from ratecheck.reports.findings import size_text

_COSTLY = 0.005, 0.03  # seconds a call, at the first and at the third size
_NOTICED = 0.5  # seconds in all; over less, a busy machine can make any call seem costly
_LONGEST_CALL = 2.5  # seconds; a further size is worth it only if it costs no more than this
_LONGEST_BASIC_CALL = 6.0  # for the first three sizes, below which little can be seen
_FIXED_COST = 3  # or than this many calls at the smallest size
_CALLS_IN_A_BUDGET = 12  # at the largest size, for each scenario
_MOST_ROWS, _MOST_SECONDS = 2**26, 120.0  # at one size
_MOST_BYTES = 3e9  # for the calls at a size that the user did not ask for
_LITTLE_BYTES = 1e8  # which any machine has
_TOO_QUICK_TO_FILL = 0.02  # seconds, in which no call can fill a worrying share of the memory


class Affordability:
    """`notes` say how cost has shaped the check."""

    def __init__(self, runner: Runner, limits: Limits) -> None:
        self._runner, self._costs, self._limits = runner, runner.costs, limits
        self.notes: dict[str, str] = {}

    def costs(self, rows: Sequence[float]) -> tuple[list[float], float]:
        """Return the cost of a replication with each of these rows, and the most for one size."""
        if rows[0] > self._costs.largest_tried or len(rows) < 3 or self._costs.spent < _NOTICED:
            return list(rows), _MOST_ROWS
        first, third = (
            self._costs.seconds(rows[0]),
            self._costs.seconds(min(rows[2], self._costs.largest_tried)),
        )
        if first < _COSTLY[0] and third < _COSTLY[1]:
            return list(rows), _MOST_ROWS
        self.notes["plan"] = "the replications were chosen by the time that calls took"
        return [self._costs.seconds(count) for count in rows], _MOST_SECONDS

    def learn_memory(self, stream: Stream) -> None:
        """Trace a spare call at the first size, whose own calls were only timed."""
        rows = stream.experiment.rows
        is_first = rows == self._costs.largest_tried and not self._costs.bytes(rows)
        if is_first and self._costs.seconds(rows) > _TOO_QUICK_TO_FILL:
            list(self._runner.run(stream.missing(stream.replications + 1)))

    def obstacle(
        self, n: float, rows: float, least_rows: float, scenarios: int, *, is_basic: bool
    ) -> str | None:
        """Return why a call at this size is not worth starting, if it is not.

        A size `is_basic` if without it the whole ladder would have to be lowered.
        """
        needed = self._costs.bytes(rows) * self._runner.workers
        if needed > _LITTLE_BYTES and needed > self._memory():
            return f"calls at n = {size_text(n)} would need about {needed / 1e9:.2g} GB of memory"
        seconds, longest = (
            self._costs.seconds(rows),
            self._runner.seconds / _CALLS_IN_A_BUDGET / scenarios,
        )
        worth = max(
            min(_LONGEST_BASIC_CALL if is_basic else _LONGEST_CALL, longest),
            _FIXED_COST * self._costs.seconds(least_rows),
        )
        if seconds > worth and not self._limits.max_n:
            return f"a call at n = {size_text(n)} would take about {seconds:.2g} s"
        return None

    def _memory(self) -> float:
        import psutil

        return min(
            0.8 * psutil.virtual_memory().available, math.inf if self._limits.max_n else _MOST_BYTES
        )
