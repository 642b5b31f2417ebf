"""The verdict on a limit law, and the text that a failing test prints."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ratecheck.inference.limits import CENTRE, SCALE, Fit
from ratecheck.inference.statistics import Outcome
from ratecheck.reports.comparison_tables import rounded
from ratecheck.reports.result import RUN_TO_THE_END, Result, commonest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PARTS = ("centre", "scale", "shape", "distance")
_HIGHER = "a larger max_n would show where it ends"
# For each state of a model: the reason, and what to make of it.
_WORDS = {
    "close": (
        "error / rate has settled on the law",
        f"would have seen a scale off by {SCALE - 1:.0%}, or a centre off by {CENTRE} of it",
    ),
    "shrinking": ("the distance to the law is still shrinking", _HIGHER),
    "moving": ("error / rate is near the law, but has not settled", _HIGHER),
    "borderline": ("the distance is too near the limit of what is tolerated", _HIGHER),
    "failing": ("some replications failed", "mend those, or avoid their sizes by min_n or max_n"),
}
_FAULTS = {
    "centre": "a wrong centre is a bias as large as the rate",
    "scale": "a wrong scale is a wrong variance or rate, or an inefficient estimator",
    "shape": "a wrong shape is another family of laws",
}


@dataclass(frozen=True)
class ModelLimit:
    """One model or problem, with a fit at each size. `state` is a reading, or why there is none."""

    model: object
    name: str
    rate: str
    law: str
    state: str
    fits: tuple[Fit, ...]
    replications: Mapping[int, int]
    failures: Counter[str]

    @property
    def outcome(self) -> Outcome:
        if self.state == "stuck":
            return "refuted"
        return "agrees" if self.state == "close" and not self.failures else "inconclusive"

    @property
    def urgency(self) -> tuple[bool, bool, bool, bool, float]:
        """Sorts first the one that best explains the outcome of the whole check."""
        is_refuted, agrees = self.outcome == "refuted", self.outcome == "agrees"
        distance = self.fits[-1].distance.value if self.fits else -1
        return not is_refuted, not self.failures, agrees, self.state not in _WORDS, -distance

    def records(self) -> list[dict[str, Any]]:
        return [
            {"model": self.name, "outcome": self.outcome, "n": fit.n}
            | {"replications": self.replications[fit.n]}
            | {part: getattr(fit, part).value for part in _PARTS}
            | {f"{part}_se": getattr(fit, part).error for part in _PARTS}
            for fit in self.fits
        ]


@dataclass(frozen=True, repr=False)
class LimitVerdict(Result):
    """Whether error / rate tends to the law. Truthy only if `outcome` is "agrees".

    The first of the `models` explains the outcome. After a refutation, `faults` names which of
    "centre", "scale" and "shape" are wrong, the worst first.
    """

    outcome: Outcome
    estimator: str
    target: str | None
    replay: str
    models: tuple[ModelLimit, ...]

    @property
    def model(self) -> object:
        return self.models[0].model

    @property
    def faults(self) -> list[str]:
        return self.models[0].fits[-1].faults() if self.outcome == "refuted" else []

    @property
    def failures(self) -> int:
        return sum(each.failures.total() for each in self.models)

    @property
    def reason(self) -> str:
        return self._words()[0]

    @property
    def summary(self) -> str:
        if not (fits := self.models[0].fits):
            return "too few replications worked to measure a law"
        parts = [f"{part} {_entry(fits[-1], part)}" for part in _PARTS[:3]]
        return f"{', '.join(parts)} at n = {fits[-1].n}"

    def records(self) -> list[dict[str, Any]]:
        """Return the centre, scale, shape and distance for each model and size."""
        return [record for each in self.models for record in each.records()]

    def plot(self) -> "Figure":
        """Draw a Q–Q plot at the first and last size, and the distance against n."""
        from matplotlib import pyplot

        from ratecheck.reports.drawings import draw_limit

        return draw_limit(pyplot.figure(), self.to_dict())

    def _words(self) -> tuple[str, str]:
        lead = self.models[0]
        if faults := self.faults:
            parts = " and the ".join(faults) + (" are" if faults[1:] else " is")
            reason = f"the {parts} wrong, and no better by n = {lead.fits[-1].n}"
            return reason, _FAULTS[faults[0]]
        unfinished = lead.state, RUN_TO_THE_END
        return _WORDS.get("failing" if lead.failures else lead.state, unfinished)

    def _details(self) -> list[str]:
        lead = self.models[0]
        lines = [f"error / {lead.rate} against {lead.law}"]
        if lead.fits:
            rows = [["n", "replications", *_PARTS]] + [
                [str(fit.n), str(lead.replications[fit.n]), *(_entry(fit, p) for p in _PARTS)]
                for fit in lead.fits
            ]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines += ["  ".join(map(str.rjust, row, widths)) for row in rows]
            lines.append("the law itself has 0, 1, 0 and 0; standard errors are in parentheses")
        if len(self.models) > 1 and self.outcome != "refuted":
            agreeing = sum(each.outcome == "agrees" for each in self.models)
            lines.append(f"{agreeing} of {len(self.models)} models agree; the worst is shown")
        total = sum(sum(each.replications.values()) for each in self.models)
        causes = sum((each.failures for each in self.models), Counter[str]())
        lines += [self._words()[1], f"{self.failures} of {total} replications failed"]
        return [*lines, *commonest(causes), f"model: {lead.name}"]

    def _figures(self) -> dict[str, Any]:
        lead = self.models[0]
        quantiles = lead.fits and {
            "law": lead.fits[0].law.quantiles.tolist(),
            "sizes": [[fit.n, fit.quantiles.tolist()] for fit in lead.fits],
        }
        return {
            "model": lead.name,
            "law": lead.law,
            "rate": lead.rate,
            "faults": self.faults,
            "failures": self.failures,
            "records": self.records(),
            "quantiles": quantiles or None,
        }


def _entry(fit: Fit, part: str) -> str:
    return str(rounded(getattr(fit, part)))
