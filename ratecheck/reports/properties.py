"""What a check of the exact properties found, and how it is shown."""

from dataclasses import dataclass
from typing import Any, Literal

from ratecheck.inference.statistics import Outcome
from ratecheck.problems.trials import Counterexample
from ratecheck.reports.result import Result

Status = Literal["holds", "fails", "waived", "not applicable", "not checked"]
_MOST_ROWS_SHOWN = 24


@dataclass(frozen=True)
class PropertyResult:
    """`detail` is the fault, the reason for a waiver, or why nothing was checked."""

    status: Status
    detail: str = ""
    counterexample: Counterexample | None = None


@dataclass(frozen=True, repr=False)
class PropertyVerdict(Result):
    """The result for each property, by name. Truthy only if `outcome` is "agrees"."""

    properties: dict[str, PropertyResult]
    estimator: str
    target: str | None
    replay: str

    @property
    def outcome(self) -> Outcome:  # type: ignore[override]
        if self.failed:
            return "refuted"
        is_shown = self._named("holds") and not self._named("not checked")
        return "agrees" if is_shown else "inconclusive"

    @property
    def failed(self) -> list[str]:
        """The names of the properties that do not hold."""
        return self._named("fails")

    @property
    def summary(self) -> str:
        if self.failed:
            return f"fails: {', '.join(self.failed)}"
        if unchecked := self._named("not checked"):
            return self.properties[unchecked[0]].detail.splitlines()[0]
        if len(self.properties) == 1:
            return "; ".join(f"{name}: {result.status}" for name, result in self.properties.items())
        waived = f", {count} waived" if (count := len(self._named("waived"))) else ""
        return f"{len(self._named('holds'))} properties hold{waived}"

    @property
    def reason(self) -> str:
        return self.summary

    def _details(self) -> list[str]:
        lines = []
        for name in self.failed:
            result = self.properties[name]
            lines += [f"{name}: {result.detail}", *self._data_lines(name, result.counterexample)]
        lines += [f"{n}: waived, {self.properties[n].detail}" for n in self._named("waived")]
        for status in ("holds", "not applicable", "not checked"):
            if names := self._named(status):
                lines.append(f"{status}: {', '.join(names)}")
        if self.failed:
            lines.append(f"if that is intended, pass waive={{{self.failed[0]!r}: 'the reason'}}")
        return lines

    def _figures(self) -> dict[str, Any]:
        properties: dict[str, dict[str, Any]] = {}
        for name, result in self.properties.items():
            properties[name] = {"status": result.status, "detail": result.detail}
            if result.counterexample:
                properties[name]["counterexample"] = _data(result.counterexample)
        return {"properties": properties}

    def _named(self, status: str) -> list[str]:
        return [name for name, result in self.properties.items() if result.status == status]

    def _data_lines(self, name: str, counterexample: Counterexample | None) -> list[str]:
        if counterexample is None:
            return []
        if not 0 < counterexample.call.length <= _MOST_ROWS_SHOWN:
            return [f"  on the sample in .properties[{name!r}].counterexample.call"]
        return [f"  {symbol} = {values}" for symbol, values in _data(counterexample).items()]


def _data(counterexample: Counterexample) -> dict[str, Any]:
    return counterexample.call.shown(counterexample.point)
