"""The procedure for claims about how often something goes wrong: a miss, or a false rejection.

Each scenario is sampled at each size until its count is decided. A counterexample is then shrunk,
and measured at the other sizes.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from ratecheck.checks.options import require_fixed
from ratecheck.checks.studies import R, Study
from ratecheck.engine.batches import Record
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, extend
from ratecheck.inference.coverage import CoverageTest, Tally
from ratecheck.inference.statistics import Outcome
from ratecheck.protocol import Scenario
from ratecheck.reports.counts import urgency

_STEP, _LOOKS = 32, 16  # each test comes after 32 more replications, or a sixteenth more if greater
_USUAL_MISSES = 22  # expected by the time that an honest claim agrees
_SHRINKING = 2  # replications for each simpler relative, as a multiple of the counterexample's


class SequentialCount(ABC):
    """One scenario at one size, sampled until decided. A refutation starts again on fresh seeds."""

    def __init__(
        self,
        estimator: Estimator,
        scenario: Scenario,
        n: int,
        seed: int,
        test: CoverageTest,
        record: Record,
    ) -> None:
        self.scenario, self.n, self.test, experiment = scenario, n, test, scenario.at(n)
        self._first, self._fresh = (
            Stream(estimator, experiment, (seed, scenario.seed, round_, n), record)
            for round_ in range(2)
        )
        self.stream, self.tally = self._first, Tally(0, 0, 0)
        self.decision: Outcome | None = None

    @abstractmethod
    def count(self) -> Tally:
        """Return the tally of the current stream."""

    @property
    def replications(self) -> int:
        return self._first.replications + self._fresh.replications

    @property
    def failures(self) -> Counter[str]:
        return self._first.results.failures + self._fresh.results.failures

    @property
    def outcome(self) -> Outcome:
        is_spoilt = self.decision == "agrees" and self.failures
        return "inconclusive" if is_spoilt or not self.decision else self.decision

    @property
    def lowest_coverage(self) -> float:
        """The least that is plausible; 0 while a refutation waits to be confirmed."""
        return self.tally.interval[0] if self.stream is self._first else 0

    def advance(self, runner: Runner) -> None:
        stream = self.stream
        extend(runner, [(stream, stream.replications + max(_STEP, stream.replications // _LOOKS))])
        self.tally = self.count()
        self.decision = self.test.decide(self.tally)
        if self.decision == "refuted" and stream is self._first:
            self.stream, self.decision = self._fresh, None
        elif self.decision is None:
            mostly_fails = 2 * stream.results.failures.total() > stream.replications
            if mostly_fails or stream.replications >= self.test.most_replications:
                self.decision = "inconclusive"

    def pursue(self, runner: Runner, replications: int) -> None:
        while self.decision is None and self.replications < replications:
            self.advance(runner)


Part = TypeVar("Part", bound=SequentialCount)


class CountingStudy(Study[R], Generic[R, Part]):
    """`report` is given the parts that were begun, the most urgent first, and any `cut_short`."""

    def __init__(
        self,
        estimator: Estimator,
        scenarios: Sequence[Scenario],
        sizes: Sequence[int],
        start: Callable[[Scenario, int], Part],
        report: Callable[[list[Part], str | None], R],
        shrink: bool,
    ) -> None:
        require_fixed(scenarios, sizes[0])
        self.estimator, self._sizes, self._shrink = estimator, sizes, shrink
        self._start, self._report = start, report
        self._parts = [start(scenario, n) for scenario in scenarios for n in sizes]

    def run(self, runner: Runner) -> None:
        if (refuted := self._search(runner)) is None:
            return
        if self._shrink and (simpler := self._simpler(refuted, runner)):
            others = [part for part in self._parts if part.scenario is not refuted.scenario]
            own = [self._start(simpler.scenario, n) for n in self._sizes if n != simpler.n]
            self._parts, refuted = [simpler, *own, *others], simpler
        for part in self._parts:
            if part.scenario is refuted.scenario:
                part.pursue(runner, max(refuted.replications, self._usual(part)))

    def _search(self, runner: Runner) -> Part | None:
        """Sample the part that may be worst, until one is refuted or all are decided.

        Smaller sizes go first, so that a costly size cannot use up the time before they are seen.
        Once one is inconclusive the check cannot agree, so only those that look refutable go on.
        """
        while True:
            waiting = [part for part in self._parts if part.decision is None]
            if any(part.decision == "inconclusive" for part in self._parts):
                waiting = [part for part in waiting if part.lowest_coverage < part.test.bad]
            if not waiting:
                return None
            worst = min(waiting, key=lambda part: (part.n, part.lowest_coverage))
            worst.advance(runner)
            if worst.decision == "refuted":
                return worst

    def _simpler(self, refuted: Part, runner: Runner) -> Part | None:
        """Return the simplest relative that is refuted about as easily."""
        for relative in refuted.scenario.simpler():
            attempt = self._start(relative, refuted.n)
            attempt.pursue(runner, _SHRINKING * refuted.replications)
            if attempt.decision == "refuted":
                return attempt
        return None

    def result(self, cut_short: str | None = None) -> R | None:
        begun = [part for part in self._parts if part.replications]
        begun.sort(key=lambda part: urgency(part.outcome, part.failures, part.tally))
        return self._report(begun, cut_short) if begun else None

    def settled(self) -> tuple[int, int]:
        return sum(part.decision is not None for part in self._parts), len(self._parts)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        for part in self._parts:
            if part.decision is None:
                done = part.stream.replications
                yield part.stream.experiment.rows, max(self._usual(part) - done, done / 4)

    @staticmethod
    def _usual(part: SequentialCount) -> int:
        return round(_USUAL_MISSES / (1 - part.test.level))
