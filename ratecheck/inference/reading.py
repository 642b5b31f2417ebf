"""Read a ladder of errors: does risk / theory stay bounded?

Each decision is a likelihood ratio between two drifts, over a span of sizes that ends at the
largest. Under the drift that it speaks against, the ratio ever reaches r with probability at most
1/r (Ville's inequality), however often we look, and the spans share that probability. So on one
scenario, as far as mean errors are normal:

- a ratio that does not rise is refuted with probability at most FALSE_REFUTATION;
- one that rises as n^gap passes with probability at most FALSE_PASS.

Real ratios are not straight, so one thing is assumed: bias and spread are each a sum of powers of
n, give or take the rounding of k or of bins. Two rules follow, which can only withhold a verdict.

- Risk / theory is bounded only if bias / theory and spread / theory both are, and a term that
  falls fast can hide one that grows. So a pass rests on the sizes above the last sign of either.
- A sum of growing powers never slows on log-log axes, while a sound ratio that nears its limit from
  below does. So a rise that slows or moves in steps refutes nothing. Nor does one that the problem
  itself allows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import takewhile

from ratecheck.inference.drifts import PARTS, Figure, Span, drift, halves, spans, weights, width
from ratecheck.inference.losses import Loss
from ratecheck.inference.signs import (
    DOWN,
    UP,
    Z_SIGN,
    Z_SURE,
    Sign,
    may_hide_a_rise,
    movements,
    moves_in_steps,
    passing_terms,
    still_grows,
)
from ratecheck.inference.statistics import Statistic, combine
from ratecheck.inference.summaries import Summary, moderated
from ratecheck.validation import flag, number_between

GAP = 0.1  # in the exponent, that a check resolves by default
FALSE_REFUTATION, FALSE_PASS = 1e-6, 1e-3  # the cost of a verdict grows as their logarithm
_DEFECTS = (1, 2, 4)  # drifts, in gaps, that a refutation looks for; one alone needs more evidence

# The shape of a rise that refutes. Stricter values refute fewer sound estimators on hard problems,
# and leave more broken ones inconclusive.
_SLOWING = 0.7  # its later drift is at least this share of its earlier one
_LEAST_RISE = 4  # its logarithm, in gaps: 1.5-fold by default, which rounding hardly gives
SURE_RISE = 4  # bins that double can give this factor, but hardly more
_LONGEST_SPAN = 300  # ratio of sizes; what lies further below the top says little of it

# When more replications are of no use, and only larger sizes can help.
_FINEST = 1 / 8  # standard error of a drift, in gaps
_HOPELESS = 16  # times the replications
_MANY = 128  # replications, with which a sign is as sure as it will get
_LEAST_REPLICATIONS = 20  # in all; with fewer, standard errors are guesses


@dataclass(frozen=True)
class Criterion:
    """What is asked: the `gap` in the exponent to resolve, under which loss, and on which sides."""

    gap: float = GAP
    sharp: bool = False
    loss: Loss = Loss()  # noqa: RUF009 (it is frozen)

    @staticmethod
    def read(gap: float, sharp: bool, loss: str | float) -> "Criterion":
        return Criterion(number_between("gap", gap, 0.01, 1), flag("sharp", sharp), Loss.read(loss))


class Trend(Enum):
    BOUNDED = "bounded"
    TOO_SLOW = "too slow"
    TOO_FAST = "too fast"
    NOISY = "noisy"  # more replications could settle it
    UNSETTLED = "unsettled"  # only larger samples could
    ALLOWED = "allowed"  # it rises, but no more than the problem allows at these sizes
    EXACT = "exact"  # no error that the truth is accurate enough to show
    NO_CLAIM = "no claim"  # the claimed rate itself does not fall at these sizes
    TOO_FEW = "too few"


@dataclass(frozen=True)
class Reading:
    """A trend, and the `span` of sizes that shows it or needs more replications.

    `part` is what moves, if anything: "bias", "spread" or "risk". A bounded reading excludes
    `gap` in the drift of the `measured` part, and `may_hide` a rise that larger sizes would show.
    A noisy one needs about `shortfall` times the replications, first of all at a size `in_doubt`.
    """

    trend: Trend
    span: Span = ()
    part: str | None = None
    shortfall: float = 2.0
    gap: float = GAP
    measured: str = "risk"
    may_hide: bool = False
    in_doubt: Summary | None = None


def read(sizes: Span, criterion: Criterion) -> Reading:
    """Return the reading of summaries that are in order of size."""
    sizes = [size for size in sizes if size.usable >= criterion.loss.least_replications]
    if sizes and not sizes[-1].risk.value:
        return Reading(Trend.EXACT)
    last_exact = max((i for i, size in enumerate(sizes) if not size.risk.value), default=-1)
    sizes = moderated(sizes[last_exact + 1 :])
    if len(sizes) < 3 or sum(size.usable for size in sizes) < _LEAST_REPLICATIONS:
        return Reading(Trend.TOO_FEW, sizes)
    upper = _departure(sizes, criterion.gap, UP) or _upper_bound(sizes, criterion.gap)
    if not criterion.sharp or upper.trend in (Trend.TOO_SLOW, Trend.ALLOWED, Trend.NO_CLAIM):
        return upper
    lower = _lower_bound(sizes, criterion.gap)
    lower_decides = lower.trend is Trend.TOO_FAST or upper.trend is Trend.BOUNDED
    return lower if lower_decides and lower.trend is not Trend.BOUNDED else upper


def _upper_bound(sizes: Span, gap: float) -> Reading:
    """Exclude the gap, on the sizes above the last sign that a part grows or may be hidden."""
    top = spans(sizes)[-1]
    fall = math.log(top[0].rate / top[-1].rate) / width(top)
    if fall <= 0:
        return Reading(Trend.NO_CLAIM, top)
    gap = min(gap, 0.75 * fall)  # or an error that does not fall at all would pass a slow rate
    rises = [sign for part in PARTS for sign in movements(sizes, part, gap, UP)]
    is_stepping = any(sign.is_rounding for sign in rises if sign.part == "risk")
    part, hidden = "risk", [] if is_stepping else passing_terms(sizes, "risk", gap)
    if hidden and top[-1].spread.value > 2 * abs(top[-1].bias.value):  # the bias has passed
        part, hidden = "spread", passing_terms(sizes, "spread", gap)
    reading = _exclude(sizes, part, gap, UP, rises + hidden)
    if reading.trend is not Trend.BOUNDED:
        return reading
    for sign in rises:
        if not sign.is_rounding and still_grows(sizes, sign, gap):  # offset by the other, so far
            return Reading(Trend.UNSETTLED, top, sign.part)
    return replace(reading, may_hide=bool(rises) or may_hide_a_rise(reading.span, gap))


def _lower_bound(sizes: Span, gap: float) -> Reading:
    """A claim is sharp if either part keeps to it, and too weak only if both fall faster."""
    readings, lasting = {}, []
    for part, figure in PARTS.items():
        if len(seen := _last_seen(sizes, part)) >= 3:
            readings[part] = _exclude(seen, part, gap, DOWN, movements(seen, part, gap, DOWN))
            if readings[part].trend is Trend.BOUNDED:
                return readings[part]
            if drift(halves(seen)[1], figure).upper(1) > -gap / 2:
                lasting.append(readings[part])
    if lasting:
        return min(lasting, key=lambda reading: reading.trend is not Trend.NOISY)
    return _departure(sizes, gap, DOWN) or readings.get("risk") or Reading(Trend.NOISY, sizes)


def _exclude(sizes: Span, part: str, gap: float, side: int, signs: list[Sign]) -> Reading:
    """Decide between a drift of 0 and one of the gap, on a span above all the signs."""
    signs = [sign for sign in signs if not sign.is_rounding]
    floor = max((sign.span[0].scale for sign in signs), default=0)
    latest = max((s for s in signs if s.span[0].scale == floor), key=lambda s: s.z, default=None)
    goes_on = bool(signs) and drift(sizes[-2:], PARTS[part]).times(side).lower(Z_SIGN) > gap / 2
    shortfalls = []
    for span, chance in _with_chances(spans(sizes), FALSE_PASS):
        if span[0].scale > floor and not goes_on:
            found = drift(span, PARTS[part]).times(side)
            shortfalls.append((_shortfall(found, 0, gap, chance), span))
            if shortfalls[-1][0] <= 1:
                return Reading(Trend.BOUNDED, span, gap=gap, measured=part)
    if latest and latest.z < Z_SURE and min(size.usable for size in latest.span) < _MANY:
        above = sizes[sizes.index(latest.span[0]) :]
        return Reading(Trend.NOISY, above, latest.part, in_doubt=latest.span[-1])
    top = spans(sizes)[-1]
    shortfall = min((each for each, _ in shortfalls), default=math.inf)
    finest = _FINEST * gap * (2 if shortfall > _HOPELESS else 1)  # as near half the gap
    if not shortfalls or drift(top, PARTS[part]).error < finest:
        return Reading(Trend.UNSETTLED, top, latest.part if latest else part)
    return Reading(Trend.NOISY, shortfalls[0][1], None, shortfall, gap, part)


def _departure(sizes: Span, gap: float, side: int) -> Reading | None:
    """Return the reading of a ratio that surely moves to this side and goes on; else None."""
    if not (sure := _surely_moved(sizes, PARTS["risk"], gap, side)):
        return None
    whole, span = _where_it_moves(sure, side)
    first, top, part = span[0], span[-1], _part_that_moves(span, side)
    is_excusable = side == UP and part == "bias"

    def excess(size: Summary) -> Statistic:
        if side == DOWN:
            return size.risk.reciprocal()
        return size.risk.times(min(first.sound_bias / size.sound_bias, 1) if is_excusable else 1)

    before, after = halves(span)
    early, late = drift(before, excess), drift(after, excess)
    is_low = top.risk.value < max(top.tolerated, top.tolerated_bias * is_excusable)
    if side == UP and drift(after).value > gap / 2 and (late.value < gap / 2 or is_low):
        return Reading(Trend.ALLOWED, span, part)
    rise = math.log(excess(top).value / min(excess(size).value for size in whole))
    least = gap * min(_LEAST_RISE, 1.5 * width(sizes))  # a short ladder cannot show as much
    if rise < least or moves_in_steps(span, excess):
        return None
    going, steady = late.plus(-gap / 2), combine([1, -_SLOWING], [late, early])
    # A bias can near its limit slowly, so there a slowing must be ruled out, and not just unseen.
    is_steady = (steady.lower(Z_SIGN) if part == "bias" else steady.upper(1)) > 0
    is_sure = not is_excusable or _surely_moved(sizes, _over_a_sound_bias, gap, UP)
    if is_sure and is_steady and going.lower(1) > 0:
        return Reading(Trend.TOO_SLOW if side == UP else Trend.TOO_FAST, span, part)
    if min(going.upper(Z_SIGN), steady.upper(Z_SIGN)) < 0 or steady.error < _FINEST * gap / 2:
        return None
    return Reading(Trend.NOISY, span, part)


def _surely_moved(sizes: Span, figure: Figure, gap: float, side: int) -> list[Span]:
    """Return the spans over which a defect is far likelier than a drift of 0."""
    return [
        span
        for span, chance in _with_chances(spans(sizes), FALSE_REFUTATION / len(_DEFECTS))
        if (found := drift(span, figure).times(side)).value > gap / 2
        and any(_shortfall(found, size * gap, 0, chance) <= 1 for size in _DEFECTS)
    ]


def _over_a_sound_bias(size: Summary) -> Statistic:
    return size.risk.times(1 / size.sound_bias)


def _where_it_moves(sure: list[Span], side: int) -> tuple[Span, Span]:
    """Return the span over which the ratio has moved furthest, and the top of it that shows how."""

    def moved(span: Span) -> float:
        return side * math.log(span[-1].risk.value / span[0].risk.value)

    def near_the_top(span: Span) -> Span:
        return span[sum(size.scale * _LONGEST_SPAN < span[-1].scale for size in span[:-3]) :]

    whole = near_the_top(max(sure, key=moved))
    steep = [span for span in sure if moved(span) > math.log(SURE_RISE)]
    span = near_the_top(min(steep, key=len, default=whole))
    return whole, max((span[start:] for start in range(len(span) - 2)), key=moved)


def _part_that_moves(span: Span, side: int) -> str:
    bias, spread = (
        combine(weights(span), [PARTS[part](size).magnitude for size in span])
        for part in ("bias", "spread")
    )
    return "bias" if side * (bias.value - spread.value) > 0 else "spread"


def _with_chances(tests: list[Span], chance: float) -> Iterator[tuple[Span, float]]:
    """Share a chance of error among any number of tests: 1/2, 1/6, 1/12, … of it."""
    return ((test, chance / k / (k + 1)) for k, test in enumerate(tests, start=1))


def _shortfall(found: Statistic, favoured: float, rejected: float, chance: float) -> float:
    """Return the log likelihood ratio that this chance of error needs, over the one observed."""
    evidence = (favoured - rejected) * (found.value - (favoured + rejected) / 2)
    return -math.log(chance) * found.widened(chance) ** 2 / evidence if evidence > 0 else math.inf


def _last_seen(sizes: Span, part: str) -> Span:
    """Return the top sizes at which a part can be told from 0."""
    figures = (PARTS[part](size) for size in reversed(sizes))
    count = len(list(takewhile(lambda figure: abs(figure.value) > Z_SIGN * figure.error, figures)))
    return sizes[len(sizes) - count :]
