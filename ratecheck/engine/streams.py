"""The one loop of replications, which serves every check."""

from collections.abc import Callable, Iterable

import numpy as np

from ratecheck.arrays import Array, magnitudes
from ratecheck.engine.batches import Batch, Record, Results, record_error
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.protocol import Experiment, Truth

_ROWS_A_BATCH = 2**15  # enough to spread numpy's overhead, few enough to stay in the cache
_MOST_A_BATCH = 64
TRUTH_SHARE = 0.02  # of a typical error, that the truth's own standard error may be

# The size of the next batch, given the rows in a sample and the replications before it.
BatchSize = Callable[[int, int], int]


def usual_batch_size(rows: int, done: int) -> int:
    """Batches start small, as a call may take seconds, and grow, as it may take microseconds."""
    return max(1, min(2 * done // 3, _ROWS_A_BATCH // rows, _MOST_A_BATCH))


class Stream:
    """The replications of one experiment, from one seed. Asking for more changes no earlier one."""

    def __init__(
        self,
        estimator: Estimator,
        experiment: Experiment,
        seed: tuple[int, ...],
        record: Record = record_error,
        batch_size: BatchSize = usual_batch_size,
    ) -> None:
        self.estimator, self.experiment, self.seed = estimator, experiment, seed
        self._record, self._batch_size = record, batch_size
        self._parts: list[Results] = []
        self._joined, self._parts_joined = Results.joined([]), 0
        self.replications = 0

    @property
    def results(self) -> Results:
        if new := self._parts[self._parts_joined :]:
            earlier = [self._joined] * bool(self._parts_joined)
            self._joined, self._parts_joined = Results.joined(earlier + new), len(self._parts)
        return self._joined

    def errors(self) -> tuple[Array, Truth]:
        """Return the errors so far, from a truth that is accurate beside them."""
        values, truth = self.results.values, self.experiment.shared_truth()
        if self.results.has_failed_wholly:  # so the values lack a curve's shape
            return values, truth
        if truth.error and len(finite := values[np.isfinite(values)]):
            typical = float(magnitudes(finite - truth.value, self.experiment.norm).mean())
            truth = self.experiment.shared_truth(TRUTH_SHARE * typical)
        return values - truth.value, truth

    def missing(self, replications: int) -> list[Batch]:
        """Return the batches that it lacks to have at least this many replications."""
        batches, done = list[Batch](), self.replications
        while done < replications:
            count = self._batch_size(self.experiment.rows, done)
            entropy = (*self.seed, len(self._parts) + len(batches))
            batches.append(Batch(self.estimator, self.experiment, self._record, count, entropy))
            done += count
        return batches

    def append(self, results: Results) -> None:
        self._parts.append(results)
        self.replications += len(results.values)


def extend(runner: Runner, wanted: Iterable[tuple[Stream, int]]) -> None:
    """Bring each stream to its number of replications, all in one round of work.

    If the round is cut short, each stream keeps the batches that follow on from its own.
    """
    queue = [(stream, batch) for stream, count in wanted for batch in stream.missing(count)]
    finished: dict[int, Results] = {}
    try:
        finished.update(runner.run([batch for _, batch in queue]))
    finally:
        broken = set()
        for index, (stream, _) in enumerate(queue):
            if index in finished and stream not in broken:
                stream.append(finished[index])
            else:
                broken.add(stream)


def pilot_errors(
    runner: Runner, estimator: Estimator, experiment: Experiment, seeds: Iterable[tuple[int, ...]]
) -> Array:
    """Return the error of one replication from each seed."""
    batches = [Batch(estimator, experiment, record_error, 1, seed) for seed in seeds]
    stream, finished = Stream(estimator, experiment, ()), dict(runner.run(batches))
    for index in range(len(batches)):
        stream.append(finished[index])
    return stream.errors()[0]
