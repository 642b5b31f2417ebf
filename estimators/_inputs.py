"""Turn what users pass into what the kernels read, or say what is wrong with it.

Every array comes back finite, float64, C-contiguous and writeable, so that each kernel is
compiled for one type only. It may be the caller's own array: never write to it.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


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
    design = as_finite(X, "X")
    if design.ndim not in (1, 2):
        raise ValueError(f"X must have shape (n, d) or (n,), got {design.shape}")
    if design.size == 0:
        raise ValueError(f"X is empty: it has shape {design.shape}")
    return design if design.ndim == 2 else design.reshape(-1, 1)


def as_sample(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return X with shape (n, d) and y with shape (n,)."""
    design, response = as_design(X), as_finite(y, "y")
    if response.ndim == 2 and response.shape[1] == 1:
        response = response.reshape(-1)
    if response.ndim != 1:
        raise ValueError(f"y must have shape (n,) or (n, 1), got {response.shape}")
    if len(response) != len(design):
        raise ValueError(
            f"X and y must have one row for each observation, but X has {len(design)} rows "
            f"and y has {len(response)}"
        )
    return design, response


def as_integer(value: Any, name: str, *, least: int) -> int:
    """Return a whole number, such as a count of neighbours or a degree."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):
        raise TypeError(f"{name} must be an integer, got {value!r}; round it with round()")
    whole = int(value)
    if whole < least:
        raise ValueError(f"{name} must be at least {least}, got {whole}")
    return whole


def apply_vectorised(function: Callable[[Floats], ArrayLike], values: Floats, name: str) -> Floats:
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


def _as_floats(values: ArrayLike, name: str) -> Floats:
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.carray:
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
