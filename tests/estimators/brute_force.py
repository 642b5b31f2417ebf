"""The neighbour estimators by their definitions, in exact arithmetic, trying every tie-break."""

from fractions import Fraction
from itertools import combinations, groupby
from math import prod
from statistics import mean


def shells(X, point, leave_out=None):
    """Return the rows in groups of equal distance from the point, nearest first."""
    distances = {
        j: sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(row, point, strict=True))
        for j, row in enumerate(X)
        if j != leave_out
    }
    return [list(tied) for _, tied in groupby(sorted(distances, key=distances.get), distances.get)]


def choices(X, point, k, leave_out=None):
    """Return every set of k nearest rows. Random tie-breaking makes them equally likely."""
    sure = []
    for shell in shells(X, point, leave_out):
        if len(sure) + len(shell) >= k:
            return [[*sure, *rest] for rest in combinations(shell, k - len(sure))]
        sure += shell
    raise ValueError("k is too large")


def graph(X, k):
    n = len(X)
    return [
        [j for shell in shells(X, X[i], i) for j in sorted(shell, key=lambda j: (j - i) % n)][:k]
        for i in range(n)
    ]


def regression(X, y, point, k, leave_out=None):
    sets = choices(X, point, k, leave_out)
    return float(mean(sum(Fraction(y[j]) for j in rows) / k for rows in sets))


def means(X, y, k):
    return [regression(X, y, X[i], k, leave_out=i) for i in range(len(X))]


def moment(X, y, order):
    return mean(
        y[i] * mean(prod(y[j] for j in rows) for rows in choices(X, X[i], order - 1, i))
        for i in range(len(X))
    )


def residual_variance(X, y):
    return mean(
        mean((y[i] - y[j]) ** 2 / 2 for [j] in choices(X, X[i], 1, i)) for i in range(len(X))
    )
