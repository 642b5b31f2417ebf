"""The procedure for intervals: sample each model until its coverage is decided."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

from ratecheck.modelling.model import Model
from ratecheck.simulation.intervals import Intervals
from ratecheck.verdicts.coverage import TOO_HIGH, TOO_LOW, CoverageTest, Tally, width_ratio
from ratecheck.verdicts.findings import Outcome

_STEP, _LOOKS = 32, 16  # a look at a model follows 32 more replications, or a sixteenth more


@dataclass(frozen=True)
class ModelCoverage:
    """One model's intervals. A refuted model's `tally` is that of the fresh seeds alone."""

    model: Model
    outcome: Outcome
    tally: Tally
    width_ratio: float
    replications: int
    failures: Counter[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": repr(self.model),
            "outcome": self.outcome,
            "coverage": self.tally.coverage,
            "interval": list(self.tally.interval),
            "width_ratio": self.width_ratio if math.isfinite(self.width_ratio) else None,
            "replications": self.replications,
            "failures": dict(self.failures),
        }


class CoverageInquiry:
    """One model, sampled until it is decided. A refutation starts again on fresh seeds."""

    def __init__(self, stream: Callable[[int], Intervals], test: CoverageTest) -> None:
        self._stream, self._test = stream, test
        self._runs = [stream(0)]
        self.tally = Tally(0, 0, 0)
        self.outcome: Outcome | None = None

    @property
    def attempts(self) -> int:
        return sum(run.attempts for run in self._runs)

    @property
    def lowest_coverage(self) -> float:
        """The least that is plausible; 0 while a refutation waits to be confirmed."""
        return self.tally.interval[0] if len(self._runs) == 1 else 0

    @property
    def may_be_bad(self) -> bool:
        return self.lowest_coverage < self._test.coverage_at(TOO_LOW.bad)

    def advance(self) -> None:
        run = self._runs[-1]
        run.extend(max(_STEP, run.attempts // _LOOKS))
        self.tally = Tally.of(*run.against_truth())
        self.outcome = self._test.decide(self.tally)
        if self.outcome == "refuted" and len(self._runs) == 1:
            self._runs.append(self._stream(1))
            self.outcome = None
            self.advance()
        elif self.outcome is None:
            mostly_fails = 2 * run.failures.total() > run.attempts
            if mostly_fails or run.attempts >= self._test.most_replications:
                self.outcome = "inconclusive"

    def result(self) -> ModelCoverage:
        last, (first, *others) = self._runs[-1], [run.failures for run in self._runs]
        failures = sum(others, first)
        outcome = self.outcome or "inconclusive"
        if failures and outcome == "agrees":
            outcome = "inconclusive"
        ratio = width_ratio(last.against_truth()[0], self._test.level)
        return ModelCoverage(last.model, outcome, self.tally, ratio, self.attempts, failures)


def pursue(inquiries: list[CoverageInquiry]) -> None:
    """Sample the model that may cover least, until one is refuted or all that matter are decided.

    Once one is inconclusive the check cannot agree, so only those that look refutable go on.
    """
    while not any(inquiry.outcome == "refuted" for inquiry in inquiries):
        waiting = [inquiry for inquiry in inquiries if inquiry.outcome is None]
        if any(inquiry.outcome == "inconclusive" for inquiry in inquiries):
            waiting = [inquiry for inquiry in waiting if inquiry.may_be_bad]
        if not waiting:
            return
        min(waiting, key=lambda inquiry: inquiry.lowest_coverage).advance()


def urgency(each: ModelCoverage) -> tuple[bool, bool, bool, float]:
    return (
        each.outcome != "refuted",
        not each.failures,
        each.outcome == "agrees",
        each.tally.interval[1],
    )


def conclude(
    found: list[ModelCoverage], pooled: Tally, test: CoverageTest, max_width: float
) -> tuple[Outcome, str, str]:
    """Return the outcome, its reason, and what to make of it."""
    lead = found[0]
    if lead.outcome == "refuted":
        if (lead.tally.coverage or 0) > test.level:
            return "refuted", "the intervals cover too often", "the standard error is too large"
        below, above = lead.tally.below, lead.tally.above
        is_lopsided = min(below, above) < max(below, above) / 3
        advice = "the misses are lopsided, as from a bias" if is_lopsided else "they are too narrow"
        return "refuted", "the intervals cover too rarely", advice
    if lead.failures:
        return "inconclusive", "some replications failed", "mend those, and check again"
    bad = test.coverage_at(TOO_LOW.bad)
    if lead.outcome == "inconclusive":
        advice = "a larger n would show whether it comes closer to the level"
        return "inconclusive", "the coverage is too near the limit of what is tolerated", advice
    seen = f"would have seen a coverage of {bad:.1%} on any one model"
    if pooled.interval[0] < test.coverage_at(TOO_HIGH.good):
        return "agrees", "the intervals cover as claimed", seen
    ratio = median(each.width_ratio for each in found)
    width = f"{ratio:.2g} times as wide as needed" if ratio < 1e3 else "far wider than needed"
    if ratio > max_width:
        advice = "if that is intended, pass max_width=float('inf'); sharp=True refutes them"
        return "inconclusive", f"the intervals cover, but are {width}", advice
    return "agrees", f"the intervals cover, but are conservative: {width}", seen
