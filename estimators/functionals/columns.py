"""Put the columns of X on a common scale, and take their linear trend out of y."""

import math
from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats

TAIL = 0.05  # The share of a column, at each end, that may be outliers.
LEAST_SPREAD = 1e-100  # As a share of the largest value, whose square must fit after scaling.
ROWS_FOR_EACH_SLOPE = 10  # With fewer, a linear trend would soak up noise.


class Columns(NamedTuple):
    X: Floats
    centred: Floats  # The same with mean 0, and with shape (d, n).
    typical_distance: float  # Between two rows picked at random, outliers apart.


def comparable_columns(X: Floats) -> Columns:
    """Bring the spreads of the columns within a factor of 2.

    Otherwise a column in small units would be ignored, and its effect taken for noise. Scaling
    by powers of two is exact, so it neither makes nor breaks a tie between similar columns.
    """
    columns = np.ascontiguousarray(X.T)
    n, tail = len(X), int(TAIL * len(X))
    ends = np.sort(columns).take((0, tail, n - 1 - tail, n - 1), axis=1)
    exponents = np.frexp(np.maximum(-ends[:, :1], ends[:, 3:]))[1]
    columns, ends = np.ldexp(columns, -exponents), np.ldexp(ends, -exponents)
    centred = columns - columns[:, :1]
    centred -= centred.sum(axis=1, keepdims=True) / n
    # Outliers can swell a standard deviation until the rest of the column seems to be constant.
    spreads = [
        min(math.sqrt(column @ column / n), (high - low) / 2 or math.inf)
        for column, (_, low, high, _) in zip(centred, ends.tolist(), strict=True)
    ]
    if len(columns) > 1 and any(spreads):
        scales = _scales(spreads, exponents.ravel().tolist())
        columns, centred = columns * scales[:, None], centred * scales[:, None]
        spreads = (spreads * scales).tolist()
    return Columns(np.ascontiguousarray(columns.T), centred, math.sqrt(2) * math.hypot(*spreads))


def _scales(spreads: list[float], exponents: list[int]) -> Floats:
    """Return the power of two for each column, which has been divided by 2^exponent already."""
    sizes = {j: math.log2(spread) + exponents[j] for j, spread in enumerate(spreads) if spread}
    widest, scales = max(sizes.values()), np.zeros(len(spreads))
    for j, size in sizes.items():
        if spreads[j] < LEAST_SPREAD:
            raise ValueError(
                f"column {j} of X holds a value over {1 / LEAST_SPREAD:g} times its spread; "
                "drop the rows where a huge number marks a missing value"
            )
        # The 0.03 keeps ratios of exactly 2, 4, … clear of rounding, which follows the row order.
        scales[j] = 2.0 ** (math.floor(widest - size + 0.03) + exponents[j] - round(widest))
    return scales


def without_trend(centred: Floats, y: Floats) -> Floats:
    """Return y less its least-squares fit on the centred columns."""
    y = y - y.sum() / len(y)
    if len(y) < ROWS_FOR_EACH_SLOPE * (len(centred) + 1):
        return y
    return y - np.linalg.lstsq(centred @ centred.T, centred @ y, rcond=1e-10)[0] @ centred
