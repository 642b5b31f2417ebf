"""What can be estimated from a regression model: one class for each kind of target."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.formulas import Vectorised, function_of
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.integration import Integral, even_points
from ratecheck.problems.regression.tuning import PointTuner, RegularTuner, Tuner, Tuning
from ratecheck.protocol import Truth
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_ROUNDING = 1e-12  # relative error that floating point alone explains
_POINTS_A_BANDWIDTH = {1: 4, 2: 3}  # along each axis of a curve; 2 in higher dimensions
_SHIFTS = 48  # from which a wandering functional's replications choose; each needs its own truth
_MIDPOINTS = 2**15  # for those truths

Affine = tuple[float, float]
Wandering = tuple[Array, Array]  # each replication's shift of m, and how far it moves the truth


@dataclass(frozen=True)
class Target(ABC):
    """What is estimated, named by `text` as the user typed it."""

    text: str

    norm = "L2"  # in which an error at several points is sized
    is_curve = False
    least_window = 0.0  # rows that theory's window should hold at the smallest size
    noise_power = 1  # the target has the units of y to this power

    def derive(self, model: "Model") -> Any:
        """Return theory's result for this target at the model's d, s and margin."""
        return _derive(self.text, model.d, model.s, model.margin)

    @abstractmethod
    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        """Return the true value, given a curve's points, to this standard error if it can be."""

    def tuner(self, model: "Model") -> Tuner:
        return RegularTuner(model, self.derive(model))

    def needs_regular_design(self, model: "Model") -> bool:
        """Whether theory's rate assumes a density that is bounded below."""
        return True

    def points(self, model: "Model", tuning: Tuning) -> Array | None:
        """Return the points at which m is estimated, as rows; None if the target is global."""
        return None

    def hints(self, model: "Model") -> dict[str, Any]:
        """Return what an estimator may ask for, beside theory's tuning and the points."""
        return {"sigma": model.sigma}

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        """Return the arguments that make a generated model fair and not trivial for it."""
        return {"x0": None, "wander": 0, "omega": None}  # these concern a point

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        """Move m sideways between replications, so that the edges of bins average out."""
        return None

    def ways_to_meet(self, model: "Model") -> int:
        """In how many ways a worst case is adapted to it; 0 if it is left as it is."""
        return 0

    def most_slopes(self, bandwidth: float) -> float:
        """How many slopes across the cube the finest wave of a worst case has."""
        return max(1 / bandwidth, 2)

    def trough(self, model: "Model", slopes: int) -> float:
        """Where a worst-case wave turns."""
        return 0

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        """Return (a, b) if moving y in this affine way turns the truth t into a·t + b."""
        origin, one = move(np.array([0.0, 1.0]))
        return one - origin, origin

    def typical_size(self, model: "Model") -> float:
        return model.sigma**self.noise_power


class NoiseVariance(Target):
    noise_power = 2

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        magnitude = model.sigma**2 or float(np.abs(model.typical_values).mean()) ** 2
        return Truth(model.sigma**2, rounding=_ROUNDING * magnitude)

    def needs_regular_design(self, model: "Model") -> bool:
        return False

    def hints(self, model: "Model") -> dict[str, Any]:
        return {}

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        origin, one = move(np.array([0.0, 1.0]))
        return (one - origin) ** 2, 0.0


class Functional(Target):
    """E[g(m(X))]."""

    @property
    def jump(self) -> float:
        """The largest step of g."""
        return 0.0

    @cached_property
    def g(self) -> Vectorised:
        return function_of("m", theory.read_target(self.text).g)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        integral, magnitude = _expectation(model, self)
        value, error = integral.within(accuracy)
        return Truth(value, error, _ROUNDING * magnitude)

    def needs_regular_design(self, model: "Model") -> bool:
        return self.derive(model).kind not in ("linear", "polynomial")

    def hints(self, model: "Model") -> dict[str, Any]:
        return super().hints(model) | {"g": self.g}

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        changes, derived = super().adaptation(model, way), self.derive(model)
        if derived.breaks:
            return changes | adaptation.onto_a_break(model, derived, way)
        if derived.kind == "smooth":
            return changes | adaptation.within_a_smooth_stretch(model, self.g, derived.domain)
        return changes

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        if not model.wander or model.d > 1:
            return None
        shifts, moves = _moves_of_the_truth(model, self)
        chosen = rng.integers(_SHIFTS, size=count)
        return shifts[chosen, None], moves[chosen]

    def ways_to_meet(self, model: "Model") -> int:
        return adaptation.WAYS_TO_MEET if self.derive(model).breaks else 1

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        before, after = self.g(_levels(model)), self.g(move(_levels(model)))
        if not (np.isfinite([before, after]).all() and np.ptp(after) > 0 and np.ptp(before) > 0):
            return None
        low, high = before.argmin(), before.argmax()
        a = (after[high] - after[low]) / (before[high] - before[low])
        b = after[low] - a * before[low]
        misfit = np.abs(a * before + b - after).max()
        return (a, b) if misfit <= 1e-10 * np.ptp(after) + 1e-14 * abs(b) else None

    def typical_size(self, model: "Model") -> float:
        return float(np.abs(self.g(_levels(model))).mean())


class Threshold(Functional):
    """A functional whose g jumps, such as P(m > t)."""

    @property
    def jump(self) -> float:
        breaks = np.array(_derive(self.text, 1, 1, 1).breaks, dtype=float)
        hair = 1e-9 * np.maximum(np.abs(breaks), 1)
        return float(np.abs(self.g(breaks + hair) - self.g(breaks - hair)).max())

    def most_slopes(self, bandwidth: float) -> float:
        return 2  # finer waves have no uniform margin


class PointValue(Target):
    """m(x0)."""

    least_window = 16  # of k, which fills a corner; a whole ball around x0 holds far more

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        return Truth(float(model.regression(model.point)[0]), rounding=_rounding_of_m(model))

    def tuner(self, model: "Model") -> Tuner:
        return PointTuner(model) if model.d == 1 else super().tuner(model)

    def needs_regular_design(self, model: "Model") -> bool:
        return False

    def points(self, model: "Model", tuning: Tuning) -> Array:
        return model.point[None]

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        return adaptation.for_a_point(model)

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        """The point moves with m, so the truth stays."""
        if not model.wander:
            return None
        return rng.uniform(-model.wander, model.wander, (count, model.d)), np.zeros(count)

    def trough(self, model: "Model", slopes: int) -> float:
        return 0.5 if model.nu is None and slopes > 1 else 0  # all but a ramp turn at x0


class Curve(Target):
    """The whole of m, in the L2 norm of the design."""

    is_curve = True
    least_window = 64

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        if x0 is None:
            raise ValueError(
                f"the truth of {self.text!r} is m itself; call model.regression(points)"
            )
        return Truth(model.regression(x0), rounding=_rounding_of_m(model))

    def points(self, model: "Model", tuning: Tuning) -> Array:
        """They are spread as the design is, several to a bandwidth."""
        side = (tuning.window / tuning.n) ** (1 / model.d)
        wanted = min((_POINTS_A_BANDWIDTH.get(model.d, 2) / side) ** model.d, tuning.n)
        uniforms = self._uniforms(2 ** max(7, round(math.log2(wanted))), model.d)
        points = model.covariates.transform(uniforms)
        return np.sort(points, axis=0) if model.d == 1 else points

    def _uniforms(self, count: int, d: int) -> Array:
        return even_points(count, d)


class LargestError(Curve):
    """The whole of m, in the supremum norm."""

    norm = "sup"

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        return super().adaptation(model, way) | adaptation.with_steep_edges(model)

    def _uniforms(self, count: int, d: int) -> Array:
        corners = (np.arange(2 ** min(d, 6))[:, None] >> np.arange(d)) & 1  # where it is largest
        return np.concatenate([even_points(count, d), corners * np.nextafter(1, 0)])


_KINDS = {"sigma^2": NoiseVariance, "m(x0)": PointValue, "L2": Curve, "sup": LargestError}


def read_target(text: str) -> Target:
    try:
        target = theory.read_target(text)
    except theory.FormulaError as error:
        raise theory.FormulaError(
            f"{error}. For anything else, pass rc.Problem(sample, truth) in place of the target"
        ) from None
    return _target(target.name, target.text)


@lru_cache(maxsize=256)
def _target(name: str, text: str) -> Target:
    if name in _KINDS:
        return _KINDS[name](text)  # type: ignore[abstract]
    return Threshold(text) if _derive(text, 1, 1, 1).kind == "indicator" else Functional(text)


@lru_cache(maxsize=256)
def _derive(text: str, d: int, s: float, margin: float) -> Any:
    return theory.target_rate(text, d=d, s=s, margin=margin)


def _rounding_of_m(model: "Model") -> float:
    return _ROUNDING * float(np.abs(model.typical_values).mean())


def _expectation(model: "Model", target: Functional) -> tuple[Integral, float]:
    """Return the integral and the typical size of g. The model keeps them for every n."""
    if target not in model.integrals:
        magnitude = float(np.abs(target.g(model.typical_values)).mean())
        model.integrals[target] = model.expectation(target.g, target.jump), magnitude
    return model.integrals[target]


def _levels(model: "Model") -> Array:
    """Return values of m. They lie on both sides of a kink or a jump of g, if it has one."""
    inside = model.regression(np.random.default_rng(0).random((64, model.d)))
    margin = np.ptp(inside) / 4
    return np.linspace(inside.min() - margin, inside.max() + margin, 64)


@lru_cache(maxsize=64)
def _moves_of_the_truth(model: "Model", target: Functional) -> tuple[Array, Array]:
    irregular = (np.arange(_SHIFTS) + np.random.default_rng(0).random(_SHIFTS)) / _SHIFTS
    shifts = model.wander * (2 * irregular - 1)
    X = model.covariates.transform((np.arange(_MIDPOINTS)[:, None] + 0.5) / _MIDPOINTS)
    unmoved, *moved = (target.g(model.regression(X - shift)).mean() for shift in (0, *shifts))
    return shifts, np.array(moved) - unmoved
