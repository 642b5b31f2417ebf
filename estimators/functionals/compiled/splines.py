"""Least squares on a sum of linear splines, one for each column.

A spline is a combination of hat functions, one at each knot. A row lies between two knots of each
column, so it is described by the left hat's number and by its `share` of the way to the next.
With a knot at every value of a column, the hats are that column's dummy variables.
"""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, jit, unsigned
from estimators.functionals.compiled.cholesky import back_substitute, factorise, forward_substitute
from estimators.neighbours.compiled.sites import Indices

ROUNDING = 1e-20  # y spans 1, so a smaller mean square is only rounding.
RARE = 4  # A category with up to this many rows.


@jit
def fit_splines(
    ascending: Floats, orders: Integers, pieces: Integers, y: Floats
) -> tuple[Floats, Floats, int]:
    """Return the residuals of y, a probe, and the number of coefficients.

    Column j has `pieces[j]` pieces, or a knot at every value if that is n. The probe is the sum of
    an orthonormal basis of the splines, with random signs: it stands for their fit to unit noise.
    """
    d, n = ascending.shape
    hats, shares, size = np.empty((n, d), np.uint32), np.empty((n, d)), 0
    done = 0
    for categorical in (True, False):  # Dummies first: their block of the matrix is diagonal.
        for j in range(d):
            if (pieces[j] == n) == categorical:
                places = hats[:, done], shares[:, done]
                size = _locate(ascending[j], orders[j], pieces[j], size, *places)
                done += 1

    gram, fit, probe = np.zeros((size, size)), np.zeros(size), np.empty(size)
    for j in range(d):
        for i in range(n):
            fit[hats[i, j]] += (1 - shares[i, j]) * y[i]
            fit[hats[i, j] + 1] += shares[i, j] * y[i]
            _add_products(hats[i], shares[i], j, gram)
    rank = factorise(gram, np.empty(size, np.int64))
    state = 1
    for a in range(size):
        state = state * 48271 % 2147483647  # Lehmer's generator: the signs never change.
        probe[a] = 1.0 if state & 1024 else -1.0
    forward_substitute(gram, fit)
    back_substitute(gram, fit)
    back_substitute(gram, probe)

    residuals, probed = y.copy(), np.zeros(n)
    for i in range(n):
        for j in range(d):
            hat, share = hats[i, j], shares[i, j]
            residuals[i] -= fit[hat] + share * (fit[hat + 1] - fit[hat])
            probed[i] += probe[hat] + share * (probe[hat + 1] - probe[hat])
    return residuals, probed, rank


@jit
def compare_groups(
    x: Floats, order: Integers, residuals: Floats, size: int, pieces: int
) -> tuple[float, float]:
    """Cut a sorted column into groups of at least `size` rows, keeping equal ones together.

    Return the z-score of the products of distinct residuals within a group, which have mean 0
    unless the groups differ. Unlike an F ratio, it is not misled by a few noisy rows that are
    alone at their levels. Also return the mean square within the groups.
    """
    n, groups, replicated, products, variance, within = len(x), 0, 0, 0.0, 0.0, 0.0
    count, total, squares, pairs = 0, 0.0, 0.0, 0.0
    for i in range(n):
        r = residuals[unsigned(order[i])]
        count, total, squares, pairs = (
            count + 1,
            total + r,
            squares + r * r,
            pairs + squares * r * r,
        )
        if i + 1 == n or (count >= size and x[i + 1] != x[i]):
            products += (total * total - squares) / count
            variance += 4 * pairs / count**2
            within += squares - total * total / count
            groups, replicated = groups + 1, replicated + (count > 1)
            count, total, squares, pairs = 0, 0.0, 0.0, 0.0
    if within < ROUNDING * n and products < ROUNDING * n:
        return 0.0, 0.0
    # Each piece of the column's spline has taken about one mean square out of the products.
    within, fitted = within / (n - groups), pieces * (n - groups) / n
    products += within * (fitted if fitted < replicated else replicated)
    if size > 1:  # A misfit in a few stretches swells its own variance, and would hide behind it.
        variance = 2 * replicated * (within if within > ROUNDING else ROUNDING) ** 2
    return products / math.sqrt(variance), within


@jit
def rare_excess(x: Floats, order: Integers, residuals: Floats) -> float:
    """Return how much more noise, per row, the fit of a categorical column took than is supposed.

    Each level takes one row's worth, which is supposed to be the mean square of all residuals.
    For rare levels, those of them that have several rows are a better guide.
    """
    n, count, squares, levels, everywhere = len(x), 0, 0.0, 0, 0.0
    rare_levels, rare_df, rare_squares = 0, 0, 0.0
    for i in range(n):
        count, squares = count + 1, squares + residuals[order[i]] ** 2
        if i + 1 == n or x[i + 1] != x[i]:
            if count <= RARE:
                rare_levels, rare_df = rare_levels + 1, rare_df + count - 1
                rare_squares += squares
            levels, everywhere, count, squares = levels + 1, everywhere + squares, 0, 0.0
    if not rare_df:
        return 0.0
    return rare_levels / n * (rare_squares / rare_df - everywhere / (n - levels))


@inlined
def _locate(
    x: Floats, order: Integers, pieces: int, hat: int, hats: Indices, shares: Floats
) -> int:
    """Place a sorted column's rows between its knots, and return the next free hat number."""
    n, start, piece = len(x), 0, 0
    while x[start] < x[n - 1] and piece < pieces:
        piece += 1
        # Knots crowd towards the ends, as Chebyshev's do: the tails have most room to bend.
        stop = piece if pieces == n else int(n * math.sin(math.pi / 2 * piece / pieces) ** 2)
        stop = stop if stop < n else n - 1
        if x[stop] > x[start]:
            low, width = x[start], x[stop] - x[start]
            for i in range(start, stop):
                row = unsigned(order[unsigned(i)])
                hats[row], shares[row] = hat, (x[unsigned(i)] - low) / width
            start, hat = stop, hat + 1
    for i in range(start, n):
        hats[order[i]], shares[order[i]] = hat, 0.0
    return hat + 2


@inlined
def _add_products(hats: Indices, shares: Floats, j: int, gram: Floats) -> None:
    """Add one row's products of its hats in column j with those in columns up to j."""
    left, right, s = gram[hats[j]], gram[unsigned(hats[j] + 1)], shares[j]
    for k in range(j + 1):
        hat, after, t = hats[k], unsigned(hats[k] + 1), shares[k]
        left[hat] += (1 - s) * (1 - t)
        left[after] += (1 - s) * t
        right[hat] += s * (1 - t)
        right[after] += s * t
