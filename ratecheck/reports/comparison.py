"""The result of comparing an estimator with its baseline."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ratecheck.verdicts.comparisons import MUST_CATCH, Change
from ratecheck.verdicts.findings import Outcome
from ratecheck.verdicts.measurements import Measured

RECORD = "pytest --update-baselines"


@dataclass(frozen=True, repr=False)
class Comparison:
    """Truthy unless the MSE has risen, or may have. `change` is None for a new recording."""

    estimator: str
    target: str
    n: int
    models: tuple[str, ...]
    replications: int
    change: Change | None = None
    paired: bool = True
    failures: Counter[str] = field(default_factory=Counter)

    def __bool__(self) -> bool:
        return self.outcome == "agrees"

    @property
    def outcome(self) -> Outcome:
        if self.failures:
            return "inconclusive"
        return self.change.outcome if self.change else "agrees"

    @property
    def ratio(self) -> float | None:
        """The MSE over the baseline's, averaged over the models."""
        return math.exp(self.change.together.value) if self.change else None

    @property
    def improved(self) -> bool:
        return self.change is not None and self.change.is_improvement

    def explain(self) -> str:
        """Return the outcome with its evidence, in a few lines."""
        lines = [
            f"{self.outcome.upper()}  {self.estimator}, target {self.target}: {self._reason()}"
        ]
        if self.change:
            lines.append(self._evidence(self.change))
            worst = self.change.worst
            alone = f", {_times(self.change.each[worst])}" if len(self.models) > 1 else ""
            lines.append(f"{'worst ' * bool(alone)}model{alone}: {self.models[worst]}")
        lines += [f"  {count} × {cause}" for cause, count in self.failures.most_common(3)]
        if not self.paired:
            lines.append(
                "numpy or ratecheck now draws other samples than it did for the baseline, so they "
                f"were compared unpaired; to pair them, run {RECORD} on the estimator as it was"
            )
        return "\n  ".join(lines + self._advice())

    def to_dict(self) -> dict[str, Any]:
        summary = self._reason()
        if self.change:
            notes = ["improved"] * self.improved + ["unpaired"] * (not self.paired)
            summary = "; ".join([self._evidence(self.change), *notes])
        names = ("outcome", "estimator", "target", "n", "ratio", "improved", "paired")
        record = {name: getattr(self, name) for name in names}
        return record | {"summary": summary, "explanation": self.explain()}

    def __repr__(self) -> str:
        return self.explain()

    def _reason(self) -> str:
        if self.failures:
            return f"{self.failures.total()} of {self.replications} replications failed"
        if self.change is None:
            return f"baseline recorded at n = {self.n}, from {self.replications} replications"
        if self.outcome == "inconclusive":
            return f"a rise in MSE of {self.change.margin + MUST_CATCH:.0%} cannot be ruled out"
        if self.outcome == "refuted":
            return f"the MSE is more than {self.change.margin:.0%} above the baseline"
        return "the MSE has improved on the baseline" if self.improved else "the MSE has held"

    def _evidence(self, change: Change) -> str:
        return f"MSE {_times(change.together)} the baseline at n = {self.n}"

    def _advice(self) -> list[str]:
        if self.failures:
            return ["a baseline needs an estimate on every sample; if they are too small, raise n"]
        if self.outcome == "inconclusive":
            return ["a baseline of the earlier estimator with more `replications` would settle it"]
        if self.outcome == "refuted":
            return [f"if that is intended, run {RECORD}"]
        return [f"to keep the gain, run {RECORD}"] * self.improved


def _times(log_ratio: Measured) -> str:
    """Return a ratio and its 95% interval."""
    value, low, high = (math.exp(min(end, 700)) for end in (log_ratio.value, *log_ratio.interval))
    return f"{value:#.3g} [{low:#.3g}, {high:#.3g}] ×"
