"""Local polynomials along a line, in time proportional to rows plus grid points.

Within one bandwidth on one side of 0, a named kernel is a polynomial to rounding error. So the
normal equations are combinations of plain moments, which neighbouring windows share.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from estimators._inputs import Floats
from estimators.smoothing.arguments import Reach
from estimators.smoothing.compiled.cells import GAUSSIAN_TERMS, MOST_POWERS, WORK_SHAPE, add_side
from estimators.smoothing.compiled.hankel import solve_hankel
from estimators.smoothing.compiled.windows import GAUSSIAN_REACH, cuts
from estimators.smoothing.kernels import GAUSSIAN, Kernel

# A window is left to the direct fit when a worst-case bound on its rounding error, as a share
# of the variation of y inside it, is above this.
TOLERANCE = 1e-8


def sliding_fits(
    x: Floats, y: Floats, grid: Floats, reach: Reach, degree: int, kernel: Kernel
) -> Floats:
    """Return the fits at a sorted grid from sorted rows; NaN where moments cannot be trusted."""
    support = GAUSSIAN_REACH if kernel is GAUSSIAN else 1
    edges = [cuts(x, grid, edge) for edge in (-support * reach[0], 0.0, support * reach[1])]
    levels = y.take(np.minimum(edges[1], edges[2] - 1))

    assert GAUSSIAN_TERMS + 2 * degree <= MOST_POWERS  # The compiled loops check no index.
    totals, work = np.zeros((3 * degree + 3, len(grid))), np.zeros(WORK_SHAPE)
    for h, middle, starts, stops in zip(reach, (-0.5, 0.5), edges, edges[1:], strict=False):
        polynomial, growth = _piece(kernel, middle)
        unit = h / max(reach)
        add_side(x, y, grid, levels, starts, stops, h, unit, middle, polynomial, work, totals)

    values, traces = solve_hankel(totals[: 2 * degree + 1], totals[2 * degree + 1 : -1])
    with np.errstate(all="ignore"):
        rounding = growth * math.ulp(1.0) * totals[-1]
        if kernel is GAUSSIAN:
            cut_off = math.exp(-0.5 * support**2) * support**degree
            rounding += cut_off * (len(x) - edges[2] + edges[0])
        return np.where(rounding * traces < TOLERANCE, levels + values, np.nan)


@lru_cache
def _piece(kernel: Kernel, middle: float) -> tuple[Floats, float]:
    """Expand the kernel, within 1/2 of the middle, in powers of u - middle.

    Also returns the most by which its Taylor series about a cell can magnify rounding.
    """
    if kernel.piece_degree is None:
        return np.empty(0), 2.0  # The Gaussian's series comes from a recurrence.
    interpolant = Chebyshev.interpolate(
        lambda v: kernel.weight(v + middle), kernel.piece_degree, domain=[-0.5, 0.5]
    )
    coefficients = np.zeros(kernel.piece_degree + 1)
    found = interpolant.convert(kind=Polynomial).coef  # Without any zeros at the end.
    coefficients[: len(found)] = found
    return coefficients, np.abs(coefficients) @ 1.5 ** np.arange(len(coefficients))
