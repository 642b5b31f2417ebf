"""The loops that turn columns into coordinates. Equal rows always stay exactly equal."""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.inner_product import dot
from estimators.compiled.jit import jit, unsigned
from estimators.functionals.compiled.cholesky import factorise

TAIL = 0.05  # The share of a column, at each end, that may be outliers.


@jit
def standardise(ascending: Floats, orders: Integers) -> tuple[Floats, Floats, Integers]:
    """Scale each sorted column, in place, to lie within ±1.

    Return those columns with shape (n, d) in the rows' order, their spreads, and their numbers of
    distinct values. `orders[0]` becomes the rows' order, and the orders are renumbered to suit.
    """
    d, n = ascending.shape
    X, spreads, levels = np.empty((n, d)), np.empty(d), np.empty(d, np.int64)
    places = np.empty(n, np.int64)
    for i in range(n):
        places[unsigned(orders[0, i])] = i
    for j in range(d):
        x, order = ascending[j], orders[j]
        exponent = math.frexp(x[n - 1] if x[n - 1] > -x[0] else x[0])[1]
        # Powers of two round nothing. It takes two to reach from the least float to 1.
        half, rest = 2.0 ** -(exponent // 2), 2.0 ** (exponent // 2 - exponent)
        median, total, squares, count = x[n // 2] * half * rest, 0.0, 0.0, 0
        before = np.inf
        for i in range(n):
            x[i] = value = x[i] * half * rest
            order[i] = places[unsigned(order[i])]
            X[unsigned(order[i]), j] = value
            total, squares = total + (value - median), squares + (value - median) ** 2
            count, before = count + (value != before), value
        # Outliers can swell a standard deviation until the rest of the column seems constant.
        deviation = math.sqrt((squares - total * total / n) / n)
        middle = (x[n - 1 - int(TAIL * n)] - x[int(TAIL * n)]) / 2
        spreads[j], levels[j] = middle if 0 < middle < deviation else deviation, count
    return X, spreads, levels


@jit
def normal_scores(ascending: Floats, orders: Integers) -> tuple[Floats, Floats]:
    """Return the rows' normal scores with variance 1, and their correlations with the columns."""
    d, n = ascending.shape
    quantiles, powers = np.empty(n), np.empty(n)
    for i in range(n):
        powers[i] = math.sqrt(math.sqrt(math.sqrt((i + 0.5) / n)))
    for i in range(n):  # Tukey's lambda distribution at 1/8 is all but normal.
        quantiles[i] = powers[i] - powers[n - 1 - i]
    scores, correlations, column = np.empty((n, d)), np.ones(d), np.empty(n)
    for j in range(d):
        x, start, total = ascending[j], 0, 0.0
        squares, products, x_total, x_squares = 0.0, 0.0, 0.0, 0.0
        for i in range(n):  # Tied rows share their mean score, so the mean of all stays 0.
            offset = x[i] - x[n // 2]
            total, x_total, x_squares = (
                total + quantiles[i],
                x_total + offset,
                x_squares + offset**2,
            )
            if i + 1 == n or x[i + 1] != x[i]:
                score = total / (i + 1 - start)
                column[start : i + 1] = score
                squares, products = squares + score * total, products + offset * total
                start, total = i + 1, 0.0
        scale = 0.0
        if x[0] < x[n - 1]:
            scale = math.sqrt(n / squares)
            correlations[j] = products / math.sqrt(squares * (x_squares - x_total**2 / n))
        for i in range(n):
            scores[unsigned(orders[j, i]), j] = scale * column[i]
    return scores, correlations


@jit
def on_one_scale(X: Floats, ascending: Floats, spreads: Floats) -> Floats:
    """Give each column a median of 0 and a spread of 1."""
    result = np.empty(X.shape)
    for j in range(X.shape[1]):
        # With 20 bits in the scale, whole numbers are not rounded, so they keep their ties.
        mantissa, exponent = math.frexp(1 / spreads[j] if spreads[j] else 0.0)
        scale, median = (
            math.ldexp(np.rint(mantissa * 2**20), exponent - 20),
            ascending[j, len(X) // 2],
        )
        for i in range(len(X)):
            result[i, j] = (X[i, j] - median) * scale
    return result


@jit
def separate_levels(ascending: Floats, order: Integers, coordinate: Floats) -> None:
    """Set a column's adjacent levels 2 apart, as a balanced indicator's are at a spread of 1."""
    level = 0.0
    for i in range(len(order)):
        level += 2.0 if i and ascending[i] > ascending[i - 1] else 0.0
        coordinate[order[i]] = level


@jit
def whiten(X: Floats, tolerance: float) -> Floats:
    """Replace each column by its residual on the earlier ones, with variance 1.

    Exact relations, as among dummy variables, are dropped. If every other residual keeps at
    least `tolerance` of its column's variance, there is little to gain, and no column is returned.
    """
    n, d = X.shape
    columns, factor, variances = np.empty((d, n)), np.empty((d, d)), np.empty(d)
    for j in range(d):
        total = 0.0
        for i in range(n):
            total += X[i, j]
        for i in range(n):
            columns[j, i] = X[i, j] - total / n
        for k in range(j + 1):
            factor[j, k] = dot(columns[j], columns[k]) / n
        variances[j] = factor[j, j]
    rank, correlated = factorise(factor, np.empty(d, np.int64)), False
    for j in range(d):
        correlated |= variances[j] * factor[j, j] ** 2 * tolerance > 1
    result, kept = np.empty((n, rank if correlated else 0)), 0
    for j in range(d if correlated else 0):
        for k in range(j):
            slope, column, earlier = factor[j, k], columns[j], columns[k]
            for i in range(n):
                column[i] -= slope * earlier[i]
        for i in range(n):
            columns[j, i] *= factor[j, j]
        if factor[j, j]:
            for i in range(n):
                result[i, kept] = columns[j, i]
            kept += 1
    return result
