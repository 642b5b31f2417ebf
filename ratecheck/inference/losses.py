"""Ways to say how large a set of errors is."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Statistic

_BEYOND_A_QUANTILE = 8  # replications needed on its thinner side, for its standard error


@dataclass(frozen=True)
class Loss:
    """Mean absolute error ("mae"), root mean square ("rmse"), or a quantile of |error|."""

    name: str = "mae"
    level: float | None = None

    @staticmethod
    def read(loss: Any) -> "Loss":
        if loss in ("mae", "rmse"):
            return Loss(loss)
        level = 0.5 if loss == "median" else loss
        if not (isinstance(level, Real) and 0.05 <= float(level) <= 0.99):
            raise ValueError(
                f"loss must be 'mae', 'rmse', 'median' or a level from 0.05 to 0.99, got {loss!r}"
            )
        return Loss(f"{level:g} quantile", float(level))

    @property
    def least_replications(self) -> int:
        if self.level is None:
            return 2
        return math.ceil(_BEYOND_A_QUANTILE / min(self.level, 1 - self.level))

    def size(self, magnitudes: Array) -> Statistic:
        if self.level is not None:
            return _quantile(magnitudes, self.level)
        if self.name == "mae":
            return mean(magnitudes)
        square = mean(magnitudes * magnitudes)
        root = math.sqrt(square.value)
        return Statistic(root, square.error / (2 * root) if root else 0.0, square.freedom)

    def centre(self, signed: Array) -> Statistic:
        """Return the bias: the mean error or, where moments may not exist, the median."""
        return mean(signed) if self.level is None else _quantile(signed, 0.5)


def mean(values: Array) -> Statistic:
    count = len(values)
    average = float(values.sum()) / count
    deviations = values - average
    return Statistic(average, math.sqrt(deviations @ deviations / count / (count - 1)), count - 1)


def _quantile(values: Array, level: float) -> Statistic:
    """Return a quantile, with an error read off the order statistics around it."""
    step = math.sqrt(level * (1 - level) / len(values))
    below, above = max(level - 2 * step, 0), min(level + 2 * step, 1)
    low, value, high = np.quantile(values, [below, level, above], method="median_unbiased")
    between = (above - below) * len(values)
    return Statistic(float(value), float(high - low) * step / (above - below), 2 * between)
