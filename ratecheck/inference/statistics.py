"""Figures that carry their Monte Carlo error."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from scipy.special import ndtr, ndtri, stdtrit

Outcome = Literal["agrees", "refuted", "inconclusive"]
Z_95 = 1.959964


class Statistic(NamedTuple):
    """A value, its standard error, and the degrees of freedom behind that error."""

    value: float
    error: float
    freedom: float = 1e9

    def lower(self, z: float) -> float:
        """Return the limit that is as sure as z normal standard errors would be."""
        return self.value - self._margin(z)

    def upper(self, z: float) -> float:
        return self.value + self._margin(z)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval."""
        return self.lower(Z_95), self.upper(Z_95)

    @property
    def magnitude(self) -> "Statistic":
        return Statistic(abs(self.value), self.error, self.freedom)

    def widened(self, chance: float) -> float:
        """Return the normal standard error that has the same quantile at this small chance."""
        return self.error * float(stdtrit(self.freedom, chance) / ndtri(chance))

    def plus(self, constant: float) -> "Statistic":
        return Statistic(self.value + constant, self.error, self.freedom)

    def times(self, factor: float) -> "Statistic":
        return Statistic(self.value * factor, self.error * abs(factor), self.freedom)

    def log(self) -> "Statistic":
        """Return the logarithm, by the delta method and without its second-order bias."""
        value = self.value or 1e-300
        relative = min(self.error / value, 1e3)
        return Statistic(math.log(value) + min(relative, 1) ** 2 / 2, relative, self.freedom)

    def reciprocal(self) -> "Statistic":
        return Statistic(1 / self.value, self.error / self.value / self.value, self.freedom)

    def _margin(self, z: float) -> float:
        return -self.error * float(stdtrit(self.freedom, ndtr(-z)))


def combine(weights: Sequence[float], figures: Sequence[Statistic]) -> Statistic:
    """Return a weighted sum of independent figures, with Welch's degrees of freedom."""
    terms = [figure.times(weight) for weight, figure in zip(weights, figures, strict=True)]
    error = math.hypot(*(term.error for term in terms))
    spread = sum((term.error / error) ** 4 / term.freedom for term in terms) if error else 1e-9
    return Statistic(sum(term.value for term in terms), error, 1 / spread)


def slope_weights(x: Sequence[float], counts: Sequence[float]) -> list[float]:
    """Return the weights that give a least-squares slope on x.

    Points count by their replications. Their estimated precision would bias the slope, being
    correlated with their values.
    """
    centre = sum(count * xi for count, xi in zip(counts, x, strict=True)) / sum(counts)
    spread = sum(count * (xi - centre) ** 2 for count, xi in zip(counts, x, strict=True))
    return [count * (xi - centre) / spread for count, xi in zip(counts, x, strict=True)]
