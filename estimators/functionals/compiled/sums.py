"""Sums over the rows, each in one pass where numpy would take ten."""

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import jit

LEAST_KEPT = 0.1  # The probe is itself noisy, so on few rows it could say that nothing is kept.


@jit
def deviations(
    own: Floats, weights: Floats, variances: Floats
) -> tuple[float, float, Floats, Floats, Floats]:
    """Return the mean of own + weights·variances, and a unit: the largest deviation from it.

    In that unit, also return the deviations, the part of them that the variances cause, and the
    weights. No power of those can overflow.
    """
    n = len(own)
    mean = usual = 0.0
    for i in range(n):
        mean, usual = mean + (own[i] + weights[i] * variances[i]), usual + variances[i]
    mean, usual, unit = mean / n, usual / n, 0.0
    centred, noise, scaled = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        centred[i] = own[i] + weights[i] * variances[i] - mean
        unit = abs(centred[i]) if abs(centred[i]) > unit else unit
    unit = unit if unit > 0 else 1.0
    for i in range(n):
        centred[i], scaled[i] = centred[i] / unit, weights[i] / unit
        noise[i] = scaled[i] * (variances[i] - usual)
    return mean, unit, centred, noise, scaled


@jit
def powers(values: Floats) -> tuple[float, float]:
    """Return the sum of the values, and of their squares."""
    total = squares = 0.0
    for value in values:
        total, squares = total + value, squares + value * value
    return total, squares


@jit
def tails(values: Floats) -> tuple[float, float, float, float]:
    """Sum the squares and cubes of the positive values, then of the others' sizes."""
    squares_above = cubes_above = squares_below = cubes_below = 0.0
    for value in values:
        above, below = (abs(value) + value) / 2, (abs(value) - value) / 2
        squares_above, cubes_above = squares_above + above**2, cubes_above + above**3
        squares_below, cubes_below = squares_below + below**2, cubes_below + below**3
    return squares_above, cubes_above, squares_below, cubes_below


@jit
def excess_beyond(gaps: Floats, cut: float, variances: Floats, weights: Floats) -> float:
    """Return the weighted noise, per row, that rows beyond the cut have over the others."""
    others, usual, weight, apparent = 0, 0.0, 0.0, 0.0
    for i in range(len(gaps)):
        beyond = gaps[i] > cut
        others, usual = others + (not beyond), usual + (not beyond) * variances[i]
        weight += beyond * abs(weights[i])
        apparent += beyond * abs(weights[i]) * variances[i]
    return (apparent - weight * usual / others) / len(gaps) if others else 0.0


@jit
def distance_sums(
    near: Floats, far: Floats, radius: Floats, typical: float
) -> tuple[float, float, float]:
    """Sum (near/radius)³, (far/radius)³, and the near distances up to the typical one."""
    near_cubes = far_cubes = gaps = 0.0
    for i in range(len(near)):
        if radius[i] > 0:
            near_cubes += (near[i] / radius[i]) ** 3
            far_cubes += (far[i] / radius[i]) ** 3
            gaps += near[i] if near[i] < typical else typical
    return near_cubes, far_cubes, gaps


@jit
def undo_trend(products: Floats, probe_products: Floats, residuals: Floats, df: int) -> float:
    """Correct the products, in place, for the trend's fit to chance. Return the share it `kept`.

    With h the probe's mean product, that fit takes h·σ² out of a product. It also follows the
    interactions as if they were noise, which puts in h times their variance. That variance is the
    residuals' own less σ².
    """
    n, h = len(products), 0.0
    for i in range(n):
        h += probe_products[i]
    kept = 1 - h / n if 1 - h / n > LEAST_KEPT else LEAST_KEPT
    for i in range(n):
        noise = products[i] * (1 / kept)
        products[i] = noise - (1 - kept) * (residuals[i] ** 2 * (n / df) - noise)
    return kept


@jit
def extrapolate(near: Floats, far: Floats, factor: float) -> tuple[Floats, Floats, float, float]:
    """Return near - factor·rise and the rise from near to far, then the sums of near and rise."""
    variances, rises, near_sum, rise_sum = np.empty(len(near)), np.empty(len(near)), 0.0, 0.0
    for i in range(len(near)):
        rises[i] = far[i] - near[i]
        variances[i] = near[i] - factor * rises[i]
        near_sum, rise_sum = near_sum + near[i], rise_sum + rises[i]
    return variances, rises, near_sum, rise_sum
