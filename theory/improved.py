"""Rates of the estimators that improve on Chen's, and the constants in front of root-n.

Each improvement cancels the first-order term of an error bound, under a stronger hypothesis.
What is left is balanced over the number of neighbours as before. Once the bias is below
n^(-1/2), n times the variance tends to a limit, in which the dimension enters through two
constants of the nearest-neighbour graph.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import mpmath as mp
import sympy as sp

from theory.balancing import balance
from theory.errors import CannotDerive
from theory.formulas import Formula, as_number, parse, parse_value
from theory.functionals import ROOT_N, read_parameters, stand_ins
from theory.neighbours import mutual_neighbour_share, whole_number
from theory.shapes import classify
from theory.symbols import k, m, n
from theory.working import Derivation, Step, show

MEAN = sp.Function("E")
MOST_DIMENSIONS = 50  # Beyond this the angles concentrate too sharply for the quadrature.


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
    idea, hypotheses, most, bound = _METHODS[_one_of(method, tuple(_METHODS))]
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
    method
        "one-step", which attains the efficiency bound for any smooth g; or, for m² only,
        "product" (Chen's estimator) and "difference".
    mean
        Takes a formula in m and returns its mean under your model. By default it stays as E(…).

    Examples
    --------
    >>> limiting_variance("one-step", d=3, g="exp(m)")
    sigma**2*E(exp(2*m)) - E(exp(m))**2 + E(exp(2*m))
    >>> limiting_variance("product", d=1, sigma=1, mean=lambda f: f.subs(m, 0))
    5/3
    """
    _one_of(method, ("one-step", "product", "difference"))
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
    return efficient + pairs + uneven_use * (parse_value(kurtosis, "kurtosis") - 1) * noise**2 / 4


@functools.cache
def shared_neighbour_count(d: int) -> sp.Float:
    """Return o_d, the limiting mean number of other points with the same nearest neighbour as one.

    It is E[D(D - 1)] for the in-degree D. Two points, at distances 1 and t ≤ 1 from z, both
    choose z if they are more than 1 apart and their balls through z are empty. Over all scales
    of a Poisson process that has weight 1/U², where U is the volume of the union of the balls.

    Examples
    --------
    >>> [round(shared_neighbour_count(d), 3) for d in (1, 2, 3)]
    [0.500, 0.633, 0.709]
    """
    if whole_number("d", d) > MOST_DIMENSIONS:
        raise CannotDerive(f"o_d is computed up to d = {MOST_DIMENSIONS}, got d = {d}")

    def weight(t: float, angle: float) -> float:
        apart = math.sqrt(1 + t * t - 2 * t * math.cos(angle))
        cosines = (1 - t * math.cos(angle)) / apart, (t - math.cos(angle)) / apart
        caps = [_sine_share(d, math.acos(min(cosine, 1))) for cosine in cosines]
        return (1 - caps[0] + t**d * (1 - caps[1])) ** -2

    def over_angles(t: float) -> float:
        if d == 1:
            return weight(t, math.pi) / 2
        total = _integral(
            lambda angle: math.sin(angle) ** (d - 2) * weight(t, angle), math.acos(t / 2), math.pi
        )
        return total / sphere

    sphere = mp.fp.beta((d - 1) / 2, 0.5) if d > 1 else 2
    return sp.Float(2 * _integral(lambda t: d * t ** (d - 1) * over_angles(t), 0, 1), 8)


def _sine_share(power: int, angle: float) -> float:
    """Return the share of ∫sin^power over (0, π) that lies below the angle: a cap of a ball."""
    part, whole = (1 - math.cos(angle), 2.0) if power % 2 else (angle, math.pi)
    for j in range(2 + power % 2, power + 1, 2):
        part = ((j - 1) * part - math.sin(angle) ** (j - 1) * math.cos(angle)) / j
        whole *= (j - 1) / j
    return part / whole


def _integral(function: Callable[[float], float], start: float, stop: float) -> float:
    return float(mp.fp.quad(function, [start, stop], maxdegree=5))


def _one_of(method: str, known: tuple[str, ...]) -> str:
    if method not in known:
        raise ValueError(f"method must be one of {', '.join(known)}, got {method!r}")
    return method
