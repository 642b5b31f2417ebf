"""Choose the coordinates in which rows are neighbours.

The best are those in which m varies least between neighbours, and only y can tell. Each
candidate is tried on part of the sample, by how well a row's neighbours predict its residual.
Candidates that would hardly differ are not tried, so an even design costs no search.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats
from estimators.functionals.columns import Columns
from estimators.functionals.compiled.coordinates import (
    normal_scores,
    on_one_scale,
    separate_levels,
    whiten,
)
from estimators.functionals.trend import Trend
from estimators.neighbours.compiled import arrange, leave_one_out_means

LEAST_SPREAD = 1e-100  # As a share of the largest value, whose square must fit after scaling.

# A column is skewed if it correlates less than this with its normal scores. A uniform one has
# 0.98, an exponential one 0.90.
SKEWED = 0.95
CORRELATED = 0.4  # Whitening is tried if a column has 1 - R² below this on the earlier ones.
ROWS_FOR_EACH_LEVEL = 3  # With fewer, a column's levels are too thin to be strata.

# The trial takes this many rows, and this share of them all. More would choose better, slowly.
TRIAL_ROWS, TRIAL_SHARE, TRIAL_NEIGHBOURS = 150, 0.1, 2


class Metric(NamedTuple):
    X: Floats
    typical_distance: float  # Between two rows picked at random, outliers apart.


def choose_metric(columns: Columns, trend: Trend) -> Metric:
    """Return the candidate in which neighbours predict the residuals best."""
    n, d = columns.X.shape
    if d == 1:
        return Metric(columns.X, math.sqrt(2) * columns.spreads[0])
    candidates = list(_candidates(columns, trend.categorical))
    if len(candidates) == 1:
        return candidates[0]
    size = min(n, TRIAL_ROWS + int(TRIAL_SHARE * n))
    rows = np.arange(size) * n // size
    residuals = trend.residuals.take(rows)

    def prediction_error(metric: Metric) -> float:
        sites = arrange(metric.X.take(rows, axis=0))
        misses = residuals - leave_one_out_means(sites, residuals, TRIAL_NEIGHBOURS)
        return misses @ misses

    return min(candidates, key=prediction_error)


def _candidates(columns: Columns, categorical: list[int]) -> Iterator[Metric]:
    """Yield the columns on one scale and as normal scores, each also whitened, then strata."""
    spreads, levels = columns.spreads.tolist(), columns.levels.tolist()
    for j, spread in enumerate(spreads):
        if levels[j] > 1 and spread < LEAST_SPREAD:
            raise ValueError(
                f"column {j} of X holds a value over {1 / LEAST_SPREAD:g} times its spread; "
                "drop the rows where a huge number marks a missing value"
            )
    typical = math.sqrt(2 * (len(levels) - levels.count(1)))
    bases = [on_one_scale(columns.X, columns.ascending, columns.spreads)]
    scores, correlations = normal_scores(columns.ascending, columns.orders)
    if min(correlations.tolist()) < SKEWED:
        bases.append(np.where(correlations < SKEWED, scores, bases[0]))
    for X in bases:
        yield Metric(X, typical)
        if (white := whiten(X, CORRELATED)).size:
            yield Metric(white, math.sqrt(2 * white.shape[1]))

    most = len(columns.X) / ROWS_FOR_EACH_LEVEL
    if strata := categorical or [j for j, count in enumerate(levels) if 2 < count <= most]:
        X = bases[-1].copy()
        for j in strata:  # Rows then match on these columns before any other.
            separate_levels(columns.ascending[j], columns.orders[j], X[:, j])
        yield Metric(X, typical)
