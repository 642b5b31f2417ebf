"""Nearest-neighbour and local polynomial estimators."""

from estimators.functionals.estimates import (
    estimate_functional,
    estimate_noise_variance,
    estimate_second_moment,
    explained_variance,
)
from estimators.functionals.intervals import Estimate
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
    "Estimate",
    "balanced_bandwidth",
    "balanced_polynomial",
    "estimate_functional",
    "estimate_noise_variance",
    "estimate_second_moment",
    "explained_variance",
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
