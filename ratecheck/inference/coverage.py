"""Decide from a growing count of misses whether intervals cover as often as they claim.

Each decision is a likelihood ratio between two coverages. Under the one that it speaks against,
the ratio ever reaches r with probability at most 1/r (Ville's inequality), however often we look.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Outcome


class Side(NamedTuple):
    """Three coverages on one side of the level, as multiples of the claimed odds of a miss."""

    good: float  # agrees nearly always
    tolerated: float  # is practically never refuted
    bad: float  # is refuted nearly always


TOO_LOW = Side(1.212, 1.431, 2.111)  # 94%, 93% and 90% at the level 95%
TOO_HIGH = Side(0.792, 0.587, 0.289)  # 96%, 97% and 98.5%
_TO_AGREE = 500  # one bad model in this many passes; a pass costs its logarithm
_TO_REFUTE = 1000  # needed twice, so one tolerated model in a million is refuted
_MOST_MISSES = 300  # expected at the cap on replications, where a bad model is all but surely seen


@dataclass(frozen=True)
class Tally:
    """How many intervals lay wholly below the truth, wholly above it, and in all."""

    below: int
    above: int
    total: int

    @staticmethod
    def of(ends: Array, slack: float = 0) -> "Tally":
        """Count intervals whose ends are given as differences from the truth."""
        below, above = np.sum(ends[:, 1] < -slack), np.sum(ends[:, 0] > slack)
        return Tally(int(below), int(above), len(ends))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.below + other.below, self.above + other.above, self.total + other.total)

    @property
    def misses(self) -> int:
        return self.below + self.above

    @property
    def coverage(self) -> float | None:
        return 1 - self.misses / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the coverage."""
        hits, z = self.total - self.misses, 1.96
        radius = z * math.sqrt(hits * self.misses / max(self.total, 1) + z**2 / 4)
        low, high = ((hits + z**2 / 2 + step) / (self.total + z**2) for step in (-radius, radius))
        return max(low, 0.0), min(high, 1.0)


@dataclass(frozen=True)
class CoverageTest:
    """The claim that intervals cover at least `level` of the time or, if `sharp`, about that."""

    level: float
    sharp: bool = False

    @property
    def most_replications(self) -> int:
        return round(_MOST_MISSES / (self.level * (1 - self.level)))

    def coverage_at(self, odds_ratio: float) -> float:
        return 1 / (1 + odds_ratio * (1 - self.level) / self.level)

    def decide(self, tally: Tally) -> Outcome | None:
        """Return the outcome, or None if it takes more replications."""
        if any(self._favours(side.bad, side.tolerated, tally, _TO_REFUTE) for side in self._sides):
            return "refuted"
        if all(self._favours(side.good, side.bad, tally, _TO_AGREE) for side in self._sides):
            return "agrees"
        return None

    @property
    def _sides(self) -> tuple[Side, ...]:
        return (TOO_LOW, TOO_HIGH) if self.sharp else (TOO_LOW,)

    def _favours(self, this: float, that: float, tally: Tally, ratio: float) -> bool:
        p, q = self.coverage_at(this), self.coverage_at(that)
        hits = tally.total - tally.misses
        evidence = hits * math.log(p / q) + tally.misses * math.log((1 - p) / (1 - q))
        return evidence >= math.log(ratio)


def width_ratio(ends: Array, level: float) -> float:
    """Return the median width, over what it would be with each end moved in as far as it can be.

    The ends are differences from the truth. Calibrated intervals give about 1, constant ones inf.
    """
    if not len(ends) or not np.isfinite(ends).all():
        return math.inf
    width = float(np.median(ends[:, 1] - ends[:, 0]))
    tail = (1 - level) / 2
    spare = np.quantile(ends[:, 1], tail) - np.quantile(ends[:, 0], 1 - tail)
    return width / float(width - spare) if width - spare > 1e-9 * width else math.inf
