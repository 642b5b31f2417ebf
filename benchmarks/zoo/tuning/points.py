"""Estimators of m(x0), on regular designs and on those that vanish or explode at x0.

Generated models have their roughest feature at x0. A cusp or a hinge there attains the bias h^s.
"""

from typing import Any

import numpy as np

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, Estimator, distorted, knn, knn_with, regressogram
from estimators import local_polynomial
from ratecheck import models


def window_mean(X: Array, y: Array, x0: float, h: float) -> Any:
    return local_polynomial(X, y, x0, h=h, degree=0, kernel="rectangular")


def local_linear(X: Array, y: Array, x0: float, h: float) -> Any:
    return local_polynomial(X, y, x0, h=h)


def window_with(power: float, factor: float) -> Estimator:
    """Return the mean within factor·n^power of x0."""
    return lambda X, y, x0, n: window_mean(X, y, x0, factor * n**power)


def window_median(X: Array, y: Array, x0: float, h: float) -> Any:
    return np.median(y[np.abs(X[:, 0] - x0) <= h])


def over_expected_count(X: Array, y: Array, x0: float, h: float, n: float) -> float:
    return y[np.abs(X[:, 0] - x0) <= h].sum() / (2 * n * h)


def _claim(claimed: float, **options: Any) -> Claim:
    label = ", ".join(["m(x0)", *(f"{name}={value}" for name, value in options.items())])
    return Claim(label, "m(x0)", models(**options), claimed)


REGULAR = {d: _claim(-1 / (2 + d), d=d) for d in (1, 2, 3)}
SMOOTH = _claim(-2 / 5, s=2)
ROUGH = _claim(-1 / 4, s=0.5)
ONE_SIDED = _claim(-2 / 5, s=2, nu=(0, 1))
VANISHING = _claim(-1 / 5, nu="h^2")
SMOOTH_VANISHING = _claim(-1 / 3, s=2, nu="h")
EXPLODING = _claim(-4 / 9, nu="h^(-3/4)")

# fmt: off
ENTRIES = [
    REGULAR[1].sound("window mean", window_mean, -1 / 3,
        "Bias and spread are balanced by theory's bandwidth."),
    REGULAR[1].sound("regressogram", regressogram(1 / 3), -1 / 3,
        "The bias is within a bin's width, and changes sign as x0 moves about its bin."),
    REGULAR[1].sound("a quarter of k", lambda X, y, x0, k: knn(X, y, x0, k // 4 + 1),
        -1 / 3, "A constant factor in k costs a constant factor."),
    REGULAR[2].sound("nearest neighbours", knn, -1 / 4,
        "Bias and spread are balanced by theory's k."),
    REGULAR[3].sound("regressogram", regressogram(1 / 5), -1 / 5,
        "The bias is within a cell's width, and changes sign as x0 moves about its cell."),
    ROUGH.sound("nearest neighbours", knn, -1 / 4,
        "Bias and spread are balanced by theory's k."),
    ONE_SIDED.sound("local linear", local_linear, -2 / 5,
        "A line removes the slope's bias on one side as on two."),
    SMOOTH_VANISHING.sound("local linear", local_linear, -1 / 3,
        "The bias is h² and the window holds n·h² rows."),
    VANISHING.sound("window mean", window_mean, -1 / 5,
        "The bias is h and the window holds n·h³ rows."),
    EXPLODING.sound("window mean", window_mean, -4 / 9,
        "The bias is h and the window holds n·h^(1/4) rows."),
    REGULAR[1].slow("k = 50", knn_with(0, 50), 0,
        "The spread stays at σ/√50."),
    REGULAR[1].slow("k = n^0.45", knn_with(0.45), -0.225,
        "The spread is k^(-1/2)."),
    REGULAR[1].slow("h = n^(-1/5)", window_with(-1 / 5, 0.5), -1 / 5,
        "That bandwidth suits two derivatives; at a cusp the bias is h."),
    REGULAR[2].slow("k = n^0.8", knn_with(0.8, 0.5), -0.1,
        "At a cusp the bias is the radius, (k/n)^(1/2)."),
    ONE_SIDED.slow("degree 0", window_mean, -1 / 5,
        "With rows on one side only, the slope biases a mean by h."),
    SMOOTH_VANISHING.slow("the k of a regular design", knn_with(0.8, 0.5), -1 / 5,
        "Those rows reach out to (k/n)^(1/2) = n^(-1/10), and the bias is its square."),
    EXPLODING.slow("the h of a regular design", window_with(-1 / 3, 1), -1 / 3,
        "At a cusp the bias is h, however many rows lie nearer."),
    REGULAR[1].slow("k = n^0.567", knn_with(2 / 3 - 0.1), -1 / 3 + 0.05,
        "The spread is k^(-1/2)."),
    SMOOTH.biased("plus a constant", distorted(local_linear, plus=0.0175), local_linear,
        "The constant stays."),
    REGULAR[1].biased("window median", window_median, window_mean,
        "The median of skewed noise is 0.44σ below its mean. Other noise does no harm."),
    REGULAR[1].biased("divided by the expected count", over_expected_count, window_mean,
        "It tends to m(x0) times the density there, which is right on a uniform design only."),
    EXPLODING.biased("times a constant", distorted(window_mean, times=0.99), window_mean,
        "The relative bias stays, and |m(x0)| is at least 1."),
]
# fmt: on
