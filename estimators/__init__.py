"""Nearest-neighbour and local polynomial estimators."""

from estimators.smoothing.adaptive import lepski
from estimators.smoothing.arguments import EmptyWindowWarning
from estimators.smoothing.balanced import balanced_bandwidth, balanced_polynomial
from estimators.smoothing.polynomials import local_polynomial, two_window_mean

__all__ = [
    "EmptyWindowWarning",
    "balanced_bandwidth",
    "balanced_polynomial",
    "lepski",
    "local_polynomial",
    "two_window_mean",
]
