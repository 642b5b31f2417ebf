"""What theory says at one sample size: the rate, the bandwidth, the number of neighbours."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np

import theory
from ratecheck.modelling.degenerate import DegenerateDesign
from ratecheck.modelling.integration import even_points
from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array, function_of
from ratecheck.modelling.targets import Rate, Target

_POINTS_A_BANDWIDTH = {1: 4, 2: 3}  # along each axis of a curve; 2 in higher dimensions


@dataclass(frozen=True, eq=False)
class Size:
    """A sample size n, the claimed rate there, and theory's tuning.

    `window` is the mean number of points within h of x0, or else k before rounding.
    `points` are those at which a curve is judged.
    """

    n: int | float
    rate: float
    h: float
    window: float
    points: Array | None = None

    @property
    def k(self) -> int:
        return int(max(1, min(round(self.window), self.n - 1)))


class RegularScaling:
    """Sizes for a claim that depends on the model only through d, s and the margin."""

    def __init__(self, model: Model, target: Target, rate: Any) -> None:
        self.derived = derived = target.derive(model)
        any_design = target.is_global and derived.kind in ("linear", "polynomial")
        if rate is None and model.nu is not None and not any_design:
            raise ValueError(
                f"the default rate of {target.text!r} needs a regular design, not nu={model.nu!r}; "
                "give the rate yourself, or check 'm(x0)'"
            )
        self._model, self._target = model, target
        self._neighbours = _in_n(derived.k)
        self.rate = _claimed(derived.rate if rate is None else rate, model)
        self.rate_text = self.rate.text

    def window(self, n: float) -> float:
        return float(self._neighbours(float(n)))

    def at(self, n: float) -> Size:
        d, window = self._model.d, self.window(n)
        side = (window / n) ** (1 / d)
        # Even in a corner of the cube, a ball of radius h holds k points of a uniform design.
        h = 2 * side * math.gamma(1 + d / 2) ** (1 / d) / math.sqrt(math.pi)
        points = self._points(n, side) if self._target.is_curve else None
        return Size(n, self.rate.at(n), h, window, points)

    def _points(self, n: float, side: float) -> Array:
        """Return points spread as the design is, several to a bandwidth."""
        d = self._model.d
        wanted = min((_POINTS_A_BANDWIDTH.get(d, 2) / side) ** d, n)
        uniforms = even_points(2 ** max(7, round(math.log2(wanted))), d)
        if self._target.name == "sup":  # the error is largest in the corners
            corners = (np.arange(2 ** min(d, 6))[:, None] >> np.arange(d)) & 1
            uniforms = np.concatenate([uniforms, corners * np.nextafter(1, 0)])
        points = self._model.law.place(uniforms)
        return np.sort(points[:, 0]) if d == 1 else points


class PointScaling:
    """Sizes for m(x0) in one dimension, from the equation ω(h) = σ/√(n·P(|X - x0| ≤ h))."""

    def __init__(self, model: Model, rate: Any) -> None:
        self._model, self._x0 = model, float(model.point[0])
        self._sigma = model.sigma or 1.0  # without noise the error is only smaller
        # Constants are moved into n, so that one derivation serves all models of a shape.
        constant, shape = model.modulus.expression.as_coeff_Mul()
        self.derived = _solve(shape, "1" if model.nu is None else model.nu)
        self._constant = float(constant)
        self._worth = (self._constant / mpmath.mpf(self._sigma)) ** 2 / self._total_mass()
        self.rate = None if rate is None else _claimed(rate, model)
        self.rate_text = self.rate.text if self.rate else "omega(h_n)"

        narrowest = 1e-10 * self._x0 or 1e-290  # offsets from x0 must survive rounding
        self._log_h = np.linspace(math.log(model.widest_bandwidth), math.log(narrowest), 4096)
        with np.errstate(divide="ignore"):
            log_omega = np.log(model.modulus(np.exp(self._log_h)))
        self._log_window = np.maximum.accumulate(2 * (math.log(self._sigma) - log_omega))
        self.windows = tuple(np.exp(np.minimum(self._log_window[[0, -1]], 700)))

    def window(self, n: float) -> float:
        return float((self._sigma / self._constant / self.derived.rate_at(n * self._worth)) ** 2)

    def n_for(self, window: float) -> float:
        """Return about the sample size at which the window holds this many points."""
        h = math.exp(np.interp(math.log(window), self._log_window, self._log_h))
        return window / max(sum(self._model.law.masses(self._x0, h)), 1e-305)

    def at(self, n: float) -> Size:
        h = float(self.derived.bandwidth_at(n * self._worth))
        omega = float(self._model.modulus(h))
        rate = self.rate.at(n) if self.rate else omega
        return Size(n, rate, h, (self._sigma / omega) ** 2)

    def _total_mass(self) -> Any:
        """Return what ν must be divided by to be the design's density near x0."""
        law = self._model.law
        if isinstance(law, DegenerateDesign):
            return mpmath.exp(law.log_total)
        return 2e-6 / sum(law.masses(self._x0, 1e-6))


Scaling = RegularScaling | PointScaling


def scaling_for(model: Model, target: Target, rate: Any) -> Scaling:
    if target.name == "m(x0)" and model.d == 1:
        return PointScaling(model, rate)
    return RegularScaling(model, target, rate)


@lru_cache(maxsize=256)
def _solve(omega: Any, nu: Any) -> Any:
    return theory.pointwise_rate(omega, nu=nu)


@lru_cache(maxsize=256)
def _in_n(formula: Any) -> Any:
    return function_of("n", formula)


def _claimed(rate: Any, model: Model) -> Rate:
    return Rate(rate, d=model.d, s=model.s, margin=model.margin, sigma=model.sigma or 1)
