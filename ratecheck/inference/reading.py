"""Read a ladder of errors: does risk / theory stay bounded?

The *drift* is the slope of log(risk / theory) on log n over some span of sizes that ends at the
largest. Each decision is a likelihood ratio between two drifts. Under the one that it speaks
against, the ratio ever reaches r with probability at most 1/r (Ville's inequality), however often
we look, and the spans share that probability. So, as far as mean errors are normal:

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
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations

from ratecheck.inference.losses import Loss
from ratecheck.inference.statistics import Statistic, combine, slope_weights
from ratecheck.inference.summaries import Summary, moderated
from ratecheck.validation import flag, number_between

GAP = 0.1  # in the exponent, that a check resolves by default
FALSE_REFUTATION, FALSE_PASS = 1e-6, 1e-3  # the cost of a verdict grows as their logarithm
# A sign this many standard errors strong withholds a verdict; one that is sure is not looked at
# again. Lower values mean fewer wrong verdicts on curved ratios, and more replications.
Z_SIGN, Z_SURE = 2.0, 4.0
_Z_MOVED = 2.5  # for the movement of a part, which is looked for between every two sizes
Z_HINT, _THIN = 1.25, 8  # in the risk, a weaker sign is enough with fewer replications than this
_THICK = 128  # with this many, a sign is as sure as it will get
ROUNDING = 0.05  # share by which a rounded k or number of bins may move an error
SLOWING = 0.7  # a rise whose later drift is below this share of its earlier one may level off
SURE_RISE = 4  # of risk / theory; bins that double can give as much, but hardly more
LEAST_RISE = 4  # a refuted ratio has risen by exp(LEAST_RISE * gap): 1.5-fold by default
# Ratios of sizes: over less, rounded bins can fake any drift, and more reach far from the top.
_SHORTEST_SPAN, _LONGEST_SPAN = 14, 300
_DEFECTS = (1, 2, 4)  # drifts, in gaps, that a refutation looks for; one alone needs more evidence
_NEGLIGIBLE = 0.03  # share of the risk below which the movement of a part is ignored
_FINEST = 1 / 8  # standard error of a drift, in gaps, beyond which more precision settles nothing
_HOPELESS = 16  # times the replications, which larger sizes would use better
_UP, _DOWN = 1, -1
_LEAST_REPLICATIONS = 20  # in all; with fewer, standard errors are guesses

Span = Sequence[Summary]
Figure = Callable[[Summary], Statistic]
PARTS: dict[str, Figure] = {
    "bias": lambda size: size.bias,
    "spread": lambda size: size.spread,
    "risk": lambda size: size.risk,
}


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

    `part` is what rises, if anything: "bias", "spread" or "risk". `shortfall` is about how many
    times the replications a noisy span needs, and `gap` is what a pass excludes in the drift of the
    `measured` part. A bounded ratio `may_hide` a rise under a faster term, under rounding, or
    in its last step.
    `in_doubt` is a size whose departure from those below may be chance.
    """

    trend: Trend
    span: Span = ()
    part: str | None = None
    shortfall: float = 2.0
    gap: float = GAP
    measured: str = "risk"
    may_hide: bool = False
    in_doubt: Summary | None = None


@dataclass(frozen=True)
class _Sign:
    """Evidence, `z` standard errors strong, that a part has not settled by the size `span[0]`."""

    span: Span
    part: str
    z: float
    is_rounding: bool = False


def read(sizes: Span, criterion: Criterion) -> Reading:
    """Return the reading of summaries that are in order of size."""
    sizes = [size for size in sizes if size.usable >= criterion.loss.least_replications]
    if sizes and not sizes[-1].risk.value:
        return Reading(Trend.EXACT)
    last_exact = max((i for i, size in enumerate(sizes) if not size.risk.value), default=-1)
    sizes = moderated(sizes[last_exact + 1 :])
    if len(sizes) < 3 or sum(size.usable for size in sizes) < _LEAST_REPLICATIONS:
        return Reading(Trend.TOO_FEW, sizes)
    upper = _departure(sizes, criterion.gap, _UP) or _upper_bound(sizes, criterion.gap)
    if not criterion.sharp or upper.trend in (Trend.TOO_SLOW, Trend.ALLOWED, Trend.NO_CLAIM):
        return upper
    lower = _lower_bound(sizes, criterion.gap)
    lower_decides = lower.trend is Trend.TOO_FAST or upper.trend is Trend.BOUNDED
    return lower if lower_decides and lower.trend is not Trend.BOUNDED else upper


def drift(span: Span, figure: Figure = PARTS["risk"]) -> Statistic:
    """Return the slope of a figure's logarithm on that of the size."""
    weights = slope_weights([math.log(size.scale) for size in span], influence(span))
    return combine(weights, [figure(size).magnitude.log() for size in span])


def influence(span: Span) -> list[float]:
    """Return how much each size counts in a slope: as its replications do, up to a point.

    Precision beyond the rounding adds nothing, and no size may far outweigh the next above it.
    """
    enough = max(2, (3 * max(size.variation for size in span) / ROUNDING) ** 2)
    weights = [min(span[-1].usable, enough)]
    for size, above in zip(span[-2::-1], span[:0:-1], strict=True):
        weights.append(min(size.usable, enough, weights[-1] * above.scale / size.scale))
    return weights[::-1]


def spans(sizes: Span) -> list[Span]:
    """Return the runs of sizes up to the top that are wide enough to read, the longest first."""
    top = sizes[-1].scale
    starts = [i for i in range(1, len(sizes) - 2) if top >= _SHORTEST_SPAN * sizes[i].scale]
    return [sizes[start:] for start in (0, *starts)]


def _upper_bound(sizes: Span, gap: float) -> Reading:
    """Exclude the gap, on the sizes above the last sign that a part grows or may be hidden."""
    top = spans(sizes)[-1]
    fall = math.log(top[0].rate / top[-1].rate) / math.log(top[-1].scale / top[0].scale)
    if fall <= 0:
        return Reading(Trend.NO_CLAIM, top)
    gap = min(gap, 0.75 * fall)  # or an error that does not fall at all would pass a slow rate
    rises = [sign for part in PARTS for sign in _movements(sizes, part, gap, _UP)]
    is_stepping = any(sign.is_rounding for sign in rises if sign.part == "risk")
    part, hidden = "risk", [] if is_stepping else _passing_terms(sizes, "risk", gap)
    if hidden and top[-1].spread.value > 2 * abs(top[-1].bias.value):  # the bias has passed
        part, hidden = "spread", _passing_terms(sizes, "spread", gap)
    reading = _exclude(sizes, part, gap, _UP, rises + hidden)
    larger = PARTS["bias" if abs(top[0].bias.value) > top[0].spread.value else "spread"]
    span = reading.span if reading.trend is Trend.BOUNDED else top
    falls = all(larger(size).value for size in span) and all(
        drift(each, larger).upper(z) < -gap / 2 for each, z in ((span, Z_SIGN), (top, 0))
    )
    turns_up = drift(sizes[-2:]).lower(Z_SIGN) > 0
    return replace(reading, may_hide=falls or turns_up or any(sign.is_rounding for sign in rises))


def _lower_bound(sizes: Span, gap: float) -> Reading:
    """A claim is sharp if either part keeps to it, and too weak only if both fall faster."""
    readings, lasting = {}, []
    for part, figure in PARTS.items():
        start = max(
            (i + 1 for i, size in enumerate(sizes) if not _is_seen(figure(size))), default=0
        )
        if len(seen := sizes[start:]) >= 3:
            readings[part] = _exclude(seen, part, gap, _DOWN, _movements(seen, part, gap, _DOWN))
            if readings[part].trend is Trend.BOUNDED:
                return readings[part]
            if drift(_halves(seen)[1], figure).upper(Z_SIGN / 2) > -gap / 2:
                lasting.append(readings[part])
    if lasting:
        return min(lasting, key=lambda reading: reading.trend is not Trend.NOISY)
    return _departure(sizes, gap, _DOWN) or readings.get("risk") or Reading(Trend.NOISY, sizes)


def _exclude(sizes: Span, part: str, gap: float, side: int, signs: list[_Sign]) -> Reading:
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
    if latest and latest.z < Z_SURE and min(size.usable for size in latest.span) < _THICK:
        return Reading(
            Trend.NOISY, sizes[sizes.index(latest.span[0]) :], latest.part, in_doubt=latest.span[-1]
        )
    top = spans(sizes)[-1]
    shortfall = min((each for each, _ in shortfalls), default=math.inf)
    is_near_half_the_gap = (
        shortfall > _HOPELESS and drift(top, PARTS[part]).error < 2 * _FINEST * gap
    )
    if not shortfalls or is_near_half_the_gap or drift(top, PARTS[part]).error < _FINEST * gap:
        return Reading(Trend.UNSETTLED, top, latest.part if latest else part)
    return Reading(Trend.NOISY, shortfalls[0][1], None, shortfall, gap, part)


def _departure(sizes: Span, gap: float, side: int) -> Reading | None:
    """Return the reading of a ratio that surely moves to this side and goes on; else None."""
    sure = [
        span
        for span, chance in _with_chances(spans(sizes), FALSE_REFUTATION / len(_DEFECTS))
        if (found := drift(span).times(side)).value > gap / 2
        and any(_shortfall(found, size * gap, 0, chance) <= 1 for size in _DEFECTS)
    ]
    if not sure:
        return None
    whole, span = _where_it_moves(sure, side)
    first, top, part = span[0], span[-1], _part_that_grows(span)
    is_excusable = side == _UP and part == "bias"

    def excess(size: Summary) -> Statistic:
        if side == _DOWN:
            return size.risk.reciprocal()
        return size.risk.times(min(first.sound_bias / size.sound_bias, 1) if is_excusable else 1)

    before, after = _halves(span)
    early, late = drift(before, excess), drift(after, excess)
    is_low = top.risk.value < max(top.tolerated, top.tolerated_bias * is_excusable)
    if side == _UP and drift(after).value > gap / 2 and (late.value < gap / 2 or is_low):
        return Reading(Trend.ALLOWED, span, part)
    rise = math.log(excess(top).value / min(excess(size).value for size in whole))
    least = gap * min(LEAST_RISE, 1.5 * math.log(top.scale / sizes[0].scale))
    if rise < least or _moves_in_steps(span, excess):
        return None
    going, steady = late.plus(-gap / 2), combine([1, -SLOWING], [late, early])
    # A bias can near its limit slowly, so there a slowing must be ruled out, and not just unseen.
    if going.lower(1) > 0 and (steady.lower(Z_SIGN) if part == "bias" else steady.upper(1)) > 0:
        return Reading(Trend.TOO_SLOW if side == _UP else Trend.TOO_FAST, span, part)
    if min(going.upper(Z_SIGN), steady.upper(Z_SIGN)) < 0 or late.error < _FINEST * gap:
        return None
    return Reading(Trend.NOISY, span, part)


def _where_it_moves(sure: list[Span], side: int) -> tuple[Span, Span]:
    """Return the span over which the ratio has moved furthest, and the top of it that shows how."""

    def moved(span: Span) -> float:
        return side * math.log(span[-1].risk.value / span[0].risk.value)

    whole = max(sure, key=moved)
    span = min((span for span in sure if moved(span) > math.log(SURE_RISE)), key=len, default=whole)
    far_below = sum(size.scale * _LONGEST_SPAN < span[-1].scale for size in span[:-3])
    turn = max(range(far_below, len(span) - 2), key=lambda start: moved(span[start:]))
    return whole, span[turn:]


def _part_that_grows(span: Span) -> str:
    weights = slope_weights([math.log(size.scale) for size in span], influence(span))
    bias, spread = (
        combine(weights, [PARTS[part](size).magnitude for size in span])
        for part in ("bias", "spread")
    )
    return "bias" if bias.value > spread.value else "spread"


def _with_chances(tests: list[Span], chance: float) -> Iterator[tuple[Span, float]]:
    """Share a chance of error among any number of tests: 1/2, 1/6, 1/12, … of it."""
    return ((test, chance / k / (k + 1)) for k, test in enumerate(tests, start=1))


def _shortfall(found: Statistic, favoured: float, rejected: float, chance: float) -> float:
    """Return the log likelihood ratio that this chance of error needs, over the one observed."""
    evidence = (favoured - rejected) * (found.value - (favoured + rejected) / 2)
    return -math.log(chance) * found.widened(chance) ** 2 / evidence if evidence > 0 else math.inf


def _movements(sizes: Span, part: str, gap: float, side: int) -> list[_Sign]:
    """Return the signs that a part has left theory by half the gap, from one size to another.

    A movement that has since been reversed was no power of n but rounding, and so is a later one
    that goes no further.
    """

    def moved(start: int, end: int, drift: float) -> float:
        small, large = (start, end)[::side]
        allowed = (sizes[max(start, end)].scale / sizes[min(start, end)].scale) ** drift
        return _growth(sizes[small], sizes[large], part, allowed)

    found, top = [], len(sizes) - 1
    for i, j in combinations(range(len(sizes)), 2):
        z = moved(i, j, gap / 2)
        if z > (Z_HINT if part == "risk" and sizes[j].usable < _THIN else _Z_MOVED):
            found.append((i, j, z))
    values = [PARTS[part](size).value for size in sizes]
    peaks = {
        j
        for _, j, z in found
        if z > _Z_MOVED
        and any(
            _same_sign(values[j], values[k]) and moved(k, j, 0) > Z_SURE
            for k in range(j + 1, top + 1)
        )
    }

    def is_rounding(j: int) -> bool:
        beyond = [
            side * (abs(values[j]) - abs(values[p]))
            for p in peaks
            if _same_sign(values[j], values[p])
        ]
        return min(beyond, default=math.inf) <= PARTS[part](sizes[j]).error

    return [_Sign(sizes[i : j + 1], part, z, is_rounding=is_rounding(j)) for i, j, z in found]


def _growth(small: Summary, large: Summary, part: str, allowed: float) -> float:
    """Return by how many standard errors a part is over `allowed` times that at another size."""
    base, grown = PARTS[part](small), PARTS[part](large)
    excess = abs(grown.value) * (1 - ROUNDING) - _NEGLIGIBLE * large.risk.value
    excess -= allowed * abs(base.value) * _same_sign(base.value, grown.value)
    return excess / (math.hypot(grown.error, allowed * base.error) or 1e-300)


def _passing_terms(sizes: Span, part: str, gap: float) -> list[_Sign]:
    """Return the signs that a falling ratio bends upwards, and may be about to rise."""
    signs, figure = [], PARTS[part]
    for index in range(len(sizes) - 2):
        span = sizes[index:]
        if not all(figure(size).value for size in span):
            continue
        early, late = drift(span[:2], figure), drift(span[1:], figure)
        if early.value < 0 and 2 * late.value - early.value > gap / 2:
            bend = late.value - early.value - 2 * ROUNDING / math.log(span[1].scale / span[0].scale)
            if (z := bend / (math.hypot(early.error, late.error) or 1e-300)) > Z_SIGN:
                signs.append(_Sign(span[:3], part, z))
    return signs


def _moves_in_steps(span: Span, figure: Figure) -> bool:
    """Whether some size stands above the chord of its neighbours by more than rounding."""
    for before, middle, after in zip(span, span[1:], span[2:], strict=False):
        share = math.log(middle.scale / before.scale) / math.log(after.scale / before.scale)
        logs = [figure(size).log() for size in (before, middle, after)]
        if combine([share - 1, 1, -share], logs).lower(Z_SIGN) > 2 * ROUNDING:
            return True
    return False


def _halves(span: Span) -> tuple[Span, Span]:
    middle = (len(span) - 1) // 2
    return span[: middle + 1], span[middle:]


def _same_sign(first: float, second: float) -> bool:
    return (first > 0) == (second > 0)


def _is_seen(figure: Statistic) -> bool:
    return abs(figure.value) > Z_SIGN * figure.error
