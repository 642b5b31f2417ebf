"""The arrays that every layer passes around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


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
