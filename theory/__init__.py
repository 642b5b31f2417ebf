"""What should happen: rates of convergence, derived with sympy and mpmath."""

import pkgutil
from pathlib import Path

from .balancing.bounds import balance
from .balancing.optimum import Balance
from .errors import CannotDerive, FormulaError
from .formulas.parsing import as_number, parse
from .formulas.printing import show
from .formulas.symbols import symbol
from .functionals.improved import ImprovedRate, improved_rate
from .functionals.rates import FunctionalRate, functional_rate
from .functionals.variances import limiting_variance
from .neighbours import in_degree_bound, mutual_neighbour_share, shared_neighbour_count
from .numerics.logarithms import log_density
from .numerics.precision import precision
from .pointwise.rates import PointwiseRate, pointwise_rate
from .risk import (
    exact_mse_constant,
    limit_matrix,
    lower_risk_constant,
    noise_moment,
    smallest_eigenvalue,
    upper_risk_constant,
)
from .targets import CurveRate, Target, read_target, target_rate
from .working import Derivation

__all__ = [
    "Balance",
    "CannotDerive",
    "CurveRate",
    "Derivation",
    "FormulaError",
    "FunctionalRate",
    "ImprovedRate",
    "PointwiseRate",
    "Target",
    "as_number",
    "balance",
    "exact_mse_constant",
    "functional_rate",
    "improved_rate",
    "in_degree_bound",
    "limit_matrix",
    "limiting_variance",
    "log_density",
    "lower_risk_constant",
    "mutual_neighbour_share",
    "noise_moment",
    "parse",
    "pointwise_rate",
    "precision",
    "read_target",
    "shared_neighbour_count",
    "show",
    "smallest_eigenvalue",
    "symbol",
    "target_rate",
    "upper_risk_constant",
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
