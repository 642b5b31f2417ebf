"""The verdict on an estimator's intervals, and the text that a failing test prints."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ratecheck.modelling.model import Model
from ratecheck.verdicts.coverage import Tally
from ratecheck.verdicts.coverage_study import ModelCoverage
from ratecheck.verdicts.findings import Outcome

_MOST_FAILURES_SHOWN = 3


@dataclass(frozen=True, repr=False)
class CoverageVerdict:
    """Whether intervals cover as claimed. Truthy only if `outcome` is "agrees".

    The first of the `models` explains the outcome. `coverage` and its 95% `interval` are that
    model's after a refutation, and otherwise pooled over all.
    """

    outcome: Outcome
    reason: str
    advice: str
    tally: Tally
    models: tuple[ModelCoverage, ...]
    estimator: str
    target: str
    level: float
    n: int
    replay: str

    def __bool__(self) -> bool:
        return self.outcome == "agrees"

    @property
    def model(self) -> Model:
        return self.models[0].model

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

    def explain(self) -> str:
        """Return the outcome with its evidence, in a few lines."""
        lead, total = self.models[0], sum(each.replications for each in self.models)
        lines = [f"{self.outcome.upper()}  {self.estimator}, target {self.target}: {self.reason}"]
        lines.append(self.summary)
        if len(self.models) > 1 and self.outcome != "refuted":
            agreeing = sum(each.outcome == "agrees" for each in self.models)
            lines.append(
                f"{agreeing} of {len(self.models)} models cover; the one shown has "
                + _percent(lead.tally)
            )
        if lead.tally.total:
            lines.append(
                f"of its {lead.tally.total} intervals, {lead.tally.below} lie below the truth and "
                f"{lead.tally.above} above"
                + f"; their width is {lead.width_ratio:.2g} times what the spread calls for"
                * math.isfinite(lead.width_ratio)
            )
        lines += [self.advice] * bool(self.advice)
        confirmed = "confirmed on fresh seeds; " * (self.outcome == "refuted")
        lines.append(f"{confirmed}{self.failures} of {total} replications failed")
        causes = sum((each.failures for each in self.models), Counter[str]())
        lines += [f"  {n} × {cause}" for cause, n in causes.most_common(_MOST_FAILURES_SHOWN)]
        return "\n  ".join([*lines, f"model: {self.model!r}", f"replay: {self.replay}"])

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict in JSON's types."""
        names = ("outcome", "estimator", "target", "summary", "reason", "level", "n", "coverage")
        return {name: getattr(self, name) for name in (*names, "failures", "replay")} | {
            "interval": list(self.interval),
            "explanation": self.explain(),
            "models": [each.to_dict() for each in self.models],
        }

    def __repr__(self) -> str:
        return self.explain()


def _percent(tally: Tally) -> str:
    if tally.coverage is None:
        return "unknown"
    low, high = tally.interval
    return f"{tally.coverage:.1%} [{low:.1%}, {high:.1%}]"
