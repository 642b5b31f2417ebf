"""Choose the number of neighbours for a bound on the error in E[g(m(X))].

An average of k neighbours misses m by `NOISE` of order k^(-1/2) and by `BIAS` of order
(k/n)^(s/d). An estimator's bound says how much of each survives the mean over the sample,
and that mean adds a sampling error of n^(-1/2).
"""

from dataclasses import replace

import sympy as sp

from ..algebra.facts import Facts
from ..algebra.polynomials import normal
from ..balancing.bounds import minimise
from ..balancing.optimum import Balance, with_values
from ..formulas.symbols import k, n, stand_ins
from ..working import Derivation, Step

# What a bound is written in. `NEAREST_BIAS` is the bias at a fixed number of neighbours.
NOISE, BIAS, NEAREST_BIAS, MARGIN = sp.symbols("noise bias nearest_bias margin", positive=True)
ROOT_N = 1 / sp.sqrt(n)


def best_neighbours(
    bound: sp.Expr, d: sp.Expr, s: sp.Expr, margin: sp.Expr, *, saturation: sp.Expr | int
) -> Balance:
    """Balance a bound over k, for an estimator that gains nothing from s above `saturation`."""
    usable = sp.Min(s, saturation)
    (dimension, smoothness, power), values = stand_ins(d=d, s=usable, r=margin)
    bias = (k / n) ** (smoothness / dimension)
    sizes = {NOISE: 1 / sp.sqrt(k), BIAS: bias, NEAREST_BIAS: bias.subs(k, 1), MARGIN: power}
    best = with_values(minimise(bound.xreplace(sizes), k, Facts()), values)
    if usable == s:
        return best
    saturates = Step("Neighbours use smoothness only up to {s =}.", usable)
    return replace(best, steps=(saturates, *best.steps))


def with_sampling_error(steps: list[Step], best: Derivation | None) -> Derivation:
    """Conclude a derivation. `best` is None for an estimator that has no other error."""
    rate = ROOT_N + (best.rate if best else 0)
    exponent = _at_least_root_n(best.exponent) if best else -sp.S.Half
    last = Step("With the sampling error, {}, the rate is {}: exponent {}.", ROOT_N, rate, exponent)
    return Derivation(rate=rate, exponent=exponent, steps=(*steps, last))


def _at_least_root_n(exponent: sp.Expr) -> sp.Expr:
    if isinstance(exponent, sp.Piecewise):
        return sp.Piecewise(*((_at_least_root_n(value), when) for value, when in exponent.args))
    return sp.Max(-sp.S.Half, normal(exponent))
