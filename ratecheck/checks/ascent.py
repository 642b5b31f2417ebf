"""One estimator on one scenario, up a ladder of sample sizes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ratecheck.arrays import Array
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, pilot_errors
from ratecheck.inference.drifts import drift, spans
from ratecheck.inference.planning import Design
from ratecheck.inference.reading import Criterion, Reading, Trend, read
from ratecheck.inference.signs import Z_SIGN
from ratecheck.inference.summaries import Errors, Summary, moderated, summarise
from ratecheck.protocol import Experiment, Ladder, Limits
from ratecheck.reports.findings import Finding, describe

_MAIN, _PILOT = 0, 1  # independent streams of random numbers
_TRUTH_ERRORS = 5  # an error within this many of the truth's standard errors counts as none


class Ascent:
    """The replications so far, their `sizes` and their `reading`. `wanted` is what comes next.

    `suspicion` is how far the drift surely is from the claim.
    """

    def __init__(
        self, estimator: Estimator, ladder: Ladder, criterion: Criterion, seed: int, among: int
    ) -> None:
        self.estimator, self.ladder, self.criterion = estimator, ladder, criterion
        self._seed = seed, ladder.scenario.seed
        self.among = among  # how many scenarios share the dearest replications
        self.ceiling = math.inf  # the first scale that costs too much
        self.cap: Limits | None = None  # where cost has lowered the whole ladder
        self.obstacle: str | None = None  # which cost it was
        self.has_left_local = False
        self.start_again(ladder)

    def start_again(self, ladder: Ladder) -> None:
        self.has_left_local |= ladder.sampler != self.ladder.sampler
        self.ladder = ladder
        self.streams: dict[float, Stream] = {}
        self.sizes: dict[float, Summary] = {}
        self.reading, self.suspicion = Reading(Trend.TOO_FEW), -1.0
        self.wanted: Design = {}
        self.is_settled = False
        self.has_passed = False  # at some look, from where its path depends on the other scenarios

    @property
    def has_begun(self) -> bool:
        return len(self.sizes) >= 3

    @property
    def is_refuted(self) -> bool:
        departs = self.reading.trend in (Trend.TOO_SLOW, Trend.TOO_FAST)
        return self.is_settled and departs and self.finding().outcome == "refuted"

    @property
    def measured(self) -> list[Summary]:
        return [size for size in self.sizes.values() if size.risk.value]

    @property
    def rows_drawn(self) -> int:
        return sum(each.replications * each.experiment.rows for each in list(self.streams.values()))

    def rows(self, scale: float) -> float:
        """Return about how many rows a sample holds at this scale."""
        if self.ladder.sampler == "full" or not self.streams:
            return scale
        first = min(self.streams)
        return scale * self.streams[first].experiment.rows / first

    def finding(self) -> Finding:
        ladder = self.ladder
        finding = describe(
            list(self.sizes.values()), self.reading, self.criterion, ladder.rate.text
        )
        return replace(finding, model=str(ladder.scenario), sampler=ladder.sampler)

    def stream(self, scale: float, runner: Runner) -> Stream:
        if scale not in self.streams:
            size = round(1e6 * math.log(self.ladder.n(scale)))

            def pilot(trial: Experiment, seeds: Sequence[tuple[int, ...]]) -> Array:
                own = [(*self._seed, _PILOT, size, *seed) for seed in seeds]
                return pilot_errors(runner, self.estimator, trial, own)

            experiment = self.ladder.experiment(scale, pilot)
            self.streams[scale] = Stream(self.estimator, experiment, (*self._seed, _MAIN, size))
        return self.streams[scale]

    def look(self) -> None:
        """Bring the summaries and the reading up to date with the streams."""
        sizes = {}
        for scale, stream in sorted(self.streams.items()):
            known = self.sizes.get(scale)
            if known and known.replications == stream.replications:
                sizes[scale] = known
            elif stream.replications:
                sizes[scale] = self._summary(scale, stream)
        if list(map(id, sizes.values())) == list(map(id, self.sizes.values())):
            return
        self.sizes, self.reading = sizes, read(list(sizes.values()), self.criterion)
        is_bounded = self.reading.trend is Trend.BOUNDED
        self.has_passed |= is_bounded and max(sizes) >= self.ladder.reach
        if self.reading.trend not in (Trend.TOO_FEW, Trend.EXACT):
            found = drift(self.reading.span if is_bounded else spans(moderated(self.measured))[-1])
            self.suspicion = (found.magnitude if self.criterion.sharp else found).lower(Z_SIGN)

    def _summary(self, scale: float, stream: Stream) -> Summary:
        errors, truth = stream.errors()
        theory = self.ladder.theory(scale)
        return summarise(
            Errors(
                **theory._asdict(),
                values=errors,
                failures=stream.results.failures,
                norm=stream.experiment.norm,
                truth_accuracy=max(_TRUTH_ERRORS * truth.error, truth.rounding),
                is_signed=self.ladder.scenario.has_signed_errors,
            ),
            self.criterion.loss,
        )
