"""The drift: the slope of log(risk / theory) on log n, over a span of sizes.

It is 0 or less for a sound estimator in the limit, and the gap in the exponent for a broken one.
"""

import math
from collections.abc import Callable, Sequence

from ratecheck.inference.statistics import Statistic, combine, slope_weights
from ratecheck.inference.summaries import Summary

ROUNDING = 0.05  # share by which a rounded k or number of bins may move an error
_SHORTEST_SPAN = 14  # ratio of sizes; over less, rounding can fake any drift

Span = Sequence[Summary]
Figure = Callable[[Summary], Statistic]
PARTS: dict[str, Figure] = {
    "bias": lambda size: size.bias,
    "spread": lambda size: size.spread,
    "risk": lambda size: size.risk,
}


def drift(span: Span, figure: Figure = PARTS["risk"]) -> Statistic:
    """Return the drift of the risk, or of another figure."""
    return combine(weights(span), [figure(size).magnitude.log() for size in span])


def weights(span: Span) -> list[float]:
    """Return the weights that give a slope over the span."""
    return slope_weights([math.log(size.scale) for size in span], influence(span))


def influence(span: Span) -> list[float]:
    """Return how much each size counts in a slope: as its replications do, up to a point.

    Precision beyond the rounding adds nothing, and no size may far outweigh the next above it.
    """
    enough = max(2, (3 * max(size.variation for size in span) / ROUNDING) ** 2)
    counts = [min(span[-1].usable, enough)]
    for size, above in zip(span[-2::-1], span[:0:-1], strict=True):
        counts.append(min(size.usable, enough, counts[-1] * above.scale / size.scale))
    return counts[::-1]


def spans(sizes: Span) -> list[Span]:
    """Return the runs of sizes up to the top that are wide enough to read, the longest first."""
    top = sizes[-1].scale
    starts = [i for i in range(1, len(sizes) - 2) if top >= _SHORTEST_SPAN * sizes[i].scale]
    return [sizes[start:] for start in (0, *starts)]


def halves(span: Span) -> tuple[Span, Span]:
    middle = (len(span) - 1) // 2
    return span[: middle + 1], span[middle:]


def width(span: Span) -> float:
    """Return the logarithm of the last size over the first."""
    return math.log(span[-1].scale / span[0].scale)
