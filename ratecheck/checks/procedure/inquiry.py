"""The procedure on one model: simulate until the trend can be read.

Start on the three lowest rungs. While the reading is unclear, double the replications. While it
is not flat, climb. From the decisive rung up, a steady departure is repeated on fresh seeds and
higher sizes, and refutes the claim if it shows again.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ratecheck.checks.procedure.experiments import Experiment
from ratecheck.engine.streams import Stream, extend
from ratecheck.inference.summaries import Summary, summarise
from ratecheck.inference.trends import (
    GAP,
    Z_EXCLUDE_GAP,
    Z_STILL_RISING,
    Criterion,
    Reading,
    Trend,
    drift,
)
from ratecheck.protocol import FIRST_HEIGHT, UseInstead
from ratecheck.reports.findings import Finding, describe

# On the top rung, enough for a gross defect; lower rungs get 2 and 4 times as many. A curve's
# error is already an average, so it needs fewer.
FIRST_REPLICATIONS = {"number": 8, "curve": 4}
AMPLE_REPLICATIONS = 64  # to show a small bias or a rare error, however the errors vary
# Standard errors of the drift, as shares of the gap.
PRECISION_TO_AGREE = 0.37  # even far below the claim, or a spot check has nothing to compare with
PRECISION_TO_CLIMB = 0.14  # an unclear reading at this precision is better settled higher up
Z_AFTER_CLIMBING = 4.0  # to exclude the gap on a later try, lest a defect pass by trying often
# The most to spend on one rung at the default gap. A finer gap gets more, by its inverse square.
MOST_ROWS, MOST_REPLICATIONS = 2**27, 2**12

_DEPARTURES = (Reading.TOO_SLOW, Reading.TOO_FAST)


class Inquiry:
    """The state of the procedure on one model. Each `step` is one look at the errors.

    `spot` is the rung of a spot check that left the verdict standing. Up to `usual_risk`, in units
    of theory, a rise does not count.
    """

    def __init__(self, experiment: Experiment, criterion: Criterion) -> None:
        scenario = experiment.ladder.scenario
        criterion = replace(criterion, peak_may_move=scenario.peak_may_move)
        self.experiment, self.criterion = experiment, criterion
        self.is_generated = scenario.is_generated
        self.is_confirming = False
        self.trend = Trend([], criterion)
        self.obstacle: str | None = None
        self.spot: Summary | None = None
        self.usual_risk = 0.0
        self._earlier: list[Summary] = []
        self._spent_earlier = 0
        kind = "curve" if scenario.target in ("L2", "sup") else "number"
        self.first_replications = max(FIRST_REPLICATIONS[kind], criterion.loss.least_replications)
        self.move_to(self._first_height)

    @property
    def rows_drawn(self) -> int:
        return self._spent_earlier + self.experiment.rows_drawn

    @property
    def has_climbed(self) -> bool:
        return self.is_confirming or self.height > self._first_height

    @property
    def can_climb(self) -> bool:
        return self.height + 1 < len(self.experiment.ladder.scales)

    @property
    def is_refuted(self) -> bool:
        return self.is_settled and self.is_confirming and self._departs

    @property
    def agrees(self) -> bool:
        is_flat = self.trend.reading is Reading.FLAT and not self._wants_more_replications()
        return is_flat and not self._rose_lately(z=0)

    def settle(self) -> None:
        while not self.is_settled:
            self.step()

    def step(self) -> None:
        try:
            self._look()
        except UseInstead as other:
            self.fall_back_on(other)
            return
        if self._wants_more_replications() and self._can_afford_more():
            self._replications *= 2
        elif self._departs and not self.is_confirming:
            fresh, height = self.experiment.to_confirm(self.height)
            self._start_again(fresh, confirming=True)
            self.move_to(height)
        elif self._departs or self.agrees or self._is_futile or not self.can_climb:
            self.is_settled = True
        else:
            self.move_to(self.height + 1)

    def upcoming(self) -> Iterator[tuple[Stream, int]]:
        """Yield the batches of the next step, so that workers can share them."""
        with suppress(UseInstead):
            for height in range(self.height + 1):
                yield self.experiment.at(height), self._planned(height)

    def rung(self, height: int, replications: int) -> Summary:
        return summarise(self.experiment.errors(height, replications), self.criterion.loss)

    def move_to(self, height: int) -> None:
        self.height, self._replications = height, self.first_replications
        self.is_settled, self.spot = False, None

    def fall_back_on(self, other: UseInstead) -> None:
        self._start_again(
            replace(self.experiment, ladder=other.ladder, stream=0, decisive=-1, streams={}),
            confirming=False,
        )
        self.move_to(self._first_height)

    def finding(self) -> Finding:
        ladder, spots = self.experiment.ladder, [self.spot] if self.spot else []
        earlier = [r for r in self._earlier if not any(r is now for now in self.trend.all_rungs)]
        finding = describe(self.trend, ladder.rate.text, [*earlier, *spots])
        if not self.is_settled:
            finding = finding.withheld("the check was cut short", "running it to the end")
        elif finding.outcome == "agrees" and not self.agrees:
            finding = finding.withheld("the errors vary too much to exclude a gap", "a larger gap")
        elif self.obstacle and not finding.failures:
            reason = f"the error does not fall as {finding.rate} yet, but {self.obstacle}"
            finding = finding.withheld(reason, "larger samples, or an easier model,")
        elif finding.outcome == "refuted" and not self.is_refuted:
            finding = finding.withheld(
                "replications failed at the sizes that decide",
                "an estimate there, or a lower max_n,",
            )
        return replace(
            finding,
            model=str(ladder.scenario),
            sampler=ladder.sampler,
            confirmed=self.is_refuted,
            spot_checked_at=self.spot.n if self.spot else None,
        )

    @property
    def _first_height(self) -> int:
        """A finer gap starts higher, since a slightly slower term takes longer to come out."""
        halvings = max(0, round(math.log2(GAP / self.criterion.gap)))
        return min(FIRST_HEIGHT + halvings, self.experiment.decisive)

    @property
    def _is_decisive(self) -> bool:
        return self.height >= self.experiment.decisive

    @property
    def _departs(self) -> bool:
        """Whether the error leaves the claim, at sizes where the model is no excuse."""
        if self.trend.reading not in _DEPARTURES or self.obstacle:
            return False
        return self._is_decisive and self.trend.top[-1] is self.trend.all_rungs[-1]

    @property
    def _is_futile(self) -> bool:
        """Whether there is no error to measure, or no estimate."""
        return self.trend.reading is Reading.EXACT or self.trend.all_rungs[-1].usable == 0

    def _look(self) -> None:
        extend(self.experiment.runner, self.upcoming())
        rungs = [self.rung(height, self._planned(height)) for height in range(self.height + 1)]
        self.trend, self.obstacle = Trend(rungs, self.criterion), None
        stalls = self.trend.reading in (*_DEPARTURES, Reading.LEVELLING, Reading.MAY_LEVEL)
        if stalls and self._is_decisive:
            self.obstacle = self.experiment.ladder.obstacle(
                self.experiment.ladder.scales[self.height]
            )
        if self.trend.reading is Reading.TOO_SLOW and rungs[-1].risk.value < self.usual_risk:
            self.obstacle = "it is no larger than on other models, so it may have been lucky"

    def _start_again(self, experiment: Experiment, *, confirming: bool) -> None:
        """Move to a new experiment. The old one's failures and cost still count."""
        self._earlier += self.trend.all_rungs
        self._spent_earlier = self.rows_drawn
        self.experiment, self.is_confirming = experiment, confirming

    def _planned(self, height: int) -> int:
        return self._replications * 2 ** min(self.height - height, 2)

    def _rose_lately(self, z: float) -> bool:
        """Whether the top three sizes are flat only by luck, as the rounding of bins can bring.

        After a climb, the size below them is therefore compared too.
        """
        trend = self.trend
        if trend.is_exact or not (self.has_climbed and self.can_climb):
            return False
        return drift([trend.last(4)[0], trend.top[-1]]).lower(z) > trend.gap / 2

    def _wants_more_replications(self) -> bool:
        """Whether they could change the outcome at these sizes."""
        trend = self.trend
        if trend.is_exact:
            return self._replications < AMPLE_REPLICATIONS
        if trend.reading is Reading.FLAT:
            return not self._is_surely_flat() and not self._rose_lately(Z_STILL_RISING)
        if trend.reading is Reading.MAY_LEVEL and self._is_decisive:
            # A bend is harder to see than a slope, and in a faint drift there is no hope of it.
            is_rough = trend.drift.error > PRECISION_TO_CLIMB * trend.gap / 3
            return is_rough and abs(trend.drift.value) > 0.75 * GAP
        if trend.reading is Reading.UNCLEAR:
            is_open = not (self.can_climb and trend.jumps and trend.drift.value > trend.gap / 2)
        else:  # under a cap on n, where climbing cannot tell whether it is chance
            is_capped = self.experiment.decisive == self.height and not self.can_climb
            is_open = is_capped and trend.reading in (Reading.LEVELLING, Reading.TURNING)
        return is_open and trend.drift.error > PRECISION_TO_CLIMB * trend.gap

    def _is_surely_flat(self) -> bool:
        found, z = self.trend.drift, Z_AFTER_CLIMBING if self.has_climbed else Z_EXCLUDE_GAP
        is_rough = found.error > PRECISION_TO_AGREE * self.criterion.gap
        if is_rough and not self.has_climbed and self._replications < AMPLE_REPLICATIONS:
            return False
        return all(found.times(sign).upper(z) < self.trend.gap for sign in self.criterion.signs)

    def _can_afford_more(self) -> bool:
        allowance = max(1, (GAP / self.criterion.gap) ** 2)
        most = min(MOST_ROWS / self.experiment.at(self.height).experiment.rows, MOST_REPLICATIONS)
        return 2 * self._replications <= most * allowance
