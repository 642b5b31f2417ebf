"""Measure timestamps and other huge integers from a value in their midst.

float64 holds whole numbers up to 2^53, so it rounds a date in nanoseconds to a multiple of 256.
Neighbours depend only on differences, and those usually fit.
"""

from datetime import date, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators._inputs import (
    Floats,
    as_points,
    is_plain,
    refuse_merged_integers,
    rounded_design,
    rounding_errors,
)

Times = NDArray[np.datetime64 | np.timedelta64]
TIME = date | timedelta | np.datetime64 | np.timedelta64


def centred_design(X: ArrayLike) -> Floats:
    """Do as `as_design`, but accept times, and centre any column that float64 would round."""
    if is_plain(X):
        return rounded_design(X)
    if (times := _as_times(X, "X")) is not None:
        X = times.astype(np.int64)
    return _centre(X, rounded_design(X))[0]


def centred_design_and_points(X: ArrayLike, x0: ArrayLike) -> tuple[Floats, Floats]:
    """Do as `centred_design` and `as_points`, with one origin for both."""
    if is_plain(X):
        design = rounded_design(X)
        return design, as_points(x0, design.shape[1])
    if (times := _as_times(X, "X")) is not None:
        X, x0 = _in_one_unit(times, x0)
    design = rounded_design(X)
    points = as_points(x0, design.shape[1])
    errors = rounding_errors(x0, points)
    design, origin = _centre(X, design, np.atleast_2d(errors).any(axis=0))
    return design, (points - origin) + errors


def _centre(X: ArrayLike, design: Floats, also: ArrayLike = False) -> tuple[Floats, Floats]:
    """Take the median off the columns that were rounded, and `also` those. Return it too."""
    errors = rounding_errors(X, design)
    moved = errors.any(axis=0) | np.asarray(also)
    if not moved.any():
        return design, np.zeros(len(moved))
    origin = np.where(moved, np.quantile(design, 0.5, axis=0, method="lower"), 0.0)
    centred = (design - origin) + errors
    refuse_merged_integers(design, errors, centred, "drop the rows that lie far from the rest")
    return centred, origin


def _as_times(values: ArrayLike, name: str) -> Times | None:
    """Return dates or durations as a numpy array of them, and None for anything else."""
    try:
        array = np.asanyarray(values)
    except ValueError:  # It is ragged, which the check of numbers reports.
        return None
    if array.dtype == object and any(isinstance(value, TIME) for value in array.flat):
        if not all(isinstance(value, TIME) for value in array.flat):
            raise TypeError(
                f"{name} mixes times with other values, which share no unit of distance; turn "
                "the times t into numbers, as in (t - t.min()) / np.timedelta64(1, 'h')"
            )
        kind = "m8" if isinstance(array.flat[0], timedelta | np.timedelta64) else "M8"
        # pandas keeps nanoseconds, and allows for the time zone, in `asm8`.
        exact = [getattr(value, "asm8", value) for value in array.flat]
        array = np.array(exact, kind).reshape(array.shape)
    if array.dtype.kind not in "mM":
        return None
    missing = np.ma.filled(np.isnat(array), True)
    if missing.any():
        row = np.argwhere(np.atleast_1d(missing))[0, 0]
        raise ValueError(f"{name} has no time in row {row}; drop or fill the rows that hold NaT")
    return array


def _in_one_unit(X: Times, x0: ArrayLike) -> tuple[ArrayLike, ArrayLike]:
    """Return X and x0 as counts of the finer of their two units."""
    points = _as_times(x0, "x0")
    if points is None or points.dtype.kind != X.dtype.kind:
        raise TypeError(f"X holds {X.dtype} values, so x0 must too, got {x0!r}")
    unit = np.result_type(X, points)
    if any((times.astype(unit).astype(times.dtype) != times).any() for times in (X, points)):
        raise ValueError(f"X and x0 do not both fit in {unit}; give them in one coarser unit")
    return X.astype(unit).astype(np.int64), points.astype(unit).astype(np.int64)
