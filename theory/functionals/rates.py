"""The rate at which nearest-neighbour estimators reach E[g(m(X))], for each shape of g."""

import functools
from dataclasses import dataclass

import sympy as sp

from ..errors import FormulaError
from ..formulas.arguments import read_parameters
from ..formulas.parsing import Formula, as_number, parse
from ..formulas.printing import show
from ..formulas.symbols import k, m, n
from ..working import Derivation, Step
from .averaging import BIAS, MARGIN, NOISE, best_neighbours, with_sampling_error
from .shapes import Kind, Shape, classify

_REASONS = {
    "linear": "g is linear, so the mean of g(Y) is unbiased.",
    "polynomial": "g is a polynomial. A product of distinct neighbours' responses has no bias "
    "from the noise, only from the distance between them.",
    "smooth": "g is smooth. The noise averages out to first order, and leaves its variance, 1/k.",
    "kinked": "g has a kink, where the noise does not average out.",
    "indicator": "g has a jump. A point is misplaced if m is within its error of the jump, "
    "which by the margin condition has the probability of that error to the power of the margin.",
}


@dataclass(frozen=True, kw_only=True)
class FunctionalRate(Derivation):
    """The rate for E[g(m)], floor included, and the number of neighbours `k` that attains it.

    `breaks` holds the values of m where g has a kink or a jump. On `domain`, g is real, finite
    and, apart from those, smooth.
    """

    k: sp.Expr
    g: sp.Expr
    kind: Kind
    breaks: tuple[sp.Expr, ...]
    domain: sp.Set


def functional_rate(
    g: Formula, *, d: Formula, s: Formula = 1, margin: Formula = 1
) -> FunctionalRate:
    """Derive the rate for E[g(m(X))], where m is s-smooth in d dimensions.

    Parameters
    ----------
    g : str
        A formula in m, or a condition such as "m > 0.5".
    d, s : number or formula
        The dimension and the Hölder smoothness.
    margin : number or formula
        Near a jump of g at t, `P(|m(X) - t| < u)` is at most of order u^margin.

    Returns
    -------
    FunctionalRate
        The rate that nearest neighbours guarantee, and their number.

    References
    ----------
    Y.-C. Chen (2026). Fast rate of a nearest neighbor estimate for a global parameter.

    Examples
    --------
    >>> found = functional_rate("exp(m)", d=2)
    >>> found.kind, found.k, found.exponent
    ('smooth', n**(1/3), -1/3)
    """
    function = as_number(parse(g))
    if not function.has(m) or function.has(n, k):
        raise FormulaError(f"g must be a formula in m, such as m^2, got {show(function)}")
    return _derive(function, *read_parameters(d, s, margin))


@functools.lru_cache(maxsize=1024)
def _derive(g: sp.Expr, d: sp.Expr, s: sp.Expr, margin: sp.Expr) -> FunctionalRate:
    shape = classify(g)
    breaks = tuple(sorted(shape.kinks + shape.jumps))
    steps = [Step("Estimate the mean of {g(m) =}.", g), Step(_REASONS[shape.kind])]
    if breaks:
        steps.append(Step("It breaks at " + ", ".join(["{m =}"] * len(breaks)) + ".", *breaks))
    if shape.domain != sp.S.Reals:
        steps.append(Step("The values of m must stay well inside {}.", shape.domain))
    best, neighbours = None, sp.S.One
    if shape.kind == "polynomial":  # one neighbour gains nothing from a second derivative
        best = best_neighbours(BIAS, d, s, margin, saturation=1)
        neighbours = sp.Integer(shape.degree) - 1
        steps += best.steps
        if neighbours > 1:
            steps.append(Step("The product needs {k =} neighbours.", neighbours))
    elif shape.kind != "linear":  # nor does an average from a third
        best = best_neighbours(_plugin_bound(shape), d, s, margin, saturation=2)
        neighbours = best.optimum
        steps += best.steps
    return FunctionalRate(
        **vars(with_sampling_error(steps, best)),
        k=neighbours,
        g=g,
        kind=shape.kind,
        breaks=breaks,
        domain=shape.domain,
    )


def _plugin_bound(shape: Shape) -> sp.Expr:
    """Return the error of the mean of g at the neighbour averages, apart from sampling."""
    between_jumps = 0 if shape.is_step else (NOISE if shape.kinks else NOISE**2) + BIAS
    at_jumps = NOISE**MARGIN + BIAS**MARGIN if shape.jumps else 0
    return between_jumps + at_jumps
