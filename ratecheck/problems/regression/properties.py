"""The symmetries of regression: changes to a sample whose effect on the truth is known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems import trials
from ratecheck.problems.regression.experiments import RegressionExperiment
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.shapes import coordinate_names
from ratecheck.problems.regression.targets import read_target
from ratecheck.problems.regression.targets.base import Target
from ratecheck.problems.regression.targets.functionals import Threshold
from ratecheck.problems.regression.tuning import RegularTuner
from ratecheck.problems.trials import (
    LESS_PRECISION,
    ROUNDING,
    SAME_PRECISION,
    Apply,
    Call,
    Counterexample,
    Failed,
    Results,
    Trial,
    row_order,
)
from ratecheck.protocol import Sample

_Y_OFFSET, _X_OFFSET = 1e8, 1e7  # squaring either loses the differences between rows
_HAIR = 1e-10  # by which tied rows are moved apart
_TIE_BREAKS = 4
_CURVE_POINTS = 8
_DECIMALS = (1, 2, 3, 4, 6)  # to which a counterexample is rounded


@dataclass(frozen=True, eq=False)
class RegressionCall(Call):
    """`x0` has a row for each point, or none. `sigma` and `omega` are multiplied by `units`."""

    X: np.ndarray
    y: np.ndarray
    x0: Array
    units: float = 1

    @property
    def data(self) -> Mapping[str, Any]:
        return {"X": self.X, "y": self.y}

    def with_data(self, data: Sequence[Any]) -> Self:
        return replace(self, X=data[0], y=data[1])

    def shown(self, point: int) -> dict[str, Any]:
        at = {"x0": np.squeeze(self.x0[point]).tolist()} if len(self.x0) else {}
        return super().shown(point) | at

    def shortened(self) -> Iterator[Self]:
        for decimals in _DECIMALS:
            X, y, x0 = (values.round(decimals) for values in (self.X, self.y, self.x0))
            if len(np.unique(X)) == X.size and len(np.unique(y)) == y.size and X.max() < 1:
                yield replace(self, X=X, y=y, x0=x0)  # no rows are tied


def shift(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """Adding a constant to y does to the estimate what it does to the truth."""
    for offset in (1, -8):
        yield _shift_y(trial, call, offset, SAME_PRECISION)


def scale(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """A change in the units of y does to the estimate what it does to the truth."""
    breaks: tuple[float, ...] = getattr(trial.target.derive(trial.model), "breaks", ())
    centre = float(breaks[0]) if len(breaks) == 1 else 0.0

    def stretched(values: np.ndarray, factor: float) -> np.ndarray:
        return centre + factor * (values - centre)

    for factor in (2, 1024, 1 / 64):  # powers of two, which floats multiply exactly
        if response := trial.target.response(trial.model, partial(stretched, factor=factor)):
            changed = replace(call, y=stretched(call.y, factor), units=factor)
            change = f"with y times {factor:g}" + f" about {centre:g}" * (centre != 0)
            times, plus = response
            yield trial.compare(call, changed, change, SAME_PRECISION, times=times, plus=plus)


def duplicates(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """Repeated values of X give a finite estimate, and no row becomes its own neighbour.

    Ties may be broken in any way. But if all ways give one estimate, that is the right one.
    """
    for copies in (2, 3):
        tied = _repeated(call, copies)
        trial.estimate(next(_untied(tied)))
        try:
            trial.estimate(tied)
        except Failed as failure:
            yield Counterexample(tied, f"with repeated values of X, it {failure}")
        yield True

    # A step can hide the effect of a tie-break by chance, and only a mean pairs rows with rows.
    if len(call.x0) or isinstance(trial.target, Threshold):
        return
    tied = _repeated(call, 2)
    twins = replace(tied, y=np.tile(call.y, 2))
    # An estimator that passes over rows at distance 0 is sound too. It shows itself on twins.
    limit = _limit(trial, twins)
    if limit is None or not trial.agree(limit, trial.estimate(twins), SAME_PRECISION):
        return
    limit, estimate = _limit(trial, tied), trial.estimate(tied)
    if limit is not None and not trial.agree(limit, estimate, LESS_PRECISION):
        fault = f"it gives {estimate[0]:.6g}, but {limit[0]:.6g} with the ties moved a hair apart"
        yield Counterexample(tied, f"{fault}; is a row taken for its own neighbour?")


def integers(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """Whole numbers in y give the same estimate as integers and as floats."""
    whole = replace(call, y=np.round(call.y) + 0.0)
    changed = replace(whole, y=whole.y.astype(np.int64))
    yield trial.compare(whole, changed, "with y as int64", SAME_PRECISION, rounding=0)


def large_offsets(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """An estimator that follows a small offset in y or in X follows a large one."""
    if _shift_y(trial, call, 1, SAME_PRECISION) is True:
        yield _shift_y(trial, call, _Y_OFFSET, LESS_PRECISION)
    # One that bins the unit cube is never taken far from it.
    if all(_shift_x(trial, call, offset, SAME_PRECISION) is True for offset in (np.e, -np.pi)):
        yield _shift_x(trial, call, _X_OFFSET, LESS_PRECISION)


def tie_order(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """The order of the rows does not matter, even among ties."""
    if all(result is True for result in row_order(trial, call)):
        yield from row_order(trial, _repeated(call, 2), rounding=0)


def narrow_integers(trial: "RegressionTrial", call: RegressionCall) -> Results:
    """Bytes in y do not overflow, and X may be integers."""
    y = np.round(np.interp(call.y, (call.y.min(), call.y.max()), (1, 200)))
    whole = replace(call, y=y)
    changed = replace(whole, y=y.astype(np.uint8))
    yield trial.compare(whole, changed, "with y as uint8", SAME_PRECISION, rounding=0)
    # 0 and 1 suit an estimator that needs the unit cube; only a wider range shows truncation.
    for largest in (1, 999):
        whole = replace(call, X=np.round(largest * call.X), x0=np.round(largest * call.x0))
        changed = replace(whole, X=whole.X.astype(np.int64))
        yield trial.compare(whole, changed, "with X as int64", SAME_PRECISION, rounding=0)


def _shift_y(
    trial: "RegressionTrial", call: RegressionCall, offset: float, tolerance: float
) -> Counterexample | bool:
    response = trial.target.response(trial.model, lambda values: values + offset)
    if response is None:
        return False
    times, plus = response
    changed, change = replace(call, y=call.y + offset), f"with y plus {offset:g}"
    rounding = ROUNDING + 1e-15 * abs(offset)
    return trial.compare(
        call, changed, change, tolerance, times=times, plus=plus, rounding=rounding
    )


def _shift_x(
    trial: "RegressionTrial", call: RegressionCall, offset: float, tolerance: float
) -> Counterexample | bool:
    changed = replace(call, X=call.X + offset, x0=call.x0 + offset)
    change = f"with X{' and x0' * bool(len(call.x0))} plus {offset:g}"
    return trial.compare(call, changed, change, tolerance, rounding=1e-14 * abs(offset))


def _repeated(call: RegressionCall, copies: int) -> RegressionCall:
    """Return the sample with each row of X repeated, every copy with a different response."""
    y = np.concatenate([np.roll(call.y, copy) for copy in range(copies)])
    return replace(call, X=np.tile(call.X, (copies, 1)), y=y)


def _untied(tied: RegressionCall) -> Iterator[RegressionCall]:
    rng = np.random.default_rng(0)
    for _ in range(_TIE_BREAKS // 2):
        hair = _HAIR * rng.uniform(-1, 1, tied.X.shape)
        yield replace(tied, X=tied.X + hair)
        yield replace(tied, X=tied.X - hair)


def _limit(trial: "RegressionTrial", tied: RegressionCall) -> np.ndarray | None:
    """Return the estimate that every way of breaking the ties gives, if there is one."""
    estimates = (trial.estimate(untied) for untied in _untied(tied))
    first = next(estimates)
    return first if all(trial.agree(first, other, SAME_PRECISION) for other in estimates) else None


class RegressionTrial(Trial):
    """Samples from a model that suits the target."""

    properties = trials.by_name(
        trials.input_unchanged,
        trials.repeatable,
        row_order,
        shift,
        scale,
        duplicates,
        integers,
        trials.float32,
        large_offsets,
    )
    # A library should have these too, but sound numpy code often has not.
    strict_properties = trials.by_name(tie_order, narrow_integers)

    def __init__(
        self, apply: Apply, asked: Sequence[str], target: Target, d: int, s: float
    ) -> None:
        super().__init__(apply, asked)
        d = Model("0", d=d).d
        m = f"1 + 2*({' + '.join(coordinate_names(d))})/{d}"
        self.target, self.code = target, target.code
        self.model = model = Model(m, d=d, s=s, sigma=0.5, adaptable=True).adapted_to(target)
        self.samples_are, self.typical_size = f"samples with d={d}", target.typical_size(model)
        self._tuner = RegularTuner(model, target.derive(model))
        self._points = 0
        if target.points(model, self._tuner.at(64)) is not None:
            self._tuner = RegularTuner(model, read_target("m(x0)").derive(model))
            self._points = _CURVE_POINTS if target.is_curve else 1

    def sample(self, n: int, entropy: tuple[int, ...]) -> RegressionCall:
        """Draw rows in general position: no two values or distances are tied."""
        rng = np.random.default_rng(entropy)
        x0 = rng.uniform(0.2, 0.8, (self._points or 1, self.model.d))[: self._points]
        return RegressionCall(*self.model.sample(n, rng), np.sort(x0, axis=0))

    def run(self, call: RegressionCall) -> Array | float:
        experiment = RegressionExperiment(self.model, self.target, self._tuner.at(len(call.y)))
        hints = experiment.hints(call.x0 if self._points else None)
        hints["omega"] = lambda h: call.units * self.model.modulus(h)
        if "sigma" in hints:
            hints["sigma"] *= call.units
        sample = Sample(call.X, call.y, truth=0.0, **hints)
        return experiment.estimate(self.apply(experiment, sample, call), sample)
