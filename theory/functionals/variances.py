"""The constant in front of a root-n rate.

Once the bias is below n^(-1/2), n times the variance tends to a limit, in which the dimension
enters through two constants of the nearest-neighbour graph.
"""

from collections.abc import Callable

import sympy as sp

from ..errors import CannotDerive, FormulaError
from ..formulas.arguments import known_method, parse_value, whole_number
from ..formulas.parsing import Formula, as_number, parse
from ..formulas.printing import show
from ..formulas.symbols import m
from ..neighbours import mutual_neighbour_share, shared_neighbour_count
from .shapes import classify

MEAN = sp.Function("E")


def limiting_variance(
    method: str,
    *,
    d: int,
    g: Formula = "m^2",
    sigma: Formula = "sigma",
    kurtosis: Formula = 3,
    mean: Callable[[sp.Expr], Formula] = MEAN,
) -> sp.Expr:
    """Return the limit of n times the variance of an estimator of E[g(m(X))].

    X has a density. The noise is independent of it, with E[ε⁴] = kurtosis·σ⁴.

    Parameters
    ----------
    method : str
        "one-step", which attains the efficiency bound for any smooth g; or, for m² only, "product"
        (Chen's estimator) and "difference".
    d, g, sigma, kurtosis : number or formula
        The dimension, the function of m, and the moments of the noise.
    mean : callable
        Takes a formula in m and returns its mean under your model. By default it stays as E(…).

    Returns
    -------
    sympy.Expr
        The limit.

    Examples
    --------
    >>> limiting_variance("one-step", d=3, g="exp(m)")
    sigma**2*E(exp(2*m)) - E(exp(m))**2 + E(exp(2*m))
    >>> limiting_variance("product", d=1, sigma=1, mean=lambda f: f.subs(m, 0))
    5/3
    """
    known_method(method, ("one-step", "product", "difference"))
    d, function = whole_number("d", d), as_number(parse(g))
    if not function.has(m) or classify(function).kind in ("kinked", "indicator"):
        raise CannotDerive(f"g must be a smooth formula in m, got {show(function)}")
    if method != "one-step" and function != m**2:
        raise CannotDerive(f"the {method} form estimates E[m^2] only, got g = {show(function)}")

    def expected(formula: sp.Expr) -> sp.Expr:
        return parse_value(mean(formula), "the mean") if mean is not MEAN else MEAN(formula)

    noise = parse_value(sigma, "sigma") ** 2
    efficient = expected(function**2) - expected(function) ** 2
    efficient += noise * expected(function.diff(m) ** 2)
    if method == "one-step":
        return efficient
    # Each row's noise multiplies its neighbour's, and mutual neighbours repeat that product.
    pairs = (1 + mutual_neighbour_share(d)) * noise**2
    # A row is used once for each row that chooses it, and that count has this variance.
    uneven_use = shared_neighbour_count(d)
    if method == "product":
        return efficient + pairs + uneven_use * noise * expected(m**2)
    excess = parse_value(kurtosis, "kurtosis") - 1
    if excess.is_negative:
        raise FormulaError(f"kurtosis is at least 1, and 3 for normal noise, got {kurtosis}")
    return efficient + pairs + uneven_use * excess * noise**2 / 4
