"""Estimators of the whole curve, in L2 and in the largest error."""

from typing import Any

import numpy as np

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import (
    Array,
    distorted,
    knn,
    knn_with,
    on_first_rows,
    regressogram,
    rounded,
)
from benchmarks.zoo.tuning.points import local_linear, window_mean
from ratecheck import models, worst_case


def first_coordinate_only(X: Array, y: Array, x0: Array, n: float) -> Any:
    return regressogram(1 / 3)(X[:, :1], y, x0[:, 0], n)


def flat_at_the_edges(X: Array, y: Array, x0: Array, k: int) -> Any:
    return knn(X, y, np.clip(x0, 0.15, 0.85), k)


def _claim(norm: str, family: Any, d: int = 1, s: int = 1) -> Claim:
    label = f"{norm}, {family.__name__}(d={d}, s={s})"
    return Claim(label, norm, family(d=d, s=s), -s / (2 * s + d))


L2 = {d: _claim("L2", models, d) for d in (1, 2, 3, 4)}
SUP = _claim("sup", models)
SMOOTH_L2, SMOOTH_SUP = _claim("L2", models, s=2), _claim("sup", models, s=2)
WORST_L2 = {d: _claim("L2", worst_case, d) for d in (1, 2)}
WORST_SUP = _claim("sup", worst_case)

# fmt: off
ENTRIES = [
    L2[1].sound("nearest neighbours", knn, -1 / 3,
        "The spread is k^(-1/2), and the bias at most k/n."),
    L2[2].sound("regressogram on half the rows",
        on_first_rows(regressogram(1 / 4), factor=0.5), -1 / 4,
        "Bias and spread are both of the order of a cell's width; half the rows cost a constant."),
    L2[4].sound("regressogram", regressogram(1 / 6), -1 / 6,
        "Bias and spread are both of the order of a cell's width."),
    SMOOTH_L2.sound("local linear", local_linear, -2 / 5,
        "The bias is h² up to the edges, and the spread (nh)^(-1/2)."),
    WORST_L2[1].sound("nearest neighbours", knn, -1 / 3,
        "The spread is k^(-1/2), and the bias at most k/n on any Lipschitz function."),
    WORST_L2[2].sound("regressogram", regressogram(1 / 4), -1 / 4,
        "Bias and spread are both within a cell's width on any Lipschitz function."),
    SUP.sound("nearest neighbours", knn, -1 / 3,
        "The largest noise is (log n / k)^(1/2), which theory's k balances with the bias."),
    WORST_SUP.sound("window mean", window_mean, -1 / 3,
        "The largest noise is (log n / nh)^(1/2), which theory's h balances with the bias."),
    L2[1].slow("k = 30", knn_with(0, 30), 0,
        "The spread stays at σ/√30."),
    L2[1].slow("n^0.22 bins", regressogram(0.22), -0.22,
        "Wherever m has a slope, the bias is of the order of a bin's width."),
    L2[3].slow("n^0.28 bins a side", regressogram(0.28, 0.5), -0.08,
        "A cell holds n^0.16 rows, and the spread is one over their root."),
    WORST_L2[1].slow("k = n^0.8", knn_with(0.8, 0.5), -0.2,
        "That k suits two derivatives; on a sawtooth as wide as the window the bias is k/n."),
    WORST_L2[2].slow("n^0.4 bins a side", regressogram(0.4, 0.5), -0.1,
        "A cell holds n^0.2 rows, and the spread is one over their root."),
    SMOOTH_SUP.slow("degree 0", window_mean, -1 / 5,
        "At the edges of the design, the slope biases a mean by h."),
    WORST_SUP.slow("n^0.2 bins", regressogram(0.2), -0.2,
        "At the edge of a bin, the bias is half its width."),
    L2[1].slow("n^0.283 bins", regressogram(1 / 3 - 0.05), -1 / 3 + 0.05,
        "Wherever m has a slope, the bias is of the order of a bin's width."),
    L2[1].biased("plus a constant", distorted(knn, plus=0.04), knn,
        "The constant stays."),
    L2[1].biased("rounded to whole numbers", rounded(knn, 0), knn,
        "It tends to the rounded curve, which is off by about 0.29."),
    L2[2].biased("a coordinate ignored", first_coordinate_only, regressogram(1 / 4),
        "It tends to the mean of m given the first coordinate."),
    SUP.biased("flat at the edges", flat_at_the_edges, knn,
        "It misses all that m does within 0.15 of an edge."),
]
# fmt: on
