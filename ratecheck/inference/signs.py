"""Signs that risk / theory is not straight on log-log axes. They can only withhold a verdict."""

import math
from dataclasses import dataclass
from itertools import combinations

from ratecheck.inference.drifts import PARTS, ROUNDING, Figure, Span, drift, spans, weights, width
from ratecheck.inference.statistics import combine
from ratecheck.inference.summaries import Summary

# How many standard errors make a sign, and a sure one. Lower values mean fewer wrong verdicts on
# curved ratios, and more replications spent on chance.
Z_SIGN, Z_SURE = 2.0, 4.0
_Z_MOVED = 2.5  # for a movement, which is looked for between every two sizes
_Z_HINT, _FEW = 1.25, 8  # for that of the risk, at a size with fewer replications than this
_NEGLIGIBLE = 0.03  # share of the risk below which the movement of a part is ignored

UP, DOWN = 1, -1


@dataclass(frozen=True)
class Sign:
    """Evidence, `z` standard errors strong, that a part had not settled by the size `span[0]`."""

    span: Span
    part: str
    z: float
    is_rounding: bool = False


def movements(sizes: Span, part: str, gap: float, side: int) -> list[Sign]:
    """Return the signs that a part has left theory by half the gap, from one size to another.

    A movement that has since been reversed was no power of n but rounding, and so is a later one
    that goes no further.
    """
    figures = [PARTS[part](size) for size in sizes]

    def moved(start: int, end: int, allowed_drift: float) -> float:
        small, large = (start, end)[::side]
        allowed = math.exp(allowed_drift * abs(width([sizes[start], sizes[end]])))
        return _growth(sizes[small], sizes[large], part, allowed)

    def is_alike(first: int, second: int) -> bool:
        return (figures[first].value > 0) == (figures[second].value > 0)

    def is_reversed(j: int) -> bool:
        return any(is_alike(j, k) and moved(k, j, 0) > Z_SURE for k in range(j + 1, len(sizes)))

    def is_rounding(j: int) -> bool:
        beyond = [
            side * (abs(figures[j].value) - abs(figures[p].value)) for p in peaks if is_alike(j, p)
        ]
        return min(beyond, default=math.inf) <= figures[j].error

    found = [
        (i, j, z)
        for i, j in combinations(range(len(sizes)), 2)
        if (z := moved(i, j, gap / 2))
        > (_Z_HINT if part == "risk" and sizes[j].usable < _FEW else _Z_MOVED)
    ]
    peaks = {j for _, j, z in found if z > _Z_MOVED and is_reversed(j)}
    return [Sign(sizes[i : j + 1], part, z, is_rounding(j)) for i, j, z in found]


def passing_terms(sizes: Span, part: str, gap: float) -> list[Sign]:
    """Return the signs that a falling ratio bends upwards, so that as much again would rise."""
    signs = []
    for span in (sizes[start:] for start in range(len(sizes) - 2)):
        early, late = drift(span[:2], PARTS[part]), drift(span[1:], PARTS[part])
        if early.value < 0 and 2 * late.value - early.value > gap / 2:
            bend = late.value - early.value - 2 * ROUNDING / width(span[:2])
            if (z := bend / (math.hypot(early.error, late.error) or 1e-300)) > Z_SIGN:
                signs.append(Sign(span[:3], part, z))
    return signs


def still_grows(sizes: Span, sign: Sign, gap: float) -> bool:
    """Whether the part that gave a sign has surely grown, and has not slowed to half the gap."""
    drifts = [drift(span, PARTS[sign.part]) for span in spans(sizes)]
    is_sure = sign.z > Z_SURE or any(each.lower(Z_SIGN) > gap / 2 for each in drifts)
    return is_sure and drifts[-1].value > gap / 2


def may_hide_a_rise(span: Span, gap: float) -> bool:
    """Whether the larger part of a bounded ratio is passing, or a part or its last step goes up."""
    top = spans(span)[-1]
    larger = PARTS["bias" if abs(top[0].bias.value) > top[0].spread.value else "spread"]
    is_passing = max(drift(span, larger).upper(Z_SIGN), drift(top, larger).value) < -gap / 2
    bias = combine(weights(span), [size.bias for size in span])  # from 0, it has no logarithm
    rises = (
        bias.times(math.copysign(1, span[-1].bias.value)),
        drift(span, PARTS["spread"]).plus(-gap / 2),
        drift(span[-2:]),
    )
    return is_passing or any(rise.lower(Z_SIGN) > 0 for rise in rises)


def moves_in_steps(span: Span, figure: Figure) -> bool:
    """Whether some size stands above the chord of its neighbours by more than rounding."""
    for before, middle, after in zip(span, span[1:], span[2:], strict=False):
        share = width([before, middle]) / width([before, after])
        logs = [figure(size).log() for size in (before, middle, after)]
        if combine([share - 1, 1, -share], logs).lower(Z_SIGN) > 2 * ROUNDING:
            return True
    return False


def _growth(small: Summary, large: Summary, part: str, allowed: float) -> float:
    """Return by how many standard errors a part is over `allowed` times that at another size.

    A bias that has changed sign has grown from 0.
    """
    base, grown = PARTS[part](small), PARTS[part](large)
    excess = abs(grown.value) * (1 - ROUNDING) - _NEGLIGIBLE * large.risk.value
    excess -= allowed * abs(base.value) * ((base.value > 0) == (grown.value > 0))
    return excess / (math.hypot(grown.error, allowed * base.error) or 1e-300)
