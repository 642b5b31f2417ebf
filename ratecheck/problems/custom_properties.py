"""The exact properties that make sense on a problem of which only the sampler is known."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems import trials
from ratecheck.problems.trials import SAME_PRECISION, Apply, Call, Failed, Results, Trial
from ratecheck.protocol import Sample, Scenario, numbers_in


@dataclass(frozen=True, eq=False)
class CustomCall(Call):
    """A sample of size n, with the names that the estimator has for its arguments."""

    sample: Sample
    n: int
    names: Sequence[str]

    @property
    def data(self) -> Mapping[str, Any]:
        arguments = self.sample.arguments
        names = [
            *self.names,
            *(f"argument {i + 1}" for i in range(len(self.names), len(arguments))),
        ]
        return dict(zip(names, arguments, strict=False))

    def with_data(self, data: Sequence[Any]) -> Self:
        return replace(self, sample=Sample(*data, truth=self.sample.truth, **self.sample.hints))


def row_order(trial: "CustomTrial", call: CustomCall) -> Results:
    """Rows may be a time series, and ties may be broken in any way, so both must be ruled out."""
    arrays = [array for array in map(numbers_in, call.data.values()) if array is not None]
    has_ties = not arrays or len(np.unique(arrays[0], axis=0)) < call.length
    if getattr(trial.scenario.source, "exchangeable", True) and not has_ties:
        yield from trials.row_order(trial, call)


def narrow_integers(trial: "CustomTrial", call: CustomCall) -> Results:
    """Each array of floats, once rounded, gives the same estimate when stored as integers."""
    parts = list(call.data.values())
    for i, (name, part) in enumerate(call.data.items()):
        if trials.is_real(part) and (np.abs(part) < 2**31).all():  # so that squares fit in int64
            floats, integers = (
                call.with_data([*parts[:i], whole, *parts[i + 1 :]])
                for whole in (np.round(part) + 0.0, np.round(part).astype(np.int64))
            )
            with suppress(Failed):  # rounding may leave the estimator's domain
                yield trial.compare(
                    floats, integers, f"with {name} as int64", SAME_PRECISION, rounding=0
                )


class CustomTrial(Trial):
    properties = trials.by_name(
        trials.input_unchanged, trials.repeatable, row_order, trials.float32
    )
    strict_properties = trials.by_name(narrow_integers)

    def __init__(self, apply: Apply, asked: Sequence[str], scenario: Scenario) -> None:
        super().__init__(apply, asked)
        self.scenario, self.samples_are = scenario, f"samples of {scenario}"
        self.code, self.typical_size = scenario.code(), 0.0

    def sample(self, n: int, entropy: tuple[int, ...]) -> CustomCall:
        rng = np.random.default_rng(entropy)
        np.random.seed(rng.integers(2**32))
        (sample,) = self.scenario.at(n).draw(1, rng)
        hints = {"n", "rng", *sample.hints}
        return CustomCall(sample, n, [name for name in self.asked if name not in hints])

    def run(self, call: CustomCall) -> Array | float:
        """Return the estimate or, if it is no number (a fitted model, say), its error."""
        experiment = self.scenario.at(call.n)
        result = self.apply(experiment, call.sample, call)
        np.random.seed(0)  # `error` may draw test points
        values = numbers_in(result)
        values = np.asarray(experiment.error(result, call.sample)) if values is None else values
        if np.isfinite(values).all():  # an estimate of 0 is compared on the scale of the others
            self.typical_size = max(self.typical_size, float(np.abs(values).mean()))
        return values
