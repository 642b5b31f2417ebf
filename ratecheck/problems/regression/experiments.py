"""A regression model and a target at one sample size."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ratecheck.arrays import Array, signature
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.sampling import draw
from ratecheck.problems.regression.targets.base import Target
from ratecheck.problems.regression.tuning import Tuning
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample, Truth, numbers_in


@dataclass(frozen=True, eq=False)
class RegressionExperiment(Experiment):
    """With `nearest`, a sample holds only that many rows around x0.

    With `resolves_edges`, a curve's points crowd towards the edges. Baselines use even ones.
    A sample's own truth is how far the model's wandering has moved the shared one.
    """

    model: Model
    target: Target
    tuning: Tuning
    nearest: int | None = None
    resolves_edges: bool = False

    data_names = ("X", "y")

    def __post_init__(self) -> None:
        vars(self).update(n=self.tuning.n, norm=self.target.norm)

    @property
    def rows(self) -> int:
        return self.nearest or int(self.n)

    @property
    def points(self) -> Array | None:
        return self._quadrature[0]

    @cached_property
    def _quadrature(self) -> tuple[Array | None, Array | float]:
        points = self.target.points(self.model, self.tuning)
        if points is None or not self.resolves_edges:
            return points, 1.0
        return self.target.near_the_edges(self.model, len(points)) or (points, 1.0)

    def hints(self, points: Array | None) -> dict[str, Any]:
        model, tuning = self.model, self.tuning
        hints: dict[str, Any] = {"d": model.d, "s": int(model.s) if model.s % 1 == 0 else model.s}
        if points is not None:  # one point or many; a number each if d = 1
            x0 = points[:, 0] if model.d == 1 else points
            hints["x0"] = x0 if self.target.is_curve else x0[0] if model.d > 1 else float(x0[0])
        return (
            hints
            | {"h": tuning.h, "k": tuning.k, "omega": model.modulus}
            | self.target.hints(model)
        )

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Sample]:
        shifts, moves = self.target.wandering(self.model, count, rng) or (None, np.zeros(count))
        X, y = draw(self.model, self.tuning, self.rows, count, rng, shifts)
        return self._samples(X, y, shifts, moves.tolist(), rng)

    def _samples(
        self, X: Array, y: Array, shifts: Array | None, moves: list[float], rng: np.random.Generator
    ) -> Iterator[Sample]:
        hints = self.hints(self.points)
        for index, move in enumerate(moves):
            shift = None if shifts is None else shifts[index]
            points, truth = self.target.in_one_sample(self.model, self.points, shift, rng)
            sample = Sample(X[index], y[index], truth=truth + move)
            sample.hints = hints if points is self.points else self.hints(points)
            yield sample

    def error(self, result: Any, sample: Sample) -> float | Array:
        return self.target.error(self.estimate(result, sample), sample.truth) * self._quadrature[1]

    def estimate(self, result: Any, sample: Sample) -> float | Array:
        """Return what the estimator returned, as the numbers that the target asks for."""
        target, count = self.target, self.target.size(self.model, sample.hints.get("x0"))
        if isinstance(result, float) and count == 1:
            return result
        if hasattr(result, "predict"):
            if not target.is_predicted:
                raise BadEstimator(
                    f"is a regressor, which estimates 'm(x0)', 'L2' or 'sup'; for "
                    f"{target.text!r} wrap it in a function of X and y that returns a number"
                )
            result = result.predict(np.array(sample.hints["x0"]).reshape(-1, self.model.d))
        values = numbers_in(result)
        if values is not None and values.size == count:
            return values.ravel() if target.is_curve or count > 1 else values.item()
        wanted = "a number" if count == 1 else f"an array of {count} numbers"
        wanted += ", one for each point of x0" * target.is_curve
        shape = () if values is None else values.shape
        got = f"an array of shape {shape}" if shape else f"{result!r:.80}"
        raise BadEstimator(
            f"returned {got}; for the target {target.text!r} it must return {wanted}, "
            "or a result with that as its .value"
        )

    def true_value(self, sample: Sample) -> float | Array:
        if self.target.size(self.model, self.points) > 1:
            raise BadProblem(
                f"an interval covers a number, not {self.target.text!r}; check 'm(x0)'"
            )
        return sample.truth

    def shared_truth(self, accuracy: float = math.inf) -> Truth:
        truth = self.target.truth(self.model, self.points, accuracy)
        return truth._replace(value=truth.value * self._quadrature[1])

    def identity(self) -> object:
        X, y = self.model.sample(16, rng=0)
        recipe = [getattr(self.model, field.name) for field in fields(self.model)]
        figures = [*self.setting(("h", "k")), signature(X), signature(y)]
        return (
            recipe,
            self.target.text,
            self.n,
            self.rows,
            self.resolves_edges,
            [f"{figure:.6g}" for figure in figures],
        )

    def first_sample(self, count: int, rng: np.random.Generator) -> list[float]:
        """Baselines store these figures for the model at rest."""
        X, y = draw(self.model, self.tuning, self.rows, count, rng)
        return [signature(X[0]), signature(y[0])]

    def setting(self, asked: Collection[str]) -> list[float]:
        lattice = np.outer(np.arange(1, 1025), np.log(np.arange(self.model.d) + 2.5)) % 1
        X = self.model.covariates.transform(lattice)
        figures = [signature(X), signature(self.model.regression(X))]
        figures += [getattr(self.tuning, name) if name in asked else 0 for name in ("h", "k")]
        return [*figures, len(self.hints(self.points)["x0"]) if self.target.is_curve else 0]
