"""A batch of replications: the unit of work, whose numbers depend on nothing but its fields."""

import math
import random
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.engine.estimator import Estimator
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample

NOT_FINITE = "the estimate is not finite"

# What is kept of a replication, given what the estimator returned: a number, or a row of them.
Row = float | Sequence[float] | Array
Record = Callable[[Experiment, Any, Sample], Row]


class Failure(Exception):
    """What the estimator returned on this sample is of no use, for the reason given."""


class PartialFailure(Exception):
    """Some of several estimators failed, each for a reason given. `row` holds the others' work."""

    def __init__(self, causes: Sequence[str], row: Sequence[float]) -> None:
        self.causes, self.row = causes, row


def record_error(experiment: Experiment, result: Any, sample: Sample) -> float | Array:
    error = experiment.error(result, sample)
    if not (math.isfinite(error) if isinstance(error, float) else np.isfinite(error).all()):
        raise Failure(NOT_FINITE)
    return error


@dataclass(frozen=True)
class Results:
    """One row for each replication, NaN where it failed; and how often each failure occurred."""

    values: Array
    failures: Counter[str]

    @staticmethod
    def joined(parts: Sequence["Results"]) -> "Results":
        shapes = {part.values.shape[1:] for part in parts if not part.has_failed_wholly}
        if len(shapes) > 1:
            raise _ragged(shapes)
        shape = shapes.pop() if shapes else ()
        values = [
            np.full((len(part.values), *shape), np.nan) if part.has_failed_wholly else part.values
            for part in parts
        ]
        failures = sum((part.failures for part in parts if part.failures), Counter[str]())
        return Results(np.concatenate(values) if values else np.empty(0), failures)

    @property
    def has_failed_wholly(self) -> bool:
        return bool(self.failures) and bool(np.isnan(self.values).all())


@dataclass(frozen=True)
class Batch:
    """`count` replications of an experiment, from the seed `entropy`."""

    estimator: Estimator
    experiment: Experiment
    record: Record
    count: int
    entropy: tuple[int, ...]

    def run(self) -> Results:
        with self.estimator.named_in_errors(), exit_refused(self.experiment):
            return self._replicate()

    def _replicate(self) -> Results:
        experiment, rng = self.experiment, np.random.default_rng(self.entropy)
        samples = experiment.draw(self.count, rng)
        seed = int(rng.integers(2**32))
        seed_global_generators(seed)
        rows: dict[int, Row] = {}
        failures: Counter[str] = Counter()
        estimate = None
        for index, sample in enumerate(samples):
            estimate = estimate or self.estimator.bind(experiment, sample, seed)
            try:
                rows[index] = self.record(experiment, estimate(sample), sample)
            except (BadEstimator, BadProblem):
                raise
            except PartialFailure as partial:
                failures.update(partial.causes)
                if partial.row:
                    rows[index] = partial.row
            except Exception as error:
                failures[failure_text(error)] += 1
        return Results(self._stacked(rows), failures)

    def _stacked(self, rows: dict[int, Row]) -> Array:
        try:
            usable = np.array(list(rows.values()), dtype=float)
        except ValueError:
            raise _ragged({np.shape(row) for row in rows.values()}) from None
        if len(rows) == self.count:
            return usable
        values = np.full((self.count, *usable.shape[1:]), np.nan)
        values[list(rows)] = usable
        return values


@contextmanager
def exit_refused(experiment: Experiment) -> Iterator[None]:
    try:
        yield
    except SystemExit as stop:  # its code would read as a verdict
        raise BadEstimator(
            f"called sys.exit({stop.code!r}) or os._exit, at n = {experiment.n}; "
            "raise an exception instead"
        ) from None


def failure_text(error: Exception) -> str:
    """Return an exception with the line of the estimator that led to it."""
    if isinstance(error, Failure):
        return str(error)
    ours = Path(__file__).parents[1]
    frames = traceback.walk_tb(error.__traceback__)
    places = ((Path(frame.f_code.co_filename), line) for frame, line in frames)
    theirs = (f" ({file.name}:{line})" for file, line in places if ours not in file.parents)
    kind = MemoryError if isinstance(error, MemoryError) else type(error)  # numpy has its own
    return f"{kind.__name__}: {error}"[:300] + next(theirs, "")


def seed_global_generators(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)
    for offset, (numba, generator) in enumerate(_numbas_generators(), 1):
        numba.rnd_seed(generator, seed ^ offset)  # with numpy's seed it would repeat its numbers


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """Restore the global generators of numpy, Python and numba, which every batch seeds afresh."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    compiled = [(numba, each, numba.rnd_get_state(each)) for numba, each in _numbas_generators()]
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
        for numba, generator, state in compiled:
            numba.rnd_set_state(generator, state)


def _numbas_generators() -> list[tuple[ModuleType, int]]:
    """Return what `np.random` and `random` stand for in compiled code, if numba is loaded.

    numba's public way to seed them is to compile a function, which takes as long as a check.
    """
    if not (numba := sys.modules.get("numba._helperlib")):
        return []
    return [(numba, numba.rnd_get_np_state_ptr()), (numba, numba.rnd_get_py_state_ptr())]


def _ragged(shapes: set[tuple[int, ...]]) -> BadProblem:
    return BadProblem(
        f"at one n, the errors have the shapes {' and '.join(map(str, sorted(shapes)[:2]))}; "
        "have `error` return a number, or an array on a grid that depends on n alone"
    )
