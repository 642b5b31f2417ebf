"""What should happen: rates of convergence, derived with sympy and mpmath."""

from theory.errors import CannotDerive, FormulaError
from theory.formulas import as_number, parse
from theory.neighbours import in_degree_bound, mutual_neighbour_share
from theory.symbols import symbol

__all__ = [
    "CannotDerive",
    "FormulaError",
    "as_number",
    "in_degree_bound",
    "mutual_neighbour_share",
    "parse",
    "symbol",
]
