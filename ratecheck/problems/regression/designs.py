"""What any design must do, and the usual one: a density for each coordinate of the unit cube."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.formulas import chunks, function_of, look_up
from ratecheck.problems.regression.integration import Integral, Mean, even_points

UNIFORM = "uniform"
_CELLS = 2**14  # of a quantile table: exact to about 1e-9 for a smooth, positive density


class Design(ABC):
    """The law of X, in d dimensions."""

    d: int
    radius = 0.5  # how far from x0 it keeps its shape
    is_standard = False  # on the cube or around 0, with `masses` and `beside` for the rows near x0
    is_bounded_below = False  # whether its density is, as theory assumes for a curve
    has_light_tails = True  # four moments

    @abstractmethod
    def transform(self, uniforms: Array) -> Array:
        """Turn (n, d) uniforms on [0, 1) into design points. It may overwrite them."""

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.transform(rng.random((n, self.d)))

    def mean_of(self, function: Callable[[Array], Array], jump: float = 0) -> Mean:
        """Return the expectation of a function of X, which may have steps of size `jump`."""
        return Integral(lambda uniforms: function(self.transform(uniforms)), self.d, jump)

    def has_density_at(self, x0: Array) -> bool:
        return self.is_standard

    def masses(self, x0: Any, h: float) -> tuple[Any, Any]:
        """Return the probability within h of x0, on its left and on its right, if standard."""
        raise NotImplementedError

    def beside(self, x0: Any, mass: Array) -> Array:
        """Return the points with this probability between them and x0, negative to its left."""
        raise NotImplementedError

    @cached_property
    def centre(self) -> Array:
        """The median of each coordinate, to three digits of its width."""
        medians = np.median(self.transform(even_points(2**14, self.d)), axis=0)
        decimals = 2 - np.floor(np.log10(self.widths)).astype(int)
        return np.array([round(x, k) + 0.0 for x, k in zip(medians, decimals, strict=True)])

    @cached_property
    def widths(self) -> Array:
        """The side of a box over which a uniform design would be as spread out."""
        if self.is_standard:
            return np.ones(self.d)
        low, high = np.quantile(self.transform(even_points(2**14, self.d)), [0.1, 0.9], axis=0)
        return np.where(high > low, (high - low) / 0.8, 1)


class _Margin:
    """The law of one coordinate, from a density in x that need not be normalised."""

    def __init__(self, density: str) -> None:
        edges = np.linspace(0, 1, _CELLS + 1)
        heights = function_of("x", density)((edges[:-1] + edges[1:]) / 2)
        if not (np.isfinite(heights).all() and (heights > 0).all()):
            raise ValueError(
                f"the design {density!r} must be finite and positive for x between 0 and 1; "
                "describe a design that vanishes or explodes at x0 with nu instead"
            )
        cumulative = np.concatenate([[0], np.cumsum(heights)])
        self.quantiles = np.interp(edges, cumulative / cumulative[-1], edges)
        self.probabilities = edges

    def quantile(self, probability: Array) -> Array:
        return look_up(self.quantiles, probability * _CELLS)

    def cdf(self, x: Any) -> Any:
        return np.interp(x, self.quantiles, self.probabilities)


margin_with_density = lru_cache(maxsize=64)(_Margin)


class CubeDesign(Design):
    """A law on the unit cube. The methods that name x0 are for d = 1, and broadcast it."""

    is_standard = is_bounded_below = True

    def __init__(self, densities: tuple[str, ...], dependence: float = 0) -> None:
        self.d, self._dependence = len(densities), dependence
        self.centre = np.full(self.d, 0.5)
        self._margins = {
            axis: margin_with_density(density)
            for axis, density in enumerate(densities)
            if density != UNIFORM
        }

    def transform(self, uniforms: Array) -> Array:
        for rows in chunks(len(uniforms)):
            if self._dependence:
                link(uniforms[rows], self._dependence)
            for axis, margin in self._margins.items():
                uniforms[rows, axis] = margin.quantile(uniforms[rows, axis])
        return uniforms

    def masses(self, x0: Any, h: float) -> tuple[Any, Any]:
        return self._cdf(x0) - self._cdf(x0 - h), self._cdf(x0 + h) - self._cdf(x0)

    def beside(self, x0: Any, mass: Array) -> Array:
        probability = np.clip(self._cdf(x0) + mass, 0, np.nextafter(1, 0))
        return self.transform(probability.reshape(-1, 1))

    def _cdf(self, x: Any) -> Any:
        return self._margins[0].cdf(x) if self._margins else np.clip(x, 0, 1)


def link(uniforms: Array, rho: float) -> None:
    """Make each column depend on the one before, in place. Every column stays uniform.

    A column is the one before plus a wrapped Cauchy step, reflected at 0 and 1. The pair then has
    the density 1 + 2·Σ ρ^k cos(kπu) cos(kπv) and a correlation within 0.01 of ρ. Unlike a Gaussian
    copula, that is smooth and at least (1 - |ρ|)/(1 + |ρ|), so theory's rates still hold.
    """
    spread = (1 - rho) / (1 + rho)
    for axis in range(1, uniforms.shape[1]):
        step = 2 / np.pi * np.arctan(spread * np.tan(np.pi * (uniforms[:, axis] - 0.5)))
        moved = np.abs(uniforms[:, axis - 1] + step)
        uniforms[:, axis] = np.minimum(moved, np.nextafter(2, 0) - moved).clip(0)
