"""One estimator on one model, or on a worst-case family, up a ladder of sample sizes."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ratecheck.modelling.families import WorstCase
from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.simulation.batches import Batch, Estimates, replications_a_batch
from ratecheck.simulation.errors import Errors, magnitudes
from ratecheck.simulation.ladders import Ladder, Limits, full_ladder, local_ladder
from ratecheck.simulation.locality import rows_read
from ratecheck.simulation.runners import Runner
from ratecheck.simulation.sizes import PointScaling, Size, scaling_for
from ratecheck.simulation.subjects import Subject
from ratecheck.simulation.truths import Truth

SAMPLERS = ("auto", "local", "full")
_TRIALS = {"curve": 1, "number": 16}  # paired replications that find a family's worst member
_MAIN, _CONFIRMATION, _PROBE, _TRIAL = range(4)  # independent streams of random numbers


@dataclass(frozen=True)
class Setup:
    """What all the experiments of one check share."""

    subject: Subject
    rate: Any = None
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    sampler: str = "auto"
    runner: Runner = field(default_factory=Runner)


@dataclass
class _Rung:
    """What has been simulated at one size."""

    template: Batch
    batches: list[Estimates] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)


class Experiment:
    """Simulates errors on demand, and keeps them. Asking for more never changes earlier ones."""

    def __init__(
        self,
        setup: Setup,
        source: Model | WorstCase,
        ladder: Ladder | None = None,
        stream: int = _MAIN,
    ) -> None:
        self.setup, self.source, self._stream = setup, source, stream
        self.model = source.representative if isinstance(source, WorstCase) else source
        self.ladder = ladder or self._choose_ladder()
        self.rows_drawn = 0
        self._rungs: dict[int, _Rung] = {}
        self._truths: dict[Model, Truth] = {}

    def on_fresh_seeds(self, ladder: Ladder) -> "Experiment":
        return Experiment(self.setup, self.source, ladder, _CONFIRMATION)

    def on_full_samples(self) -> "Experiment":
        return Experiment(replace(self.setup, sampler="full"), self.source)

    def rows(self, height: int) -> int:
        """Return how many rows a replication at this rung is given."""
        return self._rung(height).template.rows

    def missing(self, height: int, replications: int) -> list[Batch]:
        """Return the batches that a rung lacks to have this many replications."""
        rung = self._rung(height)
        template = rung.template
        wanted = range(len(rung.batches), math.ceil(replications / template.count))
        return [replace(template, entropy=(*template.entropy, i)) for i in wanted]

    def errors(self, height: int, replications: int) -> Errors:
        """Return the errors of at least this many replications at a rung."""
        rung = self._rung(height)
        template, size = rung.template, rung.template.size
        for estimates in self._run(self.missing(height, replications)):
            rung.batches.append(estimates)
            rung.failures += estimates.failures
        values = np.concatenate([estimates.values for estimates in rung.batches])
        errors, accuracy = self._against_truth(values, template.model, size)
        scale = size.window if self.ladder.is_local else size.n
        norm = self.setup.subject.target.name
        return Errors(size.n, scale, size.rate, errors, rung.failures.copy(), norm, accuracy)

    def _choose_ladder(self) -> Ladder:
        subject, sampler = self.setup.subject, self.setup.sampler
        scaling = scaling_for(self.model, subject.target, self.setup.rate)
        ladder = None
        if sampler == "local" or (sampler == "auto" and "x0" in subject.asks_for):
            if isinstance(scaling, PointScaling):
                ladder = local_ladder(scaling, self.setup.limits)
            elif sampler == "local":
                raise ValueError("sampler='local' needs the target 'm(x0)' and d=1; leave it out")
        return ladder or full_ladder(scaling, self.setup.limits, subject.target)

    def _rung(self, height: int) -> _Rung:
        if height not in self._rungs:
            size = self.ladder.size(height)
            if isinstance(self.source, WorstCase):
                self._rungs[height] = self._worst_member(self.source, size)
            else:
                self._rungs[height] = _Rung(self._template(self.source, size))
        return self._rungs[height]

    def _template(self, model: Model, size: Size) -> Batch:
        batch = Batch(self.setup.subject, model, size, int(size.n), 1, self._entropy(_PROBE, size))
        rows = batch.rows
        if self.ladder.is_local:
            rows = rows_read(batch, forced=self.setup.sampler == "local")
        entropy = self._entropy(self._stream, size)
        return replace(batch, rows=rows, count=replications_a_batch(rows), entropy=entropy)

    def _worst_member(self, family: WorstCase, size: Size) -> _Rung:
        """Find it on samples of its own, so that the choice does not bias its risk upwards."""
        target = self.setup.subject.target
        trials = _TRIALS["curve" if target.is_curve else "number"]
        entropy, failures = (*self._entropy(_TRIAL, size), self._stream), Counter[str]()

        def risk(member: Model) -> float:
            template = replace(self._template(member, size), count=1)
            runs = self._run([replace(template, entropy=(*entropy, i)) for i in range(trials)])
            for run in runs:
                failures.update(run.failures)
            errors, _ = self._against_truth(np.concatenate([r.values for r in runs]), member, size)
            return float(np.nan_to_num(magnitudes(errors, target.name).mean(), nan=np.inf))

        return _Rung(self._template(family.hardest(target, size.h, risk), size), failures=failures)

    def _run(self, batches: list[Batch]) -> list[Estimates]:
        self.rows_drawn += sum(batch.rows * batch.count for batch in batches)
        return self.setup.runner.run(batches) if batches else []

    def _entropy(self, stream: int, size: Size) -> tuple[int, ...]:
        return self.setup.seed, self.source.fingerprint, stream, round(1e6 * math.log(size.n))

    def _against_truth(self, estimates: Array, model: Model, size: Size) -> tuple[Array, float]:
        """Return the errors, and the size below which the truth's own error could explain them."""
        if model not in self._truths:
            self._truths[model] = Truth(model, self.setup.subject.target)
        truth = self._truths[model]
        truth.sharpen_for(estimates)
        return estimates - truth.value(size.points), max(5 * truth.error, truth.rounding)
