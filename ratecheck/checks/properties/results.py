"""What a check of the exact properties found, and how it is shown."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ratecheck.checks.properties.trials import Counterexample
from ratecheck.modelling.targets import Target
from ratecheck.verdicts.findings import Outcome

Status = Literal["holds", "fails", "waived", "not applicable", "not checked"]
_MOST_ROWS_SHOWN = 24


@dataclass(frozen=True)
class PropertyResult:
    """`detail` is the fault, the reason for a waiver, or why nothing was checked."""

    status: Status
    detail: str = ""
    counterexample: Counterexample | None = None


@dataclass(frozen=True, repr=False)
class PropertyVerdict:
    """The result for each property, by name. Truthy only if `outcome` is "agrees"."""

    properties: dict[str, PropertyResult]
    estimator: str
    target: str
    replay: str

    @property
    def outcome(self) -> Outcome:
        if self.failed:
            return "refuted"
        return "inconclusive" if self._named("not checked") else "agrees"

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
        waived = self._named("waived")
        return f"{len(self._named('holds'))} properties hold" + f", {len(waived)} waived" * any(
            waived
        )

    def __bool__(self) -> bool:
        return self.outcome == "agrees"

    def explain(self) -> str:
        """Return each property's result, with a counterexample for those that fail."""
        lines = [f"{self.outcome.upper()}  {self.estimator}, target {self.target}: {self.summary}"]
        for name in self.failed:
            result = self.properties[name]
            lines += [f"{name}: {result.detail}", *self._data_lines(name, result.counterexample)]
        lines += [f"{n}: waived, {self.properties[n].detail}" for n in self._named("waived")]
        for status in ("holds", "not applicable"):
            if names := self._named(status):
                lines.append(f"{status}: {', '.join(names)}")
        if self.failed:
            lines.append(f"if that is intended, pass waive={{{self.failed[0]!r}: 'the reason'}}")
        return "\n  ".join([*lines, f"replay: {self.replay}"])

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict in JSON's types."""
        properties: dict[str, dict[str, Any]] = {}
        for name, result in self.properties.items():
            properties[name] = {"status": result.status, "detail": result.detail}
            if result.counterexample:
                properties[name]["counterexample"] = self._data(result.counterexample)
        headline = ("outcome", "estimator", "target", "summary", "replay")
        record = {name: getattr(self, name) for name in headline}
        return record | {"explanation": self.explain(), "properties": properties}

    def __repr__(self) -> str:
        return self.explain()

    def _named(self, status: str) -> list[str]:
        return [name for name, result in self.properties.items() if result.status == status]

    def _data(self, counterexample: Counterexample) -> dict[str, Any]:
        call = counterexample.call
        data = {"X": call.X.tolist(), "y": call.y.tolist()}
        if not Target.read(self.target).is_global:
            data["x0"] = np.squeeze(call.x0[counterexample.point]).tolist()
        return data

    def _data_lines(self, name: str, counterexample: Counterexample | None) -> list[str]:
        if counterexample is None:
            return []
        if (rows := len(counterexample.call.y)) > _MOST_ROWS_SHOWN:
            return [f"  on the {rows} rows in .properties[{name!r}].counterexample.call"]
        return [f"  {symbol} = {values}" for symbol, values in self._data(counterexample).items()]
