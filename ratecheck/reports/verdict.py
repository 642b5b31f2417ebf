"""The verdict on a rate."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ratecheck.inference.statistics import Outcome, Statistic
from ratecheck.inference.summaries import Summary
from ratecheck.reports import text
from ratecheck.reports.findings import Finding
from ratecheck.reports.result import Result, commonest


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """Whether an estimator's error falls as claimed. Truthy only if `outcome` is "agrees".

    Attributes
    ----------
    outcome : str
        "agrees", "refuted" or "inconclusive".
    findings : tuple
        One for each model or problem; the first explains the outcome. Its `rungs` hold the risk,
        bias and spread at each n, with the raw errors, and its `span` the sizes that decided.
    model : Model or Problem
        That of the first finding: the counterexample, or the closest call.
    replay : str
        A line of Python that repeats its numbers.
    derivation : str or None
        Theory's working, if the rate was derived.
    limited : str or None
        How time or memory shaped the check, if either did.
    remark : str or None
        How a table was read.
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
    limited: str | None = None
    model: Any = field(default=None, compare=False)
    remark: str | None = None
    _stored: dict[str, Any] | None = field(default=None, compare=False)

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def reason(self) -> str:
        return self.finding.reason

    @property
    def summary(self) -> str:
        return text.evidence(self.finding)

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
        """The sample sizes of the first finding."""
        return tuple(size.n for size in self.finding.rungs)

    @property
    def failures(self) -> int:
        """How many replications raised or were not finite, over all the models."""
        return self._causes.total()

    @property
    def resolution(self) -> float | None:
        """For a pass, the smallest gap in the exponent that it would have seen."""
        resolutions = [finding.resolution for finding in self.findings if finding.resolution]
        return max(resolutions) if self and resolutions else None

    def plot(self, axes: Any = None) -> Any:
        """Draw risk against theory, their ratio, and bias beside spread; return the figure.

        `axes` may be three matplotlib axes to draw on.
        """
        from ratecheck.reports import figures

        return figures.plot(self, axes)

    def records(self) -> list[dict[str, Any]]:
        """Return a row for each model and sample size, as `pandas.DataFrame` takes them.

        Risk, bias and spread are in the units of the error, each with its standard error.
        """
        rows = []
        for finding in self.findings:
            for size in finding.rungs:
                row: dict[str, Any] = {"estimator": self.estimator, "target": self.target}
                row |= {"model": finding.model, "outcome": finding.outcome, "n": size.n}
                row |= {
                    "replications": size.replications,
                    "failures": size.replications - size.usable,
                }
                row["theory"], unit = size.rate, size.rate if size.usable > 1 else float("nan")
                for name in ("risk", "bias", "spread"):
                    figure = getattr(size, name).times(unit)
                    row |= {name: figure.value, f"{name}_se": figure.error}
                rows.append(row | {"ratio": row["risk"] / size.rate})
        return rows

    def explain(self) -> str:
        return self._stored["explanation"] if self._stored else super().explain()

    def to_dict(self) -> dict[str, Any]:
        return dict(self._stored) if self._stored else super().to_dict()

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        """Rebuild what `to_dict` gave. It keeps its own words, and the model stays text."""

        def finding(entry: dict[str, Any]) -> Finding:
            rungs = tuple(_rebuilt(Summary, size) for size in entry["rungs"])
            return _rebuilt(Finding, entry | {"rungs": rungs})

        findings = tuple(map(finding, record["findings"]))
        return _rebuilt(cls, record | {"findings": findings, "_stored": record})

    @property
    def _causes(self) -> Counter[str]:
        return sum((Counter(finding.failures) for finding in self.findings), Counter[str]())

    def _details(self) -> list[str]:
        model = [f"model: {self.finding.model}"] if self.finding.model else []
        return [*text.details(self), *commonest(self._causes), *model, *filter(None, [self.remark])]

    def _figures(self) -> dict[str, Any]:
        names = ["slope", "interval", "sizes", "failures", "resolution", "findings"]
        names += ["sharp", "loss", "seed", "derivation", "limited", "remark"]
        return {name: _plain(getattr(self, name)) for name in names} | {"model": self.finding.model}


def _plain(value: Any) -> Any:
    """Return it in JSON's types, without the errors of single replications."""
    if isinstance(value, Finding | Summary):
        names = [each.name for each in fields(value) if each.name != "errors"]
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, Statistic):
        return {name: float(number) for name, number in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _rebuilt(kind: Any, record: dict[str, Any]) -> Any:
    arguments = {each.name: record[each.name] for each in fields(kind) if each.name in record}
    for name, value in arguments.items():
        if isinstance(value, dict) and tuple(value) == Statistic._fields:
            arguments[name] = Statistic(**value)
        elif isinstance(value, list):
            arguments[name] = tuple(value)
    return kind(**arguments)
