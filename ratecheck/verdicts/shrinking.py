"""Shrink a counterexample: find a simpler model on which the claim is refuted again."""

from ratecheck.modelling.adaptation import adapt
from ratecheck.modelling.model import Model
from ratecheck.modelling.simplification import simpler_models
from ratecheck.simulation.experiments import Experiment
from ratecheck.verdicts.inquiry import Inquiry
from ratecheck.verdicts.spot_checks import rise_has_ended

MOST_ROWS = 2**25  # on all the attempts: about two refutations of a clear defect
# A simpler model must keep this share of the drift. Otherwise shrinking ends on a borderline
# model, which other seeds would not refute.
KEPT_DRIFT = 0.8


def shrink(refutation: Inquiry, generated: Model) -> Inquiry:
    """Return the refutation on the simplest relative of `generated` that can be afforded."""
    setup, budget = refutation.experiment.setup, MOST_ROWS
    wanted = min(KEPT_DRIFT * abs(refutation.trend.drift.value), 2 * refutation.standard.gap)
    for relative in simpler_models(generated):
        attempt = Inquiry(
            Experiment(setup, adapt(relative, setup.subject.target)), refutation.standard
        )
        while not attempt.is_settled and attempt.rows_drawn < budget / 2:
            attempt.step()
        is_clear = attempt.is_refuted and abs(attempt.trend.drift.value) >= wanted
        if is_clear and not rise_has_ended(attempt):
            return attempt
        budget -= attempt.rows_drawn
        if budget < MOST_ROWS / 2:
            break
    return refutation
