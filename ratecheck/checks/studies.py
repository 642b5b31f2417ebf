"""What all checks by simulation share: workers, checkpoints, the budget, progress and Ctrl-C."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Generic, TypeVar, cast

from ratecheck import journal
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Budget, Runner, running
from ratecheck.engine.supervision import OutOfTime
from ratecheck.protocol import Scenario
from ratecheck.reports.progress import Status, showing_progress
from ratecheck.reports.result import Report, Unfinished
from ratecheck.validation import number_between, whole_number

R = TypeVar("R", bound=Report)
Folder = str | PathLike[str]
INTERRUPTED, OUT_OF_TIME = "the check was interrupted", "the time ran out"


class Study(ABC, Generic[R]):
    """The simulation of one check, which can give its result so far at any time."""

    estimator: Estimator

    @abstractmethod
    def run(self, runner: Runner) -> None:
        """Simulate until the outcome is known."""

    @abstractmethod
    def result(self, cut_short: str | None = None) -> R | None:
        """Return what was found, if anything. `cut_short` says why the run did not finish."""

    @abstractmethod
    def settled(self) -> tuple[int, int]:
        """Return how many of its scenarios are settled, and how many there are."""

    @abstractmethod
    def outstanding(self) -> Iterable[tuple[int, float]]:
        """Yield the rows of a sample, and about how many more such replications a pass needs."""


def carry_out(
    study: Study[R],
    scenarios: Sequence[Scenario],
    budget: Budget | None,
    n_jobs: int | None,
    checkpoint: Folder | None,
    progress: bool | None,
) -> R:
    """Run the study and publish its result. After Ctrl-C, publish what it had found."""

    def status() -> Status:
        work = [count * runner.costs.seconds(rows) for rows, count in study.outstanding()]
        done, total = study.settled()
        left = sum(work) / runner.workers if runner.costs.seconds(1) else None
        return Status(f"{done}/{total} settled, n = {runner.latest_n:.7g}", left)

    journal.latest = cut_short = None
    try:
        with (
            running(n_jobs, checkpoint, budget, [each.source for each in scenarios]) as runner,
            showing_progress(progress, study.estimator.name, status),
        ):
            try:
                study.run(runner)
            except OutOfTime:
                cut_short = OUT_OF_TIME
    except KeyboardInterrupt as interrupt:
        if (partial := study.result(INTERRUPTED)) is not None:
            journal.publish(partial)
            interrupt.add_note(f"{partial.explain()}\nratecheck.last_verdict() returns this.")
        raise
    if (result := study.result(cut_short)) is None:
        result = cast(R, Unfinished(study.estimator.name, runner.seconds))
    journal.publish(result)
    return result


def start_budget(seconds: float | None) -> Budget | None:
    """Start the clock on the user's seconds, or else on pytest's --rate-seconds."""
    if (seconds := journal.seconds if seconds is None else seconds) is None:
        return None
    seconds = number_between("seconds", seconds, 0.01, math.inf)
    return Budget(seconds, time.monotonic() + seconds)


def effective_seed(seed: int) -> int:
    """Return the user's seed, moved by pytest's --rate-seed."""
    return whole_number("seed", seed, least=0) + journal.seed_offset
