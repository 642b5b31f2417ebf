"""An estimator's squared errors at one size, on samples that a stored seed fixes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck.arrays import Array, magnitudes
from ratecheck.checks.studies import Study
from ratecheck.engine.batches import global_generators_kept, seed_global_generators
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, extend
from ratecheck.inference.changes import (
    BLOCKS,
    FIRST_REPLICATIONS,
    LAST_REPLICATIONS,
    Change,
    wanted_precision,
)
from ratecheck.protocol import Scenario
from ratecheck.reports.baseline import BaselineVerdict


def _batch_size(rows: int, done: int) -> int:
    """This is part of the baseline format, since it decides the samples."""
    return min(BLOCKS, 2 ** max(0, int(math.log2(2**14 / rows))))


class PairedRun:
    """The replications of one scenario. `stored` is its entry in the baseline, if it has one."""

    def __init__(
        self,
        estimator: Estimator,
        scenario: Scenario,
        n: int,
        seed: tuple[int, ...],
        stored: dict[str, Any] | None = None,
    ) -> None:
        self.scenario, self.stored = scenario, stored
        self.stream = Stream(estimator, scenario.at(n), seed, batch_size=_batch_size)

    def losses(self) -> Array:
        errors, truth = self.stream.errors()
        if self.stored and self.stored["truth"] is not None:
            errors = self.stream.results.values - self.stored["truth"]
        floor = 10 * truth.rounding or 1e-11  # smaller errors count as this large
        return np.clip(magnitudes(errors, self.stream.experiment.norm), floor, 1e70) ** 2

    def precision(self) -> float:
        """Return the relative standard error of the mean loss."""
        losses = self.losses()
        return float((losses / losses.mean()).std()) / math.sqrt(len(losses))

    def blocks(self) -> list[float]:
        return self.losses().reshape(BLOCKS, -1).mean(axis=1).tolist()

    def setting(self) -> list[float]:
        with global_generators_kept():
            seed_global_generators(0)
            return self.stream.experiment.setting(self.stream.estimator.asked)

    def samples(self) -> list[float]:
        """Return figures of the first sample, which change if the random numbers do."""
        experiment, rng = self.stream.experiment, np.random.default_rng((*self.stream.seed, 0))
        with global_generators_kept():
            seed_global_generators(0)
            return experiment.first_sample(_batch_size(experiment.rows, 0), rng)

    def entry(self) -> dict[str, Any]:
        """Return what the baseline stores."""
        truth = self.stream.errors()[1].value
        return {
            "model": self.scenario.recipe(),
            "seed": self.stream.seed,
            "replications": self.stream.replications,
            "truth": None if np.ndim(truth) else truth,
            "setting": _rounded(self.setting(), 10),
            "samples": _rounded(self.samples(), 10),
            "losses": _rounded(self.blocks(), 5),
        }


@dataclass
class BaselineStudy(Study[BaselineVerdict]):
    """Repeats the stored replications or, to record, doubles them until the MSE is precise."""

    estimator: Estimator
    target: str | None
    runs: list[PairedRun]
    replications: int | None
    margin: float

    def __post_init__(self) -> None:
        first = self.replications or FIRST_REPLICATIONS
        self._wanted = {
            run: run.stored["replications"] if run.stored else first for run in self.runs
        }

    def run(self, runner: Runner) -> None:
        precision, most = wanted_precision(len(self.runs)), self.replications or LAST_REPLICATIONS
        while self._wanted:
            extend(runner, [(run.stream, count) for run, count in self._wanted.items()])
            self._wanted = {
                run: 2 * count
                for run, count in self._wanted.items()
                if not (run.stored or run.stream.results.failures)
                and 2 * count <= most
                and run.precision() > precision
            }

    def result(self, cut_short: str | None = None) -> BaselineVerdict | None:
        runs, change, paired = self.runs, None, True
        failures = sum((run.stream.results.failures for run in runs), Counter[str]())
        if (stored := [run.stored for run in runs if run.stored]) and not (failures or cut_short):
            new, old = [run.blocks() for run in runs], [entry["losses"] for entry in stored]
            change = Change.measure(np.array(new), np.array(old), self.margin)
            samples = zip(runs, stored, strict=True)
            paired = all(same_figures(run.samples(), entry["samples"]) for run, entry in samples)
        models, n = tuple(str(run.scenario) for run in runs), int(runs[0].stream.experiment.n)
        total = sum(run.stream.replications for run in runs)
        return BaselineVerdict(
            self.estimator.name, self.target, n, models, total, change, paired, failures, cut_short
        )

    def settled(self) -> tuple[int, int]:
        return len(self.runs) - len(self._wanted), len(self.runs)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        for run, count in self._wanted.items():
            yield run.stream.experiment.rows, count - run.stream.replications


def same_figures(figures: Sequence[float], stored: Sequence[float]) -> bool:
    return len(figures) == len(stored) and np.allclose(figures, stored, rtol=1e-8, atol=0)


def _rounded(values: list[float], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]
