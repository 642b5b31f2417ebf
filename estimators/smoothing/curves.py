"""The local polynomial at many points.

Once the rows are sorted by their first column, each window lies in a span of them. Windows on a
line share their moments where that is safe, and the rest are fitted one by one.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.sorting import stable_sort
from estimators.smoothing.arguments import Reach
from estimators.smoothing.compiled.orthogonal import fit
from estimators.smoothing.compiled.windows import cuts
from estimators.smoothing.kernels import GAUSSIAN, NAMED
from estimators.smoothing.monomials import monomials
from estimators.smoothing.sliding import sliding_fits
from estimators.smoothing.smoother import Smoother

SMALL_WINDOW = 400  # With up to this many rows, calls cost more than arithmetic, so are shared.
GAUSSIAN_UNDERFLOW = 39  # Beyond this many bandwidths, a Gaussian is 0 in floating point.


def fit_curve(smoother: Smoother, points: Floats, reach: Reach) -> Floats:
    """Return the fits at many points, for which it pays to sort the rows."""
    rows, x = stable_sort(np.ascontiguousarray(smoother.X[:, 0]))
    X = x[:, None] if smoother.X.shape[1] == 1 else smoother.X.take(rows, axis=0)
    y, fits = smoother.y.take(rows), np.full(len(points), np.nan)
    if smoother.kernel in NAMED.values() and smoother.suits_moments():
        order = points[:, 0].argsort(kind="stable")  # Quick if the grid is in order already.
        grid = points.take(order)
        fits[order] = sliding_fits(x, y, grid, reach, smoother.degree, smoother.kernel)
    pending = np.flatnonzero(~np.isfinite(fits))
    if len(pending):
        fits[pending] = _directly(replace(smoother, X=X, y=y), points[pending], reach)
    return fits


def _directly(smoother: Smoother, points: Floats, reach: Reach) -> Floats:
    """Fit each window by itself. The rows are sorted by their first column."""
    starts, stops = _spans(smoother, points[:, 0].copy(), reach)
    fits = np.full(len(points), np.nan)
    is_small = (stops - starts <= SMALL_WINDOW) & (smoother.X.shape[1] == 1 and not smoother.ridge)
    for g in np.flatnonzero(~is_small):
        rows = slice(starts[g], stops[g])
        fits[g] = replace(smoother, X=smoother.X[rows], y=smoother.y[rows]).at(points[g], reach)
    small = np.flatnonzero(is_small & (starts < stops))
    for first in range(0, len(small), SMALL_WINDOW):
        batch = small[first : first + SMALL_WINDOW]
        fits[batch] = _weighed_together(smoother, points[batch], starts[batch], stops[batch], reach)
    return fits


def _spans(smoother: Smoother, centres: Floats, reach: Reach) -> tuple[Integers, Integers]:
    """Return where the sorted rows that can have any weight start and stop."""
    x, (left, right) = np.ascontiguousarray(smoother.X[:, 0]), reach
    if smoother.kernel is not GAUSSIAN or smoother.X.shape[1] > 1:
        support = smoother.kernel.support
        return cuts(x, centres, -support * left), cuts(x, centres, support * right)
    with np.errstate(over="ignore"):  # Gaussian weights are relative to the nearest row's.
        beside = x.take(x.searchsorted(centres) - np.array([[1], [0]]), mode="clip")
        nearest = np.abs(_in_bandwidths(beside - centres, reach)).min(axis=0)
        radii = 1.001 * np.hypot(nearest, GAUSSIAN_UNDERFLOW)
        lows, highs = centres - radii * left, centres + radii * right
    return x.searchsorted(lows), x.searchsorted(highs, "right")


def _weighed_together(
    smoother: Smoother, points: Floats, starts: Integers, stops: Integers, reach: Reach
) -> list[float]:
    """Fit windows on a line, none of them empty, with one call of the kernel for them all."""
    sizes = stops - starts
    ends = sizes.cumsum()
    rows = np.arange(ends[-1]) + (stops - ends).repeat(sizes)
    with np.errstate(over="ignore"):
        u = _in_bandwidths(smoother.X.take(rows) - points.repeat(sizes), reach)
    weights = smoother.kernel.relative_weights(u, sizes)
    terms = monomials(1, min(smoother.degree, sizes.max() - 1))
    return [
        fit(smoother.X, smoother.y, rows[a:b], weights[a:b], point, terms, False)[0]
        for point, (a, b) in zip(points, pairwise([0, *ends.tolist()]), strict=True)
    ]


def _in_bandwidths(offsets: Floats, reach: Reach) -> Floats:
    return offsets / np.where(offsets < 0, *reach)
