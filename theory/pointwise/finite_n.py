"""The bandwidth equation with a number for every symbol, for its exact root at a given n."""

import functools
import numbers

import sympy as sp
from mpmath import mp

from theory.algebra.assumptions import facts_from
from theory.algebra.facts import Facts
from theory.errors import FormulaError
from theory.formulas.arguments import parse_value
from theory.formulas.parsing import Formula, parse
from theory.formulas.printing import show
from theory.formulas.symbols import h
from theory.numerics.arithmetic import Number
from theory.numerics.logarithms import WORKING_BITS
from theory.numerics.roots import BandwidthEquation
from theory.pointwise.asymptotics import Problem, solve_case
from theory.pointwise.designs import total


def sample_size(size: Formula) -> Number:
    with mp.workprec(WORKING_BITS):
        if isinstance(size, numbers.Integral):
            value = mp.mpf(int(size))
        elif isinstance(size, float | mp.mpf):
            value = mp.mpf(size)
        else:
            value = mp.mpf(parse(parse_value(size, "n"), variables=[]).evalf(WORKING_BITS // 3))
    if not 0 < value < mp.inf:
        raise FormulaError(f"n must be a positive number, got {size}")
    return value


@functools.lru_cache(maxsize=256)
def numeric_equation(problem: Problem, /, **values: Formula) -> BandwidthEquation:
    """Return the equation with a number for every symbol."""
    omega, design, sigma, assumptions = problem
    formulas = sp.Tuple(omega, sigma, *design.formulas)
    symbols = {x.name: x for x in formulas.free_symbols - {h}}
    if unknown := sorted(values.keys() - symbols.keys()):
        raise FormulaError(f"the formulas have no symbol {', '.join(unknown)}")
    given = {symbols[name]: parse(value, variables=[]) for name, value in values.items()}
    for name, value in given.items():
        if name.is_positive and not value.is_positive:
            raise FormulaError(f"{name} must be positive, got {value}")
    stated = facts_from(assumptions, ())[0]
    given = {x: given.get(x, stated.apply(x).xreplace(given)) for x in symbols.values()}
    if missing := sorted(x.name for x, value in given.items() if not value.is_number):
        example = ", ".join(f"{name}=1" for name in missing)
        raise FormulaError(f"an exact value needs a number for every symbol, such as {example}")
    for assumption in assumptions:
        if assumption.xreplace(given) is sp.false:
            raise FormulaError(f"these values break the assumption {show(assumption)}")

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
