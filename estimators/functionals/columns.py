"""Put the columns of X on a common scale, and take their linear trend out of y."""

import numpy as np

from estimators._inputs import Floats

ROWS_FOR_EACH_SLOPE = 10  # With fewer, a linear trend would soak up noise.


def comparable_columns(X: Floats) -> tuple[Floats, Floats]:
    """Bring the spreads of the columns within a factor of 2. Also return them centred, as rows.

    Otherwise a column in small units would be ignored, and its effect taken for noise. Scaling
    by powers of two is exact, so it neither makes nor breaks a tie between similar columns.
    """
    columns = np.ascontiguousarray(X.T)
    exponents = np.frexp(np.abs(columns).max(axis=1, keepdims=True))[1]
    columns = np.ldexp(columns, -exponents)
    centred = columns - columns[:, :1]
    centred -= centred.sum(axis=1, keepdims=True) / len(X)
    spreads = np.sqrt((centred * centred).sum(axis=1, keepdims=True))
    if len(columns) > 1 and spreads.any():
        varies = spreads > 0
        sizes = np.log2(np.where(varies, spreads, 1.0)) + exponents
        widest = sizes[varies].max()
        # The 0.03 keeps ratios of exactly 2, 4, … clear of rounding, which follows the row order.
        doublings = np.floor(widest - sizes + 0.03) + exponents - round(widest)
        scales = np.exp2(np.where(varies, doublings, -np.inf))
        columns, centred = columns * scales, centred * scales
    return np.ascontiguousarray(columns.T), centred


def without_trend(centred: Floats, y: Floats) -> Floats:
    """Return y less its least-squares fit on the centred columns."""
    y = y - y.sum() / len(y)
    if len(y) < ROWS_FOR_EACH_SLOPE * (len(centred) + 1):
        return y
    return y - np.linalg.lstsq(centred @ centred.T, centred @ y, rcond=1e-10)[0] @ centred
