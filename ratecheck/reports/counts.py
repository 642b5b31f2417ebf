"""What the verdicts on coverage and size share: both count misses, on each model at each n."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ratecheck.inference.coverage import Tally
from ratecheck.inference.statistics import Outcome
from ratecheck.reports.result import RUN_TO_THE_END, Result, commonest

Conclusion = tuple[Outcome, str, str]  # the outcome, its reason, and what to make of it


@dataclass(frozen=True)
class ModelCount:
    """The replications of one model or problem, at one size."""

    model: object
    name: str
    n: int
    outcome: Outcome
    replications: int
    failures: Counter[str]


Entry = TypeVar("Entry", bound=ModelCount)


@dataclass(frozen=True, repr=False)
class CountVerdict(Result, Generic[Entry]):
    """`models` has an entry for each model and size, and the first explains the outcome."""

    outcome: Outcome
    estimator: str
    target: str | None
    replay: str
    _reason: str
    advice: str
    models: tuple[Entry, ...]

    @property
    def reason(self) -> str:
        return self._reason

    @property
    def model(self) -> object:
        return self.models[0].model

    @property
    def n(self) -> int:
        return self.models[0].n

    @property
    def failures(self) -> int:
        """How many replications raised or gave no answer, over all the models."""
        return sum(each.failures.total() for each in self.models)

    def _closing_lines(self) -> list[str]:
        total = sum(each.replications for each in self.models)
        causes = sum((each.failures for each in self.models), Counter[str]())
        confirmed = "confirmed on fresh seeds; " * (self.outcome == "refuted")
        failed = f"{confirmed}{self.failures} of {total} replications failed"
        return [self.advice, failed, *commonest(causes), f"model: {self.models[0].name}"]


def urgency(outcome: Outcome, failures: Counter[str], tally: Tally) -> tuple[float, ...]:
    """Sort first what best explains a check: a refutation, a failure, a doubt, the most misses."""
    return outcome != "refuted", not failures, outcome == "agrees", tally.interval[1]


def first_model(found: Sequence[Entry]) -> list[Entry]:
    """Return the entries of the first entry's model, in order of size."""
    return sorted((each for each in found if each.model is found[0].model), key=lambda e: e.n)


def undecided(lead: ModelCount, measure: str, cut_short: str | None) -> Conclusion | None:
    """Return why a check that is not refuted cannot agree either, if it cannot."""
    if lead.failures:
        return "inconclusive", "some replications failed", "mend those, and check again"
    if cut_short:
        return "inconclusive", cut_short, RUN_TO_THE_END
    if lead.outcome == "inconclusive":
        advice = "a larger n would show whether it comes closer to the level"
        return "inconclusive", f"the {measure} is too near the limit of what is tolerated", advice
    return None
