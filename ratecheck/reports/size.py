"""The verdict on the size of a test, and the text that a failing check prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ratecheck.inference.coverage import CoverageTest, Tally
from ratecheck.reports.counts import Conclusion, CountVerdict, ModelCount, first_model, undecided

USUAL_LEVELS = (0.01, 0.05, 0.1)


@dataclass(frozen=True)
class ModelSize(ModelCount):
    """A test on one null at one n. `tallies` count its rejections at each level, as misses."""

    alpha: float
    tallies: Mapping[float, Tally]

    @property
    def rejection_rates(self) -> dict[float, float | None]:
        return {level: t.misses / t.total if t.total else None for level, t in self.tallies.items()}

    def interval(self, level: float) -> tuple[float, float]:
        low, high = self.tallies[level].interval
        return 1 - high, 1 - low

    def rate_text(self, level: float) -> str:
        if (rate := self.rejection_rates[level]) is None:
            return "unknown"
        digits = 1 + (level < 0.01)
        low, high = self.interval(level)
        return f"{rate:.{digits}%} [{low:.{digits}%}, {high:.{digits}%}]"

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "n": self.n,
            "outcome": self.outcome,
            "size": self.rejection_rates[self.alpha],
            "interval": list(self.interval(self.alpha)),
            "rejection_rates": {f"{level:g}": rate for level, rate in self.rejection_rates.items()},
            "replications": self.replications,
            "failures": dict(self.failures),
        }


@dataclass(frozen=True, repr=False)
class SizeVerdict(CountVerdict[ModelSize]):
    """Whether a test holds its level. Truthy only if `outcome` is "agrees".

    `models` has an entry for each null and n. The first explains the outcome, and `size`, its 95%
    `interval` and the `rejection_rates` at other levels are its.
    """

    @property
    def alpha(self) -> float:
        return self.models[0].alpha

    @property
    def rejection_rates(self) -> dict[float, float | None]:
        return self.models[0].rejection_rates

    @property
    def size(self) -> float | None:
        return self.rejection_rates[self.alpha]

    @property
    def interval(self) -> tuple[float, float]:
        return self.models[0].interval(self.alpha)

    @property
    def summary(self) -> str:
        size = self.models[0].rate_text(self.alpha)
        return f"size {size} at n = {self.n}; claimed {100 * self.alpha:g}%"

    def _details(self) -> list[str]:
        lines = [self.summary]
        for each in first_model(self.models):
            rates = [f"{each.rate_text(level)} at {100 * level:g}%" for level in USUAL_LEVELS]
            lines.append(f"n = {each.n}: rejects {', '.join(rates)}")
        return lines + self._closing_lines()

    def _figures(self) -> dict[str, Any]:
        models = [each.to_dict() for each in self.models]
        lead = {key: models[0][key] for key in ("n", "size", "interval", "rejection_rates")}
        return lead | {"alpha": self.alpha, "failures": self.failures, "models": models}


def conclude(found: Sequence[ModelSize], claim: CoverageTest, cut_short: str | None) -> Conclusion:
    """Return the outcome, its reason, and what to make of it. The most urgent entry is first."""
    lead = found[0]
    low, high = lead.interval(lead.alpha)
    if lead.outcome == "refuted":
        if high < lead.alpha:
            return "refuted", "the test rejects too rarely", "without sharp=True that agrees"
        advice = "its p-values are too small, if the null is true on these samples"
        return "refuted", "the test rejects too often", advice
    if conclusion := undecided(lead, "size", cut_short):
        return conclusion
    bad = f"{100 * (1 - claim.bad):.2g}%"
    seen = f"would have seen a size of {bad} on any one model"
    if low > lead.alpha:
        return "agrees", f"the test rejects more often than claimed, but less than {bad}", seen
    if high < 1 - claim.generous:
        return "agrees", "the test holds its level, but is conservative", seen
    return "agrees", "the test holds its level", seen
