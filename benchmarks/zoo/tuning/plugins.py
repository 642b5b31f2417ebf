"""Estimators of E[g(m)] for a smooth g, a kink and a threshold.

The noise of an average of k rows biases a smooth g by 1/k. It biases a kink by k^(-1/2) where m
rests on it, and a threshold by as much where m touches it from one side. About a half and a
quarter of the generated models do so.
"""

import math

import numpy as np

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, Estimator, cell_means, cells, distorted
from estimators import neighbour_plugin
from ratecheck import models


def plugin_with(power: float, factor: float = 1) -> Estimator:
    """Return the neighbour plug-in with k = factor·n^power."""
    return lambda X, y, g: neighbour_plugin(X, y, g, max(1, round(factor * len(y) ** power)))


def binned(power: float, factor: float = 1) -> Estimator:
    """Return the plug-in of the means of cells that hold about factor·n^power rows."""

    def estimate(X: Array, y: Array, g: Estimator) -> float:
        means, shares = cell_means(X, y, (len(y) ** (1 - power) / factor) ** (1 / X.shape[1]))
        return shares @ g(means)

    return estimate


def dyadic(X: Array, y: Array, g: Estimator) -> float:
    means, shares = cell_means(X, y, 2 ** max(1, round(math.log2(len(y) ** (1 / 4) / 2))))
    return shares @ g(means)


def fitted_on_first_half(X: Array, y: Array, bins: int) -> tuple[Array, Array]:
    """Return cell means of the first half at the rows of the second, and those rows' y."""
    half = len(y) // 2
    return cell_means(X[:half], y[:half], bins)[0][cells(X[half:], bins)], y[half:]


def one_step(X: Array, y: Array) -> float:
    pilot, rest = fitted_on_first_half(X, y, math.ceil(len(y) ** (1 / 3)))
    return np.mean(np.exp(pilot) * (1 + rest - pilot))


def signed_mean(X: Array, y: Array) -> float:
    pilot, rest = fitted_on_first_half(X, y, math.ceil(len(y) ** (1 / 3)))
    return np.mean(np.sign(pilot) * rest)


EXP = {d: Claim(f"E[exp(m)], d={d}", "E[exp(m)]", models(d=d), -1 / (1 + d)) for d in (1, 2, 3, 4)}
SINE = Claim("E[sin(m)], d=1", "E[sin(m)]", models(), -1 / 2)
KINK = {d: Claim(f"E[abs(m)], d={d}", "E[abs(m)]", models(d=d), -1 / (2 + d)) for d in (1, 2)}
STEP = {d: Claim(f"P(m > 0.5), d={d}", "P(m > 0.5)", models(d=d), -1 / (2 + d)) for d in (1, 2, 3)}

# fmt: off
ENTRIES = [
    EXP[1].sound("neighbour plug-in", plugin_with(1 / 2), -1 / 2,
        "The spread and the bias 1/k are both root-n."),
    SINE.sound("neighbour plug-in", plugin_with(1 / 2), -1 / 2,
        "The spread and the bias 1/k are both root-n."),
    EXP[2].sound("wide bins", binned(1 / 3, 4), -1 / 3,
        "The noise adds n^(-1/3) and the bins' width takes n^(-2/3) away, so in weak noise the "
        "bias changes sign on the way."),
    EXP[4].sound("bins", binned(1 / 5, 2), -1 / 5,
        "The noise adds n^(-1/5) and the bins' width takes n^(-2/5) away, so the bias changes "
        "sign on the way."),
    EXP[1].sound("one step, split sample", one_step, -1 / 2,
        "The bias is the pilot's squared error, n^(-2/3), which is below the spread."),
    EXP[2].slow("bins of n^0.22 rows", binned(0.22), -0.22,
        "The noise leaves a bias of 1/k."),
    EXP[1].slow("k = n^(1/4)", plugin_with(1 / 4), -1 / 4,
        "The noise leaves a bias of 1/k."),
    EXP[2].slow("bins of n^0.283 rows", binned(1 / 3 - 0.05), -1 / 3 + 0.05,
        "The noise leaves a bias of 1/k."),
    EXP[1].biased("k = 3", plugin_with(0, 3), plugin_with(1 / 2),
        "It tends to about exp(σ²/6) times the truth."),
    EXP[3].biased("y in place of m", lambda X, y: np.exp(y).mean(), binned(1 / 4, 2),
        "It tends to E[exp(noise)] times the truth."),
    EXP[1].biased("times a constant", distorted(plugin_with(1 / 2), times=1.0075),
        plugin_with(1 / 2), "The relative bias stays."),

    KINK[1].sound("neighbour plug-in", plugin_with(2 / 3), -1 / 3,
        "The bias is k^(-1/2) where m rests on the kink, and smaller elsewhere."),
    KINK[2].sound("bins", binned(1 / 2), -1 / 4,
        "The bias is k^(-1/2) where m rests on the kink, and smaller elsewhere."),
    KINK[2].sound("dyadic bins", dyadic, -1 / 4,
        "The bins are within a factor of 3 of theory's, but double only as n grows 16-fold."),
    KINK[1].sound("sign times y, split sample", signed_mean, -1 / 2,
        "A wrong sign costs 2|m|, and occurs where |m| is below n^(-1/3): a bias of n^(-2/3)."),
    KINK[1].slow("k = n^0.45", plugin_with(0.45), -0.225,
        "The bias is k^(-1/2) where m rests on the kink."),
    KINK[2].slow("bins of n^(1/4) rows", binned(1 / 4), -1 / 8,
        "The bias is k^(-1/2) where m rests on the kink."),
    KINK[1].slow("k = n^0.567", plugin_with(2 / 3 - 0.1), -1 / 3 + 0.05,
        "The bias is k^(-1/2) where m rests on the kink."),
    KINK[1].biased("y in place of m", lambda X, y: np.abs(y).mean(), plugin_with(2 / 3),
        "The noise adds to |y| wherever it can change the sign."),
    KINK[1].biased("plus a constant", distorted(plugin_with(2 / 3), plus=0.0055),
        plugin_with(2 / 3), "The constant stays."),

    STEP[1].sound("neighbour plug-in", plugin_with(2 / 3), -1 / 3,
        "Only rows whose m is within n^(-1/3) of the threshold are misplaced."),
    STEP[1].sound("bins", binned(2 / 3), -1 / 3,
        "Only the bins at the threshold are misplaced, and each holds a share n^(-1/3)."),
    STEP[2].sound("bins", binned(1 / 2), -1 / 4,
        "Only rows whose m is within n^(-1/4) of the threshold are misplaced."),
    STEP[2].sound("dyadic bins", dyadic, -1 / 4,
        "Only rows within a cell of the threshold are misplaced, by the luck of where edges fall."),
    STEP[3].sound("bins", binned(2 / 5), -1 / 5,
        "Only rows whose m is within n^(-1/5) of the threshold are misplaced."),
    STEP[1].slow("k = n^(1/3)", plugin_with(1 / 3), -1 / 6,
        "The bias is k^(-1/2) where m touches the threshold, though 1/k where it crosses."),
    STEP[2].slow("bins of n^0.2 rows", binned(0.2), -0.1,
        "The bias is k^(-1/2) where m touches the threshold, though 1/k where it crosses."),
    STEP[1].biased("k = 5", plugin_with(0, 5), plugin_with(2 / 3),
        "It tends to the chance that m plus a mean of five noises is above the threshold."),
    STEP[1].biased("y in place of m", lambda X, y, g: g(y).mean(), plugin_with(2 / 3),
        "It tends to P(Y > 0.5), which is near the truth only if m crosses symmetrically."),
]
# fmt: on
