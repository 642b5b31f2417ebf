"""Theory's tuning at each sample size: the bandwidth, and the number of neighbours."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import mpmath
import numpy as np
import sympy as sp

from ratecheck.problems.formulas import Vectorised, function_of
from ratecheck.problems.regression.degenerate import DegenerateDesign
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_LEAST_WINDOW = 48  # rows near x0; with fewer, a fit is far from its limit law


@dataclass(frozen=True)
class Tuning:
    """`window` is the mean number of rows within h of x0, or else k before rounding."""

    n: int | float
    h: float
    window: float

    @property
    def k(self) -> int:
        return int(max(1, min(round(self.window), self.n - 1)))


class RegularTuner:
    """For a result of theory that depends on the model only through d, s and the margin."""

    def __init__(self, model: "Model", derived: theory.FunctionalRate | theory.CurveRate) -> None:
        self.derived, self._d, self._neighbours = derived, model.d, _in_n(derived.k)
        self._width = float(np.exp(np.log(model.covariates.widths).mean()))

    def window(self, n: float) -> float:
        return float(self._neighbours(float(n)))

    def is_near_its_limit(self, tuning: Tuning, asked: Collection[str]) -> bool:
        return True

    def at(self, n: float) -> Tuning:
        d, window = self._d, self.window(n)
        side = self._width * (window / n) ** (1 / d)
        # Even in a corner of the cube, a ball of radius h holds k points of a uniform design.
        return Tuning(n, 2 * side * math.gamma(1 + d / 2) ** (1 / d) / math.sqrt(math.pi), window)


class PointTuner:
    """For m(x0) in one dimension, from the equation ω(h) = σ/√(n·P(|X - x0| ≤ h))."""

    def __init__(self, model: "Model") -> None:
        self._model, self._x0 = model, float(model.point[0])
        self._sigma = model.noise_level or 1.0  # without noise the error is only smaller
        # Constants are moved into n, so that one derivation serves all models of a shape.
        constant, shape = model.modulus.expression.as_coeff_Mul()
        self.derived = _solve(shape, "1" if model.nu is None else model.nu)
        self._constant = float(constant)
        with theory.precision():
            self._n_factor = (self._constant / mpmath.mpf(self._sigma)) ** 2 / self._total_mass()
        self.rate = _ModulusAtBandwidth(self)
        self._tunings: dict[float, Tuning] = {}

        narrowest = 1e-10 * self._x0 or 1e-290  # offsets from x0 must survive rounding
        self._log_h = np.linspace(math.log(model.widest_bandwidth), math.log(narrowest), 4096)
        with np.errstate(divide="ignore"):
            log_omega = np.log(model.modulus(np.exp(self._log_h)))
        self._log_window = np.maximum.accumulate(2 * (math.log(self._sigma) - log_omega))
        self.windows = tuple(np.exp(np.minimum(self._log_window[[0, -1]], 700)))

    @theory.precision()
    def window(self, n: float) -> float:
        return float((self._sigma / self._constant / self.derived.rate_at(n * self._n_factor)) ** 2)

    def n_for(self, window: float) -> float:
        """Return about the sample size at which the window holds this many points."""
        h = math.exp(np.interp(math.log(window), self._log_window, self._log_h))
        return window / max(sum(self._model.covariates.masses(self._x0, h)), 1e-305)

    def at(self, n: float) -> Tuning:
        if n not in self._tunings:
            with theory.precision():
                h = float(self.derived.bandwidth_at(n * self._n_factor))
            self._tunings[n] = Tuning(n, h, (self._sigma / float(self._model.modulus(h))) ** 2)
        return self._tunings[n]

    def is_near_its_limit(self, tuning: Tuning, asked: Collection[str]) -> bool:
        """Whether whole samples of this size can show the rate, to an estimator that asks so."""
        is_too_wide = {"h", "k", "omega"} & set(asked) and tuning.h > self._model.widest_bandwidth
        return not (is_too_wide or tuning.window < _LEAST_WINDOW or self.derived.beta.is_infinite)

    def modulus_at(self, n: float) -> float:
        return float(self._model.modulus(self.at(n).h))

    def _total_mass(self) -> mpmath.mpf:
        """Return what ν must be divided by to be the design's density near x0."""
        covariates = self._model.covariates
        if isinstance(covariates, DegenerateDesign):
            return mpmath.exp(covariates.log_total)
        return 2e-6 / sum(covariates.masses(self._x0, 1e-6))


@dataclass
class _ModulusAtBandwidth:
    """The rate at a point."""

    tuner: PointTuner
    text: str = "omega(h_n)"
    full_text: str = text

    def at(self, n: float) -> float:
        return self.tuner.modulus_at(n)

    in_full = at


Tuner = RegularTuner | PointTuner


@lru_cache(maxsize=256)
def _solve(omega: sp.Expr, nu: str | tuple[str, str]) -> theory.PointwiseRate:
    return theory.pointwise_rate(omega, nu=nu)


@lru_cache(maxsize=256)
def _in_n(formula: sp.Expr) -> Vectorised:
    return function_of("n", formula)
