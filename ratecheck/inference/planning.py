"""Choose what to simulate next, given the reading of what has been simulated so far.

Replications go where a reading is noisy, and the ladder is climbed while only larger samples
could settle it. A verdict also waits for the sizes at which it can be trusted.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ratecheck.inference.drifts import PARTS, Figure, drift
from ratecheck.inference.reading import GAP, SURE_RISE, Criterion, Reading, Trend
from ratecheck.inference.summaries import Summary

# A size that costs c times as much gets c^-ALLOCATION times the replications. With 1/2 a slope
# would be cheapest if all sizes were needed; more favours the small ones, which show less.
ALLOCATION = 0.75
_FIRST_REPLICATIONS = 12  # at the smallest size; enough to see a glaring defect
_FEWEST = 2  # at any size
_FOR_A_PASS = 24  # at each size as far as the reach, for a defect that sets in late to show
_SHARE_FOR_A_PASS = 1 / 6  # of the most for one size, which those may cost
_AMPLE = 64  # to trust that there is no error at all
_MOST_REPLICATIONS = 2**12  # at one size and the default gap; a finer gap gets more
_PRECISE = 0.02  # relative error at which a size is left alone, at the default gap

Design = dict[float, int]  # replications, by scale
Sizes = Mapping[float, Summary]


@dataclass(frozen=True)
class Means:
    """What may be simulated: the `cost` of a replication at each scale, in order of size.

    At most `most_cost` is spent on one size. A pass waits for the scale `reach`, where a cap on k
    or on the rows used first shows, and for its `share` of the replications there. With
    `patience` it also follows whatever may hide a rise. A refutation waits for the largest scale,
    unless the problem `knows_its_bias` and the rise is sure.
    """

    cost: Mapping[float, float]
    most_cost: float
    reach: float
    knows_its_bias: bool = False
    share: float = 1
    patience: bool = True


def plan(sizes: Sizes, reading: Reading, criterion: Criterion, means: Means) -> Design:
    """Return the replications wanted at the scales that need more; nothing if it is settled."""
    scales, fewest = list(means.cost), max(_FEWEST, criterion.loss.least_replications)
    first = _allocated(scales[:3], _FIRST_REPLICATIONS, means)
    if missing := [s for s in first if s not in sizes or sizes[s].replications <= fewest]:
        return {scale: max(fewest + 1, first[scale]) for scale in missing}
    top = max(sizes)
    if sizes[top].usable < fewest:
        return {}
    climb = dict.fromkeys(scales[len(sizes) :][:1], fewest)
    below_reach = climb if top < means.reach else {}
    read_at = {size.n for size in reading.span}
    in_span = {scale: size for scale, size in sizes.items() if size.n in read_at}

    def sharpened(which: Sizes, factor: float) -> Design:
        return _sharpened(which, factor, PARTS[reading.measured], criterion.gap, means)

    match reading.trend:
        case Trend.EXACT:
            return {scales[0]: _AMPLE} if sizes[scales[0]].replications < _AMPLE else below_reach
        case Trend.BOUNDED if any(size.failures for size in sizes.values()):
            return {}
        case Trend.BOUNDED:
            wanted = _FOR_A_PASS * means.share if top <= means.reach else 2 * fewest
            count = math.ceil(min(wanted, _SHARE_FOR_A_PASS * means.most_cost / means.cost[top]))
            thin = {scale: count for scale, size in in_span.items() if size.replications < count}
            return below_reach or thin or (climb if means.patience and reading.may_hide else {})
        case Trend.TOO_SLOW if means.knows_its_bias and not below_reach:
            risks = [size.risk.value for size in reading.span]
            return {} if risks[-1] > SURE_RISE * min(risks) else climb
        case Trend.TOO_FEW:
            return sharpened(sizes, 2) or climb
        case Trend.NOISY if (
            doubt := reading.in_doubt
        ) and doubt.replications < _FIRST_REPLICATIONS:
            return (
                sharpened({s: size for s, size in sizes.items() if size.n == doubt.n}, 2) or climb
            )
        case Trend.NOISY:
            more = sharpened(in_span, min(max(reading.shortfall, 1.2), 2))
            for higher in below_reach if more else ():  # once its share is worth drawing
                if _allocated([min(more), higher], more[min(more)], means)[higher] > fewest:
                    more |= below_reach
            return more or climb
        case Trend.UNSETTLED if not climb and drift(reading.span).error > criterion.gap / 4:
            return sharpened(in_span, 2)  # it may yet be shown to be a steady rise
    return climb


def _allocated(scales: Sequence[float], first: float, means: Means) -> Design:
    """Return the replications that go with this many at the first of the scales."""
    unit = means.cost[scales[0]]
    return {s: math.ceil(first * (unit / means.cost[s]) ** ALLOCATION) for s in scales}


def _sharpened(sizes: Sizes, factor: float, part: Figure, gap: float, means: Means) -> Design:
    """Raise by `factor` the size that lags furthest behind its share, and the others to match."""
    finer = max(1, GAP / gap)
    most = {
        s: int(finer**2 * min(_MOST_REPLICATIONS, means.most_cost / means.cost[s])) for s in sizes
    }

    def is_precise(size: Summary) -> bool:
        error, value = finer * part(size).error, abs(part(size).value)
        return size.usable >= _FIRST_REPLICATIONS and error <= _PRECISE * value

    effort = {
        scale: size.replications * means.cost[scale] ** ALLOCATION
        for scale, size in sizes.items()
        if size.replications < most[scale] and not is_precise(size)
    }
    level = factor * min(effort.values(), default=0)
    wanted = {s: min(math.ceil(level / means.cost[s] ** ALLOCATION), most[s]) for s in effort}
    return {scale: count for scale, count in wanted.items() if count > sizes[scale].replications}
