"""The intervals of one scenario at one size: what is kept of each, and how they are counted."""

import math
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.counting import SequentialCount
from ratecheck.engine.batches import Failure
from ratecheck.engine.streams import TRUTH_SHARE
from ratecheck.inference.coverage import Tally, standardised_bias, width_ratio
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample
from ratecheck.reports.coverage import ModelCoverage


def record_interval(experiment: Experiment, result: Any, sample: Sample) -> Array:
    """Return the ends of the interval, less the truth."""
    truth, interval = experiment.true_value(sample), getattr(result, "interval", result)
    if np.size(truth) != 1:
        raise BadProblem(f"an interval covers a number, but the truth has shape {np.shape(truth)}")
    if isinstance(interval, float) and math.isnan(interval):
        interval = interval, interval
    try:
        ends = np.asarray(interval, dtype=float).reshape(2)
    except (TypeError, ValueError):
        raise BadEstimator(
            f"returned {result!r:.80}; it must return a pair (low, high), or a result with such a "
            "pair as its .interval"
        ) from None
    low, high = ends.tolist()
    if math.isnan(low) or math.isnan(high) or low == math.inf or high == -math.inf:
        raise Failure("an end of the interval is not a number")
    if low > high:
        raise Failure("the interval's ends are in the wrong order")
    return ends - np.ravel(truth)


class SequentialCoverage(SequentialCount):
    def count(self) -> Tally:
        return Tally.of(*self._ends())

    def result(self) -> ModelCoverage:
        ends, scenario = self._ends()[0], self.scenario
        return ModelCoverage(
            scenario.source,
            str(scenario),
            self.n,
            self.outcome,
            self.replications,
            self.failures,
            self.tally,
            width_ratio(ends, self.test.level),
            standardised_bias(ends),
        )

    def _ends(self) -> tuple[Array, float]:
        """Return each interval's ends less the truth, and how far off the truth may itself be."""
        values = self.stream.results.values
        ends = values[~np.isnan(values[:, 0])] if values.ndim == 2 else np.empty((0, 2))
        truth, widths = self.stream.experiment.shared_truth(), ends[:, 1] - ends[:, 0]
        if truth.error and widths.any():  # coverage is sensitive to a shift
            accuracy = TRUTH_SHARE * float(np.median(widths[widths > 0])) / 10
            truth = self.stream.experiment.shared_truth(accuracy)
        return ends - truth.value, truth.error + truth.rounding
