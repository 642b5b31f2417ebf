"""A cell of a comparison: the replications of one estimator, on one model, at one size."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from ratecheck.arrays import Array, magnitudes
from ratecheck.inference import measures
from ratecheck.inference.statistics import Statistic

UNKNOWN = Statistic(math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Cell:
    """Each array has a row for every replication, with NaN where it failed. Any may be left out.

    Parameters
    ----------
    errors : each estimate less its truth; for a curve, a row that is sized in the `norm`
    standard_errors : as the method reported them
    intervals : the two ends, less the truth
    rejections : 1 where a test rejected, and otherwise 0
    seconds : how long some of the calls took
    causes : of the failures
    columns : further entries for its records, such as a table's grouping columns
    """

    estimator: str
    model: str | None = None
    n: int | float | None = None
    errors: Array | None = None
    standard_errors: Array | None = None
    intervals: Array | None = None
    rejections: Array | None = None
    seconds: Array | None = None
    norm: str = "L2"
    causes: Counter[str] = field(default_factory=Counter)
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> dict[str, Any]:
        """What a record says of where it comes from, and of how much."""
        setting = {"estimator": self.estimator, "model": self.model, "n": self.n}
        return {**setting, **self.columns, **self.counts}

    @cached_property
    def counts(self) -> dict[str, int]:
        answers = next(a for a in (self.errors, self.intervals, self.rejections) if a is not None)
        return {"replications": len(answers), "failures": int(_missing(answers).sum())}

    @cached_property
    def figures(self) -> dict[str, Statistic]:
        """Every measure that its arrays allow, over the replications that did not fail."""
        available: dict[str, tuple[Callable[[Array], Statistic], Array | None]] = {
            "bias": (measures.bias, self.errors),
            "sd": (measures.empirical_se, self.errors),
            "rmse": (partial(measures.rmse, norm=self.norm), self.errors),
            "mse": (partial(measures.mse, norm=self.norm), self.errors),
            "model_se": (measures.model_se, self.standard_errors),
            "coverage": (measures.coverage, self.intervals),
            "width": (measures.width, self.intervals),
            "power": (measures.proportion, self.rejections),
            "seconds": (measures.median, self.seconds),  # a busy machine stalls a few calls
        }
        return {
            name: _measured(measure, values[~_missing(values)])
            for name, (measure, values) in available.items()
            if values is not None
        }

    def log_ratio(self, reference: "Cell", paired: bool) -> Statistic:
        """Return the logarithm of its RMSE over the reference's."""
        sizes, others = self._usable_errors(reference, paired, lambda e: magnitudes(e, self.norm))
        if min(len(sizes), len(others)) < 2 or not (sizes.any() and others.any()):
            return UNKNOWN
        with np.errstate(all="ignore"):
            return measures.log_rmse_ratio(sizes, others, paired=paired)

    def precision_gain(self, reference: "Cell", paired: bool) -> Statistic:
        errors, others = self._usable_errors(reference, paired, np.asarray)
        if min(len(errors), len(others)) < 2 or errors.ndim > 1:
            return UNKNOWN
        with np.errstate(all="ignore"):
            return measures.precision_gain(errors, others, paired=paired)

    def _usable_errors(
        self, other: "Cell", paired: bool, view: Callable[[Array], Array]
    ) -> tuple[Array, Array]:
        """Return a view of each cell's errors; if paired, on the samples where neither failed."""
        if self.errors is None or other.errors is None:
            return np.empty(0), np.empty(0)
        ours, theirs = _missing(self.errors), _missing(other.errors)
        if paired:
            ours = theirs = ours | theirs
        return view(self.errors[~ours]), view(other.errors[~theirs])


def _missing(values: Array) -> np.ndarray:
    return np.isnan(values if values.ndim == 1 else values.max(axis=1))


def _measured(measure: Callable[[Array], Statistic], values: Array) -> Statistic:
    with np.errstate(all="ignore"):  # an interval may be infinite
        return measure(values) if len(values) > 1 else UNKNOWN
