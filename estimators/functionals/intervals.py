"""Turn a mean over the rows into a 95% interval that allows for dependence and for bias."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from estimators._inputs import Floats

if TYPE_CHECKING:
    from estimators.functionals.residuals import Residuals

QUANTILE = NormalDist().inv_cdf(0.975)

# The bias that extrapolation leaves, as a share of what it removed: this much on a well-resolved
# m, and this multiple of the roughness on others. Set by simulation on sines, cusps and bowls.
LEFT_OVER, LEFT_OVER_IF_ROUGH = 0.3, 2.0
NOTABLE_BIAS = 0.5  # In standard errors. Less is ignored: it cannot cut coverage below 92%.
TOO_SPARSE = 1 / 3  # Past this sparsity, even one period of a sine can pass for noise.
FEWEST_ROWS = 50  # Below this, the standard error is itself too rough.
DOMINANT = 0.25  # One row with this share of the variance speaks against a normal error.


@dataclass(frozen=True)
class Estimate:
    """A value with its uncertainty.

    Attributes
    ----------
    standard_error
        The sampling error alone.
    bias_allowance
        An estimate of the size of the bias that remains.
    interval
        A 95% interval, widened for that bias if it is above half a standard error.
    caveats
        Why the interval was widened or may be wrong. Empty if no reason was found.
    """

    value: float
    standard_error: float
    bias_allowance: float
    interval: tuple[float, float]
    caveats: tuple[str, ...]

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        low, high = self.interval
        width = high - low
        digits = 2 + max(0, math.ceil(math.log10(max(-low, high) / width))) if width > 0 else 6
        head = f"{self.value:.{digits}g}, 95% interval {low:.{digits}g} to {high:.{digits}g}"
        return "\n  ".join((head, *self.caveats))


def summarise(
    residuals: "Residuals",
    own: Floats | float,
    weights: Floats | float,
    *,
    limits: tuple[float, float] = (-math.inf, math.inf),
    doubts: dict[str, float] | None = None,
) -> Estimate:
    """Estimate the mean of own terms plus weights times the rows' noise variances.

    The truth is known to lie within the limits. Doubts are further biases, by their causes.
    """
    n = len(residuals.y)
    shared = weights * residuals.variances
    terms = own + shared
    mean = float(terms.sum()) / n
    if not math.isfinite(mean):
        raise ValueError("the estimate is too large for a float; rescale y")
    centred = terms - mean
    unit = float(np.abs(centred).max()) or 1.0
    centred /= unit
    squares = centred @ centred

    # Rows depend on each other through their noise variances only.
    noise = weights * (residuals.variances - residuals.variances.sum() / n) / unit
    covariances = noise @ residuals.near_excess(2 * centred - noise)
    standard_error = unit * math.sqrt(max(squares + covariances, squares / 2)) / (n - 1)

    biases = {"m varies too much between neighbours": _left_over(residuals, weights / unit) * unit}
    if excess := _excess_where_isolated(residuals, weights / unit) * unit:
        biases["some rows have no close neighbours"] = excess
    biases |= doubts or {}
    allowance = sum(biases.values())
    notable = allowance > NOTABLE_BIAS * standard_error
    caveats = [
        f"widened for bias: {cause}"
        for cause, bias in biases.items()
        if notable and bias >= allowance / len(biases)
    ]
    value = min(max(mean, limits[0]), limits[1])
    margin = QUANTILE * math.hypot(standard_error, allowance if notable else 0.0)
    low, high = value - margin, value + margin
    if residuals.sparsity > TOO_SPARSE:
        # All that looks like noise may be m, so stretch to what no noise at all would give.
        signs = np.broadcast_to(weights, n) > 0
        low -= max(shared[signs].sum(), 0) / n
        high -= min(shared[~signs].sum(), 0) / n
        caveats.append("widened for bias: the rows are too far apart to tell m from noise")
    if n < FEWEST_ROWS:
        caveats.append(f"only {n} rows: the interval is rough")
    elif 0 < DOMINANT * squares < 1:
        caveats.append("one row dominates the standard error: the interval is rough")
    interval = float(max(low, limits[0])), float(min(high, limits[1]))
    return Estimate(float(value), standard_error, float(allowance), interval, tuple(caveats))


def _left_over(residuals: "Residuals", weights: Floats | float) -> float:
    """Estimate the bias that extrapolation left, from the size of its step."""
    removed = weights * residuals.corrections
    step = abs(removed.sum())
    # On a flat m the roughness is noise over noise, so it counts only with a significant step.
    beyond_chance = step - 2 * math.sqrt(removed @ removed)
    rough = LEFT_OVER_IF_ROUGH * residuals.roughness * beyond_chance
    return max(LEFT_OVER * step, rough) / len(removed)


def _excess_where_isolated(residuals: "Residuals", weights: Floats | float) -> float:
    """Estimate the bias at isolated rows, as the noise they seem to have beyond the others'."""
    rows, variances = residuals.isolated, residuals.variances
    if not len(rows):
        return 0.0
    n, apparent = len(variances), variances[rows]
    usual = (variances.sum() - apparent.sum()) / (n - len(rows))
    excess = np.abs(np.broadcast_to(weights, n)[rows]) * (apparent - usual)
    return max(excess.sum() - math.sqrt(excess @ excess), 0.0) / n  # Less what chance gives.
