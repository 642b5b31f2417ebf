"""Estimators of m(x0), on regular designs and on those that vanish or explode at x0.

Two in five generated models have a cusp or a hinge at x0, where a symmetric window is biased by
h^s. All of them slope there.
"""

import math
from typing import Any

import numpy as np

from benchmarks.zoo.entries import Claim
from benchmarks.zoo.parts import Array, Estimator, distorted
from benchmarks.zoo.tuning.more.parts import claim
from estimators import local_polynomial


def distances(X: Array, x0: Any) -> Array:
    """Return each row's distance from x0 in the maximum norm."""
    return np.max([np.abs(X[:, j] - centre) for j, centre in enumerate(np.ravel(x0))], axis=0)


def triangular_mean(away: Array, y: Array, h: float) -> float:
    """Weight the rows within h by a triangle. An empty window takes the nearest row."""
    inside = np.flatnonzero(away < h)
    return np.average(y[inside], weights=1 - away[inside] / h) if len(inside) else y[away.argmin()]


def kernel(X: Array, y: Array, x0: Any, h: float) -> float:
    return triangular_mean(distances(X, x0), y, h)


def kernel_with(power: float, factor: float = 1) -> Estimator:
    """Return the kernel mean with h = factor·n^power."""
    return lambda X, y, x0, n: kernel(X, y, x0, factor * n**power)


def weighted_neighbours(X: Array, y: Array, x0: Any, k: int) -> float:
    """Weight the k nearest rows by a line that falls with their rank."""
    away, k = distances(X, x0), min(k, len(y))
    nearest = np.argpartition(away, k - 1)[:k]
    return np.average(y[nearest[np.argsort(away[nearest])]], weights=np.arange(k, 0, -1))


def neighbours_with(power: float, factor: float = 1) -> Estimator:
    """Return the weighted neighbours with k = factor·n^power."""
    return lambda X, y, x0, n: weighted_neighbours(X, y, x0, math.ceil(factor * n**power))


def trailing_mean(X: Array, y: Array, x0: float, h: float) -> float:
    return triangular_mean(np.where(X[:, 0] <= x0, x0 - X[:, 0], np.inf), y, h)


def gasser_mueller(X: Array, y: Array, x0: float, h: float) -> float:
    """Weight each row by the Epanechnikov kernel's mass on the stretch nearest to it."""
    offsets = (X[:, 0] - x0) / h
    inside = np.flatnonzero(np.abs(offsets) <= max(1, np.abs(offsets).min()))
    inside = inside[np.argsort(offsets[inside])]
    edges = np.concatenate([[-1], (offsets[inside[1:]] + offsets[inside[:-1]]) / 2, [1]])
    return np.diff(edges * (3 - edges**2) / 4) @ y[inside]


def dyadic_cell(X: Array, y: Array, x0: Array, n: float) -> float:
    """Return the mean of the dyadic square around x0, or of all rows if it is empty."""
    bins = 2 ** round(math.log2(n) / 4)
    inside = distances(X, (np.floor(x0 * bins) + 0.5) / bins) <= 0.5 / bins
    return y[inside].mean() if inside.any() else y.mean()


def local_quadratic(X: Array, y: Array, x0: float, h: float) -> Any:
    return local_polynomial(X, y, x0, h=h, degree=2, kernel="tricube")


def _claim(claimed: float, **options: Any) -> Claim:
    return claim("m(x0)", claimed, **options)


REGULAR = {d: _claim(-1 / (2 + d), d=d) for d in (1, 2, 3, 4)}
ROUGH, SMOOTH, SMOOTHER = (_claim(-s / (2 * s + 1), s=s) for s in (0.5, 2, 3))
VANISHING = {power: _claim(-1 / (3 + power), nu=f"h^{power}") for power in (1, 2)}
EXPLODING = _claim(-2 / 5, nu="h^(-1/2)")
LOPSIDED = _claim(-2 / 5, nu=("h", "h^(-1/2)"))
EXPLODING_EDGE = _claim(-4 / 9, s=2, nu=(0, "h^(-1/2)"))

# fmt: off
ENTRIES = [
    REGULAR[1].sound("trailing mean", trailing_mean, -1 / 3,
        "One side of the window has half the rows and a bias of h: a constant factor."),
    REGULAR[2].sound("dyadic cell", dyadic_cell, -1 / 4,
        "The cell's side stays within a factor √2 of n^(-1/4). The bias changes sign as x0 moves "
        "about its cell."),
    REGULAR[4].sound("pyramid kernel", kernel_with(-1 / 6, 0.8), -1 / 6,
        "The bias is at most h, and the spread is (n·h⁴)^(-1/2)."),
    SMOOTH.sound("Gasser-Müller", gasser_mueller, -2 / 5,
        "The bias is h² on any design, and random spacings raise the variance by only a half."),
    SMOOTHER.sound("local quadratic", local_quadratic, -3 / 7,
        "The bias is at most h³, and the spread is (nh)^(-1/2)."),
    VANISHING[1].sound("rank-weighted neighbours", weighted_neighbours, -1 / 4,
        "Theory's k = n^(1/2) rows reach out to n^(-1/4), which is also their spread."),
    LOPSIDED.sound("triangular kernel", kernel, -2 / 5,
        "The bias is h, and the denser side puts n·h^(1/2) rows in the window."),
    REGULAR[1].slow("h = n^(-0.55)", kernel_with(-0.55, 2), -0.225,
        "The window holds n^0.45 rows, and the spread is one over their root."),
    REGULAR[2].slow("25 weighted neighbours", neighbours_with(0, 25), 0,
        "The spread stays at about σ/√19."),
    REGULAR[3].slow("h = n^(-0.27)", kernel_with(-0.27), -0.095,
        "The window holds n^0.19 rows, and the spread is one over their root."),
    ROUGH.slow("h = n^(-0.3)", kernel_with(-0.3), -0.15,
        "At a cusp the bias is the root of h."),
    EXPLODING_EDGE.slow("kernel mean at an edge", kernel_with(-2 / 9), -2 / 9,
        "With rows on one side only, the slope biases a mean by h = n^(-2/9)."),
    VANISHING[2].slow("h = n^(-1/3)", kernel_with(-1 / 3, 3), 0,
        "That bandwidth suits a regular design; here it holds 27 rows at every n."),
    EXPLODING.slow("k = n^0.6", neighbours_with(0.6), -0.3,
        "The spread is k^(-1/2), and the bias only (k/n)²."),
    REGULAR[2].slow("h = n^(-0.3)", kernel_with(-0.3, 0.5), -0.2,
        "The window holds n^0.4 rows, and the spread is one over their root."),
    VANISHING[1].slow("k = n^0.4", neighbours_with(0.4, 0.5), -0.2,
        "The spread is k^(-1/2), and the bias at most (k/n)^(1/2) = n^(-0.3)."),
    REGULAR[1].slow("h = n^(-0.283)", kernel_with(-1 / 3 + 0.05, 2), -1 / 3 + 0.05,
        "At a cusp the bias is h."),
    REGULAR[1].biased("x0 cut to one decimal",
        lambda X, y, x0, h: kernel(X, y, math.floor(10 * x0) / 10, h), kernel,
        "It tends to m at a point up to 0.1 to the left."),
    VANISHING[1].biased("an offset", distorted(kernel, plus=-0.28), kernel,
        "The offset stays."),
    REGULAR[3].biased("shrunk by a fixed share", distorted(kernel_with(-1 / 5), times=0.91),
        kernel_with(-1 / 5), "The relative bias stays, and |m(x0)| is at least 1."),
]
# fmt: on
