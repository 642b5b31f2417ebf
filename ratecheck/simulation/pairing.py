"""An estimator's squared errors on one model at one size, on samples that a seed fixes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.simulation.batches import Batch
from ratecheck.simulation.errors import magnitudes
from ratecheck.simulation.runners import Runner
from ratecheck.simulation.sizes import Size, scaling_for
from ratecheck.simulation.subjects import Subject
from ratecheck.simulation.truths import Truth

_ROWS_A_BATCH, _MOST_A_BATCH = 2**14, 32  # part of the baseline format: they decide the samples


def size_for(model: Model, subject: Subject, n: int) -> Size:
    """Return theory's tuning at n. No rate is claimed, so any will do."""
    return scaling_for(model, subject.target, "1/n").at(n)


class PairedRun:
    """Replications that can be extended. `truth` is found from the first ones unless given."""

    def __init__(
        self, subject: Subject, model: Model, n: int, seed: Sequence[int], truth: float | None
    ) -> None:
        count = min(_MOST_A_BATCH, 2 ** max(0, int(math.log2(_ROWS_A_BATCH / n))))
        self._batch = Batch(subject, model, size_for(model, subject, n), n, count, tuple(seed))
        self.model, self.truth, self._known = model, truth, Truth(model, subject.target)
        self.losses: Array = np.empty(0)
        self.failures: Counter[str] = Counter()

    def missing(self, replications: int) -> list[Batch]:
        batch = self._batch
        wanted = range(len(self.losses) // batch.count, replications // batch.count)
        return [replace(batch, entropy=(*batch.entropy, i)) for i in wanted]

    def extend(self, replications: int, runner: Runner) -> None:
        runs = runner.run(self.missing(replications))
        self.failures = sum((run.failures for run in runs), self.failures)
        estimates = np.concatenate([run.values for run in runs])
        truth = self._truth(estimates)
        sizes = magnitudes(estimates - truth, self._batch.subject.target.name)
        floor = 10 * self._known.rounding or 1e-11  # smaller errors count as this large
        self.losses = np.concatenate([self.losses, np.clip(sizes, floor, 1e70) ** 2])

    @property
    def precision(self) -> float:
        """The relative standard error of the mean loss."""
        return float((self.losses / self.losses.mean()).std()) / math.sqrt(len(self.losses))

    def setting(self) -> list[float]:
        """Return figures that change if the model does, or the tuning that the estimator gets."""
        model, size, asked = self.model, self._batch.size, self._batch.subject.asks_for
        lattice = np.outer(np.arange(1, 1025), np.log(np.arange(model.d) + 2.5)) % 1
        X = model.law.place(lattice)
        figures = [_signature(X), _signature(model.regression(X))]
        figures += [getattr(size, name) if name in asked else 0 for name in ("h", "k")]
        return [*figures, 0 if size.points is None else len(size.points)]

    def samples(self) -> list[float]:
        """Return figures that change if the random numbers do."""
        spy = Subject(lambda X, y: [_signature(X), _signature(y)], self._batch.subject.target)
        return next(replace(self._batch, subject=spy, entropy=(*self._batch.entropy, 0)).results())

    def _truth(self, estimates: Array) -> Array | float:
        if self._batch.subject.target.is_curve:
            return self._known.value(self._batch.size.points)
        if self.truth is None:
            self._known.sharpen_for(estimates)
            self.truth = self._known.value()
        return self.truth


def _signature(values: Array) -> float:
    """Return a weighted mean of the values and their sizes, in which nothing cancels."""
    weights = np.linspace(1, 2, values.size)
    return float(np.mean(weights * (2 * np.abs(values) + values).ravel()))
