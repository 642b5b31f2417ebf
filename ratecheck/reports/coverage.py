"""The verdict on an estimator's intervals, and the text that a failing test prints."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from ratecheck.inference.coverage import CoverageTest, Tally
from ratecheck.reports.counts import Conclusion, CountVerdict, ModelCount, first_model, undecided

# A bias has grown with n if by this many standard deviations; less may be Monte Carlo error.
_GROWTH = 0.3


@dataclass(frozen=True)
class ModelCoverage(ModelCount):
    """The intervals on one model or problem, at one size.

    If refuted, its `tally` is of fresh seeds alone. `bias` is that of the intervals' midpoints, in
    their standard deviations.
    """

    tally: Tally
    width_ratio: float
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
class CoverageVerdict(CountVerdict[ModelCoverage]):
    """Whether intervals cover as claimed. Truthy only if `outcome` is "agrees".

    `models` has an entry for each model and size, and the first explains the outcome. `coverage`
    and its 95% `interval` are that entry's after a refutation, and otherwise pooled over the models
    at its size, `n`.
    """

    level: float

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
    def summary(self) -> str:
        return f"coverage {_percent(self.tally)} at n = {self.n}; claimed {100 * self.level:g}%"

    def _at(self, n: int) -> list[ModelCoverage]:
        return [each for each in self.models if each.n == n]

    def _details(self) -> list[str]:
        lead, lines = self.models[0], [self.summary]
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
        if len(sizes := first_model(self.models)) > 1:
            lines += [
                f"n = {each.n:<{len(str(sizes[-1].n))}}  coverage {_percent(each.tally)}"
                + f", bias {each.bias:+.2f} standard deviations" * math.isfinite(each.bias)
                for each in sizes
            ]
        return lines + self._closing_lines()

    def _figures(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("level", "n", "coverage", "failures")}
        return figures | {
            "interval": list(self.interval),
            "models": [m.to_dict() for m in self.models],
        }


def conclude(
    found: Sequence[ModelCoverage], test: CoverageTest, max_width: float, cut_short: str | None
) -> Conclusion:
    """Return the outcome, its reason, and what to make of it. The most urgent model is first."""
    lead = found[0]
    if lead.outcome == "refuted":
        if (lead.tally.coverage or 0) > test.level:
            return "refuted", "the intervals cover too often", "the standard error is too large"
        below, above = lead.tally.below, lead.tally.above
        is_lopsided = min(below, above) < max(below, above) / 3
        advice = "the misses are lopsided, as from a bias" if is_lopsided else "they are too narrow"
        sizes = first_model(found)
        if is_lopsided and abs(sizes[-1].bias) > abs(sizes[0].bias) + _GROWTH:
            advice = "the bias outgrows the standard error, so a larger n makes it worse"
        return "refuted", "the intervals cover too rarely", advice
    if conclusion := undecided(lead, "coverage", cut_short):
        return conclusion
    bad = test.bad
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


def _pooled(found: Sequence[ModelCoverage]) -> Tally:
    return sum((each.tally for each in found), Tally(0, 0, 0))


def _percent(tally: Tally) -> str:
    if tally.coverage is None:
        return "unknown"
    low, high = tally.interval
    return f"{tally.coverage:.1%} [{low:.1%}, {high:.1%}]"
