"""The errors made at one sample size: what simulation hands to the verdicts."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ratecheck.modelling.numeric import Array


@dataclass(frozen=True, eq=False)
class Errors:
    """Signed errors, one row a replication and NaN where it failed; a curve's row is its points.

    `rate` is the claimed rate at n, and `scale` the place on the ladder. Errors below
    `truth_accuracy` cannot be told from none.
    """

    n: float
    scale: float
    rate: float
    values: Array
    failures: Counter[str] = field(default_factory=Counter)
    norm: str = "L2"
    truth_accuracy: float = 0.0


def magnitudes(errors: Array, norm: str) -> Array:
    """Return the size of each replication's error."""
    if errors.ndim == 1:
        return np.abs(errors)
    if norm == "sup":
        return np.abs(errors).max(axis=1)
    with np.errstate(over="ignore"):
        return np.sqrt(np.mean(errors**2, axis=1))
