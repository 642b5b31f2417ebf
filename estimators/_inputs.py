"""Turn what users pass into what the estimators read, or say what is wrong with it.

Every array comes back finite, float64, C-contiguous and writeable, so that each loop is
compiled for one type only. It may be the caller's own array: never write to it.
"""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Vectorised = Callable[[Floats], ArrayLike]  # A user's function, such as np.exp.

EXACT_INTEGERS = 2.0**53  # float64 holds every whole number below this.


def as_finite(values: ArrayLike, name: str) -> Floats:
    """Return an array of finite numbers, of any shape."""
    array = _as_floats(values, name)
    finite = np.isfinite(array)
    if np.count_nonzero(finite) == array.size:
        return array
    if array.ndim == 0:
        raise ValueError(f"{name} must be finite, got {array}")
    first = tuple(np.argwhere(~finite)[0])
    raise ValueError(
        f"{name} must be finite, but row {first[0]} holds {array[first]}; "
        "drop or fill the rows with missing or infinite values"
    )


def as_design(X: ArrayLike) -> Floats:
    """Return X with shape (n, d)."""
    design = rounded_design(X)
    if not is_plain(X):
        remedy = "subtract a typical row from X, and from any x0"
        refuse_merged_integers(design, rounding_errors(X, design), design, remedy)
    return design


def rounded_design(X: ArrayLike) -> Floats:
    """Do as `as_design`, whatever huge integers lose by it."""
    design = as_finite(X, "X")
    if design.ndim not in (1, 2):
        raise ValueError(f"X must have shape (n, d) or (n,), got {design.shape}")
    if design.size == 0:
        raise ValueError(f"X is empty: it has shape {design.shape}")
    return design if design.ndim == 2 else design.reshape(-1, 1)


def as_sample(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return X with shape (n, d) and y with shape (n,)."""
    design = as_design(X)
    return design, as_response(y, len(design))


def as_response(y: ArrayLike, n: int) -> Floats:
    """Return y with shape (n,)."""
    response = as_finite(y, "y")
    if response.ndim == 2 and response.shape[1] == 1:
        response = response.reshape(-1)
    if response.ndim != 1:
        raise ValueError(f"y must have shape (n,) or (n, 1), got {response.shape}")
    if len(response) != n:
        raise ValueError(
            f"X and y must have one row for each observation, but X has {n} rows "
            f"and y has {len(response)}"
        )
    return response


def as_unchecked_sample(X: Any, y: Any) -> tuple[Floats, Floats]:
    """Do as `as_sample`, but do not scan plain float arrays on a line for NaN and inf."""
    plain = is_plain(X) and is_plain(y) and y.size
    if plain and X.shape[:1] == y.shape == (X.size,) and X.ndim < 3:
        return X.reshape(-1, 1), y
    return as_sample(X, y)


def as_points(x0: ArrayLike, d: int) -> Floats:
    """Return one point with shape (d,), or several with shape (G, d)."""
    if d == 1 and isinstance(x0, float | int) and math.isfinite(x0):
        return np.array([x0], dtype=float)
    points = as_finite(x0, "x0")
    if d == 1 and points.ndim < 2:
        return points[..., None]
    if points.ndim not in (1, 2) or points.shape[-1] != d:
        raise ValueError(
            f"x0 must have shape {(d,) if d > 1 else '(), (G,)'} or (G, {d}), got {points.shape}; "
            "give each point one coordinate for each column of X"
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


def as_integer(value: Any, name: str, *, least: int) -> int:
    """Return a whole number, such as a count of neighbours or a degree."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):
        raise TypeError(f"{name} must be an integer, got {value!r}; round it with round()")
    whole = int(value)
    if whole < least:
        raise ValueError(f"{name} must be at least {least}, got {whole}")
    return whole


def apply_vectorised(function: Vectorised, values: Floats, name: str) -> Floats:
    """Return a user's function at each of the values. The result may hold NaN or inf."""
    if not callable(function):
        raise TypeError(f"{name} must be a vectorised callable such as np.exp, got {function!r}")
    remedy = f"write it with numpy functions or wrap it in np.vectorize({name})"
    try:
        result = function(values)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} must be vectorised, but on an array it raised {error!r}; {remedy}"
        ) from error
    array = _as_floats(result, f"the result of {name}")
    if array.shape != values.shape:
        raise ValueError(
            f"{name} must be vectorised, but it turned shape {values.shape} "
            f"into {array.shape}; {remedy}"
        )
    return array


def rounding_errors(values: Any, floats: Floats) -> Floats:
    """Return the values less `floats`, their float64 form. Only huge integers give other than 0."""
    if np.abs(floats).max(initial=0) < EXACT_INTEGERS:
        return np.zeros(floats.shape)
    array = np.asarray(values).reshape(floats.shape)
    if array.dtype.kind in "iu":
        low = array % 2**11  # The other 53 bits fit in a float.
        return ((array - low) - floats) + low
    # A list or a data frame may hold integers beside floats, and numpy would round them all.
    objects = np.array(values.astype(object) if hasattr(values, "astype") else values, object)
    errors = [
        int(value) - int(rounded) if isinstance(value, Integral) else 0
        for value, rounded in zip(objects.flat, floats.flat, strict=True)
    ]
    return np.array(errors, float).reshape(floats.shape)


def refuse_merged_integers(design: Floats, errors: Floats, used: Floats, remedy: str) -> None:
    """Raise if values that differ in a column of design + errors are equal in `used`."""
    for column in np.flatnonzero(errors.any(axis=0)):
        order = np.lexsort((errors[:, column], design[:, column]))
        rounded, error, kept = (array[order, column] for array in (design, errors, used))
        merged = np.flatnonzero((np.diff(kept) == 0) & (np.diff(rounded) + np.diff(error) != 0))
        if len(merged):
            a, b = (int(rounded[i]) + int(error[i]) for i in (merged[0], merged[0] + 1))
            raise ValueError(
                f"column {column} of X holds {a} and {b}, which float64 cannot tell apart; "
                f"{remedy}, or pass floats to accept the rounding"
            )


def is_plain(values: Any) -> bool:
    """Is this a float64 array that the loops can read as it stands?"""
    return type(values) is np.ndarray and values.dtype == np.float64 and values.flags.carray


def _as_floats(values: Any, name: str) -> Floats:
    if is_plain(values):
        return values
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        # A masked entry is a missing one, whatever number lies under the mask.
        return np.array(np.ma.filled(array.astype(np.float64, copy=False), np.nan), order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(
            f"{name} must be a rectangular array of real numbers with none missing: {error}"
        ) from error
