"""From the readings on several scenarios to the outcome of the whole check.

One refutation refutes the claim. A vote would pass a defect that shows on one kind of model only.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from ratecheck.checks.ascent import Ascent
from ratecheck.checks.studies import OUT_OF_TIME
from ratecheck.inference.drifts import PARTS, drift, spans
from ratecheck.inference.reading import GAP, Trend
from ratecheck.inference.statistics import Outcome
from ratecheck.protocol import USUAL_N
from ratecheck.reports.findings import Finding

# The share of generated models that may stay unsettled in a pass, if none of them looks broken.
# Some sound estimators near their limit too slowly on some models for any affordable n.
UNSETTLED_SHARE = 0.25
_SOUND_DRIFT = 0.75  # in gaps, over some span; more looks broken
_ROOT_N = -0.47  # a spread with this slope or less is that of a fixed number of parameters
_TO_THE_END = "running it to the end"


def conclude(
    ascents: Sequence[Ascent], cut_short: str | None
) -> tuple[Outcome, Ascent, list[Finding]]:
    """Return the outcome, the scenario that best explains it, and the findings with its own first.

    When the time has run out, each reading stands for the sizes that it reached.
    """
    begun = [ascent for ascent in ascents if ascent.sizes] or ascents[:1]
    findings = {each: each.finding() for each in sorted(begun, key=lambda each: -each.suspicion)}
    for ascent, finding in findings.items():
        stands = cut_short == OUT_OF_TIME and (
            finding.outcome != "inconclusive" or finding.failures
        )
        if not (ascent.is_settled or stands):
            findings[ascent] = finding.withheld(cut_short or "it was not pursued", _TO_THE_END)
    unsure = [ascent for ascent, finding in findings.items() if finding.outcome != "agrees"]
    excused = [ascent for ascent in unsure if _looks_sound(ascent)]
    outcome: Outcome = "inconclusive"
    if any(finding.outcome == "refuted" for finding in findings.values()):
        outcome = "refuted"
    elif len(begun) == len(ascents) and len(unsure) == len(excused) <= UNSETTLED_SHARE * len(begun):
        outcome = "agrees"

    def irrelevance(ascent: Ascent) -> tuple[bool, ...]:
        finding = findings[ascent]
        return (
            finding.outcome != outcome,
            not finding.failures,
            not ascent.is_settled,
            ascent in excused,
        )

    lead, *others = sorted(findings, key=irrelevance)
    first = findings[lead]
    if outcome == "agrees" and _oversmooths(ascents):
        reason = f"the error keeps to {first.rate} so far, but its spread falls faster"
        remedy = "as with oversmoothing, the bias should then fall behind; rc.worst_case()"
        outcome, first = "inconclusive", first.withheld(reason, remedy)
    elif first.outcome != outcome:
        first = first.withheld(cut_short or "not every model was reached", _TO_THE_END)
    return outcome, lead, [first, *(findings[ascent] for ascent in others)]


def _looks_sound(ascent: Ascent) -> bool:
    is_excusable = ascent.is_settled and ascent.ladder.scenario.is_generated
    if not is_excusable or any(size.failures for size in ascent.sizes.values()):
        return False
    if ascent.reading.trend not in (Trend.NOISY, Trend.UNSETTLED):
        return ascent.reading.trend is Trend.ALLOWED
    drifts = [drift(span).value for span in spans(ascent.measured)[-3:]]
    least = min(map(abs, drifts) if ascent.criterion.sharp else drifts)
    return least < _SOUND_DRIFT * ascent.criterion.gap


def _oversmooths(ascents: Sequence[Ascent]) -> bool:
    """Whether the spread falls too fast for the bias to keep up, on models that need smoothing.

    At the minimax rate the two are traded off, so a spread that gains on the rate leaves a bias
    that loses on some of them, though the noise may hide it at any affordable n. That is sure if
    the spread is parametric, and on small samples too likely if the bias already dominates.
    """
    claimed, gained, shares = [], [], []
    for ascent in ascents:
        sizes = [size for size in ascent.measured if size.spread.value]
        if not ascent.ladder.scenario.is_nonparametric or len(sizes) < 3:
            return False
        first, last = sizes[0], sizes[-1]
        width = math.log(last.n / first.n)
        claimed.append(math.log(last.rate / first.rate) / width)
        gained.append(
            -drift(sizes, PARTS["spread"]).value * math.log(last.scale / first.scale) / width
        )
        shares.append(last.bias_share.value)
    is_small = all(ascent.measured[-1].n < USUAL_N / 4 for ascent in ascents)
    is_parametric = fmean(claimed) - fmean(gained) < _ROOT_N
    return fmean(gained) > GAP / 2 and (is_parametric or (is_small and fmean(shares) > 1 / 2))
