"""Turn a mean over the rows into a 95% interval that allows for dependence, skewness and bias."""

import math
from statistics import NormalDist

import numpy as np

from estimators._inputs import Floats
from estimators.functionals.compiled.sums import deviations, excess_beyond, powers, tails
from estimators.functionals.residuals import Residuals
from estimators.functionals.result import Estimate

QUANTILE = NormalDist().inv_cdf(0.975)

# A sample that lacks the rare large terms has too small a mean, standard error and skewness alike.
# Cornish and Fisher's term in the skewness is then not enough, so each end also moves out by this
# many standard errors times its own tail's skewness squared, over that tail's share of variance.
HEAVY_TAIL = 16.0  # Set on lognormal y.
MOST_FOR_A_TAIL = 4.5  # A sample that reaches this has seen its large term, and needs no more.

# The bias that extrapolation leaves, as a share of what it removed: this much on a well-resolved
# m, and this multiple of the roughness on others. Set by simulation on sines, cusps and bowls.
LEFT_OVER, LEFT_OVER_IF_ROUGH = 0.35, 2.0
LEAST_FACTOR_IF_ROUGH = 0.4  # A rough m's bias falls more slowly than extrapolation supposes.
NOTABLE_BIAS = 0.5  # In standard errors. Less adds under 12% to a margin, and gets no caveat.

# A row is isolated if its near neighbours are beyond this multiple of the mean row's, and remote
# if also beyond this share of the typical distance. Lower values take more real noise for bias.
ISOLATED, REMOTE = 1.3, 0.1
EXCESS_PER_RISE = 3.0  # Set on rows that lie near a curve.

# Past the second sparsity, even one period of a sine can pass for noise. Doubt starts at the first.
SPARSE, TOO_SPARSE = 0.25, 0.3
FEWEST_ROWS = 50  # Below this, the standard error is itself too rough.
DOMINANT = 0.25  # One row with this share of the variance speaks against a normal error.


def summarise(
    residuals: Residuals,
    own: Floats,
    weights: Floats,
    *,
    limits: tuple[float, float] = (-math.inf, math.inf),
    doubts: dict[str, float] | None = None,
) -> Estimate:
    """Estimate the mean of own terms plus weights times the rows' noise variances.

    The truth is known to lie within the limits. Doubts are further biases, by their causes.
    """
    n = len(own)
    mean, unit, centred, noise, scaled_weights = deviations(own, weights, residuals.variances)
    if not math.isfinite(mean):
        raise ValueError("the estimate is too large for a float; rescale y")
    squares_above, cubes_above, squares_below, cubes_below = tails(centred)
    squares = squares_above + squares_below

    # Rows depend on each other through their noise variances only: by way of their neighbours,
    # and of the trend, which takes degrees of freedom.
    variance = max(squares + noise @ residuals.near_excess(2 * centred - noise), squares / 2)
    variance += min(noise @ noise, variance) * max(1 / residuals.kept - 1, 0)
    standard_error = unit * math.sqrt(variance) / (n - 1)
    above, below = cubes_above / (squares**1.5 or 1), cubes_below / (squares**1.5 or 1)

    either_way, unresolved = _biases(residuals, scaled_weights)
    biases = {cause: unit * bias for cause, bias in unresolved.items()} | (doubts or {})
    allowance = sum(biases.values())
    # What the neighbours miss of m adds to the noise, so it moves the estimate as the weights do.
    lesser = unit * either_way + sum((doubts or {}).values())
    upwards = powers(scaled_weights)[0] > 0
    too_high, too_low = (allowance, lesser) if upwards else (lesser, allowance)

    value = min(max(mean, limits[0]), limits[1])
    down = _quantile(below, above, squares_below / (squares or 1))
    up = _quantile(above, below, squares_above / (squares or 1))
    low = value - math.hypot(down * standard_error, QUANTILE * too_high)
    high = value + math.hypot(up * standard_error, QUANTILE * too_low)
    caveats = [
        f"widened for bias: {cause}"
        for cause, bias in biases.items()
        if allowance > NOTABLE_BIAS * standard_error and bias >= allowance / len(biases)
    ]
    if residuals.sparsity > SPARSE:
        # All that looks like noise may be m, so stretch towards what no noise at all would give.
        stretch = min((residuals.sparsity - SPARSE) / (TOO_SPARSE - SPARSE), 1) / n
        low -= stretch * max(weights.clip(0, None) @ residuals.variances, 0)
        high -= stretch * min(weights.clip(None, 0) @ residuals.variances, 0)
        caveats.append("widened for bias: the rows are too far apart to tell m from noise")
    if n < FEWEST_ROWS:
        caveats.append(f"only {n} rows: the interval is rough")
    elif 0 < DOMINANT * squares < 1:
        caveats.append("widened for a heavy tail: one row dominates the standard error")
    interval = float(max(low, limits[0])), float(min(high, limits[1]))
    return Estimate(float(value), standard_error, float(allowance), interval, tuple(caveats))


def _quantile(tail: float, other_tail: float, share: float) -> float:
    """Return how many standard errors an end lies out.

    The tails are each side's part of the skewness. The first has this share of the variance.
    """
    cornish_fisher = (2 * QUANTILE**2 + 1) / 6 * max(tail - other_tail, 0)
    heaviness = tail**2 / share if share else 0.0
    return QUANTILE + cornish_fisher + min(HEAVY_TAIL * heaviness, MOST_FOR_A_TAIL)


def _biases(residuals: Residuals, weights: Floats) -> tuple[float, dict[str, float]]:
    """Estimate how much of the noise may be missed, and by its causes how much may be added."""
    n = len(weights)
    rise, squares = powers(weights * residuals.rises)
    either_way = LEFT_OVER * residuals.extrapolation * abs(rise) / n
    # On a flat m the roughness is noise over noise, so it counts only with a rise beyond chance.
    beyond_chance = (abs(rise) - math.sqrt(squares)) / n
    factor = max(residuals.extrapolation, LEAST_FACTOR_IF_ROUGH)
    rough = LEFT_OVER_IF_ROUGH * residuals.roughness * factor * beyond_chance
    biases = {"m varies too much between neighbours": max(either_way, rough)}
    if excess := _excess_where_isolated(residuals, weights, abs(rise) / n):
        biases["some rows have no close neighbours"] = excess
    if residuals.trend.pure_error < math.inf:
        excess = (
            max(residuals.variances.mean() - residuals.trend.pure_error, 0) * np.abs(weights).mean()
        )
        biases["a column has more categories or detail than the rows can fit"] = excess
    if residuals.trend.rare_excess:
        excess = residuals.trend.rare_excess * np.abs(weights).mean()
        biases["the noise in rare categories is hard to measure"] = excess
        either_way += excess
    return either_way, biases


def _excess_where_isolated(residuals: Residuals, weights: Floats, rise: float) -> float:
    """Estimate the bias at isolated rows, as the noise they seem to have beyond the others'.

    That may be real noise. So unless the rows are remote, it counts only as far as the rise from
    the near products to the far ones shows that m varies between neighbours.
    """
    gaps, variances, typical = residuals.gaps, residuals.variances, residuals.typical
    isolated = ISOLATED * residuals.sparsity * typical
    return max(
        excess_beyond(gaps, max(isolated, REMOTE * typical), variances, weights),
        min(excess_beyond(gaps, isolated, variances, weights), EXCESS_PER_RISE * rise),
        0.0,
    )
