"""The errors at one sample size, summarised as risk, bias and spread."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ratecheck.arrays import Array, magnitudes
from ratecheck.inference.losses import Loss, mean
from ratecheck.inference.statistics import Statistic, combine

_NOTHING = Statistic(0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Errors:
    """Signed errors, one row a replication and NaN where it failed; a curve's row is its points.

    `rate` is the claimed rate at n, and `scale` the place on the ladder. Errors below
    `truth_accuracy` cannot be told from none.
    """

    n: float
    scale: float
    rate: float
    values: Array
    failures: Counter[str] = field(default_factory=Counter)
    norm: str = "L2"
    truth_accuracy: float = 0.0


@dataclass(frozen=True)
class Summary:
    """Figures at one n. `risk`, `bias` and `spread` are in units of `rate`, the claim there.

    They rest on the `usable` replications, those that did not fail. `variation` is the
    coefficient of variation of |error|. `errors` keeps each replication's signed error (for a
    curve, its norm), NaN where it failed.
    """

    n: float
    scale: float
    rate: float
    replications: int
    failures: dict[str, int]
    usable: int
    risk: Statistic = _NOTHING
    bias: Statistic = _NOTHING
    spread: Statistic = _NOTHING
    variation: float = 0.0
    errors: Array | None = field(default=None, compare=False, repr=False)

    @property
    def bias_share(self) -> Statistic:
        """The squared bias as a share of the squares of bias and spread."""
        total = math.hypot(self.bias.value, self.spread.value)
        if not total:
            return _NOTHING
        bias, spread = self.bias.times(1 / total), self.spread.times(1 / total)
        gradient = 2 * bias.value * spread.value**2, -2 * bias.value**2 * spread.value
        return combine(gradient, [bias, spread])._replace(value=bias.value**2)

    def as_variable_as(self, other: "Summary") -> "Summary":
        """Return this rung with standard errors borrowed from one that has more replications."""
        factor = math.sqrt(other.usable / max(self.usable, 1))

        def borrow(own: Statistic, known: Statistic) -> Statistic:
            return known.times(factor)._replace(value=own.value)

        risk, bias = borrow(self.risk, other.risk), borrow(self.bias, other.bias)
        return replace(self, risk=risk, bias=bias, spread=borrow(self.spread, other.spread))


def summarise(errors: Errors, loss: Loss) -> Summary:
    """Return the rung for these errors. Its risk is 0 if they are too small to be real."""
    sizes = magnitudes(errors.values, errors.norm)
    finite = np.isfinite(sizes)
    raw = errors.values if errors.values.ndim == 1 else sizes
    values, sizes = errors.values[finite], sizes[finite]
    head = errors.n, errors.scale, errors.rate, len(finite), dict(errors.failures), len(sizes)
    unit = float(sizes.max(initial=0))  # working in it keeps squares from overflowing
    if len(sizes) < 2 or unit == 0:
        return Summary(*head, errors=raw)
    values, sizes, to_rate = values / unit, sizes / unit, min(unit / errors.rate, 1e300)
    risk = loss.size(sizes)
    if risk.value * unit <= errors.truth_accuracy:
        return Summary(*head, errors=raw)
    if values.ndim == 1:
        bias = loss.centre(values)
        deviations = values - bias.value
    else:
        bias = loss.centre(_along_the_bias(values, errors.norm))
        deviations = values - values.mean(axis=0)
    spread = loss.size(magnitudes(deviations, errors.norm) * math.sqrt(1 + 1 / (len(sizes) - 1)))
    average = mean(sizes)
    variation = average.error * math.sqrt(len(sizes)) / average.value
    return Summary(
        *head, risk.times(to_rate), bias.times(to_rate), spread.times(to_rate), variation, raw
    )


def influence(rungs: Sequence[Summary]) -> list[float]:
    """Return how much each rung counts in a fit: its replications, but no more than planned.

    Lower rungs keep what they gathered before a climb, and would outweigh a new top.
    """
    top = rungs[-1]
    return [min(rung.usable, top.usable * math.sqrt(top.scale / rung.scale)) for rung in rungs]


def _along_the_bias(curves: Array, norm: str) -> Array:
    """Return how far each error curve goes in the direction of the mean of the others.

    The mean of these is the size of the bias, which noise does not inflate.
    """
    others = curves.sum(axis=0) - curves
    if norm == "sup":
        peaks = np.arange(len(curves)), np.abs(others).argmax(axis=1)
        return curves[peaks] * np.sign(others[peaks])
    return np.mean(curves * others, axis=1) / np.maximum(magnitudes(others, norm), 1e-300)
