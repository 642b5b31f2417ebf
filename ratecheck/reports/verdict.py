"""The result that users hold: a conclusion that can show itself."""

from typing import Any

from ratecheck.reports import page, text
from ratecheck.verdicts.conclusion import Conclusion


class Verdict(Conclusion):
    """Whether an estimator's error falls as claimed. Truthy only if `outcome` is "agrees"."""

    def explain(self) -> str:
        """Return the outcome with its evidence, in a few lines."""
        return text.explain(self)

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
            for rung in finding.rungs:
                row = {"estimator": self.estimator, "target": self.target, "model": finding.model}
                counts = {
                    "replications": rung.replications,
                    "failures": rung.replications - rung.usable,
                }
                figures = {"theory": rung.rate}
                for name in ("risk", "bias", "spread"):
                    figure = getattr(rung, name).times(
                        rung.rate if rung.usable > 1 else float("nan")
                    )
                    figures |= {name: figure.value, f"{name}_se": figure.error}
                figures["ratio"] = figures["risk"] / rung.rate
                rows.append({**row, "outcome": finding.outcome, "n": rung.n, **counts, **figures})
        return rows

    def to_dict(self) -> dict[str, Any]:
        words = {"summary": text.evidence(self.finding), "explanation": self.explain()}
        return super().to_dict() | words

    def __repr__(self) -> str:
        return self.explain()

    def _repr_html_(self) -> str:
        return page.card(self.to_dict())
