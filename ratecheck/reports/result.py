"""What every check returns."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, NoReturn, Self

from ratecheck.inference.statistics import Outcome
from ratecheck.naming import printable
from ratecheck.reports import page

RUN_TO_THE_END = "running it to the end would settle it"
_MOST_FAILURES_SHOWN = 3


class Report(ABC):
    """What a study found, as text, as JSON and in a notebook.

    `reason` is the outcome in a clause, and `summary` its evidence in a line. `replay` is a line
    of Python that repeats its numbers.
    """

    outcome: str
    estimator: str
    target: str | None
    replay: str | None

    @property
    @abstractmethod
    def reason(self) -> str: ...

    @property
    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def _details(self) -> list[str]:
        """Return the lines between the headline and the replay line."""

    @abstractmethod
    def _figures(self) -> dict[str, Any]:
        """Return the entries of `to_dict` that only this kind of result has."""

    def explain(self) -> str:
        """Return the outcome with its evidence, in a few lines."""
        target = f", target {self.target}" if self.target else ""
        headline = f"{self.outcome.upper()}  {self.estimator}{target}: {self.reason}"
        replay = [f"replay: {self.replay}"] if self.replay else []
        return printable("\n  ".join([headline, *self._details(), *replay]))

    def to_dict(self) -> dict[str, Any]:
        """Return the result in JSON's types."""
        shared = ("outcome", "estimator", "target", "reason", "summary", "replay")
        record = {name: getattr(self, name) for name in shared}
        return record | {"explanation": self.explain()} | self._figures()

    def __repr__(self) -> str:
        return self.explain()

    def _repr_html_(self) -> str:
        return page.card(self.to_dict())


class Result(Report):
    """An outcome with its evidence. It is truthy only if `outcome` is "agrees"."""

    outcome: Outcome

    def require(self) -> Self:
        """Raise AssertionError with the explanation, unless it agrees."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(self.explain())
        return self

    def __bool__(self) -> bool:
        return self.outcome == "agrees"


class Unfinished(Result):
    """The result of a check whose time ran out before any replication was finished."""

    def __init__(self, estimator: str, seconds: float) -> None:
        self.outcome, self.estimator, self._seconds = "inconclusive", estimator, seconds
        self.target = self.replay = None

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"there is no .{name}, as no replication was finished; raise seconds")

    @property
    def reason(self) -> str:
        return "the time ran out"

    @property
    def summary(self) -> str:
        return f"no replication was finished in {self._seconds:g} s"

    def _details(self) -> list[str]:
        return [self.summary]

    def _figures(self) -> dict[str, Any]:
        return {}


def commonest(failures: Counter[str]) -> list[str]:
    """Return a line for each of the commonest causes of failure."""
    return [f"  {count} × {cause}" for cause, count in failures.most_common(_MOST_FAILURES_SHOWN)]
