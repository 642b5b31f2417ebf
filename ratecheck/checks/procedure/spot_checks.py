"""Before a verdict is given, glance at a larger size with a handful of replications.

Some defects, such as a cap on k or on the rows used, do not exist at small n. And the error of a
sound estimator can stand still for long, until its number of bins next doubles.
"""

import math
from itertools import pairwise

from ratecheck.checks.procedure.inquiry import Inquiry
from ratecheck.inference.statistics import combine
from ratecheck.inference.summaries import Summary
from ratecheck.inference.trends import Z_GROWTH, Reading, Trend, grows, half_gap_factor
from ratecheck.protocol import UseInstead

Z_HINT = 1.5  # growth this clear is worth more replications
SURE_RISE = 4  # of risk / theory; bins that double can give as much, but hardly more


def spot_replications(inquiry: Inquiry) -> int:
    """Return how many the models of a check share at first, and the most that one may get."""
    return 4 * inquiry.first_replications


def recheck_pass(inquiry: Inquiry, models: int) -> None:
    """Reopen a pass, on one of this many models, if the error has stopped falling up there."""
    height = inquiry.experiment.decisive
    if not inquiry.agrees or inquiry.height >= height:
        return
    try:
        far, has_grown = _glance(inquiry, height, math.ceil(spot_replications(inquiry) / models))
    except UseInstead as other:
        inquiry.fall_back_on(other)
        inquiry.settle()
        recheck_pass(inquiry, models)
        return
    if far.failures and all(cause.startswith("MemoryError") for cause in far.failures):
        return  # the pass then claims no more than the sizes that fit
    if far.failures or has_grown:
        inquiry.move_to(height)
        inquiry.settle()
    else:
        inquiry.spot = far


def rise_has_ended(refutation: Inquiry) -> bool:
    """Whether a modest rise has clearly ended one rung higher."""
    trend, top = refutation.trend, refutation.trend.top[-1]
    is_modest = top.risk.value <= SURE_RISE * min(rung.risk.value for rung in trend.rungs)
    if not (trend.reading is Reading.TOO_SLOW and is_modest and refutation.can_climb):
        return False
    if trend.fault == "bias" and _bias_lags_smoothly(trend):
        return False
    replications = max(refutation.first_replications // 2, trend.criterion.loss.least_replications)
    refutation.is_settled = False  # should the glance be interrupted
    try:
        far = refutation.spot = refutation.rung(refutation.height + 1, replications)
    except UseInstead:
        far = top
    refutation.is_settled = True
    half_gap = half_gap_factor(top, far, trend.criterion.gap)
    rise = combine([-half_gap, 1], [top.risk, far.as_variable_as(top).risk])
    return not far.failures and rise.upper(Z_GROWTH) < 0


def _bias_lags_smoothly(trend: Trend) -> bool:
    """Whether at every step it shrinks, but less than theory. Bins would stand still, or leap."""
    sign = math.copysign(1, trend.top[-1].bias.value)
    for lower, higher in pairwise(trend.rungs):
        biases = [lower.bias.times(sign), higher.bias.times(sign)]
        half_gap = half_gap_factor(lower, higher, trend.criterion.gap)
        fall = combine([lower.rate, -half_gap * higher.rate], biases)
        lag = combine([-half_gap, 1], biases)
        if min(fall.lower(Z_GROWTH), lag.lower(Z_GROWTH)) <= 0:
            return False
    return True


def _glance(inquiry: Inquiry, height: int, replications: int) -> tuple[Summary, bool]:
    """Return the far rung, and whether it has outgrown the top one.

    A handful of replications cannot tell their own variability, so at first the top's is used.
    """
    far = inquiry.rung(height, max(replications, inquiry.criterion.loss.least_replications))
    if inquiry.trend.is_exact:
        return far, far.risk.value > 0
    top, gap = inquiry.trend.top[-1], inquiry.trend.gap
    if far.failures or not grows(top, far.as_variable_as(top), gap, Z_HINT):
        return far, False
    if far.replications < spot_replications(inquiry):
        return _glance(inquiry, height, 2 * far.replications)
    return far, grows(top, far, gap, Z_GROWTH)
