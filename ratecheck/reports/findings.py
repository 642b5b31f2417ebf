"""What was found on one model, as plain data and in words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ratecheck.inference.drifts import PARTS, Span, drift, influence, spans
from ratecheck.inference.reading import Criterion, Reading, Trend
from ratecheck.inference.signs import Z_SIGN
from ratecheck.inference.statistics import Outcome, Statistic, combine, slope_weights
from ratecheck.inference.summaries import Summary, moderated

HEAVY_TAILS = 2.5  # variation of |error| from which it is flagged; a Gaussian has 0.76
_LARGER_N = "larger samples would settle it"


@dataclass(frozen=True)
class Finding:
    """The outcome on one model. `slope` is that of log risk on log n, over the `span` that decided.

    `resolution`, for a pass, is the smallest gap in the exponent that would have been seen.
    `fault`, for an error that is too slow, is "bias" or "spread". `advice` says what would settle
    an inconclusive finding. `sampler` is "full", "local", or None for errors from elsewhere.
    """

    outcome: Outcome
    reason: str
    rate: str
    rungs: tuple[Summary, ...]
    failures: dict[str, int]
    replications: int
    advice: str | None = None
    model: str | None = None
    sampler: str | None = None
    span: tuple[float, float] | None = None
    slope: Statistic | None = None
    theory_slope: float | None = None
    bias_slope: Statistic | None = None
    spread_slope: Statistic | None = None
    resolution: float | None = None
    fault: str | None = None
    heavy_tails: bool = False

    def withheld(self, reason: str, remedy: str) -> "Finding":
        """Return the same evidence as inconclusive."""
        advice = f"{remedy} would settle it"
        return replace(self, outcome="inconclusive", reason=reason, advice=advice, resolution=None)


def describe(
    sizes: Sequence[Summary], reading: Reading, criterion: Criterion, rate: str
) -> Finding:
    """Put a reading into words."""
    if not sizes:
        return Finding("inconclusive", "no call returned", rate, (), {}, 0)
    failures = sum((Counter(size.failures) for size in sizes), Counter[str]())
    replications = sum(size.replications for size in sizes)
    outcome, reason, advice = _words(reading, criterion, rate, size_text(sizes[-1].n))
    stands = outcome == "refuted" and reading.span[-1].n == sizes[-1].n
    if failures and not stands:
        outcome, reason = (
            "inconclusive",
            f"{failures.total()} of {replications} replications failed",
        )
        advice = "an estimate on every sample would settle it"
        if not sizes[0].failures:
            advice += "; if large samples are out of scope, so would a lower max_n"
        elif not sizes[-1].failures:
            advice += "; if small samples are out of scope, raise min_n"
    finding = Finding(outcome, reason, rate, tuple(sizes), dict(failures), replications, advice)
    if len(span := reading.span) < 2:
        return finding
    weights = slope_weights([math.log(size.n) for size in span], influence(span))
    top = spans(moderated([size for size in sizes if size.risk.value]))[-1]
    is_blamed = reading.trend is Trend.TOO_SLOW and any(size.has_sign for size in sizes)
    return replace(
        finding,
        span=(span[0].n, span[-1].n),
        slope=_slope(span, "risk"),
        theory_slope=sum(w * math.log(size.rate) for w, size in zip(weights, span, strict=True)),
        bias_slope=_slope(top, "bias"),
        spread_slope=_slope(top, "spread"),
        resolution=_resolution(reading) if outcome == "agrees" else None,
        fault=reading.part if is_blamed else None,
        heavy_tails=_is_heavy_tailed(span, criterion),
    )


def size_text(n: float) -> str:
    return f"{n:.0f}" if n < 1e7 else f"{n:.1e}".replace("e+0", "e").replace("e+", "e")


def _words(
    reading: Reading, criterion: Criterion, rate: str, n: str
) -> tuple[Outcome, str, str | None]:
    """Return the outcome, its reason, and what would settle an inconclusive one."""
    span, part = reading.span, reading.part
    match reading.trend:
        case Trend.BOUNDED:
            low, high = drift(span, PARTS[reading.measured]).interval
            how = "as" if criterion.sharp else "at least as fast as"
            if low > 0 or (criterion.sharp and high < 0):
                how = f"within {reading.gap:.2g} of the exponent of"
            return "agrees", f"the error falls {how} {rate}, up to n = {n}", None
        case Trend.TOO_SLOW:
            return "refuted", f"the error falls more slowly than {rate}, up to n = {n}", None
        case Trend.TOO_FAST:
            return (
                "refuted",
                f"the error falls faster than {rate}, claimed as sharp, up to n = {n}",
                None,
            )
        case Trend.EXACT if not criterion.sharp:
            return "agrees", f"the error is too small to measure, up to n = {n}", None
        case Trend.EXACT:
            reason = f"the error is too small to measure, so it cannot be as large as {rate}"
            return "inconclusive", reason, "a model with noise, or sharp=False, would settle it"
        case Trend.ALLOWED:
            reason = f"the error does not fall as {rate} yet, but at n = {n} a sound one need not"
            why = "theory's bandwidth may not resolve the model, or its constants allow this much"
            return (
                "inconclusive",
                reason,
                f"{why}; larger samples, or an easier model, would settle it",
            )
        case Trend.UNSETTLED:
            reason = f"{part or 'risk'} / theory has not settled by n = {n}"
            return "inconclusive", reason, _LARGER_N
        case Trend.NO_CLAIM:
            reason = f"{rate} itself does not fall at these sizes, so any error would keep to it"
            return (
                "inconclusive",
                reason,
                "larger samples, or the rate without its logarithm, would settle it",
            )
        case Trend.NOISY:
            reason = f"the slope cannot be told from {rate} or from a gap"
            return (
                "inconclusive",
                f"{part} / theory may be moving" if part else reason,
                _more_precision(reading, criterion),
            )
    more = "three sizes over a 16-fold range of n, with 500 replications each, would settle it"
    if len(span) < 2:
        return "inconclusive", "there are too few errors to measure a slope", more
    low, high = drift(span).interval
    seen = "is slower than" if low > 0 else "is faster than" if high < 0 else "fits"
    shown = f", and excludes a gap of {criterion.gap:g}" * (low <= 0 and high < criterion.gap)
    lacking = "two sizes" if len(span) == 2 else "so few errors"
    return (
        "inconclusive",
        f"the slope {seen} {rate}{shown}, but {lacking} cannot show that it lasts",
        more,
    )


def _slope(span: Span, of: str) -> Statistic | None:
    """Return the slope of a figure's logarithm on log n, over the sizes where it is not 0."""
    logs = {}
    for size, weight in zip(span, influence(span), strict=True):
        figure = getattr(size, of).magnitude
        if figure.value > (Z_SIGN * figure.error if of == "bias" else 0):
            # The variance of skewed sizes is less well known: by this factor, for a gamma law.
            freedom = figure.freedom / (1 + 3 * min(size.variation, HEAVY_TAILS) ** 2)
            log = figure.log()
            logs[math.log(size.n), weight] = Statistic(
                log.value + math.log(size.rate), log.error, max(freedom, 1)
            )
    if len(logs) < 2:
        return None
    return combine(slope_weights(*zip(*logs, strict=True)), list(logs.values()))


def _resolution(reading: Reading) -> float:
    """Return the smallest gap, as a power of n, that such errors would show 19 times in 20."""
    found, first, last = (
        drift(reading.span, PARTS[reading.measured]),
        reading.span[0],
        reading.span[-1],
    )
    gap = min(reading.gap, reading.gap / 2 + found.upper(1.645) - found.value)
    return gap * math.log(last.scale / first.scale) / math.log(last.n / first.n)


def _is_heavy_tailed(span: Span, criterion: Criterion) -> bool:
    return criterion.loss.level is None and any(size.variation > HEAVY_TAILS for size in span)


def _more_precision(reading: Reading, criterion: Criterion) -> str:
    factor = max(2, (6 * drift(reading.span).error / criterion.gap) ** 2)
    other = "loss='median'" if _is_heavy_tailed(reading.span, criterion) else "a wider range of n"
    return f"about {float(f'{factor:.1g}'):g} times the replications, or {other}, would settle it"
