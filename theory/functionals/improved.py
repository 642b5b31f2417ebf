"""Rates of the estimators that improve on Chen's.

Each improvement cancels the first-order term of an error bound, under a stronger hypothesis.
What is left is balanced over the number of neighbours.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from theory.balancing.bounds import balance
from theory.formulas.arguments import known_method, read_parameters
from theory.formulas.parsing import Formula
from theory.formulas.symbols import k, n
from theory.functionals.rates import ROOT_N, stand_ins
from theory.working import Derivation, Step


class _Method(NamedTuple):
    idea: str
    hypotheses: str
    usable_smoothness: sp.Expr
    bound: Callable[[sp.Expr, sp.Expr], sp.Expr]  # In the noise and the bias of k neighbours.


_METHODS = {
    "difference": _Method(
        "Estimate the noise variance by half the mean squared difference to a neighbour, and the "
        "mean of m^2 by subtraction. The change in m between neighbours enters only squared.",
        "a bounded design and noise with four moments",
        sp.S.One,
        lambda noise, bias: bias**2,
    ),
    "extrapolated": _Method(
        "Multiply the differences to two distinct neighbours. Each averages like a neighbour mean, "
        "which can use two derivatives once the term from the boundary is extrapolated away.",
        "a smooth, positive density on a cube and noise with four moments",
        sp.S(2),
        lambda noise, bias: bias**2,
    ),
    "one-step": _Method(
        "Correct g at a pilot from other rows by its slope times the residual. "
        "What remains is the pilot's squared error.",
        "a Lipschitz, positive density on a cube and a bounded second derivative of g",
        sp.Rational(3, 2),  # The rows near the boundary allow no more.
        lambda noise, bias: noise**2 + bias**2,
    ),
    "second-order": _Method(
        "Correct g at a pilot by its slope and its curvature. What remains is the pilot's error "
        "cubed, where pure noise counts only at fourth order, and the bias of the noise variance.",
        "a density bounded below on a cube, a bounded fourth derivative of g "
        "and noise with four moments",
        sp.S.One,
        # The last term is the squared bias at a fixed number of neighbours.
        lambda noise, bias: noise**4 + noise**2 * bias + bias**3 + bias.subs(k, 1) ** 2,
    ),
}


@dataclass(frozen=True, kw_only=True)
class ImprovedRate(Derivation):
    """A rate, floor included, and the order of the number of neighbours `k` that attains it."""

    k: sp.Expr


def improved_rate(method: str, *, d: Formula, s: Formula = 1) -> ImprovedRate:
    """Derive the rate of a bias-corrected estimator, where m is s-smooth in d dimensions.

    The methods for E[m²] and the noise variance are "difference" and "extrapolated". Those for
    E[g(m)] with a smooth g are "one-step" and "second-order".

    Examples
    --------
    >>> [improved_rate("second-order", d=d).exponent for d in (3, 6)]
    [-1/2, -1/3]
    """
    idea, hypotheses, most, bound = _METHODS[known_method(method, tuple(_METHODS))]
    d, s, _ = read_parameters(d, s, 1)
    steps, usable = [Step(idea), Step(f"Assume {hypotheses}.")], sp.Min(s, most)
    if usable != s:
        steps.append(Step("The bound uses smoothness only up to {s =}.", usable))
    (dimension, smoothness), values = stand_ins(d=d, s=usable)
    best = balance(bound(1 / sp.sqrt(k), (k / n) ** (smoothness / dimension)), over=k)
    # The last step of a balance may give constants, which a bound on orders does not have.
    orders = best.steps if best.minimum is None else best.steps[:-1]
    steps += [step.with_values(values) for step in orders]
    rate = ROOT_N + best.rate.xreplace(values)
    exponent = sp.piecewise_fold(sp.Max(-sp.S.Half, best.exponent.xreplace(values)))
    steps.append(
        Step("With the sampling error, {}, the rate is {}: exponent {}.", ROOT_N, rate, exponent)
    )
    optimum = best.optimum.xreplace(values)
    return ImprovedRate(rate=rate, exponent=exponent, k=optimum, steps=tuple(steps))
