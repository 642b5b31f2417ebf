"""The arrays that every layer passes around."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def as_rows(X: ArrayLike, d: int) -> Array:
    """Return one point or many as an array of shape (n, d)."""
    X = np.asarray(X, dtype=float)
    if X.ndim > 2 or ((X.ndim == 2 or d > 1) and X.shape[-1:] != (d,)):
        raise ValueError(f"X must have shape (n, {d}), got {X.shape}")
    return X.reshape(-1, d)


def magnitudes(errors: Array, norm: str) -> Array:
    """Return the size of each replication's error. A row is sized in the norm "L2" or "sup"."""
    sizes = np.abs(errors)
    if errors.ndim == 1:
        return sizes
    largest = sizes.max(axis=1)
    if norm == "sup":
        return largest
    sizes /= np.where(largest > 0, largest, 1)[:, None]  # so that no square overflows
    return largest * np.sqrt(np.einsum("ij,ij->i", sizes, sizes) / errors.shape[1])


def signature(values: Array) -> float:
    """Return a weighted mean of the values and their sizes, which changes if any of them does."""
    weights = np.linspace(1, 2, values.size)
    return float(np.mean(weights * (2 * np.abs(values) + values).ravel()))
