"""The result of a whole check, as plain data that survives JSON."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from ratecheck.verdicts.findings import Finding, Outcome
from ratecheck.verdicts.measurements import Measured
from ratecheck.verdicts.rungs import Rung


@dataclass(frozen=True, repr=False)
class Conclusion:
    """An outcome and its evidence. The first of the `findings` is the one that explains it.

    `model` is that finding's model, and `replay` a line of Python that repeats its numbers.
    `derivation` is theory's working, if the rate was derived.
    """

    outcome: Outcome
    findings: tuple[Finding, ...]
    estimator: str
    target: str | None = None
    sharp: bool = False
    loss: str = "mae"
    seed: int | None = None
    replay: str | None = None
    derivation: str | None = None
    model: Any = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.outcome == "agrees"

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def slope(self) -> float | None:
        """The slope of log risk on log n; None if there was no error to measure."""
        return self.finding.slope and self.finding.slope.value

    @property
    def interval(self) -> tuple[float, float] | None:
        """The slope's 95% interval."""
        return self.finding.slope and self.finding.slope.interval

    @property
    def sizes(self) -> tuple[float, ...]:
        return tuple(rung.n for rung in self.finding.rungs)

    @property
    def failures(self) -> int:
        """How many replications raised or were not finite, over all the models."""
        return sum(sum(finding.failures.values()) for finding in self.findings)

    @property
    def resolution(self) -> float | None:
        """For a pass, the smallest gap in the exponent that it would have seen."""
        resolutions = [finding.resolution for finding in self.findings if finding.resolution]
        return max(resolutions) if self and resolutions else None

    def to_dict(self) -> dict[str, Any]:
        """Return the conclusion in JSON's types, without the errors of single replications."""
        headline = ("slope", "interval", "sizes", "failures", "resolution")
        record = {name: _plain(getattr(self, name)) for name in ("outcome", *headline)}
        return record | _plain(self, leave_out="model") | {"model": self.finding.model}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        """Rebuild what `to_dict` gave. The model stays text."""

        def finding(entry: dict[str, Any]) -> Finding:
            rungs = tuple(_rebuilt(Rung, rung) for rung in entry["rungs"])
            return _rebuilt(Finding, entry | {"rungs": rungs})

        return _rebuilt(cls, record | {"findings": tuple(map(finding, record["findings"]))})


def _plain(value: Any, leave_out: str = "errors") -> Any:
    if isinstance(value, Conclusion | Finding | Rung):
        names = [field.name for field in fields(value) if field.name != leave_out]
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, Measured):
        return {name: float(number) for name, number in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _rebuilt(kind: Any, record: dict[str, Any]) -> Any:
    arguments = {field.name: record[field.name] for field in fields(kind) if field.name in record}
    for name, value in arguments.items():
        if isinstance(value, dict) and tuple(value) == Measured._fields:
            arguments[name] = Measured(**value)
    return kind(**arguments)
