"""Estimators built on each row's nearest neighbours in Euclidean distance.

A row is never its own neighbour. A mean or product over neighbours is averaged over all ways of
breaking distance ties, so no estimate depends on the order of the rows.
"""

from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import (
    Floats,
    Integers,
    Vectorised,
    apply_vectorised,
    as_integer,
    as_response,
)
from estimators._origin import centred_design, centred_design_and_points


def nearest_neighbours(X: ArrayLike, k: int = 1) -> Integers:
    """Return the indices of each row's k nearest other rows, nearest first, with shape (n, k).

    Among rows j at the same distance, row i takes the smallest (j - i) mod n first. Duplicates
    then choose each other in a ring, and no row collects all their votes.

    Parameters
    ----------
    X : array_like of shape (n, d) or (n,)
        The design. Distances are Euclidean, and columns are not standardised.
    k : int
        The number of neighbours, below n.

    Returns
    -------
    ndarray of shape (n, k)
        Row indices.

    Examples
    --------
    >>> nearest_neighbours([0, 1, 3, 7]).ravel()
    array([1, 0, 1, 2])
    >>> nearest_neighbours([5, 5, 5]).ravel()
    array([1, 2, 0])
    """
    X = centred_design(X)
    k = _as_neighbour_count(k, len(X))
    return _compiled().index_graph(_compiled().arrange(X), k)


def in_degrees(X: ArrayLike, k: int = 1) -> Integers:
    """Return how often each row is among the k nearest neighbours of the others.

    Parameters
    ----------
    X, k
        As in `nearest_neighbours`.

    Returns
    -------
    ndarray of shape (n,)
        Counts, which sum to n·k.

    Examples
    --------
    >>> in_degrees([0, 1, 3, 7])
    array([1, 2, 1, 0])
    """
    graph = nearest_neighbours(X, k)
    return np.bincount(graph.ravel(), minlength=len(graph))


def neighbour_means(X: ArrayLike, y: ArrayLike, k: int) -> Floats:
    """Return the leave-one-out k-nearest-neighbour regression at every row.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the n responses.
    k : int
        The number of neighbours, below n.

    Returns
    -------
    ndarray of shape (n,)
        The mean of y over each row's neighbours, averaged over all ways of breaking ties.

    Examples
    --------
    The middle row has two nearest neighbours, which share the one place.

    >>> neighbour_means([0, 1, 2], [2, 3, 10], k=1)
    array([3., 6., 3.])
    """
    X, y = _as_sample(X, y)
    k = _as_neighbour_count(k, len(X))
    return _compiled().leave_one_out_means(_compiled().arrange(X), y, k)


def neighbour_regression(X: ArrayLike, y: ArrayLike, x0: ArrayLike, k: int) -> float | Floats:
    """Return the mean of y over the k rows nearest to x0.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the n responses.
    x0 : array_like
        One point: a number if d = 1, and otherwise of shape (d,). Or G points, of shape (G, d), or
        (G,) if d = 1.
    k : int
        The number of neighbours, at most n.

    Returns
    -------
    float or ndarray
        A number for one point, and an array for several.

    Examples
    --------
    >>> neighbour_regression([0, 1, 3, 7], [1, 2, 3, 4], x0=2.5, k=2)
    2.5
    >>> neighbour_regression([[0, 0], [1, 0], [0, 3]], [1, 2, 6], x0=[[0, 2], [1, 1]], k=1)
    array([6., 2.])
    """
    X, points = centred_design_and_points(X, x0)
    n, d = X.shape
    y, k = as_response(y, n), as_integer(k, "k", least=1)
    if k > n:
        raise ValueError(f"k must be at most the number of rows, got k = {k} and n = {n}")
    means = _compiled().means_at(X, y, points.reshape(-1, d), k)
    return float(means[0]) if points.ndim == 1 else means


def neighbour_moment(X: ArrayLike, y: ArrayLike, order: int = 2) -> float:
    """Estimate E[m(X)^order] by the mean product of y at a row and its order - 1 nearest.

    The factors have independent noise and nearly the same m, so the noise adds no bias.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the n responses.
    order : int
        The power of m, at most n.

    Returns
    -------
    float
        The estimate.

    References
    ----------
    Y.-C. Chen (2026). Fast rate of a nearest neighbor estimate for a global parameter.

    Examples
    --------
    >>> neighbour_moment([0, 1, 3, 7], [1, 2, 3, 4])
    5.5
    """
    X, y = _as_sample(X, y)
    order = as_integer(order, "order", least=1)
    if order > len(X):
        raise ValueError(
            f"order must be at most the number of rows, got order = {order} and n = {len(X)}"
        )
    if order == 1:
        return _compiled().mean(y)
    return _compiled().mean_product(_compiled().arrange(X), y, order)


def neighbour_plugin(X: ArrayLike, y: ArrayLike, g: Vectorised, k: int) -> float:
    """Estimate E[g(m(X))] by the mean of g at the `neighbour_means`.

    Parameters
    ----------
    X, y, k
        As in `neighbour_means`.
    g : callable
        A vectorised function.

    Returns
    -------
    float
        The estimate.

    References
    ----------
    Y.-C. Chen (2026). Fast rate of a nearest neighbor estimate for a global parameter.

    Examples
    --------
    >>> neighbour_plugin([0, 1, 3, 7], [1, 2, 3, 4], lambda m: m > 2.5, k=1)
    0.25
    """
    values = apply_vectorised(g, neighbour_means(X, y, k), "g")
    return _compiled().mean(values)


def residual_variance(X: ArrayLike, y: ArrayLike) -> float:
    """Estimate the noise variance by half the mean squared difference to the nearest neighbour.

    Parameters
    ----------
    X, y : array_like
        The design, of shape (n, d) or (n,), and the responses, at least two.

    Returns
    -------
    float
        The estimate.

    Examples
    --------
    >>> residual_variance([2, 2, 7, 7], [1, 5, 2, -4])
    13.0
    """
    X, y = _as_sample(X, y)
    if len(X) < 2:
        raise ValueError(f"residual_variance needs at least 2 rows, got n = {len(X)}")
    return _compiled().mean_squared_difference(_compiled().arrange(X), y) / 2


def _as_sample(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    design = centred_design(X)
    return design, as_response(y, len(design))


def _as_neighbour_count(k: int, n: int) -> int:
    k = as_integer(k, "k", least=1)
    if k >= n:
        raise ValueError(
            f"k must be less than the number of rows, as no row is its own neighbour; "
            f"got k = {k} and n = {n}"
        )
    return k


@cache
def _compiled() -> ModuleType:
    """Import the search once: an import statement in each call would slow the small ones."""
    from estimators.neighbours import compiled

    return compiled
