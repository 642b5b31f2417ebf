"""Read a ladder of risks: is risk / theory bounded?

The *drift* is the slope of log(risk / theory) on log n: 0 or less for a sound estimator, and the
gap in the exponent for a broken one. At finite n a sound estimator's ratio can rise too, as it
approaches its limit from below. But then it bends downwards against log n, while a power of n
bends upwards. So a rise refutes only if it is steady.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from ratecheck.inference.losses import Loss
from ratecheck.inference.statistics import Statistic, combine, slope_weights
from ratecheck.inference.summaries import Summary, influence
from ratecheck.validation import flag, number_between

GAP = 0.1  # in the exponent, that a check resolves by default
# Each z is a number of standard errors. A larger one means fewer wrong verdicts of its kind,
# and more replications.
Z_EXCLUDE_GAP = 3.0  # to agree, the drift must be this far below the gap
Z_GROWTH = 2.5  # growth this clear, of the bias or of the spread, withholds agreement
Z_RISE = 4.5  # to refute, the drift must be this far above 0 over some span that ends at the top
Z_STILL_RISING = 1.5  # and this far above half the gap at the top, and above 0 in the last step
Z_BEND = 2.0  # a bend or a dent this clear withholds a refutation
LEAST_RISE = 0.75  # of what the gap gives over five rungs: 1.5-fold, more than rounded bins give
DENT = 0.1  # share by which the rounding of k or of bins may push a rung off a smooth rise
SLOWEST_APPROACH = 0.1  # a sound bias is taken to near its limit as n^-0.1 or faster
UNBENT_DRIFT = 0.05  # what it can keep up with no visible bend, while its terms cancel
LEAST_REPLICATIONS = 24  # at the top in all; with fewer, standard errors are guesses

Figure = Callable[[Summary], Statistic]


@dataclass(frozen=True)
class Criterion:
    """What is asked: the `gap` in the exponent to resolve, under which loss, and on which sides.

    `peak_may_move` marks the largest error of a curve, whose place can change with n.
    """

    gap: float
    sharp: bool
    loss: Loss
    peak_may_move: bool = False

    @staticmethod
    def read(gap: float, sharp: bool, loss: str | float) -> "Criterion":
        return Criterion(number_between("gap", gap, 0.01, 1), flag("sharp", sharp), Loss.read(loss))

    @property
    def signs(self) -> tuple[int, ...]:
        """The signs of the drifts that go against the claim."""
        return (1, -1) if self.sharp else (1,)


class Reading(Enum):
    FLAT = "flat"
    TOO_SLOW = "too slow"
    TOO_FAST = "too fast"
    LEVELLING = "levelling"  # off the claim, but bending towards it or jumping about
    MAY_LEVEL = "may level"  # off the claim, with too few replications to rule out a bend
    TURNING = "turning"  # flat so far, but the bias or the spread is growing
    UNCLEAR = "unclear"
    EXACT = "exact"  # no error that the truth is accurate enough to show
    NO_CLAIM = "no claim"  # the claimed rate itself does not fall at these sizes
    TOO_FEW = "too few"


class Trend:
    """The reading of rungs that are in order of size."""

    def __init__(self, rungs: Sequence[Summary], criterion: Criterion) -> None:
        self.all_rungs, self.criterion = tuple(rungs), criterion
        measured = [rung for rung in rungs if rung.usable >= criterion.loss.least_replications]
        last_exact = max((i for i, rung in enumerate(measured) if not rung.risk.value), default=-1)
        self.is_exact = bool(measured) and last_exact == len(measured) - 1
        self.rungs = measured[last_exact + 1 :]
        self.top = self.last(3)

    def last(self, count: int) -> list[Summary]:
        """Return the top rungs: this many, or more if they are less than a factor of 4 apart."""
        for start in range(len(self.rungs) - count, 0, -1):
            if self.rungs[-1].scale >= 0.9 * 4 ** (count - 1) * self.rungs[start].scale:
                return self.rungs[start:]
        return self.rungs

    @cached_property
    def reading(self) -> Reading:
        if self.is_exact:
            return Reading.EXACT if self.criterion.sharp else Reading.FLAT
        if len(self.top) < 3 or sum(rung.usable for rung in self.top) < LEAST_REPLICATIONS:
            return Reading.TOO_FEW
        for sign in self.criterion.signs:
            if self._departs(sign):
                return self._read_departure(sign)
        if self.gap <= 0:
            return Reading.NO_CLAIM
        if not all(self._excludes_gap(sign) for sign in self.criterion.signs):
            return Reading.UNCLEAR
        below = self.rungs[: len(self.rungs) - len(self.top) + 1]
        is_turning = all(grows(rung, self.top[-1], self.gap, Z_GROWTH) for rung in below)
        return Reading.TURNING if is_turning else Reading.FLAT

    @cached_property
    def drift(self) -> Statistic:
        """The drift at the top of the ladder."""
        return drift(self.top)

    @cached_property
    def gap(self) -> float:
        """The gap that a pass excludes. For a slow rate it is less, lest a constant error pass."""
        first, last = self.top[0], self.top[-1]
        fall = math.log(first.rate / last.rate) / math.log(last.scale / first.scale)
        return min(self.criterion.gap, 0.75 * fall)

    @property
    def resolution(self) -> float:
        """The smallest gap that errors as variable as these would show 19 times in 20."""
        return min(self.gap, self.gap / 2 + self.drift.upper(1.645) - self.drift.value)

    @cached_property
    def fault(self) -> str:
        """Which of "bias" and "spread" has risen more at the top, in units of theory."""
        first, last = self.top[0], self.top[-1]
        bias = abs(last.bias.value) - abs(first.bias.value)
        return "bias" if bias > last.spread.value - first.spread.value else "spread"

    @property
    def jumps(self) -> bool:
        """Whether the risk moves in steps, as when k or the number of bins is rounded."""
        return self._has_dent(lambda rung: rung.risk)

    @cached_property
    def _longer_drifts(self) -> list[Statistic]:
        lower = range(len(self.rungs) - len(self.top))
        return [self.drift, *(drift(self.rungs[start:]) for start in lower)]

    def _excludes_gap(self, sign: int) -> bool:
        return sign * self.drift.value < self.gap / 2 and any(
            longer.times(sign).upper(Z_EXCLUDE_GAP) < self.gap for longer in self._longer_drifts
        )

    def _departs(self, sign: int) -> bool:
        return self.drift.times(sign).lower(Z_STILL_RISING) > self.criterion.gap / 2 and any(
            longer.times(sign).lower(Z_RISE) > 0 for longer in self._longer_drifts
        )

    def _read_departure(self, sign: int) -> Reading:
        last_step = drift([self.last(2)[0], self.top[-1]]).times(sign)
        if last_step.lower(Z_STILL_RISING) <= 0:
            has_stopped = last_step.upper(Z_STILL_RISING) < self.criterion.gap / 2
            return Reading.LEVELLING if has_stopped else Reading.UNCLEAR
        logs = [sign * math.log(rung.risk.value) for rung in self.rungs]
        span = min(self.rungs[-1].scale / self.rungs[0].scale, 4**4)
        if logs[-1] - min(logs) < LEAST_RISE * self.criterion.gap * math.log(span):
            return Reading.LEVELLING
        return self._read_rise() if sign > 0 else self._read_fall()

    def _read_rise(self) -> Reading:
        """A bias that changes sign shows its bend only with its sign, so that is kept."""
        sign = math.copysign(1, self.top[-1].bias.value)

        def at_fault(rung: Summary) -> Statistic:
            return rung.bias.times(sign) if self.fault == "bias" else rung.spread

        if self.jumps or self._bends(at_fault):
            return Reading.LEVELLING
        if self.fault == "bias" and self._may_bend(at_fault):
            return Reading.MAY_LEVEL
        return Reading.TOO_SLOW

    def _read_fall(self) -> Reading:
        """A bias that keeps the claimed rate under faster noise would make the claim sharp."""
        first, last = self.top[0], self.top[-1]
        step = half_gap_factor(first, last, self.criterion.gap)
        spread_falls = last.spread.value * step <= first.spread.value
        bias_stays = _size(last.bias).lower(Z_GROWTH) > 0 and (
            abs(last.bias.value) * step > abs(first.bias.value)
        )
        if bias_stays or not spread_falls or self._has_dent(_shortfall) or self._bends(_shortfall):
            return Reading.LEVELLING
        if abs(last.bias.value) > last.spread.value and self._may_bend(_shortfall):
            return Reading.MAY_LEVEL
        return Reading.TOO_FAST

    def _has_dent(self, figure: Figure) -> bool:
        """Whether some rung stands well above its neighbours' chord."""
        rungs = self.last(5)
        z = Z_BEND + math.log10(max(1, len(rungs) - 4))  # a table may have many sizes
        for before, middle, after in zip(rungs, rungs[1:], rungs[2:], strict=False):
            share = math.log(middle.scale / before.scale) / math.log(after.scale / before.scale)
            weights = [share - 1, 1 - DENT, -share]
            if combine(weights, [figure(r) for r in (before, middle, after)]).lower(z) > 0:
                return True
        return False

    def _bends(self, figure: Figure) -> bool:
        return _bend(self.last(4), figure).upper(Z_BEND) < 0

    def _may_bend(self, figure: Figure) -> bool:
        """Whether a slow approach to a limit fits. It would bend in proportion to its drift.

        A largest error kinks upwards when its place moves, which hides a bend in a longer span.
        """
        counts = (3,) if self.criterion.peak_may_move else (4, 5)
        unexplained = max(abs(self.drift.value) - UNBENT_DRIFT, 0)
        slowest = -SLOWEST_APPROACH / 2 * unexplained * figure(self.top[-1]).value
        return all(_bend(self.last(count), figure).lower(Z_BEND) < slowest for count in counts)


def drift(rungs: Sequence[Summary]) -> Statistic:
    """Return the slope of log(risk / theory) on the ladder's scale."""
    weights = slope_weights([math.log(r.scale) for r in rungs], influence(rungs))
    return combine(weights, [rung.risk.log() for rung in rungs])


def half_gap_factor(lower: Summary, higher: Summary, gap: float) -> float:
    """Return the factor by which a drift of half the gap grows from one rung to the other."""
    return float((higher.scale / lower.scale) ** (gap / 2))


def grows(lower: Summary, higher: Summary, gap: float, z: float) -> bool:
    """Whether the risk, bias or spread outgrows theory by more than half the gap, z errors over."""
    allowance = half_gap_factor(lower, higher, gap)
    parts = [(lower.risk, higher.risk), (lower.bias, higher.bias), (lower.spread, higher.spread)]
    return any(combine([-allowance, 1], [_size(a), _size(b)]).lower(z) > 0 for a, b in parts)


def _bend(rungs: Sequence[Summary], figure: Figure) -> Statistic:
    """Return the leading coefficient of a parabola in log n through a figure."""
    x = np.log([rung.scale / rungs[-1].scale for rung in rungs])
    precision = np.sqrt(influence(rungs))
    weights = np.linalg.pinv(np.vander(x, 3) * precision[:, None])[0] * precision
    return combine(weights.tolist(), [figure(rung) for rung in rungs])


def _shortfall(rung: Summary) -> Statistic:
    return rung.risk.reciprocal()


def _size(figure: Statistic) -> Statistic:
    return figure._replace(value=abs(figure.value))
