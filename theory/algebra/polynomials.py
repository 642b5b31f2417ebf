"""Polynomials in the parameters: their variables, their degree and a normal form.

Anything that is not a sum, a product or a whole power counts as one more variable.
"""

import functools
import math

import sympy as sp

from ..errors import CannotDerive

# Factoring slows down sharply with the number of terms that an expression could expand to.
MAX_TERMS = 4000
MAX_DEGREE = 24


def variables(expression: sp.Expr) -> list[sp.Expr]:
    """Return the symbols and opaque parts of which `expression` is a rational function."""
    if expression.is_Rational:
        return []
    if expression.is_Add or expression.is_Mul:
        return list(dict.fromkeys(v for part in expression.args for v in variables(part)))
    if expression.is_Pow and expression.exp.is_Integer:
        return variables(expression.base)
    return [expression]


@functools.lru_cache(maxsize=8192)
def normal(expression: sp.Expr) -> sp.Expr:
    """Return a rational function in factored form, so that equal ones look alike."""
    if expression.is_Atom or _is_linear(expression):
        return expression
    unknowns = variables(expression)
    degree = sum(_degrees(expression))
    terms = min(math.comb(degree + len(unknowns), degree), _terms(expression))
    if degree > MAX_DEGREE or terms > MAX_TERMS:
        raise CannotDerive("a constant or exponent is too intricate; give some symbols values")
    masks = {v: placeholder(i) for i, v in enumerate(unknowns) if not v.is_Symbol}
    factored = sp.factor(expression.xreplace(masks)).xreplace({m: v for v, m in masks.items()})
    return sp.Mul(*sp.Mul.make_args(factored))


def fraction(expression: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return the numerator and denominator as polynomials in the same variables."""
    factors = sp.Mul.make_args(normal(expression))
    below = [x for x in factors if x.is_Pow and x.exp.is_Integer and x.exp < 0]
    return sp.Mul(*(x for x in factors if x not in below)), sp.Mul(*(1 / x for x in below))


@functools.cache
def placeholder(index: int) -> sp.Dummy:
    """Return the symbol that hides a variable from sympy's own simplifications."""
    return sp.Dummy(f"x{index}")


def _is_linear(expression: sp.Expr) -> bool:
    return all(term.as_coeff_Mul()[1].is_Atom for term in sp.Add.make_args(expression))


def _degrees(expression: sp.Expr) -> tuple[int, int]:
    """Bound the degrees of the numerator and the denominator, without expanding."""
    if expression.is_Rational:
        return 0, 0
    if expression.is_Pow and expression.exp.is_Integer:
        above, below = (abs(int(expression.exp)) * x for x in _degrees(expression.base))
        return (above, below) if expression.exp > 0 else (below, above)
    if not (expression.is_Add or expression.is_Mul):
        return 1, 0
    parts = [_degrees(part) for part in expression.args]
    below = sum(b for _, b in parts)
    if expression.is_Mul:
        return sum(a for a, _ in parts), below
    return below + max(a - b for a, b in parts), below


def degree_bound(expression: sp.Expr) -> int:
    """Bound the degree of a rational function, without expanding it."""
    return max(_degrees(expression))


def _terms(expression: sp.Expr) -> int:
    """Estimate how many terms the expanded form has, stopping once it is clearly too many."""
    if expression.is_Pow and expression.exp.is_Integer:
        return min(_terms(expression.base) ** min(abs(int(expression.exp)), 16), MAX_TERMS + 1)
    if expression.is_Add:
        return sum(map(_terms, expression.args))
    return math.prod(map(_terms, expression.args)) if expression.is_Mul else 1
