"""Read the width of a window, and give an answer for each point that is asked about."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from estimators._inputs import Floats, as_positive

Reach = tuple[float, float]  # How far a window reaches to the left and to the right.
Side = Literal["both", "left", "right"]


class EmptyWindowWarning(RuntimeWarning):
    """No observation has any weight at a point, so the estimate there is NaN."""


def as_window(h: Any, d: int) -> tuple[Reach, Floats | None]:
    """Return the reach along the first column, and the bandwidths if each column has its own."""
    if isinstance(h, float) or np.ndim(h) == 0:
        return (as_positive(h, "h"),) * 2, None
    if d == 1 and np.shape(h) == (2,):
        left, right = h
        return (as_positive(left, "the left h"), as_positive(right, "the right h")), None
    if np.shape(h) != (d,):
        several = "a (left, right) pair" if d == 1 else f"one for each of the {d} columns of X"
        raise ValueError(f"h must be a number or {several}, got shape {np.shape(h)}")
    widths = [as_positive(width, f"h for column {j}") for j, width in enumerate(h)]
    return (widths[0],) * 2, np.array(widths) if d > 1 else None


def require_line(d: int, what: str) -> None:
    """Refuse a notion of left and right in more than one dimension."""
    if d != 1:
        raise ValueError(f"{what} needs X with one column, but X has {d}")


def at_each(points: Floats, estimate: Callable[[Floats], float]) -> Any:
    """Return a float for one point, and an array for several."""
    if points.ndim == 1:
        return float(estimate(points))
    return np.array([estimate(point) for point in points], dtype=float)


def warn_if_empty(fits: Any, points: Floats, remedy: str) -> None:
    """Tell the public function's caller where a fit is NaN."""
    if isinstance(fits, float) and not math.isnan(fits):
        return
    if np.count_nonzero(is_empty := np.isnan(fits)):
        empty = np.atleast_2d(points)[np.atleast_1d(is_empty)]
        others = f" and at {len(empty) - 1} other points" if len(empty) > 1 else ""
        warnings.warn(
            f"the window is empty at x0 = {empty[0].squeeze().tolist()}{others}, "
            f"so the estimate there is NaN; {remedy}",
            EmptyWindowWarning,
            stacklevel=3,
        )
