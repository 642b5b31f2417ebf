"""Estimators of E[g(m)] for a smooth g, a kink and a threshold.

Half of the generated models rest on a kink, and half touch a threshold from below. There the noise
of a mean of k rows leaves a bias of k^(-1/2). For a smooth g it leaves 1/k.
"""

import math

import numpy as np

from benchmarks.zoo.parts import Array, Estimator, cell_means, cells, distorted
from benchmarks.zoo.tuning.more.parts import (
    block_means,
    claim,
    in_order,
    running_means,
    shifted_histograms,
)


def blocks(power: float, factor: float = 1) -> Estimator:
    """Return the plug-in of the means of runs of factor·n^power rows."""

    def estimate(X: Array, y: Array, g: Estimator) -> float:
        means, shares = block_means(in_order(X, y), factor * len(y) ** power)
        return shares @ g(means)

    return estimate


def jackknifed(X: Array, y: Array, g: Estimator) -> float:
    ordered, k = in_order(X, y), round(len(y) ** (1 / 3))
    fits = block_means(ordered, 2 * k), block_means(ordered, k)
    whole, halved = (shares @ g(means) for means, shares in fits)
    return 2 * whole - halved


def cross_fitted_cosine(X: Array, y: Array) -> float:
    bins = round(len(y) ** (1 / 6))
    folds, pilot = (slice(0, None, 2), slice(1, None, 2)), np.empty(len(y))
    for train, test in (folds, folds[::-1]):
        pilot[test] = cell_means(X[train], y[train], bins)[0][cells(X[test], bins)]
    return float(np.mean(np.cos(pilot) - np.sin(pilot) * (y - pilot)))


def logarithmic_blocks(X: Array, y: Array, g: Estimator) -> float:
    return blocks(0, math.log(len(y)) / 2)(X, y, g)


def running_fit(X: Array, y: Array) -> Array:
    return running_means(in_order(X, y), len(y) ** (2 / 3))


def running_plugin(X: Array, y: Array, g: Estimator) -> float:
    return float(np.mean(g(running_fit(X, y))))


def softened_kink(X: Array, y: Array) -> float:
    return np.mean(np.sqrt(running_fit(X, y) ** 2 + (y.std() * len(y) ** (-1 / 6)) ** 2))


def softened_step(X: Array, y: Array) -> float:
    fit = running_fit(X, y)
    return np.mean(1 + np.tanh((fit - 0.5) / (2 * fit.std() * len(y) ** -0.2))) / 2


def split_plugin(X: Array, y: Array, g: Estimator) -> float:
    half = len(y) // 2
    return float(np.mean(g(shifted_histograms(X[:half], y[:half], X[half:], half ** (-1 / 4)))))


def with_safety_margin(X: Array, y: Array, g: Estimator) -> float:
    fit = shifted_histograms(X, y, X, len(y) ** (-1 / 4))
    return float(np.mean(g(fit - fit.std() * len(y) ** (-1 / 8) / 2)))


def share_of_a_grid(X: Array, y: Array, g: Estimator) -> float:
    return float(
        np.mean(g(shifted_histograms(X, y, (np.arange(4096) + 0.5) / 4096, len(y) ** (-1 / 3))))
    )


EXP = {d: claim("E[exp(m)]", -1 / (1 + d), d=d) for d in (1, 3)}
LOG = claim("E[log(m)]", -1 / 3, d=2)
COSINE = {d: claim("E[cos(m)]", -1 / (1 + d), d=d) for d in (2, 4)}
KINK = {d: claim("E[abs(m)]", -1 / (2 + d), d=d) for d in (1, 2, 3)}
POSITIVE_PART = {d: claim("E[max(m, 0)]", -1 / (2 + d), d=d) for d in (2, 3)}
STEP = {d: claim("P(m > 0.5)", -1 / (2 + d), d=d) for d in (1, 2, 4)}

# fmt: off
ENTRIES = [
    EXP[1].sound("jackknifed blocks", jackknifed, -1 / 2,
        "Halving the blocks cancels the bias 1/k, and leaves 1/k² = n^(-2/3) below the spread."),
    EXP[3].sound("blocks on the Z curve", blocks(1 / 4), -1 / 4,
        "The noise adds n^(-1/4) and the blocks' width takes n^(-1/2) away, so in weak noise the "
        "bias changes sign on the way."),
    COSINE[4].sound("one step, cross-fitted", cross_fitted_cosine, -1 / 3,
        "The bias is of the order of the pilot's squared error, n^(-2/6)."),
    EXP[1].slow("blocks of n^0.375 rows", blocks(0.375, 0.25), -0.375,
        "The noise leaves a bias of 1/k."),
    LOG.slow("blocks of log n rows", logarithmic_blocks, 0,
        "The bias 1/k falls only as 1/log n."),
    COSINE[2].biased("blocks of five rows", blocks(0, 5), blocks(1 / 3, 2),
        "It tends to about exp(-σ²/10) times the truth."),

    KINK[1].sound("running mean", running_plugin, -1 / 3,
        "The bias is k^(-1/2) where m rests on the kink, and smaller elsewhere."),
    POSITIVE_PART[3].sound("blocks on the Z curve", blocks(2 / 5), -1 / 5,
        "The bias is k^(-1/2) where m rests on the kink, and smaller elsewhere."),
    KINK[3].slow("blocks of n^0.2 rows", blocks(0.2, 2), -0.1,
        "The bias is k^(-1/2) where m rests on the kink."),
    KINK[1].slow("kink softened by n^(-1/6)", softened_kink, -1 / 6,
        "Where m rests on the kink, the bias is the whole softening."),
    KINK[2].slow("blocks of n^0.4 rows", blocks(0.4), -0.2,
        "The bias is k^(-1/2) where m rests on the kink."),
    POSITIVE_PART[2].biased("an offset", distorted(blocks(1 / 2), plus=0.022), blocks(1 / 2),
        "The offset stays."),

    STEP[2].sound("shifted histograms, split sample", split_plugin, -1 / 4,
        "Only rows whose m is within n^(-1/4) of the threshold are misplaced."),
    STEP[4].sound("blocks on the Z curve", blocks(1 / 3), -1 / 6,
        "Only rows whose m is within n^(-1/6) of the threshold are misplaced."),
    STEP[1].slow("step softened by n^(-0.2)", softened_step, -0.2,
        "Where m touches the threshold, rows within the softening count in part, and none on the "
        "other side make up for them."),
    STEP[2].slow("a safety margin of n^(-1/8)", with_safety_margin, -1 / 8,
        "Where m crosses the threshold, the rows within the margin are lost."),
    STEP[1].biased("share of a grid", share_of_a_grid, running_plugin,
        "It tends to the length of the set, which is its probability on a uniform design only."),
    STEP[1].biased("fit rounded to one decimal",
        lambda X, y, g: np.mean(g(running_fit(X, y).round(1))), running_plugin,
        "It tends to P(m > 0.55), which is too small wherever m crosses the threshold."),
]
# fmt: on
