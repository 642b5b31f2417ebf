"""Call an estimator on small samples, and compare its answers up to rounding."""

import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ratecheck.modelling.adaptation import adapt
from ratecheck.modelling.model import Model, coordinate_names
from ratecheck.modelling.numeric import Array
from ratecheck.modelling.targets import Target
from ratecheck.simulation.sizes import RegularScaling
from ratecheck.simulation.subjects import BadEstimator, Subject

ROUNDING = 1e-13  # relative; what a long sum in another order may differ by
_CURVE_POINTS = 8
_NUDGES = 12  # each has an even chance of crossing an edge that rounding could cross


class Failed(Exception):
    """The estimator raised, or its estimate is not finite."""


@dataclass(frozen=True, eq=False)
class Call:
    """The input of one call. Its `sigma` and `omega` are multiplied by `units`.

    `seed` is that of the parameter `rng`, and `global_seed` that of numpy's and Python's own.
    """

    X: np.ndarray
    y: np.ndarray
    x0: Array
    units: float = 1
    seed: int = 0
    global_seed: int = 0

    def rows(self, which: np.ndarray) -> "Call":
        return replace(self, X=self.X[which], y=self.y[which])


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A call, what went wrong on it, and the index in x0 of the point where it did."""

    call: Call
    fault: str
    point: int = 0


class Trial:
    """An estimator, with a model that suits its target."""

    def __init__(self, subject: Subject, d: int, s: float) -> None:
        self.subject, self.target = subject, subject.target
        m = f"1 + 2*({' + '.join(coordinate_names(d))})/{d}"
        self.model = adapt(Model(m, d=d, s=s, sigma=0.5, adaptable=True), self.target)
        tuned_for = self.target if self.target.is_global else Target.read("m(x0)")
        self._scaling = RegularScaling(self.model, tuned_for, None)

    def sample(self, n: int, entropy: tuple[int, ...]) -> Call:
        """Draw rows in general position: no two values or distances are tied."""
        rng = np.random.default_rng(entropy)
        x0 = rng.uniform(0.2, 0.8, (_CURVE_POINTS if self.target.is_curve else 1, self.model.d))
        return Call(*self.model.sample(n, rng), np.sort(x0, axis=0))

    def estimate(self, call: Call) -> Array:
        """Return the estimate at each point of x0, from copies of the data."""
        return self.estimate_in_place(replace(call, X=call.X.copy(), y=call.y.copy()))

    def estimate_in_place(self, call: Call) -> Array:
        estimator = self.subject.bind(self._parameters(call))
        np.random.seed(call.global_seed)
        random.seed(call.global_seed)
        try:
            with warnings.catch_warnings(action="ignore"):
                result = estimator(call.X, call.y)
        except BadEstimator:
            raise
        except Exception as error:
            raise Failed(f"raises {type(error).__name__}: {error}"[:300]) from error
        values = self.subject.read(result, len(call.x0) if self.target.is_curve else None)
        if not np.isfinite(values).all():
            raise Failed("gives an estimate that is not finite")
        return np.atleast_1d(values)

    def agree(self, first: Array, second: Array, tolerance: float) -> bool:
        unit = np.maximum(np.abs(first), self._typical_size)
        return bool((np.abs(first - second) <= tolerance * unit).all())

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
        if not self._is_steady(call, before, tolerance, rounding):
            return False
        expected = times * before + plus
        point = int(np.argmax(np.abs(after - expected)))
        wanted, got = _told_apart(expected[point], after[point])
        return Counterexample(call, f"{change}, it gives {got} in place of {wanted}", point)

    def affine_response(self, move: Callable[[Array], Array]) -> tuple[float, float] | None:
        """Return (a, b) if moving m in this affine way turns the truth t into a·t + b."""
        origin, one = move(np.array([0.0, 1.0]))
        if self.target.name == "sigma^2":
            return (one - origin) ** 2, 0.0
        if self.target.name != "functional":
            return one - origin, origin
        before, after = self.target.g(self._levels), self.target.g(move(self._levels))
        if not (np.isfinite([before, after]).all() and np.ptp(after) > 0 and np.ptp(before) > 0):
            return None
        low, high = before.argmin(), before.argmax()
        a = (after[high] - after[low]) / (before[high] - before[low])
        b = after[low] - a * before[low]
        misfit = np.abs(a * before + b - after).max()
        return (a, b) if misfit <= 1e-10 * np.ptp(after) + 1e-14 * abs(b) else None

    def _is_steady(self, call: Call, estimate: Array, tolerance: float, rounding: float) -> bool:
        """Whether the estimate survives nudges to the data: not so on the edge of a bin or tie."""
        rng = np.random.default_rng(0)
        for _ in range(_NUDGES):
            X, y = (a * (1 + rounding * rng.uniform(-1, 1, a.shape)) for a in (call.X, call.y))
            if not self.agree(estimate, self.estimate(replace(call, X=X, y=y)), tolerance / 2):
                return False
        return True

    @cached_property
    def _levels(self) -> Array:
        """Values of m. They lie on both sides of a kink or a jump of g, if it has one."""
        inside = self.model.regression(np.random.default_rng(0).random((64, self.model.d)))
        margin = np.ptp(inside) / 4
        return np.linspace(inside.min() - margin, inside.max() + margin, 64)

    @cached_property
    def _typical_size(self) -> float:
        if self.target.name == "functional":
            return float(np.abs(self.target.g(self._levels)).mean())
        return self.model.sigma ** (2 if self.target.name == "sigma^2" else 1)

    def _parameters(self, call: Call) -> dict[str, object]:
        model, size = self.model, self._scaling.at(len(call.y))
        points = call.x0[:, 0] if model.d == 1 else call.x0
        point = float(points[0]) if model.d == 1 else points[0]
        return self.subject.parameters(model, size, call.seed) | {
            "x0": points if self.target.is_curve else point,
            "sigma": call.units * model.sigma,
            "omega": lambda h: call.units * model.modulus(h),
        }


def _told_apart(first: float, second: float) -> tuple[str, str]:
    """Return two numbers with enough digits to show their difference."""
    digits = 3 + round(np.log10(max(abs(first), abs(second)) / (abs(first - second) or 1) + 1))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
