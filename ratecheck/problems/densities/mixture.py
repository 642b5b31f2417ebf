"""A mixture of scipy's continuous laws on the line, with an exact sampler, density and entropy."""

from functools import cached_property

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems import laws

# Panels of the entropy's quadrature end at these quantiles of each component. They crowd towards
# the ends and the median, where scipy's laws have their cusps, edges and tails.
_TAIL = np.concatenate([[0], np.geomspace(1e-14, 0.25, 48)])
_PANELS = np.concatenate([_TAIL, 0.5 - _TAIL, 0.5 + _TAIL, 1 - _TAIL])


class Mixture:
    def __init__(self, components: tuple[str, ...], weights: tuple[float, ...] | None) -> None:
        self.components: list[laws.Law] = [laws.as_law(component) for component in components]
        self._weights = np.array(weights or [1.0] * len(components))
        self._weights /= self._weights.sum()

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        if len(self.components) == 1:
            return self.components[0].rvs(size=n, random_state=rng)
        uniforms, values = rng.random(n), np.empty(n)
        labels = sum(uniforms >= edge for edge in self._weights.cumsum()[:-1])
        for label, component in enumerate(self.components):
            rows = np.flatnonzero(labels == label)
            values[rows] = component.rvs(size=len(rows), random_state=rng)
        return values

    def pdf(self, x: Array) -> Array:
        return self._weights @ np.array([component.pdf(x) for component in self.components])

    @cached_property
    def entropy(self) -> tuple[float, float]:
        """-∫ f log f and its error, from Gauss-Legendre rules of two orders."""
        coarse, fine = (self._entropy(order) for order in (16, 32))
        return fine, abs(fine - coarse)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of a normal law with the same quartiles."""
        cumulative = self._weights @ np.array([each.cdf(self._edges) for each in self.components])
        return float(np.ptp(np.interp([0.25, 0.75], cumulative, self._edges))) / 1.349

    @cached_property
    def _edges(self) -> Array:
        quantiles = np.unique([component.ppf(_PANELS) for component in self.components])
        return quantiles[np.isfinite(quantiles)]

    def _entropy(self, order: int) -> float:
        nodes, weights = np.polynomial.legendre.leggauss(order)
        halves = np.diff(self._edges)[:, None] / 2
        f = self.pdf((self._edges[:-1, None] + halves * (1 + nodes)).ravel())
        f = np.where((f > 0) & (f < np.inf), f, 1)  # 0·log 0 is 0, and a pole has no mass
        return -float((halves * weights).ravel() @ (f * np.log(f)))
