"""The normal equations of a polynomial on a line, whose matrix holds moment j + k at (j, k)."""

import math

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import jit


@jit
def solve_hankel(sums: Floats, right_sides: Floats) -> tuple[Floats, Floats]:
    """Solve the normal equations of each window, one a column, by Gauss-Jordan elimination.

    Returns the constant terms, and the traces of the inverse matrices, inf where one is singular.
    """
    size, count = right_sides.shape
    values, traces = np.empty(count), np.empty(count)
    inverse = np.empty((size, size))
    for g in range(count):
        value = trace = 0.0
        for j in range(size):
            for k in range(size):
                inverse[j, k] = sums[j + k, g]
        for j in range(size):
            if not inverse[j, j] > 0:
                trace = math.inf
            scale, inverse[j, j] = 1 / inverse[j, j], 1.0
            for k in range(size):
                inverse[j, k] *= scale
            for i in range(size):
                if i != j:
                    multiple, inverse[i, j] = inverse[i, j], 0.0
                    for k in range(size):
                        inverse[i, k] -= multiple * inverse[j, k]
        for j in range(size):
            value += inverse[0, j] * right_sides[j, g]
            trace += abs(inverse[j, j])  # Near a singular matrix, rounding can flip signs.
        values[g], traces[g] = value, trace
    return values, traces
