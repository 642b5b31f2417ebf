"""A target that the user's function computes from the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.naming import substitutions
from ratecheck.problems.regression.targets.base import ROUNDING, Affine, Derived, Target, derivation
from ratecheck.problems.regression.tuning import Tuning
from ratecheck.protocol import BadProblem, Truth, numbers_in

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model


@dataclass(frozen=True)
class OwnTarget(Target):
    """Whatever the user's function makes of a model: a number, or an array."""

    function: Callable[["Model"], Any] = field(repr=False)
    _values: dict["Model", Array] = field(default_factory=dict, repr=False, compare=False)

    has_known_bias = False

    @property
    def code(self) -> tuple[str, list[str]]:
        return self.text, substitutions(self.function, "target")

    def derive(self, model: "Model") -> Derived:
        """It has no rate, but the curve's h and k are of use."""
        return derivation("L2", model.d, model.s, model.margin)

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        value = self._value(model)
        rounding = ROUNDING * float(np.abs(value).mean())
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
