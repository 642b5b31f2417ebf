"""The mean of a function of m, which may be smooth, or have kinks or jumps."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.formulas import Vectorised, function_of
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.targets.base import (
    Affine,
    Target,
    Wandering,
    derivation,
    kept_integral,
    rounding_of,
)
from ratecheck.protocol import Truth
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_SHIFTS = 48  # of m, among which replications choose; each costs an integral for its truth
_MIDPOINTS = 2**15  # in each of those integrals


class Functional(Target):
    """E[g(m(X))]."""

    @property
    def jump(self) -> float:
        """The largest step of g."""
        return 0.0

    def derive(self, model: "Model") -> theory.FunctionalRate:
        return cast(theory.FunctionalRate, super().derive(model))

    @cached_property
    def g(self) -> Vectorised:
        return function_of("m", theory.read_target(self.text).g)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        integral = kept_integral(model, self.text, lambda: model.expectation(self.g, self.jump))
        return Truth(*integral.within(accuracy), rounding_of(model, self.g(model.typical_values)))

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
        breaks = np.array(theory_of_g(self.text).breaks, dtype=float)
        step = 1e-9 * np.maximum(np.abs(breaks), 1)
        return float(np.abs(self.g(breaks + step) - self.g(breaks - step)).max())

    def most_slopes(self, bandwidth: float) -> float:
        return 2  # finer waves have no uniform margin


def theory_of_g(text: str) -> theory.FunctionalRate:
    """Return a derivation for its kind and breaks, which depend on no model."""
    return cast(theory.FunctionalRate, derivation(text, 1, 1, 1))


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
