"""What should happen: rates of convergence, derived with sympy and mpmath."""

from theory.balancing.bounds import balance
from theory.balancing.optimum import Balance
from theory.errors import CannotDerive, FormulaError
from theory.formulas.parsing import as_number, parse
from theory.formulas.printing import show
from theory.formulas.symbols import symbol
from theory.functionals.improved import ImprovedRate, improved_rate
from theory.functionals.rates import FunctionalRate, functional_rate
from theory.functionals.variances import limiting_variance
from theory.neighbours import in_degree_bound, mutual_neighbour_share, shared_neighbour_count
from theory.numerics.logarithms import log_density
from theory.pointwise.rates import PointwiseRate, pointwise_rate
from theory.risk import (
    exact_mse_constant,
    limit_matrix,
    lower_risk_constant,
    noise_moment,
    smallest_eigenvalue,
    upper_risk_constant,
)
from theory.targets import CurveRate, Target, read_target, target_rate
from theory.working import Derivation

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
