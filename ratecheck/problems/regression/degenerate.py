"""Designs of shape ν around x0 = 0, which may vanish, explode or differ between the sides.

Everything is tabulated in L = log(1/h) and in the logarithm of the mass, so that a draw keeps
its relative precision at a distance of 1e-300 from x0 and at a probability of 1e-300.
"""

import math
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.formulas import look_up
from ratecheck.problems.regression.designs import Design
from ratecheck.siblings import theory

_UNDERFLOW = 750.0  # exp(-750) is 0 in floating point
_NODES = 1024  # where ν is evaluated; between them its logarithm is a cubic
_REFINEMENT = 32
_CELLS = 2**16  # of the quantile table
_RADII = (0.0, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0)  # log(1/radius), tried in turn


class _Side:
    """The law of the distance from x0 on one side, up to the radius exp(-start)."""

    def __init__(self, nu: str, start: float) -> None:
        from scipy.interpolate import PchipInterpolator  # slow to import

        log_density = theory.log_density(nu)
        end, log_tail = _far_end(nu)
        steps = np.linspace(0, math.log1p(end - start), _NODES * _REFINEMENT + 1)
        depths = start + np.expm1(steps)
        nodes = depths[::_REFINEMENT]
        heights = np.array([log_density(depth) for depth in nodes])
        floor = heights[np.isfinite(heights)].min() - 3  # stands in for a zero of ν
        heights = PchipInterpolator(nodes, np.maximum(heights, floor))(depths)
        cells = np.log(np.diff(depths)) + _log_mean_exp(heights[:-1], heights[1:])
        log_masses = np.logaddexp.accumulate([log_tail, *cells[::-1]])[::-1]
        self.log_total = float(log_masses[0])
        # Against sqrt(-log probability), depth is smooth enough for linear interpolation.
        self._grid = np.linspace(0, math.sqrt(_UNDERFLOW), _CELLS + 1)
        self._depths = np.interp(self._grid**2, self.log_total - log_masses, depths)

    def quantile(self, probability: Array) -> Array:
        root = np.sqrt(-np.log(np.clip(probability, 5e-324, 1)))
        return np.exp(-look_up(self._depths, root / self._grid[1]))

    def cdf(self, h: float) -> float:
        return math.exp(-(np.interp(-math.log(h), self._depths, self._grid) ** 2))


_side = lru_cache(maxsize=32)(_Side)


class DegenerateDesign(Design):
    """The density proportional to ν(|x|) on each side of 0, out to `radius`.

    The radius is 1 if ν is a density that far, and otherwise the first of 1/e, 1/e², … where it is.
    """

    d, is_standard = 1, True

    def __init__(self, nu: tuple[str, str]) -> None:
        shapes = [shape for shape in nu if theory.parse(shape, variables=["h"]) != 0]
        if not shapes:
            raise ValueError(f"nu is 0 on both sides of x0, got {nu!r}; give one side some mass")
        start = max(map(_support, shapes))
        self.radius, self.centre = math.exp(-start), np.zeros(1)
        self._sides = [_side(shape, start) if shape in shapes else None for shape in nu]
        totals = np.array([side.log_total if side else -np.inf for side in self._sides])
        self.log_total = float(np.logaddexp(*totals))
        self._shares = np.exp(totals - self.log_total)

    def transform(self, uniforms: Array) -> Array:
        """Turn (n, 1) uniforms on [0, 1) into design points."""
        return self.beside(0.0, uniforms[:, 0] - self._shares[0])

    def masses(self, x0: Any, h: float) -> tuple[float, float]:
        left, right = self._shares * [side.cdf(h) if side else 0 for side in self._sides]
        return float(left), float(right)

    def beside(self, x0: Any, mass: Array) -> Array:
        mass, (left, right) = mass.ravel(), self._sides
        if left is right and left:
            return np.copysign(left.quantile(2 * np.abs(mass)), mass)[:, None]
        points = np.zeros_like(mass)
        for sign, side, share in zip((-1, 1), self._sides, self._shares, strict=True):
            if side:
                on_side = np.flatnonzero(sign * mass > 0)
                points[on_side] = sign * side.quantile(sign * mass[on_side] / share)
        return points[:, None]


@lru_cache(maxsize=32)
def _support(nu: str) -> float:
    """Return log(1/radius) for the widest of the radii within which ν is a bounded density."""
    _far_end(nu)  # refuses what is not integrable at 0, with the reason
    log_density = theory.log_density(nu)
    for start in _RADII:
        heights = np.array([log_density(start + step) for step in np.linspace(0, 4, 41)])
        if (heights < np.inf).all() and np.isfinite(heights[1:]).any():
            return start
    raise ValueError(f"nu must be positive near h = 0, but {nu!r} is not, down to h = 1e-9")


@lru_cache(maxsize=32)
@theory.precision()
def _far_end(nu: str) -> tuple[float, float]:
    """Return a depth at which the distance or the mass underflows, and the log of that mass.

    Both come from the root of h²·F(h) = exp(-3·_UNDERFLOW), which is a bandwidth equation.
    """
    root = theory.pointwise_rate("h", nu=(0, nu)).bandwidth_at(mpmath.exp(3 * _UNDERFLOW))
    depth = -float(mpmath.log(root))
    return depth, 2 * depth - 3 * _UNDERFLOW


def _log_mean_exp(first: Array, last: Array) -> Array:
    """Return the log of the mean of exp along a straight line from `first` to `last`."""
    fall = np.maximum(np.abs(first - last), 1e-300)
    return np.maximum(first, last) + np.log(-np.expm1(-fall) / fall)
