"""Call an estimator on small samples, compare its answers up to rounding, and demand the
properties that any problem may have.

A property yields one result for each change to a sample: a counterexample, True if the estimate
followed the truth, or False if nothing could be demanded.
"""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ratecheck.arrays import Array
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample

ROUNDING = 1e-13  # relative; what a long sum in another order may differ by
# Relative tolerances: far above what rounding does to a careful sum, far below sampling error.
SAME_ARITHMETIC, SAME_PRECISION, LESS_PRECISION = 1e-10, 1e-6, 1e-3
_NUDGES = 12  # each has an even chance of crossing an edge that rounding could cross

# Calls the estimator on a sample, with the seeds of a call.
Apply = Callable[[Experiment, Sample, "Call"], Any]


class Failed(Exception):
    """The estimator raised, or its estimate is not finite."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Call(ABC):
    """The input of one call."""

    global_seed: int = 0  # of numpy's and Python's own generators
    own_seed: int = 0  # of the estimator's `rng` or `random_state`

    @property
    @abstractmethod
    def data(self) -> Mapping[str, Any]:
        """The estimator's positional arguments, by name."""

    @abstractmethod
    def with_data(self, data: Sequence[Any]) -> Self: ...

    def changed(self, change: Callable[[Any], Any]) -> Self:
        return self.with_data([change(argument) for argument in self.data.values()])

    @property
    def length(self) -> int:
        """The number of rows, or 0 if the arguments are not arrays or frames of equal length."""
        lengths = {(getattr(part, "shape", None) or (0,))[0] for part in self.data.values()}
        return lengths.pop() if len(lengths) == 1 else 0

    def rows(self, which: np.ndarray) -> Self:
        def pick(part: Any) -> Any:
            return part.iloc[which].reset_index(drop=True) if hasattr(part, "iloc") else part[which]

        return self.changed(pick)

    def shown(self, point: int) -> dict[str, Any]:
        """Return the input in JSON's types, for a fault in the estimate with this index."""
        arrays = {name: np.asarray(part) for name, part in self.data.items()}
        return {name: a.tolist() for name, a in arrays.items() if a.dtype.kind in "biuf"}

    def shortened(self) -> Iterator[Self]:
        """Yield the call with shorter numbers, the shortest first."""
        yield from ()


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A call, what went wrong on it, and the index of the estimate where it did."""

    call: Call
    fault: str
    point: int = 0


Results = Iterator[Counterexample | bool]
Property = Callable[[Any, Any], Results]  # of a trial and a call of the same kind of problem


class Trial(ABC):
    """An estimator with a source of samples, and the properties that make sense there."""

    properties: ClassVar[Mapping[str, Property]]
    strict_properties: ClassVar[Mapping[str, Property]] = {}
    samples_are: str  # for the message that the estimator fails on them
    code: tuple[str, list[str]]  # as `Scenario.code` gives it
    typical_size: float  # of an estimate

    def __init__(self, apply: Apply, asked: Sequence[str]) -> None:
        self.apply, self.asked = apply, asked

    @abstractmethod
    def sample(self, n: int, entropy: tuple[int, ...]) -> Call: ...

    @abstractmethod
    def run(self, call: Any) -> Array | float:
        """Return the estimate as numbers, letting the estimator at the call's own data."""

    def estimate(self, call: Call) -> Array:
        return self.estimate_in_place(call.changed(copy.deepcopy))

    def estimate_in_place(self, call: Call) -> Array:
        try:
            with warnings.catch_warnings(action="ignore"):
                values = self.run(call)
        except (BadEstimator, BadProblem):
            raise
        except Exception as error:
            raise Failed(f"raises {type(error).__name__}: {error}"[:300]) from error
        if not np.isfinite(values).all():
            raise Failed("gives an estimate that is not finite")
        return np.ravel(values)

    def agree(self, first: Array, second: Array, tolerance: float) -> bool:
        unit = np.maximum(np.abs(first), self.typical_size)
        return first.shape == second.shape and bool(
            (np.abs(first - second) <= tolerance * unit).all()
        )

    def compare(
        self,
        call: Call,
        changed: Call,
        change: str,
        tolerance: float,
        *,
        times: float = 1,
        plus: float = 0,
        rounding: float = ROUNDING,
    ) -> Counterexample | bool:
        """Demand that `changed` gives `times` the estimate on `call`, plus `plus`.

        Return True if it does, and False if the difference could come from `rounding` alone.
        """
        before = self.estimate(call)
        try:
            after = self.estimate(changed)
        except Failed as failure:
            return Counterexample(call, f"{change}, it {failure}")
        if self.agree(before, (after - plus) / times, tolerance):
            return True
        if after.shape != before.shape or not self._is_steady(call, before, tolerance, rounding):
            return False
        expected = times * before + plus
        point = int(np.argmax(np.abs(after - expected)))
        wanted, got = _told_apart(expected[point], after[point])
        return Counterexample(call, f"{change}, it gives {got} in place of {wanted}", point)

    def _is_steady(self, call: Call, estimate: Array, tolerance: float, rounding: float) -> bool:
        """Whether the estimate survives nudges to the data: not so on the edge of a bin or tie."""
        rng = np.random.default_rng(0)

        def nudged(part: Any) -> Any:
            return part * (1 + rounding * rng.uniform(-1, 1, part.shape)) if is_real(part) else part

        estimates = (self.estimate(call.changed(nudged)) for _ in range(_NUDGES))
        return all(self.agree(estimate, other, tolerance / 2) for other in estimates)


def input_unchanged(trial: Trial, call: Call) -> Results:
    """The data are left as they were."""
    given = call.changed(copy.deepcopy)
    trial.estimate_in_place(given)
    for (name, before), after in zip(call.data.items(), given.data.values(), strict=True):
        if hasattr(before, "equals"):  # a data frame
            yield before.equals(after) or Counterexample(call, f"it overwrites {name}")
        elif isinstance(before, np.ndarray | list) and np.asarray(before).dtype.kind in "biuf":
            is_same = np.array_equal(before, after, equal_nan=True)
            yield is_same or Counterexample(call, f"it overwrites {name}")


def repeatable(trial: Trial, call: Call) -> Results:
    """The same input gives the same estimate. Randomness comes from the parameter `rng`."""
    first, second = trial.estimate(call), trial.estimate(replace(call, global_seed=1))
    point = int(np.argmax(np.abs(first - second)))
    fault = f"it gives {first[point]} and then {second[point]}; take randomness from `rng`"
    yield trial.agree(first, second, SAME_ARITHMETIC) or Counterexample(call, fault, point)


def row_order(trial: Trial, call: Call, rounding: float = ROUNDING) -> Results:
    """The order of the rows does not matter, where no rows are tied."""
    reseeded = trial.estimate(replace(call, global_seed=1, own_seed=1))
    is_fixed = trial.agree(trial.estimate(call), reseeded, SAME_ARITHMETIC)
    is_randomised = "rng" in trial.asked or not is_fixed
    if is_randomised or not call.length:  # then only the estimate's distribution is invariant
        return
    rows, (name, last) = np.arange(call.length), list(call.data.items())[-1]
    orders = {
        "with the rows reversed": rows[::-1],
        "with the first row moved to the end": np.roll(rows, -1),
    }
    if np.ndim(last) == 1:
        orders[f"with the rows sorted by {name}"] = np.argsort(np.asarray(last), kind="stable")
    for change, order in orders.items():
        yield trial.compare(call, call.rows(order), change, SAME_PRECISION, rounding=rounding)


def float32(trial: Trial, call: Call) -> Results:
    """Single precision gives nearly the same estimate as double."""
    if names := [name for name, part in call.data.items() if is_real(part)]:
        single = call.changed(lambda part: part.astype(np.float32) if is_real(part) else part)
        change = f"with {' and '.join(names)} as float32"
        yield trial.compare(call, single, change, LESS_PRECISION, rounding=1e-6)


def by_name(*properties: Property) -> dict[str, Property]:
    return {each.__name__.replace("_", " "): each for each in properties}


def is_real(part: Any) -> bool:
    return isinstance(part, np.ndarray) and part.dtype.kind == "f"


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Return two numbers with enough digits to show their difference."""
    digits = 3 + round(np.log10(max(abs(first), abs(second)) / (abs(first - second) or 1) + 1))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
