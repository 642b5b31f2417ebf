"""The bandwidth equation with a number for every symbol, for its exact root at a given n."""

import functools
import numbers

import sympy as sp
from mpmath import mp

from ..algebra.assumptions import read_values
from ..algebra.facts import Facts
from ..errors import FormulaError
from ..formulas.arguments import parse_number
from ..formulas.parsing import Formula
from ..formulas.symbols import h, symbol
from ..numerics.arithmetic import Number
from ..numerics.logarithms import WORKING_BITS
from ..numerics.precision import precision
from ..numerics.roots import BandwidthEquation
from .asymptotics import Problem, solve_case
from .designs import total


def sample_size(size: Formula) -> Number:
    """Return n at the working precision. Given as a number, it may have any size."""
    with precision(WORKING_BITS):
        if isinstance(size, numbers.Integral):
            value = mp.mpf(int(size))
        elif isinstance(size, float | mp.mpf):
            value = mp.mpf(size)
        else:
            value = mp.mpf(parse_number(size, "n").evalf(WORKING_BITS // 3))
    if not 0 < value < mp.inf:
        raise FormulaError(f"n must be a positive number, got {size}")
    return value


def numeric_equation(problem: Problem, values: dict[str, Formula]) -> BandwidthEquation:
    """Return the equation at these values of its symbols."""
    symbols = sp.Tuple(*problem.formulas).free_symbols - {h}
    if unknown := sorted(name for name in values if symbol(name) not in symbols):
        raise FormulaError(f"the formulas have no symbol {', '.join(unknown)}")
    return _equation(problem, frozenset(read_values(values, symbols, problem.assumptions).items()))


@functools.lru_cache(maxsize=256)
def _equation(problem: Problem, values: frozenset[tuple[sp.Symbol, sp.Expr]]) -> BandwidthEquation:
    omega, design, sigma, _ = problem
    given = dict(values)
    facts, design = Facts(), design.with_values(given)
    omega, sigma = omega.xreplace(given), sigma.xreplace(given)
    if given:  # refuse values for which there is no answer, such as a nu that is not integrable
        solve_case(Problem(omega, design, sigma, ()), facts)
    sides = design.sides(facts)
    mass = sp.Add(*(side.F for side in sides))
    if not mass.has(sp.Integral):
        return BandwidthEquation(omega, sigma, mass, None)
    equivalent = total([side.leading_F for side in sides], facts).at(1 / h)
    return BandwidthEquation(omega, sigma, equivalent, sp.Add(*design.formulas))
