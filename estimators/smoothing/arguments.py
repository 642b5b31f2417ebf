"""Read the points and widths that smoothers are asked about, and shape their answers."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import Floats, as_finite, as_sample


class EmptyWindowWarning(RuntimeWarning):
    """No observation has any weight at a point, so the estimate there is NaN."""


def as_unchecked_sample(X: Any, y: Any) -> tuple[Floats, Floats]:
    """Do as `as_sample`, but do not scan plain float arrays on a line for NaN and inf."""
    if (
        _is_plain(X)
        and _is_plain(y)
        and y.size
        and X.shape[:1] == y.shape == (X.size,)
        and X.ndim < 3
    ):
        return X.reshape(-1, 1), y
    return as_sample(X, y)


def _is_plain(array: Any) -> bool:
    return type(array) is np.ndarray and array.dtype == np.float64 and array.flags.carray


def as_points(x0: ArrayLike, d: int) -> Floats:
    """Return one point with shape (d,), or several with shape (G, d)."""
    if d == 1 and isinstance(x0, float | int) and math.isfinite(x0):
        return np.array([x0], dtype=float)
    points = as_finite(x0, "x0")
    if d == 1 and points.ndim < 2:
        return points[..., None]
    if points.ndim not in (1, 2) or points.shape[-1] != d:
        raise ValueError(
            f"X has {d} columns, so x0 must have shape ({d},) or (G, {d}), got {points.shape}"
        )
    return points


def as_positive(value: Any, name: str) -> float:
    """Return one positive, finite number."""
    if isinstance(value, float) and 0 < value < math.inf:
        return float(value)
    number = as_finite(value, name)
    if number.ndim or number <= 0:
        raise ValueError(f"{name} must be a positive number, got {value!r}")
    return float(number)


def as_reach(h: Any, d: int) -> tuple[float, float]:
    """Return how far the window reaches to the left and to the right."""
    if isinstance(h, float) or np.ndim(h) == 0:
        return (as_positive(h, "h"),) * 2
    if np.shape(h) != (2,):
        raise ValueError(f"h must be a number or a (left, right) pair, got shape {np.shape(h)}")
    require_line(d, "a (left, right) pair for h")
    left, right = h
    return as_positive(left, "the left h"), as_positive(right, "the right h")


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
