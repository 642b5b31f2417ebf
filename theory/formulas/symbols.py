"""One sympy symbol for each name, so that formulas from different places agree."""

import sympy as sp

POSITIVE_NAMES = frozenset({"n", "h", "k", "d", "s", "r", "sigma"})


def symbol(name: str) -> sp.Symbol:
    """Return the symbol that every formula uses for `name`.

    Examples
    --------
    >>> symbol("h").is_positive, symbol("beta").is_positive
    (True, None)
    """
    if name in POSITIVE_NAMES:
        return sp.Symbol(name, positive=True)
    return sp.Symbol(name, real=True)


n, h, k, m = (symbol(name) for name in "nhkm")
