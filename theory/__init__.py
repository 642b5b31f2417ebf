"""What should happen: rates of convergence, derived with sympy and mpmath."""

from theory.balancing import Balance, balance
from theory.errors import CannotDerive, FormulaError
from theory.formulas import as_number, parse
from theory.functionals import FunctionalRate, functional_rate
from theory.neighbours import in_degree_bound, mutual_neighbour_share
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
    "Target",
    "as_number",
    "balance",
    "functional_rate",
    "in_degree_bound",
    "mutual_neighbour_share",
    "parse",
    "read_target",
    "show",
    "symbol",
    "target_rate",
]
