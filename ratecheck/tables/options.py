"""What a user says about a table, and the refusal that proposes what else to say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from ratecheck.validation import flag, one_of, whole_number

Names = str | Sequence[str] | None
RISKS = ("rmse", "mse", "mae")
MEASURES = ("error", "estimate", *RISKS)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `ratecheck table` that describe the table. Most name columns."""

    n: str | None = None
    error: Names = None
    estimate: Names = None
    truth: str | float | None = None
    se: Names = None
    low: Names = None
    high: Names = None
    rmse: Names = None
    mse: Names = None
    mae: Names = None
    sd: Names = None
    coverage: Names = None
    replications: str | float | None = None
    by: Names = None
    pool: bool = False
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    def __post_init__(self) -> None:
        flag("pool", self.pool)
        if self.decimal is not None:
            one_of("decimal", self.decimal, [".", ","])
        for option in ("n", "truth", "by"):
            self.names(option)  # refuses what is no name
        if (count := self.constant("replications")) is not None:
            whole_number("replications", count, least=2)
        given = [measure for measure in MEASURES if self.names(measure)]
        if len(given) > 1:
            raise ValueError(f"name either {given[0]} or {given[1]}, but not both")
        if self.error and self.truth is not None and not self.low:
            raise ValueError("name either the column error, or estimate and truth, but not both")

    def names(self, option: str) -> list[str]:
        """Return the columns that an option names."""
        value = getattr(self, option)
        if value is None:
            return []
        if option in ("truth", "replications") and isinstance(value, Real):
            return [str(value)]
        names = list(value) if isinstance(value, list | tuple) else [value]
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"name each column as the header spells it, got {name!r:.80}")
        return [name.strip() for name in names]

    def constant(self, option: str) -> float | None:
        """Return the option's value if it is a number, such as 0.5 or 1/3."""
        numerator, _, denominator = "".join(self.names(option)).partition("/")
        try:
            value = float(numerator) / float(denominator or 1)
        except (ValueError, ZeroDivisionError):
            return None
        return value if math.isfinite(value) else None


class Unclear(ValueError):
    """The table could be read in several ways. Each of the `remedies` is options that settle it."""

    def __init__(self, problem: str, *remedies: dict[str, object]) -> None:
        super().__init__(problem)
        self.problem, self.remedies = problem, remedies

    def __str__(self) -> str:
        calls = (", ".join(f"{k}={v!r}" for k, v in each.items() if v) for each in self.remedies)
        return f"{self.problem}. Pass {', or '.join(calls)}"
