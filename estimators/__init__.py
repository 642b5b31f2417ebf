"""Nearest-neighbour and local polynomial estimators."""

from estimators.neighbours import (
    in_degrees,
    nearest_neighbours,
    neighbour_means,
    neighbour_moment,
    neighbour_plugin,
    neighbour_regression,
    residual_variance,
)
from estimators.smoothing.adaptive import lepski
from estimators.smoothing.arguments import EmptyWindowWarning
from estimators.smoothing.balanced import balanced_bandwidth, balanced_polynomial
from estimators.smoothing.polynomials import local_polynomial, two_window_mean

__all__ = [
    "EmptyWindowWarning",
    "balanced_bandwidth",
    "balanced_polynomial",
    "in_degrees",
    "lepski",
    "local_polynomial",
    "nearest_neighbours",
    "neighbour_means",
    "neighbour_moment",
    "neighbour_plugin",
    "neighbour_regression",
    "residual_variance",
    "two_window_mean",
]
