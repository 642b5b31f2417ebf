"""The variance of the noise, that of the signal, and the share of the latter."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.integration import Exact, Mean
from ratecheck.problems.regression.noise import finite_moments
from ratecheck.problems.regression.targets.base import (
    ROUNDING,
    Affine,
    Target,
    coefficients,
    kept_integral,
)
from ratecheck.protocol import Truth

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model


class NoiseVariance(Target):
    """The mean variance of y about m."""

    noise_power, noise_moments = 2, 4

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        magnitude = model.noise_level**2 or float(np.abs(model.typical_values).mean()) ** 2
        return Truth(*_noise_variance(model).within(accuracy), ROUNDING * magnitude)

    def needs_regular_design(self, model: "Model") -> bool:
        return False

    def hints(self, model: "Model") -> dict[str, Any]:
        return {}

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        slope, _ = coefficients(move)
        return slope**2, 0.0


class SignalVariance(NoiseVariance):
    """Var(m(X))."""

    noise_moments = 2

    def truth(self, model: "Model", x0: Array | None = None, accuracy: float = math.inf) -> Truth:
        """m is centred first, since E[m²] - E[m]² would cancel where its level is high."""
        mean = kept_integral(model, "E[m]", lambda: model.expectation(np.positive))
        centre, centre_error = mean.within(math.inf)
        squares = kept_integral(
            model, "Var(m)", lambda: model.expectation(lambda m: (m - centre) ** 2)
        )
        value, error = squares.within(accuracy)
        return Truth(value, error + centre_error**2, ROUNDING * (value + ROUNDING * centre**2))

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
        return Truth(signal / total, error, ROUNDING)

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        return 1.0, 0.0


def _noise_variance(model: "Model") -> Mean:
    if finite_moments(model.noise) < 2:
        raise ValueError(f"the noise has no variance in {model}; choose one with lighter tails")
    if model.has_constant_noise:
        return Exact(model.noise_level**2)
    return kept_integral(model, "sigma^2", lambda: model.covariates.mean_of(model.variance))
