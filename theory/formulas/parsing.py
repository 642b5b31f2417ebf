"""Read a formula without running it: nothing reaches `eval` or `sympify`."""

import ast
import functools
import numbers
from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..errors import FormulaError
from .notation import python_syntax
from .symbols import symbol
from .syntax import MAX_NESTING, Builder, exact_number, indicator, quote

MAX_LENGTH = 4000

Formula = Any  # text, a number or a sympy expression


def parse(formula: Formula, *, variables: Iterable[str] | None = None) -> sp.Basic:
    """Return text, a number or a sympy expression as an expression in our own symbols.

    Decimals are exact. A comparison stays a condition unless it is used in arithmetic, where it is
    an indicator.

    Parameters
    ----------
    formula : str, number or sympy expression
        Text is parsed against an allow-list, and never run.
    variables : list of str, optional
        If given, any other symbol is an error.

    Returns
    -------
    sympy.Basic
        A quantity or a condition.

    Examples
    --------
    >>> parse("r * h^0.73")
    h**(73/100)*r
    >>> parse("|m| * (m > 0)", variables=["m"])
    Piecewise((1, m > 0), (0, True))*Abs(m)
    """
    if isinstance(formula, sp.Basic):
        expression = _adopt(formula)
    elif isinstance(formula, str):
        expression = _read(formula)
    elif isinstance(formula, numbers.Number) or hasattr(formula, "_mpf_"):
        expression = exact_number(str(formula))
    else:
        raise FormulaError(
            f"a formula is text, a number or a sympy expression, got {quote(formula)}"
        )
    if variables is not None:
        allowed = list(variables)
        unknown = sorted({s.name for s in expression.free_symbols}.difference(allowed))
        if unknown:
            remedy = f"it may use only {', '.join(allowed)}" if allowed else "it must be a number"
            raise FormulaError(f"{quote(formula)} uses {', '.join(unknown)}, but {remedy}")
    return expression


def as_number(formula: Formula) -> sp.Expr:
    """Return a formula as a quantity: a condition becomes its indicator.

    Parameters
    ----------
    formula : str, number or sympy expression
        As in `parse`.

    Returns
    -------
    sympy.Expr
        The quantity.

    Examples
    --------
    >>> as_number("m > 0")
    Piecewise((1, m > 0), (0, True))
    """
    return indicator(formula if isinstance(formula, sp.Expr | Boolean) else parse(formula))


def _adopt(expression: sp.Basic) -> sp.Basic:
    """Swap a user's symbols for ours by name, and floats for the decimals that they print as."""
    if not isinstance(expression, sp.Expr | Boolean) or expression.has(AppliedUndef):
        raise FormulaError(f"{quote(expression)} is not an explicit formula")
    if expression.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise FormulaError(f"{quote(expression)} is not real and finite")
    swaps = {s: symbol(s.name) for s in expression.free_symbols}
    swaps |= {x: exact_number(str(x)) for x in expression.atoms(sp.Float)}
    return expression.xreplace({old: new for old, new in swaps.items() if old != new})


@functools.lru_cache(maxsize=1024)
def _read(text: str) -> sp.Basic:
    try:
        if len(text) > MAX_LENGTH:
            raise FormulaError(f"it has {len(text)} characters, and the limit is {MAX_LENGTH}")
        source = python_syntax(text)
        return Builder(source).build(ast.parse(source, mode="eval").body, 0)
    except SyntaxError as error:
        too_deep = "nested" in error.msg
        reason = f"it nests more than {MAX_NESTING} deep" if too_deep else "it is incomplete"
    except (RecursionError, MemoryError):
        reason = f"it nests more than {MAX_NESTING} deep"
    except (ValueError, TypeError, ArithmeticError) as error:  # ours, or sympy's own objection
        reason = str(error).strip()
    raise FormulaError(f"cannot read the formula {quote(text)}: {reason}")
