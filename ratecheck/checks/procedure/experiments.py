"""One estimator on one scenario, up a ladder of sample sizes."""

import math
from dataclasses import dataclass, field, replace

from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, extend, pilot_errors
from ratecheck.inference.summaries import Errors
from ratecheck.protocol import Ladder


@dataclass
class Experiment:
    estimator: Estimator
    ladder: Ladder
    seed: int
    runner: Runner
    stream: int = 0
    decisive: int = -1
    streams: dict[int, Stream] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.decisive < 0:
            self.decisive = self.ladder.decisive

    @property
    def rows_drawn(self) -> int:
        return sum(s.replications * s.experiment.rows for s in self.streams.values())

    def to_confirm(self, height: int) -> tuple["Experiment", int]:
        ladder = self.ladder
        if self.decisive + 1 < len(ladder.scales):
            ladder = replace(ladder, scales=tuple(3 * scale for scale in ladder.scales[:-1]))
        return replace(self, ladder=ladder, stream=1, streams={}), min(
            height, len(ladder.scales) - 1
        )

    def at(self, height: int) -> Stream:
        if height not in self.streams:
            scale = self.ladder.scales[height]
            head, size = (
                (self.seed, self.ladder.scenario.seed),
                round(1e6 * math.log(self.ladder.n(scale))),
            )
            experiment = self.ladder.experiment(
                scale,
                lambda trial, seeds: pilot_errors(
                    self.runner,
                    self.estimator,
                    trial,
                    [(*head, kind, size, self.stream, i) for kind, i in seeds],
                ),
            )
            self.streams[height] = Stream(self.estimator, experiment, (*head, self.stream, size))
        return self.streams[height]

    def errors(self, height: int, replications: int) -> Errors:
        stream, n = self.at(height), self.ladder.n(self.ladder.scales[height])
        extend(self.runner, [(stream, replications)])
        errors, truth = stream.errors()
        scale = self.ladder.scenario.tuner.at(n).window if self.ladder.sampler == "local" else n  # type: ignore[attr-defined]
        accuracy = max(5 * truth.error, truth.rounding)
        return Errors(
            n,
            scale,
            self.ladder.rate.at(n),
            errors,
            stream.results.failures,
            stream.experiment.norm,
            accuracy,
        )
