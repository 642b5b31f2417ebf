"""Whether a sample size is large enough for a stalled error to be the estimator's fault.

Until the bandwidth resolves a model's features, a sound estimator's error does not fall either.
"""

from typing import Any

import numpy as np

from ratecheck.problems.regression.integration import even_points
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.tuning import PointTuner
from ratecheck.problems.regression.tuning import Tuning as Size

_LEAST_WINDOW = 48  # points near x0; with fewer, a fit is far from its limit law
_MOST_ROUGHNESS = 0.2  # share of m's variance within one window
_MOST_CROWDING = 0.6  # share of a side of a threshold that lies within the noise of an average


def obstacle(
    model: Model, target: "Any", tuner: "Any", size: Size, asked: tuple[str, ...], is_family: bool
) -> str | None:
    """Return why the model is short of its asymptotic regime at this size, if it is."""
    if isinstance(tuner, PointTuner):
        is_tuned_by_omega = {"h", "k", "omega"} & set(asked)
        if is_tuned_by_omega and size.h > model.widest_bandwidth:
            return "theory's bandwidth spans the design; give the model an omega on the scale of m"
        if size.window < _LEAST_WINDOW or tuner.derived.beta.is_infinite:
            return "full samples put too few points near x0 to reach the asymptotic regime"
        return None
    if is_family:  # a family is scaled to the bandwidth by design
        return None
    derived = target.derive(model)
    kind = getattr(derived, "kind", None)
    if kind != "linear" and _roughness(model, size) > _MOST_ROUGHNESS:
        return "the model has features finer than theory's bandwidth at these sizes"
    if kind == "indicator" and any(_is_crowded(model, size, float(t)) for t in derived.breaks):
        return "m stays closer to the threshold than the noise of an average at these sizes"
    return None


def _roughness(model: Model, size: Size) -> float:
    """Return half the mean square change of m across a window, as a share of its variance."""
    uniforms = even_points(2048, model.d)
    side = (size.window / size.n) ** (1 / model.d)
    moved = np.abs(uniforms + side * (np.random.default_rng(0).random(uniforms.shape) - 0.5))
    moved = np.minimum(moved, 2 - moved) * np.nextafter(1, 0)  # reflected at the walls
    changes = model.regression(model.covariates.transform(moved)) - model.typical_values
    return float(np.mean(changes**2) / 2 / (model.typical_values.var() or 1))


def _is_crowded(model: Model, size: Size, threshold: float) -> bool:
    noise = model.noise_level / np.sqrt(size.window)
    gaps = model.typical_values - threshold
    sides = [side for side in (gaps[gaps > 0], -gaps[gaps < 0]) if len(side) > len(gaps) / 20]
    return any(np.mean(side < 2 * noise) > _MOST_CROWDING for side in sides)
