"""An estimator, the claim that it is held to, and the truth about it."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from benchmarks.zoo.cases import Check

Kind = Literal["sound", "slow", "biased", "slightly slow"]


@dataclass(frozen=True)
class Entry:
    """The arguments of one `check_rate`, and what its verdict should be.

    `exponent` is that of the error on the hardest of the `models`, logarithms aside, and `why`
    argues it. Against `claimed`, it is short by at least 0.1 for the kind "slow" and by 0.05 for
    "slightly slow". A "biased" error tends to a constant, of at least 3 times a sound estimator's
    error at n = 65,536.
    """

    name: str
    estimator: Any
    target: str
    models: Any
    options: dict[str, Any]
    exponent: float
    claimed: float
    why: str
    kind: Kind
    sound_version: Any = None  # of a biased estimator

    @property
    def check(self) -> Check:
        options = self.options | ({"gap": 0.05} if self.kind == "slightly slow" else {})
        arguments = self.estimator, self.target, self.models, options
        return Check(self.name, "generated", self.kind == "sound", self.why, *arguments)


@dataclass(frozen=True)
class Claim:
    """A target, its models, and the exponent that theory gives them. Its methods make entries."""

    label: str
    target: str
    models: Any
    claimed: float
    options: dict[str, Any] = field(default_factory=dict)

    def sound(self, name: str, estimator: Any, exponent: float, why: str) -> Entry:
        if exponent > self.claimed + 1e-9:
            raise ValueError(f"{name} is not sound: {exponent:g} is above {self.claimed:g}")
        return self._entry("sound", name, estimator, exponent, why)

    def slow(self, name: str, estimator: Any, exponent: float, why: str) -> Entry:
        gap = round(exponent - self.claimed, 9)
        if gap < 0.1 and not math.isclose(gap, 0.05):
            raise ValueError(f"{name} must be short by 0.05, or by 0.1 or more; got {gap:g}")
        kind: Kind = "slow" if gap >= 0.1 else "slightly slow"
        return self._entry(kind, name, estimator, exponent, why)

    def biased(self, name: str, estimator: Any, sound: Any, why: str) -> Entry:
        return self._entry("biased", name, estimator, 0.0, why, sound)

    def _entry(
        self,
        kind: Kind,
        name: str,
        estimator: Any,
        exponent: float,
        why: str,
        sound: Any = None,
    ) -> Entry:
        check = estimator, self.target, self.models, self.options
        return Entry(f"{self.label}: {name}", *check, exponent, self.claimed, why, kind, sound)
