"""Fit a polynomial to the rows of one window.

The fit never forms the normal equations. It builds the polynomials that are orthonormal on the
window, each from an earlier one times a coordinate (Arnoldi's process). That is accurate at any
degree, and a polynomial that vanishes on every row shows which degree the window cannot support.
"""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.inner_product import dot
from estimators.compiled.jit import jit

# A polynomial is taken to vanish when orthogonalising leaves less than this share of its norm.
VANISHING = 1e-11


@jit
def fit(
    X: Floats,
    y: Floats,
    rows: Integers,
    weights: Floats,
    x0: Floats,
    terms: Integers,
    at_x0_only: bool,
) -> tuple[float, float, int]:
    """Fit the rows by weighted least squares, at the highest degree that they support.

    Returns the value at x0, NaN if no row has weight; its variance for unit noise, provided
    that the weights are equal; and the degree. With `at_x0_only`, a degree counts as supported
    if the rows fix the value at x0, as they do when they and x0 lie on one line in the plane.
    """
    size, d = len(rows), X.shape[1]
    heaviest, top = 0, 0.0
    for i in range(size):
        if weights[i] > top:
            heaviest, top = rows[i], weights[i]
    if top == 0:
        return math.nan, math.nan, -1

    # Measure from the heaviest row, so that no offset in X or y costs any digits.
    coordinates, target = np.empty((d, size)), np.empty(d)
    for axis in range(d if len(terms) > 1 else 0):
        origin, spread, column = X[heaviest, axis], 5e-324, coordinates[axis]
        for i in range(size):
            column[i] = X[np.uint64(rows[i]), axis] - origin if weights[i] > 0 else 0.0
            spread = max(spread, abs(column[i]))
        for i in range(size):
            column[i] /= spread
        target[axis] = (x0[axis] - origin) / spread
    basis, at_x0 = np.empty((min(len(terms), size + 1), size)), np.empty(len(terms))
    response, level, constant = np.empty(size), y[heaviest], basis[0]
    for i in range(size):
        constant[i] = math.sqrt(weights[i] / top)
    for i in range(size):
        response[i] = constant[i] * (y[np.uint64(rows[i])] - level)
    at_x0[0] = 1.0

    value, variance, complete = 0.0, 0.0, (math.nan, math.nan, -1)
    for j in range(len(basis)):
        parent, axis, degree = terms[j, 0], terms[j, 1], terms[j, 2]
        new = basis[j]
        if j > 0:
            factor, column = basis[parent], coordinates[axis]
            for i in range(size):
                new[i] = factor[i] * column[i]
            at_x0[j] = at_x0[parent] * target[axis]
        before = dot(new, new)
        for step in range(2 * j):  # The second sweep removes the rounding of the first.
            old = basis[step % j]
            overlap = dot(new, old)
            for i in range(size):
                new[i] -= overlap * old[i]
            at_x0[j] -= overlap * at_x0[step % j]
        after, negligible = dot(new, new), VANISHING**2 * before
        if after <= negligible and not (at_x0_only and at_x0[j] ** 2 <= negligible):
            break
        scale = 0.0 if after <= negligible else 1 / math.sqrt(after)
        for i in range(size):
            new[i] *= scale
        at_x0[j] *= scale
        value += dot(new, response) * at_x0[j]
        variance += at_x0[j] ** 2
        if j + 1 == len(terms) or terms[j + 1, 2] > degree:
            complete = (level + value, variance, degree)
    return complete
