"""What can be estimated from a regression model: one class for each kind of target."""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.naming import code_for, substitutions
from ratecheck.problems.formulas import Vectorised, function_of
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.integration import Exact, Mean, even_points
from ratecheck.problems.regression.noise import finite_moments
from ratecheck.problems.regression.slopes import gradient
from ratecheck.problems.regression.tuning import PointTuner, RegularTuner, Tuner, Tuning
from ratecheck.protocol import BadEstimator, BadProblem, Truth, numbers_in
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_ROUNDING = 1e-12  # relative error that floating point alone explains
_FAINT = 1e-6  # and only if that is below this share of the noise in one row
_POINTS_A_BANDWIDTH = {1: 4, 2: 3}  # along each axis of a curve; 2 in higher dimensions
_SHIFTS = 48  # from which a wandering functional's replications choose; each needs its own truth
_MIDPOINTS = 2**15  # for those truths
_LABELS_IN_DOUBT = 32  # test points that lie within theory's error of 1/2, if m has slope 1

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
    noise_moments = 2  # that theory's rate assumes
    is_predicted = False  # whether a fitted model's `predict` estimates it
    is_nonparametric = False  # whether a sound estimator's spread is wider than root-n
    has_signed_errors = has_known_bias = True
    outcomes = ""  # the noise that it needs, if only one will do

    @property
    def code(self) -> tuple[str, list[str]]:
        """How a replay line writes it, and what a reader must substitute there."""
        return repr(self.text), []

    def derive(self, model: "Model") -> Any:
        """Return theory's result for this target at the model's d, s and margin."""
        return _derive(self.text, model.d, model.s, model.margin)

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

    def error(self, estimate: float | Array, own_truth: Any) -> float | Array:
        """Return the error, before the truth that all replications share is taken off."""
        return estimate - own_truth

    def level(self, model: "Model") -> float | None:
        """Return the value at which an adapted m meets a break of the target, if it has any."""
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
        return model.noise_level**self.noise_power


class NoiseVariance(Target):
    """The mean variance of y about m."""

    noise_power, noise_moments = 2, 4

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        magnitude = model.noise_level**2 or float(np.abs(model.typical_values).mean()) ** 2
        return Truth(*_noise_variance(model).within(accuracy), _ROUNDING * magnitude)

    def needs_regular_design(self, model: "Model") -> bool:
        return False

    def hints(self, model: "Model") -> dict[str, Any]:
        return {}

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        origin, one = move(np.array([0.0, 1.0]))
        return (one - origin) ** 2, 0.0


class SignalVariance(NoiseVariance):
    """Var(m(X))."""

    noise_moments = 2

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        """m is centred first, since E[m²] - E[m]² would cancel where its level is high."""
        centre, shift = _kept(model, "E[m]", lambda: model.expectation(np.positive)).within(
            math.inf
        )
        squares = _kept(model, "Var(m)", lambda: model.expectation(lambda m: (m - centre) ** 2))
        value, error = squares.within(accuracy)
        return Truth(value, error + shift**2, _ROUNDING * (value + _ROUNDING * centre**2))

    def hints(self, model: "Model") -> dict[str, Any]:
        return Target.hints(self, model)


class ExplainedShare(NoiseVariance):
    """R² = Var(m) / Var(y)."""

    noise_power = 0

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        rough = model.typical_values.var() + model.noise_level**2
        if not (np.ptp(model.typical_values) or model.noise_level):
            raise ValueError(f"y is constant in {model}, so it has no R^2; add some noise")
        signal, signal_error, _ = SignalVariance("Var(m)").truth(model, accuracy=accuracy * rough)
        noise, noise_error = _noise_variance(model).within(accuracy * rough)
        total = float(signal) + noise
        error = (noise * signal_error + float(signal) * noise_error) / total**2
        return Truth(signal / total, error, _ROUNDING)

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        return 1.0, 0.0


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
        integral = _kept(model, self.text, lambda: model.expectation(self.g, self.jump))
        return Truth(*integral.within(accuracy), _rounding(model, self.g(model.typical_values)))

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

    def level(self, model: "Model") -> float | None:
        breaks = map(float, self.derive(model).breaks)
        return min(breaks, key=lambda t: np.abs(model.typical_values - t).min(), default=None)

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
    is_predicted = is_nonparametric = True

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        return Truth(float(model.regression(model.point)[0]), rounding=_rounding(model))

    def tuner(self, model: "Model") -> Tuner:
        is_solvable = model.d == 1 and model.covariates.is_standard
        return PointTuner(model) if is_solvable else super().tuner(model)

    def unmet_hypothesis(self, model: "Model") -> str | None:
        if not model.covariates.has_density_at(model.point):
            return "a design with a positive density at x0"
        if model.d == 1 and model.omega and not model.covariates.is_standard:
            return "a design on [0, 1], or nu, to make use of omega"
        return super().unmet_hypothesis(model)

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


class Derivative(PointValue):
    """m'(x0); in several dimensions, the gradient."""

    is_predicted = False

    def derive(self, model: "Model") -> Any:
        """Where s gives it no rate, m itself still has a bandwidth."""
        return _derive(self.text if model.s > 1 else "m(x0)", model.d, model.s, model.margin)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        slopes, error = _gradient(model)
        rounding = error + _rounding(model) / model.covariates.widths.min()
        return Truth(slopes if model.d > 1 else float(slopes[0]), rounding=rounding)

    def tuner(self, model: "Model") -> Tuner:
        return Target.tuner(self, model)

    def unmet_hypothesis(self, model: "Model") -> str | None:
        if model.s <= 1:
            return "a smoothness above 1, such as s=2"
        return "a regular design" if model.nu is not None else super().unmet_hypothesis(model)

    def size(self, model: "Model", points: Any) -> int:
        return model.d

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        origin, one = move(np.array([0.0, 1.0]))
        return one - origin, 0.0


class Curve(Target):
    """The whole of m, judged at many points."""

    is_curve = is_predicted = is_nonparametric = True
    least_window = 64

    def size(self, model: "Model", points: Any) -> int:
        return len(points)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        if x0 is None:
            raise ValueError(
                f"the truth of {self.text!r} is m itself; call model.regression(points)"
            )
        return Truth(model.regression(x0), rounding=_rounding(model))

    def points(self, model: "Model", tuning: Tuning) -> Array:
        """They are spread as the design is, several to a bandwidth."""
        side = (tuning.window / tuning.n) ** (1 / model.d)
        wanted = min((_POINTS_A_BANDWIDTH.get(model.d, 2) / side) ** model.d, tuning.n)
        uniforms = self._uniforms(2 ** max(7, round(math.log2(wanted))), model.d)
        points = model.covariates.transform(uniforms)
        return np.sort(points, axis=0) if model.d == 1 else points

    def _uniforms(self, count: int, d: int) -> Array:
        return even_points(count, d)


class SquareNorm(Curve):
    """The whole of m, in the L2 norm of the design."""

    def near_the_edges(self, model: "Model", count: int) -> tuple[Array, Array] | None:
        """A bias within h of an edge can decide the rate, so integrate as Chebyshev's rule does."""
        if model.d > 1 or not model.covariates.is_standard:
            return None
        angles = np.pi * np.sort(even_points(count, 1), axis=0)
        points = model.covariates.transform(np.sin(angles / 2) ** 2 * np.nextafter(1, 0))
        return points, np.sqrt(np.pi / 2 * np.sin(angles[:, 0]))


class LargestError(Curve):
    """The whole of m, in the supremum norm."""

    norm, noise_moments = "sup", 4

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        return super().adaptation(model, way) | adaptation.with_steep_edges(model)

    def _uniforms(self, count: int, d: int) -> Array:
        corners = (np.arange(2 ** min(d, 6))[:, None] >> np.arange(d)) & 1  # where it is largest
        return np.concatenate([even_points(count, d), corners * np.nextafter(1, 0)])


class ExcessRisk(Curve):
    """How much more often a classifier errs than the Bayes rule, which says 1 where m > 1/2.

    A label that differs from that rule's costs |2m - 1|. Only a thin layer around m = 1/2 is in
    doubt, which fixed points could miss, so every replication has evenly spread points of its own.
    """

    noise_power, outcomes = 0, "bernoulli"
    is_nonparametric = has_signed_errors = False  # a risk averages the errors along a boundary

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        return Truth()

    def points(self, model: "Model", tuning: Tuning) -> Array:
        count = min(_LABELS_IN_DOUBT * tuning.window ** (model.margin / 2), 4 * tuning.n)
        return model.covariates.transform(even_points(2 ** round(math.log2(count)), model.d))

    def in_one_sample(
        self, model: "Model", points: Any, shift: Array | None, rng: np.random.Generator
    ) -> tuple[Array | None, float | Array]:
        uniforms = (even_points(len(points), model.d) + rng.random(model.d)) % 1
        points = model.covariates.transform(uniforms)
        points = np.sort(points, axis=0) if model.d == 1 else points
        return points, model.regression(points if shift is None else points - shift)

    def error(self, estimate: float | Array, own_truth: Any) -> float | Array:
        labels, m = np.ravel(estimate), own_truth
        if not np.isfinite(labels).all():
            return math.nan
        if len(strays := labels[(labels != 0) & (labels != 1)]):
            raise BadEstimator(
                f"returned {strays[0]:.3g} as a label; for the target {self.text!r} it must return "
                "0 or 1 at each point of x0, such as `probabilities > 0.5`"
            )
        return float(np.mean(np.abs(2 * m - 1) * (labels != (m > 0.5))))

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        crossing = adaptation.across_one_half(model, read_target("P(m > 0.5)").derive(model))
        return super().adaptation(model, way) | crossing

    def level(self, model: "Model") -> float | None:
        return 0.5

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        return PointValue("m(x0)").wandering(model, count, rng)

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        return None


@dataclass(frozen=True)
class OwnTarget(Target):
    """Whatever the user's function makes of a model: a number, or an array."""

    function: Callable[["Model"], Any] = field(repr=False)
    _values: dict["Model", Array] = field(default_factory=dict, repr=False, compare=False)

    has_known_bias = False

    @property
    def code(self) -> tuple[str, list[str]]:
        return self.text, substitutions(self.function, "target")

    def derive(self, model: "Model") -> Any:
        """It has no rate, but the curve's h and k are of use."""
        return _derive("L2", model.d, model.s, model.margin)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        value = self._value(model)
        rounding = _ROUNDING * float(np.abs(value).mean())
        return Truth(value.ravel() if value.size > 1 else value.item(), rounding=rounding)

    def unmet_hypothesis(self, model: "Model") -> str | None:
        return "a target that theory knows by name"

    def size(self, model: "Model", points: Any) -> int:
        return self._value(model).size

    def points(self, model: "Model", tuning: Tuning) -> Array:
        return model.point[None]

    def adaptation(self, model: "Model", way: int | None) -> dict[str, Any]:
        return {"wander": 0}

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        return None

    def _value(self, model: "Model") -> Array:
        if model not in self._values:
            try:
                result = self.function(model)
            except Exception as error:
                raise BadProblem(
                    f"the target {self.text} raised {type(error).__name__}: {error}, on {model}"
                ) from error
            value = numbers_in(result)
            if value is None or not value.size or not np.isfinite(value).all():
                raise BadProblem(
                    f"the target {self.text} returned {result!r:.80} on {model}; "
                    "return finite numbers"
                )
            self._values[model] = value
        return self._values[model]


_KINDS: dict[str, Callable[[str], Target]] = {
    "sigma^2": NoiseVariance,
    "Var(m)": SignalVariance,
    "R^2": ExplainedShare,
    "m(x0)": PointValue,
    "m'(x0)": Derivative,
    "L2": SquareNorm,
    "sup": LargestError,
    "excess risk": ExcessRisk,
}


def read_target(given: Any) -> Target:
    """Return the target that a text names, or that a function of the model computes."""
    if callable(given):
        try:
            inspect.signature(given).bind(None)
        except TypeError:
            raise TypeError(
                f"a function as the target must take the model alone, got {code_for(given):.80}; "
                "pass a sampler as rc.Problem(sample, truth)"
            ) from None
        return OwnTarget(code_for(given, "target"), given)
    try:
        target = theory.read_target(given)
    except theory.FormulaError as error:
        raise theory.FormulaError(
            f"{error}. For anything else, pass a function of the model, or "
            "rc.Problem(sample, truth), in place of the target"
        ) from None
    return _target(target.name, target.text)


@lru_cache(maxsize=256)
def _target(name: str, text: str) -> Target:
    if name in _KINDS:
        return _KINDS[name](text)
    if name != "functional":
        raise ValueError(
            f"a regression model has no {text!r}; check 'entropy' on rc.densities(), "
            "and 'ATE' on rc.treatments()"
        )
    return Threshold(text) if _derive(text, 1, 1, 1).kind == "indicator" else Functional(text)


@lru_cache(maxsize=256)
def _derive(text: str, d: int, s: float, margin: float) -> Any:
    return theory.target_rate(text, d=d, s=s, margin=margin)


def _rounding(model: "Model", values: Array | None = None) -> float:
    """Return what floats may lose in m, or these values, unless that is large beside the noise."""
    values = model.typical_values if values is None else values
    noise = float(values.std()) + model.noise_level
    return min(_ROUNDING * float(np.abs(values).mean()), _FAINT * noise or math.inf)


def _kept(model: "Model", name: str, integral: Callable[[], Mean]) -> Mean:
    """Return an integral, which the model keeps for every n."""
    if name not in model.integrals:
        model.integrals[name] = integral()
    return model.integrals[name]


def _noise_variance(model: "Model") -> Mean:
    if finite_moments(model.noise) < 2:
        raise ValueError(f"the noise has no variance in {model}; choose one with lighter tails")
    if model.has_constant_noise:
        return Exact(model.noise_level**2)
    return _kept(model, "sigma^2", lambda: model.covariates.mean_of(model.variance))


_gradient = lru_cache(maxsize=64)(gradient)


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
