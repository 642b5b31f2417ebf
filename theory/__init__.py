"""What should happen: rates of convergence, derived with sympy and mpmath."""

from theory.balancing import balance
from theory.crossings import Balance
from theory.errors import CannotDerive, FormulaError
from theory.formulas import as_number, parse
from theory.functionals import FunctionalRate, functional_rate
from theory.improved import (
    ImprovedRate,
    improved_rate,
    limiting_variance,
    shared_neighbour_count,
)
from theory.neighbours import in_degree_bound, mutual_neighbour_share
from theory.numerics.logarithms import log_density
from theory.pointwise import PointwiseRate, pointwise_rate
from theory.risk import (
    exact_mse_constant,
    limit_matrix,
    lower_risk_constant,
    noise_moment,
    smallest_eigenvalue,
    upper_risk_constant,
)
from theory.symbols import symbol
from theory.targets import CurveRate, Target, read_target, target_rate
from theory.working import Derivation, show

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
    "read_target",
    "shared_neighbour_count",
    "show",
    "smallest_eigenvalue",
    "symbol",
    "target_rate",
    "upper_risk_constant",
]
