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
_LARGEST_RATIO, _TOO_LARGE = 1e305, "the errors are too large for floating point"
_OWN_VARIANCE_FROM = 16  # replications; fewer cannot tell how much they vary


@dataclass(frozen=True, eq=False)
class Errors:
    """Signed errors, one row a replication and NaN where it failed; a curve's row is its points.

    `rate` is the claimed rate at n, and `scale` the place on the ladder. Errors below
    `truth_accuracy` cannot be told from none. The allowances are as in `Summary`.
    Errors that need not be signed may be norms.
    """

    n: float
    scale: float
    rate: float
    values: Array
    failures: Counter[str] = field(default_factory=Counter)
    norm: str = "L2"
    truth_accuracy: float = 0.0
    sound_bias: float = 1.0
    tolerated_bias: float = 0.0
    tolerated: float = 0.0
    is_signed: bool = False


@dataclass(frozen=True)
class Summary:
    """Figures at one n. `risk`, `bias` and `spread` are in units of `rate`, the claim there.

    They rest on the `usable` replications, those that did not fail. `variation` is the
    coefficient of variation of |error|. `errors` keeps each replication's signed error (or its
    norm, if `is_norm`), NaN where it failed. Without `has_sign`, a bias may be the mean of a norm.

    The problem may allow a sound bias / theory to grow in proportion to `sound_bias`, and a sound
    risk / theory to be anywhere below `tolerated`, or `tolerated_bias` if the bias is what rises.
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
    has_sign: bool = False
    is_norm: bool = False
    sound_bias: float = 1.0
    tolerated_bias: float = 0.0
    tolerated: float = 0.0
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


def summarise(errors: Errors, loss: Loss) -> Summary:
    """Return the summary of these errors. Its risk is 0 if they are too small to be real."""
    sizes = magnitudes(errors.values, errors.norm)
    finite = np.isfinite(sizes)
    raw = errors.values if errors.values.ndim == 1 else sizes
    values, sizes = errors.values[finite], sizes[finite]
    head = errors.n, errors.scale, errors.rate, len(finite), dict(errors.failures), len(sizes)
    unit = float(sizes.max(initial=0))  # working in it keeps squares from overflowing
    if len(sizes) < 2 or unit == 0:
        return Summary(*head, errors=raw)
    if (to_rate := unit / errors.rate) > _LARGEST_RATIO:
        return Summary(*head[:4], {_TOO_LARGE: len(finite)}, 0, errors=raw)
    values, sizes = values / unit, sizes / unit
    risk = loss.size(sizes)
    if risk.value * unit <= errors.truth_accuracy:
        return Summary(*head, errors=raw)
    if values.ndim == 1:
        bias = loss.centre(values)
        deviations = values - bias.value
    else:
        bias = _size_of_the_mean(values, errors.norm, loss)
        deviations = values - values.mean(axis=0)
    spread = loss.size(magnitudes(deviations, errors.norm) * math.sqrt(1 + 1 / (len(sizes) - 1)))
    average = mean(sizes)
    variation = average.error * math.sqrt(len(sizes)) / average.value
    risk, bias, spread = (figure.times(to_rate) for figure in (risk, bias, spread))
    has_sign = errors.is_signed or bool(values.min() < 0)
    allowances = errors.sound_bias, errors.tolerated_bias, errors.tolerated
    return Summary(
        *head, risk, bias, spread, variation, has_sign, values.ndim > 1, *allowances, raw
    )


def moderated(sizes: Sequence[Summary]) -> list[Summary]:
    """Return the sizes, each topping up too few replications with the variance at the one below."""
    found = list(sizes[:1])
    for size in sizes[1:]:
        below, lent = found[-1], _OWN_VARIANCE_FROM - size.usable
        if lent > 0:
            figures = {}
            for name in ("risk", "bias", "spread"):
                own, other = getattr(size, name), getattr(below, name)
                borrowed = other.error * math.sqrt(lent * below.usable / size.usable)
                pooled = math.hypot(own.error * math.sqrt(size.usable - 1), borrowed)
                freedom = _OWN_VARIANCE_FROM - 1
                figures[name] = Statistic(own.value, pooled / math.sqrt(freedom), freedom)
            size = replace(size, **figures)  # type: ignore[arg-type]
        found.append(size)
    return found


def _size_of_the_mean(curves: Array, norm: str, loss: Loss) -> Statistic:
    """Return the norm of the mean error, which noise does not inflate: each curve is measured in
    the direction of the mean of the others.
    """
    count = len(curves)
    others = (curves.sum(axis=0) - curves) / (count - 1)
    if norm == "sup":
        peaks = np.arange(count), np.abs(others).argmax(axis=1)
        return loss.centre(curves[peaks] * np.sign(others[peaks]))
    square = loss.centre(np.mean(curves * others, axis=1))
    noise = float(curves.var(axis=0, ddof=1).mean()) / count  # the root is linear below this
    root = math.sqrt(max(square.value, noise / 2)) or 1.0
    return Statistic(
        square.value / root,
        square.error * (1 + (square.value < noise)) ** 0.5 / root,
        square.freedom,
    )
