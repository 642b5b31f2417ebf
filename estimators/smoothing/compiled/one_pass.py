"""The quick way to fit one window on a line: a single pass that sums its moments.

It answers only when the normal equations are well conditioned, and leaves the rest to the
orthogonal fit. Checking that the sample is finite would take as long again as a pass of its
own, so it is part of this one.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from estimators._inputs import Floats
from estimators.compiled.jit import inner_jit, jit
from estimators.smoothing.compiled.hankel import solve_hankel
from estimators.smoothing.compiled.windows import GAUSSIAN_REACH

WORST_CONDITION = 1e5  # Rounding in the normal equations may be magnified this many times.
BATCH = 512  # Rows of the window that are weighed together, while they are in the cache.
EXP_SERIES = tuple(1 / math.factorial(j) for j in reversed(range(13)))


@jit
def quick_fit(
    x: Floats, y: Floats, x0: float, left: float, right: float, degree: int, a: int, b: int
) -> float:
    """Return the fit with the kernel (1 - |u|^a)^b, or with the Gaussian if a is 0.

    Returns NaN if the window is empty or ill-conditioned, or any row is not finite.
    """
    reach = 1.0 if a else GAUSSIAN_REACH
    low, high = -reach * left, reach * right
    u, response, weights = np.empty(BATCH + 64), np.empty(BATCH + 64), np.empty(BATCH + 64)
    sums, level, size, finite = np.zeros((2, 2 * degree + 1, 1)), math.nan, 0, True
    for start in range(0, len(x), 64):
        xs, ys, inside = x[start : start + 64], y[start : start + 64], np.uint64(0)
        for i in range(len(xs)):
            offset = xs[i] - x0
            inside |= np.uint64((low <= offset) & (offset <= high)) << np.uint64(i)
            finite &= abs(offset) + abs(ys[i]) < math.inf
        while inside:
            row, slot = trailing_zeros(inside), np.uint64(size)
            u[slot], response[slot] = xs[row], ys[row]
            inside &= inside - np.uint64(1)
            size += 1
        if size >= BATCH or (size and start + 64 >= len(x)):
            level = response[0] if math.isnan(level) else level
            for i in range(size):
                u[i] = (u[i] - x0) / (left if u[i] < x0 else right)
                response[i] -= level
            _weigh(u[:size], weights, a, b)
            if left != right:
                for i in range(size):
                    u[i] *= (left if u[i] < 0 else right) / max(left, right)
            _add_moments(u[:size], response, weights, sums)
            size = 0
    values, traces = solve_hankel(sums[0], sums[1, : degree + 1])
    # Counting 1e-3 for each row rules out windows in which the Gaussian's lost tail would matter.
    magnitude = max(sums[0, 0, 0], sums[0, -1, 0], 0.0 if a else 1e-3 * len(x))
    return level + values[0] if finite and magnitude * traces[0] < WORST_CONDITION else math.nan


@inner_jit("contract")
def _weigh(u: Floats, weights: Floats, a: int, b: int) -> None:
    """Fill in the weights by arithmetic alone, which runs on several rows at once."""
    if a == 0:
        for i in range(len(u)):
            exponent, root = u[i] * u[i] / -256, 0.0
            for coefficient in EXP_SERIES:
                root = root * exponent + coefficient
            weights[i] = root**128
        return
    for i in range(len(u)):
        weights[i] = 1.0
    for _ in range(b):
        for i in range(len(u)):
            size = abs(u[i])
            weights[i] *= 1 - size * (size if a > 1 else 1.0) * (size if a > 2 else 1.0)


@inner_jit("reassoc")
def _add_moments(t: Floats, y: Floats, power: Floats, sums: Floats) -> None:
    """Add Σw·t^p and Σw·y·t^p to sums[0] and sums[1]. `power` holds w, and is overwritten."""
    for p in range(sums.shape[1]):
        plain, weighted = 0.0, 0.0
        for i in range(len(t)):
            plain += power[i]
            weighted += power[i] * y[i]
            power[i] *= t[i]
        sums[0, p, 0] += plain
        sums[1, p, 0] += weighted
