"""Take an additive trend out of y, so that neighbours have only the interactions left to cancel.

Each column gets a linear spline with knots at its quantiles, which follows it however skewed it
is. What a spline misses varies too quickly for neighbours to cancel, so tests of fit look
for it. A column gets more knots if the residuals differ between short stretches of it. It is
taken to code categories, with a coefficient for each, if they differ between its levels.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats
from estimators.functionals.columns import Columns
from estimators.functionals.compiled.splines import compare_groups, fit_splines, rare_excess

ROWS_FOR_EACH_PIECE = 10  # Over all columns. With fewer, the splines would mostly follow noise.
REFINEMENT, MOST_REFINED = 3, 9  # Pieces multiply by the first, up to the second times as many.
MOST_COEFFICIENTS, MOST_PER_ROW = 1500, 2 / 3  # The first limits time, the second variance.

# These are z-scores. A false alarm costs only some width, and a missed effect is a
# bias, so the first is low. The second is for a misfit that there is no room to mend.
LACK_OF_FIT, CLEAR_LACK_OF_FIT = 1.5, 3.0
FEWEST_REPLICATES = 10  # The degrees of freedom within groups that a test needs.


class Trend(NamedTuple):
    residuals: Floats
    df: int  # Their degrees of freedom.
    probe: Floats  # Like the trend's fit to noise of variance 1. It measures what the fit soaks up.
    categorical: list[int]  # The columns that got a coefficient for each level.
    pure_error: float  # The variance within groups that there was no room to fit, or else inf.
    rare_excess: float  # The bias, of either sign, from rare categories whose noise is unusual.


class Misfit(NamedTuple):
    """A difference between the residuals of groups of rows, and the spline that would mend it."""

    lack_of_fit: float
    pure_error: float
    column: int
    pieces: int
    cost: float  # In coefficients.


def fit_trend(columns: Columns, y: Floats) -> Trend:
    """Fit the splines, and mend the columns that they misfit, the worst first."""
    n, d = columns.X.shape
    start = min(round(n ** (1 / 3)), n // (ROWS_FOR_EACH_PIECE * d), MOST_COEFFICIENTS // d)
    pieces = [start] * d
    while True:
        residuals, probe, rank = fit_splines(columns.ascending, columns.orders, np.array(pieces), y)
        misfits = sorted(_misfits(columns, pieces, start, residuals), reverse=True)
        room, before = min(MOST_COEFFICIENTS, MOST_PER_ROW * n) - rank, pieces.copy()
        for misfit in misfits:
            if misfit.cost <= room and pieces[misfit.column] == before[misfit.column]:
                pieces[misfit.column], room = misfit.pieces, room - misfit.cost
        if pieces == before:
            break
    errors = [each.pure_error for each in misfits if each.lack_of_fit > CLEAR_LACK_OF_FIT]
    pure_error = min(errors, default=math.inf) * n / (n - rank)
    categorical = [j for j in range(d) if pieces[j] == n]
    rare = sum(rare_excess(columns.ascending[j], columns.orders[j], residuals) for j in categorical)
    return Trend(residuals, n - rank, probe, categorical, pure_error, abs(rare))


def _misfits(
    columns: Columns, pieces: list[int], start: int, residuals: Floats
) -> Iterator[Misfit]:
    """Test each column by its levels, and by stretches shorter than its pieces."""
    n, d = columns.X.shape
    threshold = max(LACK_OF_FIT, math.sqrt(2 * math.log(d)))  # What the largest of d may reach.
    for j, (levels, count) in enumerate(zip(columns.levels.tolist(), pieces, strict=True)):
        if count == n or levels <= 2:
            continue
        trials: list[tuple[int, int, float]] = []  # Rows in a group, then the remedy and its cost.
        if levels <= n - FEWEST_REPLICATES:
            trials.append((1, n, levels))
        # On a line, neighbours are closer together than any knots.
        if d > 1 and 0 < (finer := REFINEMENT * count) < min(levels, n / 3):
            cost = finer - count if finer <= MOST_REFINED * start else math.inf
            trials.append((n // (finer + count), finer, cost))
        for size, remedy, cost in trials:
            z, error = compare_groups(
                columns.ascending[j], columns.orders[j], residuals, size, count
            )
            if z > threshold:
                yield Misfit(z, error, j, remedy, cost)
