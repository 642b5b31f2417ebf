"""What the engine and the checks need of any kind of problem.

A `Scenario` is a law of the data together with what is estimated. At one sample size it gives an
`Experiment`, which draws each `Sample` and finds the error of an estimate on it. For a claim about
a rate it gives a `Ladder` of sample sizes. Only the abstract methods are required; the others let
a kind of problem tell what more it knows.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ratecheck.arrays import Array, signature
from ratecheck.validation import whole_number

STEP = 4  # between the sizes of a ladder
FIRST_N = 256  # smaller samples are cheaper, but further from the limit
LARGEST_N = 1e300
USUAL_N = 2**16  # which a pass reaches
HEADROOM = 16  # how far above that an unsettled check may climb


class BadEstimator(TypeError):
    """The estimator cannot be checked as written. The message says why, without its name."""


class BadProblem(ValueError):
    """The problem's own sampler or error is at fault. This is no failed replication."""


class Sample:
    """The estimator's arguments in one replication, with their truth and any hints.

    Parameters
    ----------
    *arguments
        The estimator's positional arguments.
    truth : object, optional
        What the estimate on this sample is compared with; by default, the problem's truth.
    **hints
        Values that an estimator gets by naming them as parameters without a default.

    Examples
    --------
    >>> def sparse(n, rng):
    ...     beta = np.arange(2 * n) < 3
    ...     X = rng.normal(size=(n, 2 * n))
    ...     return Sample(X, X @ beta + rng.normal(size=n), truth=beta, sigma=1)
    """

    __slots__ = ("arguments", "hints", "truth")

    def __init__(self, /, *arguments: Any, truth: Any = None, **hints: Any) -> None:
        self.arguments, self.truth, self.hints = arguments, truth, hints


class Truth(NamedTuple):
    """A true value, a bound on its standard error, and what floating point alone may lose."""

    value: float | Array = 0.0
    error: float = 0.0
    rounding: float = 0.0


class Experiment(ABC):
    """A scenario at the sample size `n`. It is pickled for workers."""

    n: int | float
    norm = "L2"  # sizes an error that is an array; or "sup"
    data_names: tuple[str, ...] = ()  # of a sample's arguments, if they have any

    @property
    def has_own_error(self) -> bool:
        """Whether the user's function finds the error, so that an estimate may be any object."""
        return False

    @property
    def rows(self) -> int:
        """How many rows a sample holds; fewer than n if the estimator reads no others."""
        return int(self.n)

    @abstractmethod
    def draw(self, count: int, rng: np.random.Generator) -> Iterable[Sample]:
        """Return independent samples."""

    @abstractmethod
    def error(self, result: Any, sample: Sample) -> float | Array:
        """Return the error of what the estimator returned, before `shared_truth` is taken off."""

    def true_value(self, sample: Sample) -> float | Array:
        """Return what an interval should cover, before `shared_truth` is added."""
        return sample.truth

    def shared_truth(self, accuracy: float = math.inf) -> Truth:
        """Return the part of the truth that all samples share, to this standard error if it can.

        A truth that has to be integrated belongs here, where it is refined as the errors shrink.
        """
        return Truth()

    def identity(self) -> object:
        """Return what its samples and errors are made from, for the key of a checkpoint."""
        return self

    def setting(self, asked: Collection[str]) -> list[float]:
        """Return figures that change if the question does, or the hints that are asked for."""
        (sample,) = self.draw(1, np.random.default_rng(0))
        return signatures([*sample.arguments, sample.truth])

    def first_sample(self, count: int, rng: np.random.Generator) -> list[float]:
        """Return figures of the first of `count` samples, which change if random numbers do."""
        return signatures(next(iter(self.draw(count, rng))).arguments)


class Rate(Protocol):
    """A claimed size of the error at each n: up to a constant, or in full as it was written."""

    text: str
    full_text: str

    def at(self, n: float) -> float: ...

    def in_full(self, n: float) -> float: ...


@dataclass(frozen=True)
class Limits:
    """The user's bounds on n."""

    min_n: int | None = None
    max_n: int | None = None

    @staticmethod
    def read(min_n: float | None, max_n: float | None) -> "Limits":
        least = None if min_n is None else whole_number("min_n", min_n, least=8, most=LARGEST_N)
        most = None if max_n is None else whole_number("max_n", max_n, least=64)
        if least and most and most < STEP * least:
            raise ValueError(
                f"a slope needs max_n to be at least {STEP} times min_n, got {most} and {least}"
            )
        return Limits(least, most)

    def sizes(self, first: float = FIRST_N, lowest: float = FIRST_N / 8) -> tuple[float, ...]:
        """Return the sizes of whole samples from about `first`; under a cap, from `lowest`."""
        sizes = geometric_steps(
            self.min_n or first, self.min_n or lowest, USUAL_N, self.max_n or math.inf
        )
        if sizes[-1] > 2**26:
            raise ValueError(f"full samples of n = {sizes[-1]:g} do not fit in memory; lower min_n")
        return sizes


def geometric_steps(
    first: float, lowest: float, usual: float, cap: float, span: float = STEP
) -> tuple[float, ...]:
    """Return at least three sizes from about `first`, to well above `usual` or else to the cap.

    The first goes below `lowest` only so that the last is `span` times as large.
    """
    usual = max(usual, first * STEP**2)
    top = min(first * STEP ** math.ceil(math.log(usual * HEADROOM / first, STEP) - 0.5), cap)
    steps = max(2, round(math.log(top / first, STEP)))
    bottom = max(top / STEP**steps, min(lowest, top / span))
    return tuple(np.geomspace(bottom, top, steps + 1).round(6).tolist())


# Runs the estimator once for each seed, apart from the check's own replications: its errors.
Pilot = Callable[[Experiment, Sequence[tuple[int, ...]]], Array]


class Theory(NamedTuple):
    """What is claimed at one size: the `rate` at n, and the `scale` on which slopes are taken.

    A sound bias / rate may grow in proportion to `sound_bias`, as on a model that is not yet
    resolved. A risk / rate below `tolerated` is within what theory allows with its constants, and
    so is one below `tolerated_bias` if it is the bias that rises.
    """

    n: int | float
    scale: float
    rate: float
    sound_bias: float = 1.0
    tolerated_bias: float = 0.0
    tolerated: float = 0.0


@dataclass(frozen=True)
class Ladder:
    """The sizes on which a rate is judged. `scales` are values of n, unless a subclass differs."""

    scenario: "Scenario"
    rate: Rate
    scales: tuple[float, ...]

    sampler = "full"
    usual_scale = USUAL_N

    @property
    def knows_its_bias(self) -> bool:
        """Whether `theory` says how far a sound bias may drift."""
        return False

    @property
    def reach(self) -> float:
        """The scale that a pass must reach."""
        usual = max(self.usual_scale, self.scales[0] * STEP**2)
        return next((scale for scale in self.scales if scale >= usual / 2), self.scales[-1])

    def scale_of(self, n: float) -> float:
        return n

    def theory(self, scale: float) -> Theory:
        return Theory(self.n(scale), self.n(scale), self.rate.at(self.n(scale)))

    def n(self, scale: float) -> int | float:
        return round(scale)

    def experiment(self, scale: float, pilot: Pilot) -> Experiment:
        """Return the experiment at a scale. Raise `UseInstead` to start again on other sizes."""
        return self.scenario.at(round(scale))

    def derivation(self) -> str | None:
        """Return theory's working, if the rate was derived."""
        return None


class UseInstead(Exception):
    """A pilot has shown that the estimator must be judged on another ladder."""

    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder


class Scenario(ABC):
    """A law of the data, and what is estimated from it.

    `source` is the model or problem as users know it, and `target` names what is estimated.
    `seed` is the same in every process, and differs between scenarios.
    """

    source: object
    target: str | None = None
    seed: int
    is_generated = False  # by us, to be near its limit at the usual sizes
    is_nonparametric = False  # whether an estimator of fixed dimension must fail on its like
    has_signed_errors = True  # or else an error may be a norm, whose mean is no bias

    def __str__(self) -> str:
        return repr(self.source)

    @abstractmethod
    def at(self, n: int) -> Experiment:
        """Return the experiment on whole samples of this size."""

    @abstractmethod
    def ladder(self, rate: Any, limits: Limits, asked: Collection[str]) -> Ladder:
        """Return the ladder for a rate, or if None its own, given the estimator's parameters."""

    @abstractmethod
    def code(self) -> tuple[str, list[str]]:
        """Return the arguments that stand for it in a replay line, and what to substitute."""

    def members(self, n: int) -> list["Scenario"]:
        """Return the fixed scenarios that span it at this size, if it is a family."""
        return [self]

    def simpler(self) -> Iterator["Scenario"]:
        """Yield relatives to try as a counterexample, the simplest first."""
        yield from ()

    def recipe(self) -> Mapping[str, Any]:
        """Return what a baseline stores of it, in JSON's types. With a formula `m` it is whole."""
        return {"m": None, "problem": str(self)}

    def advice(self, estimator: Any, asked: Collection[str]) -> str | None:
        """Return a likely slip in how a refuted estimator was written, if there is one."""
        return None


def numbers_in(result: Any) -> Array | None:
    """Return a result, or its `.value`, as floats with NaN where masked; None if it is no such."""
    value = result if _is_table(result) else getattr(result, "value", result)
    with suppress(TypeError, ValueError):
        array = np.asarray(np.ma.filled(value, np.nan) if np.ma.isMaskedArray(value) else value)
        if value is not None and array.dtype.kind in "biufO":
            return array.astype(float)
    return None


def signatures(things: Iterable[Any]) -> list[float]:
    """Return a figure for each of the things that holds numbers."""
    arrays = (array for array in map(numbers_in, things) if array is not None and array.size)
    return [signature(np.nan_to_num(array, posinf=0, neginf=0)) for array in arrays]


def _is_table(result: Any) -> bool:
    """A data frame's `.value` would be one of its columns."""
    return hasattr(result, "iloc")
