"""Regular designs: independent coordinates on the unit cube, each with a density of its own."""

from functools import lru_cache
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.formulas import chunks, function_of, look_up

UNIFORM = "uniform"
_CELLS = 2**14  # of a quantile table: exact to about 1e-9 for a smooth, positive density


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


_margin = lru_cache(maxsize=64)(_Margin)


class CubeDesign:
    """A product law on the unit cube. The methods that name x0 are for d = 1, and broadcast it."""

    radius = 0.5

    def __init__(self, densities: tuple[str, ...]) -> None:
        self._margins = {
            axis: _margin(density) for axis, density in enumerate(densities) if density != UNIFORM
        }

    def transform(self, uniforms: Array) -> Array:
        """Turn (n, d) uniforms on [0, 1) into design points, in place."""
        for rows in chunks(len(uniforms)):
            for axis, margin in self._margins.items():
                uniforms[rows, axis] = margin.quantile(uniforms[rows, axis])
        return uniforms

    def masses(self, x0: Any, h: float) -> tuple[Any, Any]:
        """Return the probability within h of x0, on its left and on its right."""
        return self._cdf(x0) - self._cdf(x0 - h), self._cdf(x0 + h) - self._cdf(x0)

    def beside(self, x0: Any, mass: Array) -> Array:
        """Return the points with this probability between them and x0, negative to its left."""
        probability = np.clip(self._cdf(x0) + mass, 0, np.nextafter(1, 0))
        return self.transform(probability.reshape(-1, 1))

    def _cdf(self, x: Any) -> Any:
        return self._margins[0].cdf(x) if self._margins else np.clip(x, 0, 1)
