"""The procedure on one model: simulate until the trend can be read.

Start on the three lowest rungs. While the reading is unclear, double the replications. While it
is not flat, climb. From the decisive rung up, a steady departure is repeated on fresh seeds and
higher sizes, and refutes the claim if it shows again.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ratecheck.simulation.batches import Batch
from ratecheck.simulation.experiments import Experiment
from ratecheck.simulation.ladders import FIRST_HEIGHT
from ratecheck.simulation.locality import NotLocal
from ratecheck.simulation.regime import obstacle
from ratecheck.verdicts.findings import Finding, describe
from ratecheck.verdicts.rungs import Rung, summarise
from ratecheck.verdicts.trends import GAP, Z_EXCLUDE_GAP, Z_GROWTH, Reading, Standard, Trend, drift

# On the top rung, enough for a gross defect; lower rungs get 2 and 4 times as many. A curve's
# error is already an average, so it needs fewer.
FIRST_REPLICATIONS = {"number": 8, "curve": 4}
# Standard errors of the drift, as shares of the gap.
PRECISION_TO_AGREE = 0.37  # even far below the claim, since a small bias needs this many to show
PRECISION_TO_CLIMB = 0.14  # an unclear reading at this precision is better settled higher up
Z_AFTER_CLIMBING = 4.0  # to exclude the gap on a later try, lest a defect pass by trying often
# The drift that a sound bias can keep up without a visible bend. It is larger while the bandwidth
# is a good share of the domain, since boundary and curvature terms then rival the leading one.
WIDE_BANDWIDTH, DOUBTFUL_DRIFT = 0.04, {"narrow": 0.05, "wide": 0.15}
# The most to spend on one rung at the default gap. A finer gap gets more, by its inverse square.
MOST_ROWS, MOST_REPLICATIONS = 2**27, 2**12
# The growth of risk / theory that a spot check must exclude. A cap of 10,000 rows gives 2.6.
SPOT_GROWTH = 2.2
AMPLE_REPLICATIONS = 64  # to show a small bias or a rare error, however the errors vary

_DEPARTURES = (Reading.TOO_SLOW, Reading.TOO_FAST)


class Inquiry:
    """The state of the procedure on one model. Each `step` is one look at the errors."""

    def __init__(
        self, experiment: Experiment, standard: Standard, *, generated: bool = False
    ) -> None:
        self.standard, self.is_generated = standard, generated
        self.is_settled = self.is_confirming = False
        self.trend = Trend([], standard)
        self.obstacle: str | None = None
        self._earlier: list[Rung] = []
        self._spent_earlier = 0
        kind = "curve" if experiment.setup.subject.target.is_curve else "number"
        self._first_replications = max(FIRST_REPLICATIONS[kind], standard.loss.least_replications)
        self.spot_replications = 2 * self._first_replications
        self._glanced_at: float | None = None
        self._begin(experiment, FIRST_HEIGHT)

    @property
    def rows_drawn(self) -> int:
        return self._spent_earlier + self.experiment.rows_drawn

    @property
    def is_refuted(self) -> bool:
        departs = self.trend.reading in _DEPARTURES and not self.obstacle
        return self.is_settled and self.is_confirming and departs

    @property
    def agrees(self) -> bool:
        trend = self.trend
        if trend.reading is not Reading.FLAT or self._wants_more_replications():
            return False
        # After a climb, one flat stretch may be the luck of how bins or k are rounded.
        can_wait = FIRST_HEIGHT < self.height < len(self.experiment.ladder.scales) - 1
        return trend.is_exact or not can_wait or drift(trend.rungs[-4:]).value < trend.gap / 2

    def upcoming(self) -> Iterator[Batch]:
        """Yield the batches of the next step, so that workers can share them."""
        with suppress(NotLocal):
            for height in range(self.height + 1):
                yield from self.experiment.missing(height, self._planned(height))

    def step(self) -> None:
        self.experiment.setup.runner.prefetch(self.upcoming())
        try:
            rungs = [self._rung(height) for height in range(self.height + 1)]
        except NotLocal:
            self._fall_back_on_full_samples()
            return
        ladder = self.experiment.ladder
        width = "wide" if ladder.size(self.height).h > WIDE_BANDWIDTH else "narrow"
        self.trend = Trend(rungs, self.standard, DOUBTFUL_DRIFT[width])
        reading = self.trend.reading
        departs = reading in _DEPARTURES and self.height >= ladder.decisive
        stalls = departs or reading in (Reading.LEVELLING, Reading.MAY_LEVEL)
        self.obstacle = obstacle(self.experiment, self.height) if stalls else None
        stands = departs and not self.obstacle
        is_final = self.agrees or reading is Reading.EXACT or (stands and self.is_confirming)
        if self._wants_more_replications() and self._can_afford_more():
            self._replications *= 2
        elif stands and not self.is_confirming:
            other_sizes, height = ladder.to_confirm(self.height)
            self._start_again(self.experiment.on_fresh_seeds(other_sizes), height)
            self.is_confirming = True
        elif is_final or self._only_fails() or self.height + 1 == len(ladder.scales):
            self.is_settled = True
        else:
            self._begin(self.experiment, self.height + 1)

    def settle(self) -> None:
        while not self.is_settled:
            self.step()

    def spot_check(self) -> None:
        """Glance at the decisive rung, and reopen a pass if the error has stopped falling there.

        Some defects, such as a cap on k or on the rows used, do not exist at small n.
        """
        height = self.experiment.ladder.decisive
        if not self.agrees or self.height >= height or self.trend.is_exact:
            return
        try:
            far = self._glance(height)
        except NotLocal:
            self._fall_back_on_full_samples()
            self.settle()
            self.spot_check()
            return
        if far.failures and all(cause.startswith("MemoryError") for cause in far.failures):
            return  # the pass then claims no more than the sizes that fit
        if far.failures or self._looks_stalled(far) or self.trend.turns_up_at(far):
            self.is_settled = False
            self._begin(self.experiment, height)
            self.settle()
        else:
            self._earlier.append(far)
            self._glanced_at = far.n

    def _glance(self, height: int) -> Rung:
        far = self._summary(height, self.spot_replications)
        while (
            self._looks_stalled(far) and far.replications < AMPLE_REPLICATIONS and not far.failures
        ):
            far = self._summary(height, 2 * far.replications)
        return far

    def _looks_stalled(self, far: Rung) -> bool:
        return far.risk.upper(Z_GROWTH) > SPOT_GROWTH * self.trend.top[-1].risk.value

    def finding(self) -> Finding:
        ladder = self.experiment.ladder
        finding = describe(self.trend, ladder.scaling.rate_text, self._earlier)
        if not self.is_settled:
            finding = _withheld(finding, "the check was cut short", "running it to the end")
        elif finding.outcome == "agrees" and not self.agrees:
            finding = _withheld(
                finding, "the errors vary too much to exclude a gap", "a larger gap"
            )
        elif self.obstacle and not finding.failures:
            reason = f"the error does not fall as {finding.rate} yet, but {self.obstacle}"
            finding = _withheld(finding, reason, "larger samples, or an easier model,")
        elif finding.outcome == "refuted" and not self.is_refuted:
            finding = _withheld(finding, "replications failed", "an estimate on every sample")
        return replace(
            finding,
            model=repr(self.experiment.source),
            sampler="local" if ladder.is_local else "full",
            confirmed=self.is_refuted,
            spot_checked_at=self._glanced_at,
        )

    def _begin(self, experiment: Experiment, height: int) -> None:
        self.experiment, self.height = experiment, height
        self._replications = self._first_replications

    def _fall_back_on_full_samples(self) -> None:
        self._start_again(self.experiment.on_full_samples(), FIRST_HEIGHT)
        self.is_settled = self.is_confirming = False

    def _start_again(self, experiment: Experiment, height: int) -> None:
        """Move to a new experiment. The old one's failures and cost still count."""
        self._earlier += self.trend.all_rungs
        self._spent_earlier = self.rows_drawn
        self._begin(experiment, height)

    def _rung(self, height: int) -> Rung:
        return self._summary(height, self._planned(height))

    def _planned(self, height: int) -> int:
        return self._replications * 2 ** min(self.height - height, 2)

    def _summary(self, height: int, replications: int) -> Rung:
        return summarise(self.experiment.errors(height, replications), self.standard.loss)

    def _only_fails(self) -> bool:
        return self.trend.all_rungs[-1].usable == 0

    def _wants_more_replications(self) -> bool:
        trend = self.trend
        if trend.is_exact:
            return self._replications < AMPLE_REPLICATIONS
        if trend.reading is Reading.TOO_FEW:
            return False
        if trend.reading is Reading.FLAT:
            sides = (1, -1) if self.standard.sharp else (1,)
            z = Z_EXCLUDE_GAP if self.height == FIRST_HEIGHT else Z_AFTER_CLIMBING
            highest = max(trend.drift.times(side).upper(z) for side in sides)
            is_rough = trend.drift.error > PRECISION_TO_AGREE * self.standard.gap
            return highest >= trend.gap or (is_rough and self._replications < AMPLE_REPLICATIONS)
        ladder, precision = self.experiment.ladder, PRECISION_TO_CLIMB * trend.gap
        if trend.reading is Reading.MAY_LEVEL and self.height >= ladder.decisive:
            # A bend is harder to see than a slope, and in a faint drift there is no hope of it.
            is_rough = trend.drift.error > precision / 3 or self._replications < AMPLE_REPLICATIONS
            return abs(trend.drift.value) > 0.75 * GAP and is_rough
        cannot_climb = self.height + 1 == len(ladder.scales)
        if cannot_climb and trend.reading in (Reading.LEVELLING, Reading.TURNING):
            return trend.drift.error > 1.5 * precision  # it may be chance
        return trend.reading is Reading.UNCLEAR and trend.drift.error > precision

    def _can_afford_more(self) -> bool:
        allowance = max(1, (GAP / self.standard.gap) ** 2)
        most = min(MOST_ROWS / self.experiment.rows(self.height), MOST_REPLICATIONS)
        return 2 * self._replications <= most * allowance


def _withheld(finding: Finding, reason: str, remedy: str) -> Finding:
    advice = f"{remedy} would settle it"
    return replace(finding, outcome="inconclusive", reason=reason, advice=advice, resolution=None)
