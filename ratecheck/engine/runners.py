"""Carry out batches of replications: here, on workers, or from a checkpoint."""

import math
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from os import PathLike
from typing import NamedTuple

from ratecheck.engine.batches import Batch, Results
from ratecheck.engine.checkpoints import Checkpoint
from ratecheck.engine.costs import Costs
from ratecheck.engine.execution import Bench, Execution, prepared
from ratecheck.engine.workers import Finished, Pool, Task, Tasks, Worker

_WARNINGS_SHOWN = 3


class Budget(NamedTuple):
    """The seconds that a check may take, and when on the monotonic clock they are spent."""

    seconds: float
    deadline: float


class Runner:
    """Runs batches, and learns what they cost. At the end of its `seconds` it raises OutOfTime."""

    def __init__(
        self, place: Bench | Pool | Worker, checkpoint: Checkpoint | None, budget: Budget
    ) -> None:
        self._place, self._checkpoint = place, checkpoint
        self.seconds, self._deadline = budget
        self.workers = place.workers if isinstance(place, Pool) else 1
        self.costs, self.latest_n = Costs(), 0.0
        self.warnings_shown, self.warnings_held = set[str](), 0

    def run(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Results]]:
        """Yield the index and the results of each batch, as it is finished."""
        waiting = dict(enumerate(batches))
        if store := self._checkpoint:
            witnesses = {index: waiting.pop(index) for index in store.witnesses(batches)}
            for index, results in self._computed(witnesses):
                store.note_witness(batches[index], results)
                yield index, results
            for index, batch in waiting.copy().items():
                if stored := store.load(batch):
                    del waiting[index]
                    yield index, stored
        for index, results in self._computed(waiting):
            if store:
                store.save(batches[index], results)
            yield index, results

    def _computed(self, batches: dict[int, Batch]) -> Iterator[tuple[int, Results]]:
        tasks = {i: Task(b, self.costs.should_trace(b.experiment.rows)) for i, b in batches.items()}
        for index, execution in self._executed(tasks) if tasks else ():
            batch = batches[index]
            self.costs.record(batch.experiment.rows, batch.count, execution.seconds, execution.peak)
            self.latest_n = batch.experiment.n
            self._pass_on_warnings(execution)
            yield index, execution.results

    def _executed(self, tasks: Tasks) -> Finished:
        if isinstance(bench := self._place, Bench):
            return ((index, bench.execute(*task)) for index, task in tasks.items())
        return bench.run(tasks, self._deadline)

    def _pass_on_warnings(self, execution: Execution) -> None:
        for text, category, file, line in execution.warnings:
            if text in self.warnings_shown or len(self.warnings_shown) == _WARNINGS_SHOWN:
                self.warnings_held += 1
            else:
                self.warnings_shown.add(text)
                warnings.warn_explicit(text, category, file, line)


@contextmanager
def running(
    n_jobs: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    budget: Budget | None = None,
    sources: Sequence[object] = (),
) -> Iterator[Runner]:
    """Yield a runner for one check, given the user's options and its models or problems."""
    with ExitStack() as undo:
        place: Bench | Pool | Worker | None = Pool.read(n_jobs)
        bench = undo.enter_context(prepared())
        if not place:  # only from outside can a call that hangs be ended
            place = undo.enter_context(closing(Worker(sources))) if budget else bench
        store = None if checkpoint is None else undo.enter_context(closing(Checkpoint(checkpoint)))
        yield (runner := Runner(place, store, budget or Budget(math.inf, math.inf)))
    if runner.warnings_held:
        warnings.warn(f"the simulation gave {runner.warnings_held} more warnings", stacklevel=1)
    if store and store.reused:
        total = store.reused + store.computed
        print(
            f"ratecheck reused {store.reused} of {total} replications from {checkpoint}",
            file=sys.stderr,
        )
