"""The procedure on several models: screen them all, then pursue the most suspicious first.

One confirmed refutation refutes the claim. A vote would pass a defect that shows on one kind of
model only.
"""

from collections.abc import Sequence

from ratecheck.simulation.ladders import FIRST_HEIGHT
from ratecheck.verdicts.findings import Finding, Outcome
from ratecheck.verdicts.inquiry import Inquiry
from ratecheck.verdicts.measurements import Measured
from ratecheck.verdicts.trends import Z_STILL_RISING, Reading, drift

# The share of generated models that may stay unsettled in a pass, if none of them looks broken.
# Some sound estimators near their limit too slowly on some models for any affordable n.
UNSETTLED_SHARE = 0.25
LEVELLING_DRIFT = 0.2  # over five rungs; a ratio that rises faster is not levelling off
MOST_FAILED_PURSUITS = 3  # once a pass is out of reach; less suspicious models will hardly refute


def pursue(inquiries: Sequence[Inquiry]) -> None:
    """Advance the inquiries until the outcome of the whole check is known."""
    runner = inquiries[0].experiment.setup.runner
    while screening := [
        i
        for i in inquiries
        if not i.is_settled and i.height == FIRST_HEIGHT and not i.is_confirming
    ]:
        runner.prefetch(batch for inquiry in screening for batch in inquiry.upcoming())
        for inquiry in screening:
            inquiry.step()
    suspects = sorted((i for i in inquiries if not i.is_settled), key=_suspicion, reverse=True)
    unsettled = []
    for inquiry in suspects:
        inquiry.settle()
        unsettled += [] if inquiry.agrees else [(inquiry, inquiry.finding())]
        is_hopeless = len(unsettled) >= MOST_FAILED_PURSUITS and not _may_pass(unsettled, inquiries)
        if inquiry.is_refuted or is_hopeless:
            return
    measured = sorted(
        (i for i in inquiries if i.agrees and i.trend.top), key=_suspicion, reverse=True
    )
    for inquiry in dict.fromkeys([*measured[:1], *sorted(measured, key=_last_risk)[:1]]):
        inquiry.spot_check()  # on the most suspicious model, and the one that shows most
        if inquiry.is_refuted:
            return


def conclude(inquiries: Sequence[Inquiry]) -> tuple[Outcome, list[tuple[Inquiry, Finding]]]:
    """Return the outcome, and the findings with the one that best explains it first."""
    found = [(inquiry, inquiry.finding()) for inquiry in inquiries if inquiry.trend.all_rungs]
    found.sort(key=lambda pair: _suspicion(pair[0]), reverse=True)
    open_ones = [pair for pair in found if pair[1].outcome == "inconclusive"]
    outcome: Outcome = "inconclusive"
    if any(inquiry.is_refuted for inquiry in inquiries):
        outcome = "refuted"
    elif len(found) == len(inquiries) and _may_pass(open_ones, inquiries):
        outcome = "agrees"
    found.sort(
        key=lambda pair: (
            pair[1].outcome != outcome,
            not pair[1].failures,
            not pair[0].is_settled,
            outcome == "inconclusive" and _looks_sound(*pair),
        )
    )
    return outcome, found


def _may_pass(unsettled: list[tuple[Inquiry, Finding]], inquiries: Sequence[Inquiry]) -> bool:
    are_few = len(unsettled) <= UNSETTLED_SHARE * len(inquiries)
    return are_few and all(_looks_sound(*pair) for pair in unsettled)


def _looks_sound(inquiry: Inquiry, finding: Finding) -> bool:
    trend = inquiry.trend
    if finding.failures or not (inquiry.is_settled and inquiry.is_generated):
        return False
    if trend.reading in (Reading.UNCLEAR, Reading.MAY_LEVEL, Reading.FLAT):
        return _off_claim(inquiry, trend.drift).value < 0.75 * trend.gap
    if trend.reading is Reading.TURNING:  # the rounding of bins can make any step look so
        return trend.rungs[-1].risk.value < max(rung.risk.value for rung in trend.rungs[:-1])
    if trend.reading is Reading.LEVELLING:
        return _off_claim(inquiry, drift(trend.rungs[-5:])).value < LEVELLING_DRIFT
    return trend.reading is Reading.TOO_FEW


def _suspicion(inquiry: Inquiry) -> float:
    """Return how far the drift surely is from the claim. A clear drift is cheap to confirm."""
    if len(inquiry.trend.top) < 2:
        return -1.0
    return _off_claim(inquiry, inquiry.trend.drift).lower(Z_STILL_RISING)


def _off_claim(inquiry: Inquiry, figure: Measured) -> Measured:
    return figure.times(-1) if inquiry.standard.sharp and figure.value < 0 else figure


def _last_risk(inquiry: Inquiry) -> float:
    last = inquiry.trend.top[-1]
    return last.risk.value * last.rate
