"""Read the name of a target, and derive its default rate."""

import dataclasses
import functools
import re
from dataclasses import dataclass

import sympy as sp

from .algebra.expansion import N_GROWS, leading_term
from .algebra.facts import Facts
from .balancing.bounds import minimise
from .balancing.optimum import with_values
from .errors import CannotDerive, FormulaError
from .formulas.arguments import read_parameters
from .formulas.notation import plain_text
from .formulas.parsing import MAX_LENGTH, Formula, as_number, parse
from .formulas.symbols import h, m, n, stand_ins
from .functionals.averaging import BIAS, NOISE, best_neighbours, with_sampling_error
from .functionals.rates import FunctionalRate, functional_rate
from .working import Derivation, Step

_CHOICES = (
    "the targets are E[g(m)] such as E[m^2], P(m > t), sigma^2, Var(m), R^2, m(x0), m'(x0), L2, "
    "sup and excess risk; f(x0), L2 and entropy of a density; and ATE"
)
_NAMES = {
    "sigma^2": r"sigma(\^|\*\*)?2|sigmasquared|(noise|residual)variance",
    "Var(m)": r"var\[?mx?\]?",
    "R^2": r"r(\^|\*\*)?2|rsquared",
    "m(x0)": r"[mf]x0|pointwise",
    "m'(x0)": r"m['′’]x0|derivative|gradient",
    "L2": r"l\^?2(norm)?",
    "sup": r"sup(norm|remum)?|l\^?(inf|infinity|∞)",
    "excess risk": r"excessrisk",
    "entropy": r"(differential)?entropy",
    "ATE": r"ate|averagetreatmenteffect",
}
_FUNCTIONAL = re.compile(r"(E|P|Pr|Prob) ?([(\[{].*[)\]}])", re.IGNORECASE)
_M_OF_X = re.compile(r"\bm\b(?: ?\( ?x ?\))?", re.IGNORECASE)
_E, _Y = sp.Function("E"), sp.Symbol("Y")
# Each of these is as hard as E[m^2].
_SECOND_MOMENTS = {
    "sigma^2": Step(
        "The noise variance is {}, and the first mean is root-n.", _E(_Y**2) - _E(m**2)
    ),
    "Var(m)": Step(
        "The variance of m is {}, and the second mean is root-n.", _E(m**2) - _E(_Y) ** 2
    ),
    "R^2": Step(
        "The share explained is {}, and the means of Y are root-n.",
        (_E(m**2) - _E(_Y) ** 2) / (_E(_Y**2) - _E(_Y) ** 2),
    ),
}
_LOG_FACTOR = sp.sqrt(sp.log(n))


@dataclass(frozen=True)
class Target:
    """What is estimated: `name` is "functional", or a spelling such as "sigma^2" or "L2".

    `g` is the formula in m of a functional, with an indicator as a Piecewise.
    """

    name: str
    g: sp.Expr | None
    text: str


@dataclass(frozen=True, kw_only=True)
class CurveRate(Derivation):
    """The rate for a curve or a figure of it, its `bandwidth`, and the `k` points in a window."""

    bandwidth: sp.Expr
    k: sp.Expr


def read_target(text: str | Target) -> Target:
    """Return the target that `text` names.

    Parameters
    ----------
    text : str
        Such as "E[m^2]", "P(m > 0.5)" or "L2".

    Returns
    -------
    Target
        Its kind and, for a functional, its g.

    Examples
    --------
    >>> read_target("E(m(X)^2)").g, read_target("σ²").name
    (m**2, 'sigma^2')
    """
    if isinstance(text, Target):
        return text
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise FormulaError(f"a target is a short text, got {text!r:.60}; {_CHOICES}")
    plain, text = plain_text(text), text.strip()
    for name, pattern in _NAMES.items():
        if re.fullmatch(pattern, re.sub(r"[\s_(){}-]", "", plain.lower())):
            return Target(name, None, text)
    match = _FUNCTIONAL.fullmatch(plain)
    if not match:
        raise FormulaError(f"{text!r} is not a target; {_CHOICES}")
    inside = _M_OF_X.sub("m", match[2][1:-1])
    try:
        g = parse(inside)
    except FormulaError as error:
        raise FormulaError(f"{text!r} is not a target: {error}; {_CHOICES}") from None
    if not g.has(m):
        raise FormulaError(f"{text!r} does not depend on m, the regression function; {_CHOICES}")
    if match[1].upper() != "E" and isinstance(g, sp.Expr):
        raise FormulaError(f"{text!r} needs a comparison, as in P(m > 0.5); {_CHOICES}")
    return Target("functional", as_number(g), text)


def target_rate(
    target: str | Target, *, d: Formula = 1, s: Formula = 1, margin: Formula = 1
) -> FunctionalRate | CurveRate:
    """Derive the default rate of a target, for a design whose density is bounded below.

    Parameters
    ----------
    target : str
        Such as "E[m^2]", "sigma^2", "m(x0)" or "L2".
    d, s, margin : number or formula
        The dimension, the Hölder smoothness and the margin exponent.

    Returns
    -------
    FunctionalRate or CurveRate
        The rate and the tuning that attains it, with the working.

    Examples
    --------
    >>> target_rate("L2", d=2, s=2).rate
    n**(-1/3)
    """
    target = read_target(target)
    if target.name == "functional":
        return functional_rate(target.g, d=d, s=s, margin=margin)
    if target.name in _SECOND_MOMENTS:
        moment = functional_rate(m**2, d=d, s=s, margin=margin)
        return dataclasses.replace(moment, steps=(_SECOND_MOMENTS[target.name], *moment.steps))
    d, s, margin = read_parameters(d, s, margin)
    match target.name:
        case "m'(x0)":
            return _derivative_rate(d, s)
        case "excess risk":
            return _excess_risk_rate(d, s, margin)
        case "entropy":
            return _entropy_rate(d, s)
        case "ATE":
            return _treatment_effect_rate(d, s)
    return _curve_rate(target.name, d, s)


@functools.lru_cache(maxsize=1024)
def _curve_rate(name: str, d: sp.Expr, s: sp.Expr) -> CurveRate:
    (dimension, smoothness), values = stand_ins(d=d, s=s)
    count = n * h**dimension
    steps = [Step("A window of width h holds about {} points, and has bias {}.", n * h**d, h**s)]
    if name == "sup":
        steps.append(Step("The largest noise of all the windows gains a factor {}.", _LOG_FACTOR))
    noise = (_LOG_FACTOR if name == "sup" else 1) / sp.sqrt(count)
    best = minimise(h**smoothness + noise, h, Facts())
    neighbours = leading_term(count.xreplace({h: best.optimum}), N_GROWS, Facts()).at(n)
    best = with_values(best, values)
    return CurveRate(
        rate=best.rate,
        exponent=best.exponent,
        bandwidth=best.optimum,
        k=neighbours.xreplace(values),
        steps=(*steps, *best.steps),
    )


def _derivative_rate(d: sp.Expr, s: sp.Expr) -> CurveRate:
    if (s - 1).is_positive is False:
        raise CannotDerive(
            f"m'(x0) has a rate only if m is smoother than s = 1, got s = {s}; pass s=2, say"
        )
    curve = _curve_rate("m(x0)", d, s)
    slope = Step(
        "A slope across the window divides both terms by h, so {h ~} balances them still.",
        curve.bandwidth,
    )
    return _with_exponent(curve, curve.exponent * (s - 1) / s, slope)


def _excess_risk_rate(d: sp.Expr, s: sp.Expr, margin: sp.Expr) -> CurveRate:
    curve = _curve_rate("L2", d, s)
    mistakes = Step(
        "A label is wrong only where m is within that error of 1/2. By the margin condition this "
        "has probability {}, and each mistake costs at most the error.",
        n ** (curve.exponent * margin),
    )
    return _with_exponent(curve, curve.exponent * (1 + margin), mistakes)


def _treatment_effect_rate(d: sp.Expr, s: sp.Expr) -> CurveRate:
    curve = _curve_rate("L2", d, s)
    product = Step(
        "A doubly robust estimator is biased by the product of two such errors, that of the "
        "propensity and that of the mean outcome."
    )
    bias = _with_exponent(curve, 2 * curve.exponent, product)
    return dataclasses.replace(bias, **vars(with_sampling_error(list(bias.steps), bias)))


def _entropy_rate(d: sp.Expr, s: sp.Expr) -> CurveRate:
    best = best_neighbours(NOISE**2 + BIAS, d, s, sp.S.One, saturation=2)
    mean = Step(
        "The entropy is the mean of -log f. In a density estimated from k neighbours, the noise "
        "averages out to first order, and leaves its variance, 1/k."
    )
    return CurveRate(
        **vars(with_sampling_error([mean, *best.steps], best)),
        bandwidth=(best.optimum / n) ** (1 / d),
        k=best.optimum,
    )


def _with_exponent(curve: CurveRate, exponent: sp.Expr, reason: Step) -> CurveRate:
    """Return the rate n^exponent, which follows from the curve's at the same bandwidth."""
    exponent = sp.factor(exponent)
    steps = (*curve.steps, reason, Step("That makes {}: exponent {}.", n**exponent, exponent))
    return dataclasses.replace(curve, rate=n**exponent, exponent=exponent, steps=steps)
