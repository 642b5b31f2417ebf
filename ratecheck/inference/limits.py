"""How far a sample is from a stated law, and whether that distance is going to 0.

A line through the Q–Q plot splits the difference into three parts: the line's height is the error
of the centre, its slope that of the scale, and what it leaves over that of the shape. Quantiles
serve for any continuous law, with moments or without. Each part is measured in units of the defect
that must be refuted, and the distance is the length of the three together.

A limit says nothing of any one n, so a large distance refutes it only if it has stopped shrinking.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Statistic, combine

# The defects at distance 1: a shift in standard deviations, a factor, and a bend. The bend is the
# root mean square of the residuals in standard deviations; Laplace's law against Gauss's has 0.13.
CENTRE, SCALE, SHAPE = 0.25, 1.15, 0.12
LEVELS = (np.arange(50) + 0.5) / 50  # of the quantiles that are compared
CLOSE, FAR = 0.9, 0.4  # to agree, a distance is surely below the one; to refute, above the other
# Standard errors that count as sure: to agree, to refute, and to go on to a larger n.
_Z_CLOSE, _Z_FAR, _Z_TREND = 3, 3.5, 2.5
_SETTLED = 0.45  # the most that the defect may move in the last step, lest it be passing through 0
_NEGLIGIBLE = 0.25  # a distance, or a growth of it, that is too small to follow up
_SLOWEST_FALL = 0.08  # a distance that falls as n^-this is shrinking; 1/log(n) falls faster here
LOOK_BACK = 3  # sizes over which the distance must have stayed
_RESAMPLES = 200
_LEAST_SLOPE = 1e-12  # stands for the slope 0 of errors that are all alike


class Distribution(Protocol):
    def ppf(self, q: Array) -> Array: ...
    def std(self) -> float: ...


class Law:
    """A stated limit, as its quantiles, their weights, and its standard deviation or a stand-in."""

    def __init__(self, distribution: Distribution) -> None:
        self.quantiles = quantiles = np.asarray(distribution.ppf(LEVELS), dtype=float)
        lower, upper = np.interp([0.25, 0.75], LEVELS, quantiles)
        deviation = float(distribution.std())
        self.unit = deviation if deviation < 1.5 * (upper - lower) else (upper - lower) / 1.349
        # A noisy quantile counts for less, but a very precise one does not take over.
        steepness = (distribution.ppf(LEVELS + 1e-3) - distribution.ppf(LEVELS - 1e-3)) / 2e-3
        variances = LEVELS * (1 - LEVELS) * steepness**2
        weights = 1 / (variances + np.median(variances))
        self.weights = weights / weights.sum()
        self.centre = float(self.weights @ quantiles)

    def defects(self, quantiles: Array) -> Array:
        """Return for each row of sample quantiles: the centre, the scale, and the residuals."""
        stated, centres = self.quantiles - self.centre, quantiles @ self.weights
        centred = quantiles - centres[:, None]
        slopes = centred @ (self.weights * stated) / (self.weights @ stated**2)
        residuals = (centred - np.outer(slopes, stated)) * np.sqrt(self.weights) / self.unit
        slopes = np.maximum(slopes, _LEAST_SLOPE)
        residuals /= slopes[:, None]
        shifts = (centres - self.centre) / self.unit
        return np.column_stack(
            [shifts / CENTRE, np.log(slopes) / math.log(SCALE), residuals / SHAPE]
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """The values at one n against the law. `noise` holds the defect's bootstrap deviations."""

    n: int
    law: Law
    quantiles: Array
    defect: Array
    noise: Array

    @staticmethod
    def of(n: int, values: Array, law: Law) -> "Fit":
        """A resample's quantiles are the sample's at uniform order statistics, so none is drawn."""
        ordered, rng = np.sort(values), np.random.default_rng(n)
        positions = (np.arange(len(values)) + 0.5) / len(values)
        gaps = len(values) * np.diff([0, *LEVELS, 1])
        levels = np.vstack([LEVELS, rng.dirichlet(gaps, _RESAMPLES).cumsum(axis=1)[:, :-1]])
        quantiles = np.interp(levels, positions, ordered)
        defects = law.defects(quantiles)
        return Fit(n, law, quantiles[0], defects[0], defects[1:] - defects[1:].mean(axis=0))

    @property
    def distance(self) -> Statistic:
        return _length(self.defect, self.noise)

    @property
    def greatest_distance(self) -> float:
        """The most that is plausible. A small defect may point any way: the noisiest counts."""
        shape = self.shape.times(1 / SHAPE)
        noisiest = max(*self.noise[:, :2].std(axis=0), shape.error)
        return math.hypot(*self.defect[:2], shape.value) + _Z_CLOSE * noisiest

    @property
    def centre(self) -> Statistic:
        """The shift, in the law's standard deviations."""
        return Statistic(float(self.defect[0]), float(self.noise[:, 0].std())).times(CENTRE)

    @property
    def scale(self) -> Statistic:
        """The spread, over the law's."""
        factor = SCALE ** float(self.defect[1])
        return Statistic(factor, factor * math.log(SCALE) * float(self.noise[:, 1].std()))

    @property
    def shape(self) -> Statistic:
        return _length(self.defect[2:], self.noise[:, 2:]).times(SHAPE)

    def faults(self) -> list[str]:
        """Name the largest part of the distance, and any other that is large beyond doubt.

        A law that is not centred on 0 moves as it is stretched, which is no fault of its centre.
        """
        shift, stretch = self.centre.value, (self.scale.value - 1) * self.law.centre / self.law.unit
        sizes = {
            "centre": min(abs(shift), abs(shift - stretch)) / CENTRE,
            "scale": abs(float(self.defect[1])),
            "shape": self.shape.value / SHAPE,
        }
        errors = [*self.noise[:, :2].std(axis=0), self.shape.error / SHAPE]
        noise = {part: _Z_FAR * error for part, error in zip(sizes, errors, strict=True)}
        worst, *others = sorted(sizes, key=lambda part: -sizes[part])
        least = min(sizes[worst] / 2, CLOSE)
        return [worst, *(part for part in others if sizes[part] > max(least, noise[part]))]


class Reading(NamedTuple):
    """What the fits so far show. Unless it `is_sure`, more replications may change it."""

    state: Literal["close", "stuck", "shrinking", "moving", "borderline"]
    is_sure: bool


def read(fits: Sequence[Fit]) -> Reading:
    """Read the distance at the last size, beside those at the sizes before it."""
    top, earlier = fits[-1], fits[-1 - LOOK_BACK : -1]
    distance = top.distance
    if top.greatest_distance < CLOSE:
        step = _length(top.defect - earlier[-1].defect, top.noise - earlier[-1].noise)
        growth = max(combine([1, -1], [distance, fit.distance]) for fit in earlier)
        may_grow = distance.value > _NEGLIGIBLE and growth.upper(1) > _NEGLIGIBLE
        if step.upper(1) < _SETTLED and not may_grow:
            return Reading("close", True)
        has_grown = may_grow and growth.lower(_Z_TREND) > 0
        return Reading("moving", has_grown or step.lower(_Z_TREND) > _SETTLED)
    # How far the distance lies above where the slowest fall from each earlier size would put it.
    excesses = [
        combine([1, -((fit.n / top.n) ** _SLOWEST_FALL)], [distance, fit.distance])
        for fit in earlier
    ]
    if any(excess.upper(_Z_TREND) < 0 for excess in excesses):
        return Reading("shrinking", distance.value > FAR)
    has_stayed = excesses[0].lower(_Z_FAR) > 0 and all(e.upper(1) > 0 for e in excesses)
    if has_stayed and distance.lower(_Z_FAR) > FAR:
        return Reading("stuck", True)
    return Reading("borderline", False)


def _length(vector: Array, noise: Array) -> Statistic:
    """Return a vector's length, less what noise typically adds to it."""
    square = float(vector @ vector)
    error = float((noise @ vector).std()) / (math.sqrt(square) or 1)
    added = float(np.median((noise**2).sum(axis=1)))
    return Statistic(math.sqrt(max(square - added, 0)), error)
