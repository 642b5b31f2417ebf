"""The true value of a target on one model, as accurately as the errors at hand require."""

from typing import Any

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.modelling.targets import Target

_SHARE = 0.02  # of a typical error, that the truth's own standard error may be
_ROUNDING = 1e-12  # relative error that floating point alone explains


class Truth:
    """`error` bounds the standard error of integration, and `rounding` what floats may lose."""

    def __init__(self, model: Model, target: Target) -> None:
        self._model, self._target = model, target
        self._integral = model.expectation(target.g) if target.name == "functional" else None
        values = target.g(model.typical_values) if self._integral else model.typical_values
        magnitude = float(np.abs(values).mean())
        if target.name == "sigma^2":
            magnitude = model.sigma**2 or magnitude**2
        self.rounding = _ROUNDING * magnitude

    @property
    def error(self) -> float:
        return self._integral.error if self._integral else 0.0

    def value(self, points: Array | None = None) -> Any:
        """Return the number or, for a curve, m at the points."""
        if self._target.is_curve:
            return self._model.regression(points)
        return self._integral.value if self._integral else self._model.truth(self._target.text)

    def sharpen(self, typical_error: float) -> None:
        """Make the truth's own error small beside an error of this size, if it can be."""
        if self._integral:
            self._integral.refine(_SHARE * typical_error)

    def sharpen_for(self, estimates: Array) -> None:
        if self._integral and len(finite := estimates[np.isfinite(estimates)]):
            self.sharpen(float(np.abs(finite - self._integral.value).mean()))
