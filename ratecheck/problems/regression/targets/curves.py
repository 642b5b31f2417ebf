"""The whole of m, judged by a norm or by the risk of classifying with it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.integration import even_points
from ratecheck.problems.regression.targets.base import Affine, Target, Wandering, rounding_of
from ratecheck.problems.regression.targets.functionals import Threshold
from ratecheck.problems.regression.targets.points import PointValue
from ratecheck.problems.regression.tuning import Tuning
from ratecheck.protocol import BadEstimator, Truth

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_POINTS_A_BANDWIDTH = {1: 4, 2: 3}  # along each axis of a curve; 2 in higher dimensions
_LABELS_IN_DOUBT = 32  # test points that lie within theory's error of 1/2, if m has slope 1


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
        return Truth(model.regression(x0), rounding=rounding_of(model))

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

    def error(self, estimate: float | Array, own_truth: float | Array) -> float | Array:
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
        crossing = adaptation.across_one_half(model, Threshold("P(m > 0.5)").derive(model))
        return super().adaptation(model, way) | crossing

    def level(self, model: "Model") -> float | None:
        return 0.5

    def wandering(self, model: "Model", count: int, rng: np.random.Generator) -> Wandering | None:
        return PointValue("m(x0)").wandering(model, count, rng)

    def response(self, model: "Model", move: Callable[[Array], Array]) -> Affine | None:
        return None
