"""Rates of the estimators that improve on Chen's.

Each improvement cancels the first-order term of an error bound, under a stronger hypothesis.
What is left is balanced over the number of neighbours.
"""

from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from ..formulas.arguments import known_method, read_parameters
from ..formulas.parsing import Formula
from ..working import Derivation, Step
from .averaging import (
    BIAS,
    NEAREST_BIAS,
    NOISE,
    best_neighbours,
    with_sampling_error,
)


class _Method(NamedTuple):
    idea: str
    hypotheses: str
    saturation: sp.Expr  # the most smoothness that it can use
    bound: sp.Expr


_METHODS = {
    "difference": _Method(
        "Estimate the noise variance by half the mean squared difference to a neighbour, and the "
        "mean of m^2 by subtraction. The change in m between neighbours enters only squared.",
        "a bounded design and noise with four moments",
        sp.S.One,
        BIAS**2,
    ),
    "extrapolated": _Method(
        "Multiply the differences to two distinct neighbours. Each averages like a neighbour mean, "
        "which can use two derivatives once the term from the boundary is extrapolated away.",
        "a smooth, positive density on a cube and noise with four moments",
        sp.S(2),
        BIAS**2,
    ),
    "one-step": _Method(
        "Correct g at a pilot from other rows by its slope times the residual. "
        "What remains is the pilot's squared error.",
        "a Lipschitz, positive density on a cube and a bounded second derivative of g",
        sp.Rational(3, 2),  # The rows near the boundary allow no more.
        NOISE**2 + BIAS**2,
    ),
    "second-order": _Method(
        "Correct g at a pilot by its slope and its curvature. What remains is the pilot's error "
        "cubed, where pure noise counts only at fourth order, and the bias of the noise variance.",
        "a density bounded below on a cube, a bounded fourth derivative of g "
        "and noise with four moments",
        sp.S.One,
        NOISE**4 + NOISE**2 * BIAS + BIAS**3 + NEAREST_BIAS**2,
    ),
}


@dataclass(frozen=True, kw_only=True)
class ImprovedRate(Derivation):
    """A rate, floor included, and the order of the number of neighbours `k` that attains it."""

    k: sp.Expr


def improved_rate(method: str, *, d: Formula, s: Formula = 1) -> ImprovedRate:
    """Derive the rate of a bias-corrected estimator, where m is s-smooth in d dimensions.

    Parameters
    ----------
    method : str
        "difference" or "extrapolated" for E[m²] and the noise variance; "one-step" or
        "second-order" for E[g(m)] with a smooth g.
    d, s : number or formula
        The dimension and the Hölder smoothness.

    Returns
    -------
    ImprovedRate
        The rate and the number of neighbours, with the hypotheses in its working.

    Examples
    --------
    >>> [improved_rate("second-order", d=d).exponent for d in (3, 6)]
    [-1/2, -1/3]
    """
    idea, hypotheses, saturation, bound = _METHODS[known_method(method, tuple(_METHODS))]
    best = best_neighbours(bound, *read_parameters(d, s, margin=1), saturation=saturation)
    steps = [Step(idea), Step(f"Assume {hypotheses}."), *best.steps]
    return ImprovedRate(**vars(with_sampling_error(steps, best)), k=best.optimum)
