"""The procedure on several models: screen them all, then pursue the most suspicious first.

One confirmed refutation refutes the claim. A vote would pass a defect that shows on one kind of
model only.
"""

from collections.abc import Iterable, Sequence

from ratecheck.checks.procedure.inquiry import Inquiry
from ratecheck.checks.procedure.spot_checks import recheck_pass, rise_has_ended
from ratecheck.engine.streams import extend
from ratecheck.inference.statistics import Statistic
from ratecheck.inference.trends import Z_STILL_RISING, Reading, drift
from ratecheck.reports.findings import Finding, Outcome

# The share of generated models that may stay unsettled in a pass, if none of them looks broken.
# Some sound estimators near their limit too slowly on some models for any affordable n.
UNSETTLED_SHARE = 0.25
LEVELLING_DRIFT = 0.2  # over five rungs; a ratio that rises faster is not levelling off
MOST_FAILED_PURSUITS = 3  # once a pass is out of reach; less suspicious models will hardly refute

_OPEN = (Reading.FLAT, Reading.UNCLEAR, Reading.TURNING, Reading.MAY_LEVEL, Reading.LEVELLING)


def pursue(inquiries: Sequence[Inquiry]) -> None:
    """Advance the inquiries until the outcome of the whole check is known.

    Sizes beyond the decisive one are dear, so every suspect is tried below them first.
    """
    first = inquiries[0].experiment
    while screening := [i for i in inquiries if not (i.is_settled or i.has_climbed)]:
        extend(first.runner, [wanted for inquiry in screening for wanted in inquiry.upcoming()])
        for inquiry in screening:
            inquiry.step()
    if first.ladder.scenario.is_threshold:
        _allow_for_luck([inquiry for inquiry in inquiries if inquiry.is_generated])
    for inquiry in _by_suspicion(inquiries):
        while not inquiry.is_settled and inquiry.height <= inquiry.experiment.decisive:
            inquiry.step()
        if _refutes(inquiry):
            return
    failed = 0
    for inquiry in _by_suspicion(i for i in inquiries if not i.is_settled):
        inquiry.settle()
        failed += not inquiry.agrees
        if _refutes(inquiry) or (failed >= MOST_FAILED_PURSUITS and not _may_pass(inquiries)):
            return
    for inquiry in _by_suspicion(inquiries):
        recheck_pass(inquiry, len(inquiries))
        if _refutes(inquiry):
            return


def conclude(inquiries: Sequence[Inquiry]) -> tuple[Outcome, list[tuple[Inquiry, Finding]]]:
    """Return the outcome, and the findings with the one that best explains it first."""
    outcome: Outcome = "inconclusive"
    if any(inquiry.is_refuted for inquiry in inquiries):
        outcome = "refuted"
    elif all(inquiry.is_settled for inquiry in inquiries) and _may_pass(inquiries):
        outcome = "agrees"

    def irrelevance(pair: tuple[Inquiry, Finding]) -> tuple[bool, ...]:
        inquiry, finding = pair
        is_excused = outcome == "inconclusive" and _looks_sound(inquiry)
        return finding.outcome != outcome, not finding.failures, not inquiry.is_settled, is_excused

    found = [(i, i.finding()) for i in _by_suspicion(inquiries) if i.trend.all_rungs]
    return outcome, sorted(found, key=irrelevance)


def _allow_for_luck(inquiries: Sequence[Inquiry]) -> None:
    """Let a rise count only above the highest risk that the other models began with.

    At a threshold, the error of coarse bins depends on where their edges fall. On one model in
    many they fall well at first, and worse with each step.
    """
    highest = {
        inquiry: max(rung.risk.value for rung in early)
        for inquiry in inquiries
        if (early := inquiry.trend.all_rungs[: inquiry.experiment.decisive])
    }
    for inquiry in inquiries:
        others = [risk for other, risk in highest.items() if other is not inquiry]
        inquiry.usual_risk = max(others, default=0)


def _refutes(inquiry: Inquiry) -> bool:
    if inquiry.is_refuted and rise_has_ended(inquiry):
        inquiry.move_to(inquiry.height + 1)
        inquiry.settle()
    return inquiry.is_refuted


def _may_pass(inquiries: Sequence[Inquiry]) -> bool:
    """Whether the models that are settled leave room for a pass."""
    unsure = [i for i in inquiries if i.is_settled and i.finding().outcome != "agrees"]
    return len(unsure) <= UNSETTLED_SHARE * len(inquiries) and all(map(_looks_sound, unsure))


def _looks_sound(inquiry: Inquiry) -> bool:
    trend = inquiry.trend
    if inquiry.finding().failures or not (inquiry.is_settled and inquiry.is_generated):
        return False
    if trend.is_exact or trend.reading not in _OPEN:
        return trend.reading in (Reading.FLAT, Reading.TOO_FEW)
    least = min(_off_claim(inquiry, drift(trend.last(count))).value for count in (3, 5))
    return least < (LEVELLING_DRIFT if trend.reading is Reading.LEVELLING else 0.75 * trend.gap)


def _by_suspicion(inquiries: Iterable[Inquiry]) -> list[Inquiry]:
    """Sort by how far the drift surely is from the claim. A clear drift is cheap to confirm."""

    def suspicion(inquiry: Inquiry) -> float:
        if len(inquiry.trend.top) < 2:
            return -1.0
        return _off_claim(inquiry, inquiry.trend.drift).lower(Z_STILL_RISING)

    return sorted(inquiries, key=suspicion, reverse=True)


def _off_claim(inquiry: Inquiry, figure: Statistic) -> Statistic:
    return figure.times(-1) if inquiry.criterion.sharp and figure.value < 0 else figure
