"""Local polynomials along a line, in time proportional to rows plus grid points.

Between consecutive integers a named kernel is a polynomial, so the normal equations are
combinations of plain moments of each such piece of the window, and those can be slid along.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from estimators._inputs import Floats
from estimators.smoothing import compiled_grid
from estimators.smoothing.kernels import GAUSSIAN_REACH, Kernel

# A window is left to the direct fit when a worst-case bound on its rounding error, as a share
# of the variation of y inside it, is above this.
TOLERANCE = 1e-8


def sliding_fits(
    x: Floats, y: Floats, grid: Floats, reach: tuple[float, float], degree: int, kernel: Kernel
) -> Floats:
    """Return the fits at a sorted grid from sorted rows; NaN where moments cannot be trusted."""
    pieces = GAUSSIAN_REACH if kernel.has_tails else 1
    left, right = reach
    integers = range(-pieces, pieces + 1)
    cuts = [compiled_grid.cuts(x, grid, i * (left if i < 0 else right)) for i in integers]
    sums, right_sides = np.zeros((2 * degree + 1, len(grid))), np.zeros((degree + 1, len(grid)))
    level = y[np.minimum(cuts[pieces], len(y) - 1)]
    rounding = np.zeros(len(grid))
    with np.errstate(all="ignore"):
        for start, (starts, stops) in zip(integers, pairwise(cuts), strict=False):
            h = left if start < 0 else right
            table, growth = _piece(kernel, start, degree)
            moments, levels = compiled_grid.window_moments(
                x, y, starts, stops, grid, h, start + 0.5, table.shape[1]
            )
            common_units = (h / max(reach)) ** np.arange(len(table))
            plain, weighted = (table * common_units[:, None]) @ moments
            sums += plain
            right_sides += weighted[: degree + 1] + (levels - level) * plain[: degree + 1]
            rounding += growth * np.finfo(float).eps * (stops - starts)
        if kernel.has_tails:
            cut_off = kernel.weight(np.array([float(pieces)])) * pieces**degree
            rounding += cut_off * (len(x) - cuts[-1] + cuts[0])
        values, traces = compiled_grid.solve_hankel(sums, right_sides)
        return np.where(rounding * traces < TOLERANCE, level + values, np.nan)


@lru_cache
def _piece(kernel: Kernel, start: int, degree: int) -> tuple[Floats, float]:
    """Expand u^j·K(u), for u between start and start + 1, in powers of u - (start + 1/2).

    Returns a row of coefficients for each j up to twice the degree, and the most by which they
    magnify rounding in moments that were shifted from an anchor within the piece.
    """
    assert kernel.piece_degree is not None
    middle = start + 0.5
    interpolant = Chebyshev.interpolate(
        lambda v: kernel.weight(v + middle), kernel.piece_degree, domain=[-0.5, 0.5]
    )
    coefficients = interpolant.convert(kind=Polynomial).coef.astype(float)
    table = np.zeros((2 * degree + 1, kernel.piece_degree + 2 * degree + 1))
    for row in table:
        row[: len(coefficients)] = coefficients
        coefficients = np.convolve(coefficients, [middle, 1])
    return table, (np.abs(table) @ 1.5 ** np.arange(table.shape[1])).max()
