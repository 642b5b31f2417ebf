"""The verdict on an estimator's intervals, and the text that a failing test prints."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from ratecheck.inference.coverage import CoverageTest, Tally
from ratecheck.inference.statistics import Outcome
from ratecheck.reports.result import Result, commonest

_GROWTH = 0.3  # of a bias, in standard deviations; more than a few hundred replications blur


@dataclass(frozen=True)
class ModelCoverage:
    """The intervals on one model or problem, at one size.

    If refuted, its `tally` is of fresh seeds alone. `bias` is that of the intervals' midpoints, in
    their standard deviations.
    """

    model: object
    name: str
    outcome: Outcome
    tally: Tally
    width_ratio: float
    replications: int
    failures: Counter[str]
    n: int
    bias: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "n": self.n,
            "outcome": self.outcome,
            "coverage": self.tally.coverage,
            "interval": list(self.tally.interval),
            "width_ratio": self.width_ratio if math.isfinite(self.width_ratio) else None,
            "bias": self.bias if math.isfinite(self.bias) else None,
            "replications": self.replications,
            "failures": dict(self.failures),
        }


@dataclass(frozen=True, repr=False)
class CoverageVerdict(Result):
    """Whether intervals cover as claimed. Truthy only if `outcome` is "agrees".

    `models` has an entry for each model and size, and the first explains the outcome. `coverage`
    and its 95% `interval` are that entry's after a refutation, and otherwise pooled over the models
    at its size, `n`.
    """

    outcome: Outcome
    estimator: str
    target: str | None
    replay: str
    _reason: str
    advice: str
    models: tuple[ModelCoverage, ...]
    level: float

    @property
    def n(self) -> int:
        return self.models[0].n

    @property
    def reason(self) -> str:
        return self._reason

    @property
    def model(self) -> object:
        return self.models[0].model

    @property
    def tally(self) -> Tally:
        return _pooled(self.models[:1] if self.outcome == "refuted" else self._at(self.n))

    @property
    def coverage(self) -> float | None:
        return self.tally.coverage

    @property
    def interval(self) -> tuple[float, float]:
        return self.tally.interval

    @property
    def failures(self) -> int:
        """How many replications raised or gave no interval, over all the models."""
        return sum(each.failures.total() for each in self.models)

    @property
    def summary(self) -> str:
        return f"coverage {_percent(self.tally)} at n = {self.n}; claimed {100 * self.level:g}%"

    def _at(self, n: int) -> list[ModelCoverage]:
        return [each for each in self.models if each.n == n]

    def _details(self) -> list[str]:
        lead, total = self.models[0], sum(each.replications for each in self.models)
        lines = [self.summary]
        if len(peers := self._at(self.n)) > 1 and self.outcome != "refuted":
            agreeing = sum(each.outcome == "agrees" for each in peers)
            lines.append(
                f"{agreeing} of {len(peers)} models cover; the one shown has "
                + _percent(lead.tally)
            )
        if lead.tally.total:
            lines.append(
                f"of its {lead.tally.total} intervals, {lead.tally.below} lie below the truth and "
                f"{lead.tally.above} above"
                + f"; their width is {lead.width_ratio:.2g} times what the spread calls for"
                * math.isfinite(lead.width_ratio)
            )
        if len(sizes := _same_model(self.models)) > 1:
            lines += [
                f"n = {each.n:<{len(str(sizes[-1].n))}}  coverage {_percent(each.tally)}"
                + f", bias {each.bias:+.2f} standard deviations" * math.isfinite(each.bias)
                for each in sizes
            ]
        confirmed = "confirmed on fresh seeds; " * (self.outcome == "refuted")
        lines += [self.advice, f"{confirmed}{self.failures} of {total} replications failed"]
        causes = sum((each.failures for each in self.models), Counter[str]())
        return [*lines, *commonest(causes), f"model: {lead.name}"]

    def _figures(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("level", "n", "coverage", "failures")}
        return figures | {
            "interval": list(self.interval),
            "models": [m.to_dict() for m in self.models],
        }


def conclude(
    found: Sequence[ModelCoverage], test: CoverageTest, max_width: float, cut_short: str | None
) -> tuple[Outcome, str, str]:
    """Return the outcome, its reason, and what to make of it. The most urgent model is first."""
    lead = found[0]
    if lead.outcome == "refuted":
        if (lead.tally.coverage or 0) > test.level:
            return "refuted", "the intervals cover too often", "the standard error is too large"
        below, above = lead.tally.below, lead.tally.above
        is_lopsided = min(below, above) < max(below, above) / 3
        advice = "the misses are lopsided, as from a bias" if is_lopsided else "they are too narrow"
        first, *_, last = _same_model(found) * 2
        if is_lopsided and abs(last.bias) > abs(first.bias) + _GROWTH:
            advice = "the bias outgrows the standard error, so a larger n makes it worse"
        return "refuted", "the intervals cover too rarely", advice
    if lead.failures:
        return "inconclusive", "some replications failed", "mend those, and check again"
    if cut_short:
        return "inconclusive", cut_short, "running it to the end would settle it"
    bad = test.bad
    if lead.outcome == "inconclusive":
        advice = "a larger n would show whether it comes closer to the level"
        return "inconclusive", "the coverage is too near the limit of what is tolerated", advice
    seen = f"would have seen a coverage of {bad:.1%} on any one model"
    low, high = _pooled(found).interval
    if high < test.level:
        return "agrees", f"the intervals cover less than claimed, but more than {bad:.1%}", seen
    if low < test.generous:
        return "agrees", "the intervals cover about as claimed", seen
    ratio = median(each.width_ratio for each in found)
    width = f"{ratio:.2g} times as wide as needed" if ratio < 1e3 else "far wider than needed"
    if ratio > max_width:
        advice = "if that is intended, pass max_width=float('inf'); sharp=True refutes them"
        return "inconclusive", f"the intervals cover, but are {width}", advice
    return "agrees", f"the intervals cover, but are conservative: {width}", seen


def _same_model(found: Sequence[ModelCoverage]) -> list[ModelCoverage]:
    """Return the first entry's model at each size."""
    return sorted((each for each in found if each.model is found[0].model), key=lambda e: e.n)


def _pooled(found: Sequence[ModelCoverage]) -> Tally:
    return sum((each.tally for each in found), Tally(0, 0, 0))


def _percent(tally: Tally) -> str:
    if tally.coverage is None:
        return "unknown"
    low, high = tally.interval
    return f"{tally.coverage:.1%} [{low:.1%}, {high:.1%}]"
