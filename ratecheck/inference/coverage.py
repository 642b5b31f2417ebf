"""Decide from a growing count of misses whether intervals cover as often as they claim.

Each decision is a likelihood ratio between two coverages. Under the one that it speaks against,
the ratio ever reaches r with probability at most 1/r (Ville's inequality), however often we look.
A test of a true null is judged in the same way, with a rejection as a miss.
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


class Tolerance(NamedTuple):
    too_low: Side
    too_high: Side
    most_misses: int  # expected at the cap on replications, where a bad model is surely seen


# At the level 95%: coverages of 94%, 93% and 90%; and of 96%, 97% and 98.5%.
INTERVALS = Tolerance(Side(1.212, 1.431, 2.111), Side(0.792, 0.587, 0.289), 300)
# At the level 5%: sizes of 5.5%, 6.25% and 8%; and of 4.5%, 4% and 3%.
TESTS = Tolerance(Side(1.106, 1.267, 1.652), Side(0.895, 0.792, 0.588), 1000)
_TO_AGREE = 500  # one bad model in this many passes; a pass costs its logarithm
_TO_REFUTE = 1000  # needed twice, so one tolerated model in a million is refuted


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
    tolerance: Tolerance = INTERVALS

    @property
    def most_replications(self) -> int:
        return round(self.tolerance.most_misses / (self.level * (1 - self.level)))

    @property
    def bad(self) -> float:
        """The coverage that is refuted nearly always."""
        return self.coverage_at(self.tolerance.too_low.bad)

    @property
    def generous(self) -> float:
        """The coverage above which intervals are called conservative."""
        return self.coverage_at(self.tolerance.too_high.good)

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
        too_low, too_high, _ = self.tolerance
        return (too_low, too_high) if self.sharp else (too_low,)

    def _favours(self, this: float, that: float, tally: Tally, ratio: float) -> bool:
        p, q = self.coverage_at(this), self.coverage_at(that)
        hits = tally.total - tally.misses
        evidence = hits * math.log(p / q) + tally.misses * math.log((1 - p) / (1 - q))
        return evidence >= math.log(ratio)


def standardised_bias(ends: Array) -> float:
    """Return the mean of the midpoints over their standard deviation; NaN if there is none."""
    if len(ends) < 2 or not np.isfinite(ends).all():
        return math.nan
    midpoints = ends.mean(axis=1)
    return float(midpoints.mean() / (midpoints.std() or math.nan))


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
