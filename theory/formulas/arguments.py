"""Read the arguments of the public functions, and name the one that is at fault."""

import numbers

import sympy as sp

from ..errors import FormulaError
from .parsing import Formula, parse
from .printing import show
from .symbols import h, k, m, n
from .syntax import quote


def parse_argument(formula: Formula, role: str) -> sp.Basic:
    """Parse one of a call's several formulas, and say which if it cannot be read."""
    try:
        return parse(formula)
    except FormulaError as error:
        raise FormulaError(f"{role}: {error}") from None


def parse_value(formula: Formula, role: str) -> sp.Expr:
    """Parse a formula that must be a quantity, not a condition."""
    expression = parse_argument(formula, role)
    if not isinstance(expression, sp.Expr):
        raise FormulaError(f"{role} must be a quantity, but {quote(formula)} is a comparison")
    return expression


def parse_number(formula: Formula, role: str) -> sp.Expr:
    """Parse a quantity that has no symbols."""
    value = parse_value(formula, role)
    if not value.is_number:
        raise FormulaError(f"{role} must be a number, got {quote(formula)}")
    return value


def whole_number(name: str, value: int, least: int = 1) -> int:
    """Return `value` as an int, or raise an error that names it."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < least:
        raise FormulaError(f"{name} must be a whole number, at least {least}, got {value!r}")
    return int(value)


def read_parameters(d: Formula, s: Formula, margin: Formula) -> list[sp.Expr]:
    """Parse the dimension, the smoothness and the margin, each a number or a formula."""
    values = []
    for name, formula in (("d", d), ("s", s), ("margin", margin)):
        value = parse_value(formula, name)
        if value.has(n, h, k, m):
            raise FormulaError(f"{name} cannot depend on n, h, k or m, got {show(value)}")
        if value.is_positive is False or (name == "d" and value.is_number and not value.is_Integer):
            wanted = "a whole number, at least 1" if name == "d" else "positive"
            raise FormulaError(f"{name} must be {wanted}, got {formula}")
        values.append(value)
    return values


def above(formula: Formula, name: str, limit: int) -> sp.Expr:
    """Parse a quantity that must exceed `limit`."""
    value = parse_value(formula, name)
    if (value - limit).is_positive is False:
        raise FormulaError(f"{name} must be above {limit}, got {formula}")
    return value


def known_method(method: str, known: tuple[str, ...]) -> str:
    if method not in known:
        raise FormulaError(f"method must be one of {', '.join(known)}, got {method!r}")
    return method
