"""The value and the slope of m at one point."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.slopes import gradient
from ratecheck.problems.regression.targets.base import (
    Affine,
    Derived,
    Target,
    Wandering,
    coefficients,
    derivation,
    rounding_of,
)
from ratecheck.problems.regression.tuning import PointTuner, Tuner, Tuning
from ratecheck.protocol import Truth

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model


class PointValue(Target):
    """m(x0)."""

    least_window = 16  # of k, which fills a corner; a whole ball around x0 holds far more
    is_predicted = is_nonparametric = True

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        return Truth(float(model.regression(model.point)[0]), rounding=rounding_of(model))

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

    def derive(self, model: "Model") -> Derived:
        """Where s gives it no rate, m itself still has a bandwidth."""
        return derivation(self.text if model.s > 1 else "m(x0)", model.d, model.s, model.margin)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        slopes, error = _gradient(model)
        rounding = error + rounding_of(model) / model.covariates.widths.min()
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
        slope, _ = coefficients(move)
        return slope, 0.0


_gradient = lru_cache(maxsize=64)(gradient)
