"""The rate at which nearest-neighbour estimators reach E[g(m(X))].

An average of k neighbours misses m by noise of order k^(-1/2) and by bias of order
(k/n)^(s/d). The shape of g decides how much of each survives the average over the sample.
"""

import functools
from dataclasses import dataclass

import sympy as sp

from theory.algebra.facts import Facts
from theory.algebra.polynomials import normal
from theory.balancing.bounds import minimise
from theory.errors import FormulaError
from theory.formulas.arguments import read_parameters
from theory.formulas.parsing import Formula, as_number, parse
from theory.formulas.printing import show
from theory.formulas.symbols import k, m, n
from theory.functionals.shapes import Kind, Shape, classify
from theory.working import Derivation, Step

ROOT_N = 1 / sp.sqrt(n)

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

    Near a jump of g at t, P(|m(X) - t| < u) is at most of order u^margin.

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


def stand_ins(**values: sp.Expr) -> tuple[list[sp.Expr], dict[sp.Expr, sp.Expr]]:
    """Return each value or, if symbolic, a positive symbol for it; and the way back."""
    names = {"d": "d", "s": "s", "margin": "r"}  # these symbols are known to be positive
    proxies = [x if x.is_number else parse(names[name]) for name, x in values.items()]
    return proxies, {a: b for a, b in zip(proxies, values.values(), strict=True) if a != b}


@functools.lru_cache(maxsize=1024)
def _derive(g: sp.Expr, d: sp.Expr, s: sp.Expr, margin: sp.Expr) -> FunctionalRate:
    shape = classify(g)
    breaks = tuple(sorted(shape.kinks + shape.jumps))
    steps = [Step("Estimate the mean of {g(m) =}.", g), Step(_REASONS[shape.kind])]
    if breaks:
        steps.append(Step("It breaks at " + ", ".join(["{m =}"] * len(breaks)) + ".", *breaks))
    if shape.domain != sp.S.Reals:
        steps.append(Step("The values of m must stay well inside {}.", shape.domain))
    rate, exponent, neighbours = ROOT_N, -sp.S.Half, sp.S.One
    if shape.kind != "linear":
        # One neighbour gains nothing from a second derivative, nor an average from a third.
        usable = sp.Min(s, 1 if shape.degree else 2)
        if usable != s:
            steps.append(Step("Neighbours use smoothness only up to {s =}.", usable))
        proxies, values = stand_ins(d=d, s=usable, margin=margin)
        best = minimise(_bound(shape, *proxies), k, Facts())
        steps += [step.with_values(values) for step in best.steps]
        neighbours = sp.Integer(shape.degree - 1) if shape.degree else best.optimum.xreplace(values)
        if neighbours != 1 and shape.degree:
            steps.append(Step("The product needs {k =} neighbours.", neighbours))
        rate += best.rate.xreplace(values)
        exponent = _larger(exponent, best.exponent.xreplace(values))
    steps.append(
        Step("With the sampling error, {}, the rate is {}: exponent {}.", ROOT_N, rate, exponent)
    )
    return FunctionalRate(
        rate=rate,
        exponent=exponent,
        k=neighbours,
        g=g,
        kind=shape.kind,
        breaks=breaks,
        domain=shape.domain,
        steps=tuple(steps),
    )


def _larger(floor: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if isinstance(exponent, sp.Piecewise):
        return sp.Piecewise(*((_larger(floor, value), when) for value, when in exponent.args))
    return sp.Max(floor, normal(exponent))


def _bound(shape: Shape, d: sp.Expr, s: sp.Expr, margin: sp.Expr) -> sp.Expr:
    """Return the error apart from the sampling error, as a function of k."""
    noise, bias = 1 / sp.sqrt(k), (k / n) ** (s / d)
    if shape.degree:
        return bias
    between_jumps = 0 if shape.is_step else (noise if shape.kinks else noise**2) + bias
    at_jumps = noise**margin + (k / n) ** (s * margin / d) if shape.jumps else 0
    return between_jumps + at_jumps
