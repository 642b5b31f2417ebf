"""A batch of replications: the unit of work, whose numbers depend on nothing but its fields."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.simulation.sampling import draw
from ratecheck.simulation.sizes import Size
from ratecheck.simulation.subjects import BadEstimator, Subject, as_argument, failure_text
from ratecheck.simulation.wandering import wanderings

_ROWS_A_BATCH = 2**15  # enough to spread numpy's overhead, few enough to stay in the cache
_MOST_REPLICATIONS = 64
NOT_FINITE = "the estimate is not finite"


def replications_a_batch(rows: int) -> int:
    return max(1, min(_ROWS_A_BATCH // rows, _MOST_REPLICATIONS))


@dataclass(frozen=True)
class Estimates:
    """One row for each replication, NaN where it failed; and how often each failure occurred."""

    values: Array
    failures: Counter[str]


@dataclass(frozen=True, eq=False)
class Batch:
    """`count` replications at one size, each on `rows` rows, from the seed `entropy`."""

    subject: Subject
    model: Model
    size: Size
    rows: int
    count: int
    entropy: tuple[int, ...]

    def run(self) -> Estimates:
        points = None if self.size.points is None else len(self.size.points)
        values = np.full((self.count, points) if points else self.count, np.nan)
        failures: Counter[str] = Counter()
        rng = np.random.default_rng(self.entropy)
        shifts, moves = wanderings(self.model, self.subject.target, self.count, rng)
        for index, result in enumerate(self._results(rng, shifts)):
            if isinstance(result, float) and not points:
                values[index] = result
            elif isinstance(result, Exception):
                failures[failure_text(result)] += 1
            else:
                values[index] = self.subject.read(result, points)
        failed = ~np.isfinite(values.reshape(self.count, -1)).all(axis=1)
        if failed.any():
            values[failed] = np.nan
            failures += Counter({NOT_FINITE: int(failed.sum()) - failures.total()})
        return Estimates(values - moves, failures)

    def results(self) -> Iterator[Any]:
        """Yield what the estimator returns or raises on each sample of the model at rest."""
        return self._results(np.random.default_rng(self.entropy), None)

    def _results(self, rng: np.random.Generator, shifts: Array | None) -> Iterator[Any]:
        X, y = draw(self.model, self.size, self.rows, self.count, rng, shifts)
        return self.apply(zip(X, y, strict=True), int(rng.integers(2**32)), shifts)

    def apply(self, samples: Any, seed: int, shifts: Array | None = None) -> Iterator[Any]:
        """Do the same on given pairs of X and y, with the estimator's randomness from `seed`."""
        parameters = self.subject.parameters(self.model, self.size, seed)
        estimate = self.subject.bind(parameters)
        np.random.seed(seed)
        random.seed(seed)
        for index, (X, y) in enumerate(samples):
            if shifts is not None and not self.subject.target.is_global:
                x0 = as_argument(self.model.point + shifts[index])
                estimate = self.subject.bind(parameters | {"x0": x0})
            try:
                yield estimate(X, y)
            except BadEstimator:
                raise
            except Exception as error:
                yield error


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """Restore numpy's and Python's global generators, which every batch seeds afresh."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
