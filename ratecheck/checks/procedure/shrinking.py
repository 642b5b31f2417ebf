"""Shrink a counterexample: find a simpler model on which the claim is refuted again."""

from collections.abc import Callable

from ratecheck.checks.procedure.inquiry import Inquiry
from ratecheck.checks.procedure.spot_checks import rise_has_ended
from ratecheck.protocol import Scenario

MOST_ROWS = 2**25  # on all the attempts: about two refutations of a clear defect
# A simpler model must keep this share of the drift. Otherwise shrinking ends on a borderline
# model, which other seeds would not refute.
KEPT_DRIFT = 0.8


def shrink(refutation: Inquiry, start: Callable[[Scenario], Inquiry]) -> Inquiry:
    """Return the refutation on the simplest relative that can be afforded."""
    budget = MOST_ROWS
    wanted = min(KEPT_DRIFT * abs(refutation.trend.drift.value), 2 * refutation.criterion.gap)
    for relative in refutation.experiment.ladder.scenario.simpler():
        attempt = start(relative)
        while not attempt.is_settled and attempt.rows_drawn < budget / 2:
            attempt.step()
        is_clear = attempt.is_refuted and abs(attempt.trend.drift.value) >= wanted
        if is_clear and not rise_has_ended(attempt):
            return attempt
        budget -= attempt.rows_drawn
        if budget < MOST_ROWS / 2:
            break
    return refutation
