"""Simulate an estimator's intervals on one model at one sample size."""

import math
from collections import Counter
from typing import Any

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.simulation.batches import Batch, replications_a_batch
from ratecheck.simulation.sizes import scaling_for
from ratecheck.simulation.subjects import BadEstimator, Subject, failure_text
from ratecheck.simulation.truths import Truth


class Intervals:
    """A stream of replications, whose numbers depend only on the seed, the model and `stream`."""

    def __init__(self, subject: Subject, model: Model, n: int, seed: int, stream: int) -> None:
        self.subject, self.model = subject, model
        self.failures: Counter[str] = Counter()
        # A rate is given so that none is derived: intervals are judged on any design.
        self._size = scaling_for(model, subject.target, "n^(-1/2)").at(n)
        self._entropy = seed, model.fingerprint, stream, n
        self._ends: list[tuple[float, float]] = []
        self._truth = Truth(model, subject.target)

    @property
    def attempts(self) -> int:
        return len(self._ends) + self.failures.total()

    def extend(self, replications: int) -> None:
        n, goal = int(self._size.n), self.attempts + replications
        while self.attempts < goal:
            count = min(replications_a_batch(n), goal - self.attempts)
            entropy = (*self._entropy, self.attempts)
            for result in Batch(self.subject, self.model, self._size, n, count, entropy).results():
                self._record(result)

    def against_truth(self) -> tuple[Array, float]:
        """Return each interval's ends less the truth, and how far off the truth may itself be."""
        ends = np.array(self._ends).reshape(-1, 2)
        if widths := [high - low for low, high in self._ends if low < high]:
            self._truth.sharpen(float(np.median(widths)) / 10)  # coverage is sensitive to a shift
        return ends - self._truth.value(), self._truth.error + self._truth.rounding

    def _record(self, result: Any) -> None:
        if isinstance(result, Exception):
            self.failures[failure_text(result)] += 1
            return
        low, high = self._read(result)
        if math.isnan(low) or math.isnan(high) or low == math.inf or high == -math.inf:
            self.failures["an end of the interval is not a number"] += 1
        elif low > high:
            self.failures["the interval's ends are in the wrong order"] += 1
        else:
            self._ends.append((low, high))

    def _read(self, result: Any) -> tuple[float, float]:
        interval = getattr(result, "interval", result)
        if isinstance(interval, float) and math.isnan(interval):
            return interval, interval
        try:
            low, high = np.asarray(interval, dtype=float).reshape(2).tolist()
        except (TypeError, ValueError):
            raise BadEstimator(
                f"{self.subject.name} returned {result!r:.80}; it must return a pair (low, high), "
                "or a result with such a pair as its .interval"
            ) from None
        return low, high
