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
from .errors import FormulaError
from .formulas.arguments import read_parameters
from .formulas.notation import plain_text
from .formulas.parsing import MAX_LENGTH, Formula, as_number, parse
from .formulas.symbols import h, m, n, stand_ins
from .functionals.rates import FunctionalRate, functional_rate
from .working import Derivation, Step

_CHOICES = "the targets are E[g(m)] such as E[m^2], P(m > t), sigma^2, m(x0), L2 and sup"
_NAMES = {
    "sigma^2": r"sigma(\^|\*\*)?2|sigmasquared|(noise|residual)variance",
    "m(x0)": r"[mf]x0|pointwise",
    "L2": r"l\^?2(norm)?",
    "sup": r"sup(norm|remum)?|l\^?(inf|infinity|∞)",
}
_FUNCTIONAL = re.compile(r"(E|P|Pr|Prob) ?([(\[{].*[)\]}])", re.IGNORECASE)
_M_OF_X = re.compile(r"\bm\b(?: ?\( ?x ?\))?", re.IGNORECASE)
_DECOMPOSITION = sp.Function("E")(sp.Symbol("Y") ** 2) - sp.Function("E")(m**2)
_LOG_FACTOR = sp.sqrt(sp.log(n))


@dataclass(frozen=True)
class Target:
    """What is estimated: `name` is "functional", "sigma^2", "m(x0)", "L2" or "sup".

    `g` is the formula in m of a functional, with an indicator as a Piecewise.
    """

    name: str
    g: sp.Expr | None
    text: str


@dataclass(frozen=True, kw_only=True)
class CurveRate(Derivation):
    """The rate for the curve itself, its `bandwidth`, and the `k` points in such a window."""

    bandwidth: sp.Expr
    k: sp.Expr


def read_target(text: str | Target) -> Target:
    """Return the target that `text` names.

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

    Examples
    --------
    >>> target_rate("L2", d=2, s=2).rate
    n**(-1/3)
    """
    target = read_target(target)
    if target.name == "functional":
        return functional_rate(target.g, d=d, s=s, margin=margin)
    if target.name == "sigma^2":
        moment = functional_rate(m**2, d=d, s=s, margin=margin)
        first = Step("The noise variance is {}, and the first mean is root-n.", _DECOMPOSITION)
        return dataclasses.replace(moment, steps=(first, *moment.steps))
    return _curve_rate(target.name, *read_parameters(d, s, margin)[:2])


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
