"""What was found on one model, as plain data and in words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ratecheck.inference.statistics import Outcome, Statistic, combine, slope_weights
from ratecheck.inference.summaries import Summary
from ratecheck.inference.trends import Z_GROWTH, Reading, Trend

HEAVY_TAILS = 2.5  # variation of |error| from which it is flagged; a Gaussian has 0.76

_LARGER_N = "larger samples would settle it"
_OUTCOMES: dict[Reading, tuple[Outcome, str, str | None]] = {
    Reading.FLAT: ("agrees", "the error falls {as_claimed} {rate}", None),
    Reading.TOO_SLOW: ("refuted", "the error falls more slowly than {rate}", None),
    Reading.TOO_FAST: ("refuted", "the error falls faster than {rate}, claimed as sharp", None),
    Reading.LEVELLING: (
        "inconclusive",
        "risk / theory is still moving, but not steadily: it may be levelling off",
        _LARGER_N,
    ),
    Reading.MAY_LEVEL: (
        "inconclusive",
        "the error leaves {rate}, but its bias may yet level off",
        "more replications, or larger samples, would settle it",
    ),
    Reading.TURNING: (
        "inconclusive",
        "the error has kept to {rate} so far, but its bias or its spread has not",
        _LARGER_N,
    ),
    Reading.UNCLEAR: ("inconclusive", "the slope cannot be told from {rate} or from a gap", None),
    Reading.EXACT: (
        "inconclusive",
        "the error is too small to measure, so it cannot be shown to be as large as {rate}",
        "a model with noise, or sharp=False, would settle it",
    ),
    Reading.NO_CLAIM: (
        "inconclusive",
        "{rate} itself does not fall at these sizes, so any error would keep to it",
        "larger samples, or the rate without its logarithm, would settle it",
    ),
    Reading.TOO_FEW: (
        "inconclusive",
        "there are too few errors to measure a slope",
        "three sizes over a 16-fold range of n, with 500 replications each, would settle it",
    ),
}


@dataclass(frozen=True)
class Finding:
    """The outcome on one model. `slope` is that of log risk on log n, over all the rungs.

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
    confirmed: bool = False
    spot_checked_at: float | None = None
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


def describe(trend: Trend, rate: str, earlier: Sequence[Summary] = ()) -> Finding:
    """Put a trend into words. Failures also count if they were in `earlier` rungs."""
    outcome, reason, advice = _OUTCOMES[trend.reading]
    as_claimed = "as" if trend.criterion.sharp else "at least as fast as"
    reason = reason.format(rate=rate, as_claimed=as_claimed)
    every_rung = (*earlier, *trend.all_rungs)
    failures = sum((Counter(rung.failures) for rung in every_rung), Counter[str]())
    replications = sum(rung.usable for rung in every_rung) + failures.total()
    if trend.reading is Reading.UNCLEAR:
        advice = _advice_on_precision(trend)
    if failures and outcome != "refuted":
        outcome, reason = (
            "inconclusive",
            f"{failures.total()} of {replications} replications failed",
        )
        advice = "an estimate on every sample would settle it"
        if any(cause.startswith("MemoryError") for cause in failures):
            advice = "a max_n whose samples fit in memory would settle it"
        elif not every_rung[-1].failures:
            advice += "; if small samples are out of scope, raise min_n"
    rungs, figures = trend.rungs, {}
    if len(rungs) > 1:
        weights = slope_weights([math.log(r.n) for r in rungs], [r.usable for r in rungs])
        theory = sum(w * math.log(rung.rate) for w, rung in zip(weights, rungs, strict=True))
        figures = {
            "slope": _slope(rungs, "risk"),
            "theory_slope": theory,
            "bias_slope": _slope(trend.top, "bias"),
            "spread_slope": _slope(trend.top, "spread"),
            "resolution": _in_powers_of_n(trend) if outcome == "agrees" else None,
            "fault": trend.fault if trend.reading is Reading.TOO_SLOW else None,
            "heavy_tails": _is_heavy_tailed(trend),
        }
    return Finding(
        outcome,
        reason,
        rate,
        trend.all_rungs,
        dict(failures),
        replications,
        advice,
        **figures,  # type: ignore[arg-type]
    )


def _slope(rungs: Sequence[Summary], of: str) -> Statistic | None:
    """Return the slope of a figure's logarithm on log n, over the rungs where it is not 0."""
    logs = {}
    for rung in rungs:
        figure = getattr(rung, of).times(math.copysign(rung.rate, getattr(rung, of).value))
        if figure.value > (Z_GROWTH * figure.error if of == "bias" else 0):
            # The variance of skewed sizes is less well known: by this factor, for a gamma law.
            freedom = figure.freedom / (1 + 3 * min(rung.variation, HEAVY_TAILS) ** 2)
            logs[math.log(rung.n), rung.usable] = figure.log()._replace(freedom=max(freedom, 1))
    if len(logs) < 2:
        return None
    return combine(slope_weights(*zip(*logs, strict=True)), list(logs.values()))


def _in_powers_of_n(trend: Trend) -> float:
    first, last = trend.top[0], trend.top[-1]
    return trend.resolution * math.log(last.scale / first.scale) / math.log(last.n / first.n)


def _is_heavy_tailed(trend: Trend) -> bool:
    has_moments = trend.criterion.loss.level is None
    return has_moments and any(rung.variation > HEAVY_TAILS for rung in trend.top)


def _advice_on_precision(trend: Trend) -> str:
    factor = (5 * trend.drift.error / trend.gap) ** 2
    if factor < 1.5:
        return f"the drift is {trend.drift.value:+.2f}, neither flat nor a clear trend; {_LARGER_N}"
    rounded = float(f"{factor:.1g}")
    other = "loss='median'" if _is_heavy_tailed(trend) else "a wider range of n"
    return f"about {rounded:g} times the replications, or {other}, would settle it"
