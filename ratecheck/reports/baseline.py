"""The result of comparing an estimator with its baseline."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ratecheck.inference.changes import MUST_CATCH, Change
from ratecheck.inference.statistics import Outcome, Statistic
from ratecheck.reports.result import RUN_TO_THE_END, Result, commonest

RECORD = "pytest --rate-update-baselines"


@dataclass(frozen=True, repr=False)
class BaselineVerdict(Result):
    """Truthy unless the MSE has risen, or may have. `change` is None for a new recording."""

    estimator: str
    target: str | None
    n: int
    models: tuple[str, ...]
    replications: int
    change: Change | None = None
    paired: bool = True
    failures: Counter[str] = field(default_factory=Counter)
    cut_short: str | None = None
    replay: str | None = None

    @property
    def outcome(self) -> Outcome:  # type: ignore[override]
        if self.failures or self.cut_short:
            return "inconclusive"
        return self.change.outcome if self.change else "agrees"

    @property
    def ratio(self) -> float | None:
        """The MSE over the baseline's, averaged over the models."""
        return math.exp(self.change.together.value) if self.change else None

    @property
    def improved(self) -> bool:
        return self.change is not None and self.change.is_improvement

    def _details(self) -> list[str]:
        lines = []
        if self.change:
            lines.append(self._evidence(self.change))
            worst = self.change.worst
            alone = f", {_times(self.change.each[worst])}" if len(self.models) > 1 else ""
            lines.append(f"{'worst ' * bool(alone)}model{alone}: {self.models[worst]}")
        lines += commonest(self.failures)
        if not self.paired:
            lines.append(
                "numpy or ratecheck now draws other samples than it did for the baseline, so they "
                f"were compared unpaired; to pair them, run {RECORD} on the estimator as it was"
            )
        return lines + self._advice()

    def _figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("n", "ratio", "improved", "paired")}

    @property
    def summary(self) -> str:
        notes = ["improved"] * self.improved + ["unpaired"] * (not self.paired)
        return "; ".join([self._evidence(self.change), *notes]) if self.change else self.reason

    @property
    def reason(self) -> str:
        if self.cut_short:
            return self.cut_short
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
        if self.cut_short:
            return [RUN_TO_THE_END]
        if self.failures:
            return ["a baseline needs an estimate on every sample; if they are too small, raise n"]
        if self.outcome == "inconclusive":
            return ["a baseline of the earlier estimator with more `replications` would settle it"]
        if self.outcome == "refuted":
            return [f"if that is intended, run {RECORD}"]
        return [f"to keep the gain, run {RECORD}"] * self.improved


def _times(log_ratio: Statistic) -> str:
    """Return a ratio and its 95% interval."""
    value, low, high = (math.exp(min(end, 700)) for end in (log_ratio.value, *log_ratio.interval))
    return f"{value:#.3g} [{low:#.3g}, {high:#.3g}] ×"
