"""What a check asks of any target of regression, with the answers that suit most."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.integration import Mean
from ratecheck.problems.regression.noise import finite_moments
from ratecheck.problems.regression.tuning import RegularTuner, Tuner, Tuning
from ratecheck.protocol import Truth
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

ROUNDING = 1e-12  # relative error that floating point alone explains
_FAINT = 1e-6  # the most that is put down to rounding, as a share of the noise in one row

Affine = tuple[float, float]
Wandering = tuple[Array, Array]  # each replication's shift of m, and how far it moves the truth
Derived: TypeAlias = theory.FunctionalRate | theory.CurveRate


@dataclass(frozen=True)
class Target(ABC):
    """What is estimated, named by `text` as the user typed it."""

    text: str

    norm = "L2"  # in which an error at several points is sized
    is_curve = False
    least_window = 0.0  # rows that theory's window should hold at the smallest size
    noise_power = 1  # the target has the units of y to this power
    noise_moments = 2  # that theory's rate assumes
    is_predicted = False  # whether a fitted model's `predict` estimates it
    is_nonparametric = False  # whether a sound estimator's spread is wider than root-n
    has_signed_errors = has_known_bias = True
    outcomes = ""  # the noise that it needs, if only one will do

    @property
    def code(self) -> tuple[str, list[str]]:
        """How a replay line writes it, and what a reader must substitute there."""
        return repr(self.text), []

    def derive(self, model: "Model") -> Derived:
        """Return theory's result for this target at the model's d, s and margin."""
        return derivation(self.text, model.d, model.s, model.margin)

    @abstractmethod
    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        """Return the true value, given a curve's points, to this standard error if it can be."""

    def tuner(self, model: "Model") -> Tuner:
        return RegularTuner(model, self.derive(model))

    def unmet_hypothesis(self, model: "Model") -> str | None:
        """Return what theory's rate needs and the model lacks, if anything."""
        if finite_moments(model.noise) < self.noise_moments:
            return f"noise with {self.noise_moments} moments"
        if not model.covariates.has_light_tails:
            return "a design with 4 moments"
        if self.needs_regular_design(model) and not model.covariates.is_bounded_below:
            return "a regular design, whose density is bounded below"
        return None

    def needs_regular_design(self, model: "Model") -> bool:
        """Whether theory's rate assumes a density that is bounded below."""
        return True

    def size(self, model: "Model", points: Any) -> int:
        """How many numbers an estimate holds."""
        return 1

    def in_one_sample(
        self, model: "Model", points: Array | None, shift: Array | None, rng: np.random.Generator
    ) -> tuple[Array | None, float | Array]:
        """Return a replication's points, given how far m has wandered, and what `error` needs."""
        return (points if points is None or shift is None else points + shift), 0.0

    def error(self, estimate: float | Array, own_truth: float | Array) -> float | Array:
        """Return the error, before the truth that all replications share is taken off."""
        return estimate - own_truth

    def level(self, model: "Model") -> float | None:
        """Return the value at which an adapted m meets a kink or jump of the target, if any."""
        return None

    def points(self, model: "Model", tuning: Tuning) -> Array | None:
        """Return the points at which m is estimated, as rows; None if the target is global."""
        return None

    def near_the_edges(self, model: "Model", count: int) -> tuple[Array, Array] | None:
        """Return points that resolve a thin layer at the edges, and the factors of their errors."""
        return None

    def hints(self, model: "Model") -> dict[str, Any]:
        """Return what an estimator may ask for, beside theory's tuning and the points."""
        return {"sigma": model.noise_level}

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        """Return the arguments that make a generated model fair and not trivial for it."""
        return {"x0": None, "wander": 0, "omega": None}  # these concern a point

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        """Move m sideways between replications, so that the edges of bins average out."""
        return None

    def ways_to_meet(self, model: "Model") -> int:
        """Return how many versions of a worst case are fitted to it; 0 to leave that as it is."""
        return 0

    def most_slopes(self, bandwidth: float) -> float:
        """How many slopes across the cube the finest wave of a worst case has."""
        return max(1 / bandwidth, 2)

    def trough(self, model: "Model", slopes: int) -> float:
        """Where a worst-case wave turns."""
        return 0

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        """Return (a, b) if moving y in this affine way turns the truth t into a·t + b."""
        return coefficients(move)

    def typical_size(self, model: "Model") -> float:
        return model.noise_level**self.noise_power


@lru_cache(maxsize=256)
def derivation(text: str, d: int, s: float, margin: float) -> Derived:
    return theory.target_rate(text, d=d, s=s, margin=margin)


def rounding_of(model: "Model", values: Array | None = None) -> float:
    """Return what floats may lose in m, or these values, unless that is large beside the noise."""
    values = model.typical_values if values is None else values
    noise = float(values.std()) + model.noise_level
    return min(ROUNDING * float(np.abs(values).mean()), _FAINT * noise or math.inf)


def kept_integral(model: "Model", name: str, integral: Callable[[], Mean]) -> Mean:
    """Return an integral, which the model keeps for every n."""
    if name not in model.integrals:
        model.integrals[name] = integral()
    return model.integrals[name]


def coefficients(move: Callable[[Array], Array]) -> Affine:
    """Return the slope and the intercept of an affine function."""
    at_zero, at_one = move(np.array([0.0, 1.0]))
    return at_one - at_zero, at_zero
