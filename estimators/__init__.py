"""Nearest-neighbour and local polynomial estimators.

`neighbours`   each row's nearest neighbours, and Chen's estimators built on them
`smoothing`    the regression function at a point or along a curve
`functionals`  one number that summarises it, with an interval

In each, `estimates` holds the public functions, and `compiled` the loops that numba compiles.
"""

import pkgutil
from pathlib import Path

from estimators.functionals.estimates import (
    estimate_functional,
    estimate_noise_variance,
    estimate_second_moment,
    explained_variance,
)
from estimators.functionals.result import Estimate
from estimators.neighbours.estimates import (
    in_degrees,
    nearest_neighbours,
    neighbour_means,
    neighbour_moment,
    neighbour_plugin,
    neighbour_regression,
    residual_variance,
)
from estimators.smoothing.arguments import EmptyWindowWarning
from estimators.smoothing.estimates import (
    balanced_bandwidth,
    balanced_polynomial,
    lepski,
    local_polynomial,
    two_window_mean,
)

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

# Python prefers this package to a user's folder of the same name that has no __init__.py, so
# take in that folder's modules.
_folders: list[str] = pkgutil.extend_path([], __name__)
__path__ += [folder for folder in _folders if not Path(folder, "__init__.py").exists()]
for _module in pkgutil.iter_modules(__path__[1:]):
    if _module.name in globals():
        raise ImportError(
            f"ratecheck's {__name__}.{_module.name} hides your module of that name; rename yours, "
            f"or put an empty __init__.py in {__path__[1]}"
        )
