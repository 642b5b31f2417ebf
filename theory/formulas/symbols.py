"""One sympy symbol for each name, so that formulas from different places agree."""

import sympy as sp

from ..errors import FormulaError
from .notation import plain_text

POSITIVE_NAMES = frozenset({"n", "h", "k", "d", "s", "r", "sigma"})


def symbol(name: str) -> sp.Symbol:
    """Return the symbol that every formula uses for `name`.

    Parameters
    ----------
    name : str
        Such as "h" or "beta".

    Returns
    -------
    sympy.Symbol
        Positive for n, h, k, d, s, r and sigma, and otherwise real.

    Examples
    --------
    >>> symbol("h").is_positive, symbol("beta").is_positive
    (True, None)
    """
    if not isinstance(name, str) or not name.strip():
        raise FormulaError(f"a symbol's name is text such as 'beta', got {name!r:.60}")
    name = plain_text(name)
    if name in POSITIVE_NAMES:
        return sp.Symbol(name, positive=True)
    return sp.Symbol(name, real=True)


n, h, k, m = (symbol(name) for name in "nhkm")


def stand_ins(**values: sp.Expr) -> tuple[list[sp.Expr], dict[sp.Expr, sp.Expr]]:
    """Return each value or, if symbolic, the positive symbol that names it; and the way back.

    A derivation then needs no cases for the sign of a dimension called p, or for min(s, 2).
    """
    proxies = [value if value.is_number else symbol(name) for name, value in values.items()]
    return proxies, {a: b for a, b in zip(proxies, values.values(), strict=True) if a != b}
