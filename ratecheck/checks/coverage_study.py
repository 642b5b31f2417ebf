"""The procedure for intervals: sample each scenario until its coverage is decided."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.studies import Study
from ratecheck.engine.batches import Failure
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import TRUTH_SHARE, Stream, extend
from ratecheck.inference.coverage import TOO_LOW, CoverageTest, Tally, width_ratio
from ratecheck.inference.statistics import Outcome
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample, Scenario
from ratecheck.reports.coverage import CoverageVerdict, ModelCoverage, conclude

_STEP, _LOOKS = 32, 16  # a look at a scenario follows 32 more replications, or a sixteenth more
_USUAL_MISSES = 22  # expected by the time that honest intervals agree


def record_interval(experiment: Experiment, result: Any, sample: Sample) -> Array:
    """Return the ends of the interval, less the truth."""
    truth, interval = experiment.true_value(sample), getattr(result, "interval", result)
    if np.size(truth) != 1:
        raise BadProblem(f"an interval covers a number, but the truth has shape {np.shape(truth)}")
    if isinstance(interval, float) and math.isnan(interval):
        interval = interval, interval
    try:
        ends = np.asarray(interval, dtype=float).reshape(2)
    except (TypeError, ValueError):
        raise BadEstimator(
            f"returned {result!r:.80}; it must return a pair (low, high), or a result with such a "
            "pair as its .interval"
        ) from None
    low, high = ends.tolist()
    if math.isnan(low) or math.isnan(high) or low == math.inf or high == -math.inf:
        raise Failure("an end of the interval is not a number")
    if low > high:
        raise Failure("the interval's ends are in the wrong order")
    return ends - np.ravel(truth)


class SequentialCoverage:
    """One scenario, sampled until it is decided. A refutation starts again on fresh seeds."""

    def __init__(
        self, estimator: Estimator, scenario: Scenario, n: int, seed: int, test: CoverageTest
    ) -> None:
        self.scenario, self._test, experiment = scenario, test, scenario.at(n)
        self._first, self._fresh = (
            Stream(estimator, experiment, (seed, scenario.seed, round_, n), record_interval)
            for round_ in range(2)
        )
        self.stream, self.tally = self._first, Tally(0, 0, 0)
        self.outcome: Outcome | None = None

    @property
    def replications(self) -> int:
        return self._first.replications + self._fresh.replications

    @property
    def lowest_coverage(self) -> float:
        """The least that is plausible; 0 while a refutation waits to be confirmed."""
        return self.tally.interval[0] if self.stream is self._first else 0

    @property
    def may_be_bad(self) -> bool:
        return self.lowest_coverage < self._test.coverage_at(TOO_LOW.bad)

    def advance(self, runner: Runner) -> None:
        stream = self.stream
        extend(runner, [(stream, stream.replications + max(_STEP, stream.replications // _LOOKS))])
        self.tally = Tally.of(*self._ends())
        self.outcome = self._test.decide(self.tally)
        if self.outcome == "refuted" and stream is self._first:
            self.stream, self.outcome = self._fresh, None
        elif self.outcome is None:
            mostly_fails = 2 * stream.results.failures.total() > stream.replications
            if mostly_fails or stream.replications >= self._test.most_replications:
                self.outcome = "inconclusive"

    def result(self) -> ModelCoverage:
        failures: Counter[str] = self._first.results.failures + self._fresh.results.failures
        outcome = self.outcome or "inconclusive"
        if failures and outcome == "agrees":
            outcome = "inconclusive"
        ratio, scenario = width_ratio(self._ends()[0], self._test.level), self.scenario
        return ModelCoverage(
            scenario.source, str(scenario), outcome, self.tally, ratio, self.replications, failures
        )

    def _ends(self) -> tuple[Array, float]:
        """Return each interval's ends less the truth, and how far off the truth may itself be."""
        values = self.stream.results.values
        ends = values[~np.isnan(values[:, 0])] if values.ndim == 2 else np.empty((0, 2))
        truth, widths = self.stream.experiment.shared_truth(), ends[:, 1] - ends[:, 0]
        if truth.error and widths.any():  # coverage is sensitive to a shift
            accuracy = TRUTH_SHARE * float(np.median(widths[widths > 0])) / 10
            truth = self.stream.experiment.shared_truth(accuracy)
        return ends - truth.value, truth.error + truth.rounding


@dataclass
class CoverageStudy(Study[CoverageVerdict]):
    estimator: Estimator
    parts: list[SequentialCoverage]
    test: CoverageTest
    max_width: float
    replay: Callable[[Scenario], str]

    def run(self, runner: Runner) -> None:
        """Sample the scenario that may cover least, until one is refuted or all are decided.

        Once one is inconclusive the check cannot agree, so only those that look refutable go on.
        """
        while not any(part.outcome == "refuted" for part in self.parts):
            waiting = [part for part in self.parts if part.outcome is None]
            if any(part.outcome == "inconclusive" for part in self.parts):
                waiting = [part for part in waiting if part.may_be_bad]
            if not waiting:
                return
            min(waiting, key=lambda part: part.lowest_coverage).advance(runner)

    def result(self, cut_short: str | None = None) -> CoverageVerdict | None:
        begun = [(part.result(), part) for part in self.parts if part.replications]
        if not begun:
            return None
        begun.sort(key=lambda pair: pair[0].urgency)
        found, lead = tuple(each for each, _ in begun), begun[0][1]
        outcome, reason, advice = conclude(found, self.test, self.max_width, cut_short)
        target, n = lead.scenario.target, int(lead.stream.experiment.n)
        replay = self.replay(lead.scenario)
        return CoverageVerdict(
            outcome, self.estimator.name, target, replay, reason, advice, found, self.test.level, n
        )

    def settled(self) -> tuple[int, int]:
        return sum(part.outcome is not None for part in self.parts), len(self.parts)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        usual = _USUAL_MISSES / (1 - self.test.level)
        for part in self.parts:
            if part.outcome is None:
                done = part.stream.replications
                yield part.stream.experiment.rows, max(usual - done, done / 4)
