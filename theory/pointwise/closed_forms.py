"""Exact answers, where there are any: the integral of nu, and the bandwidth by Lambert's W."""

from typing import NamedTuple

import sympy as sp

from ..algebra.assumptions import comparison
from ..algebra.constants import raised
from ..algebra.expansion import BRANCHING, H_VANISHES, Expansion
from ..algebra.facts import Facts, Split
from ..algebra.polynomials import degree_bound, normal, variables
from ..algebra.series import Algebra, Imprecise
from ..errors import CannotDerive
from ..formulas.powers import power
from ..formulas.symbols import h, n

# Longer polynomials are integrated numerically.
MAX_DEGREE, MAX_VARIABLES = 12, 5

_L = sp.Dummy("L", real=True)
_LOG = sp.log(1 / h)
_IN_PIECES = (*BRANCHING, sp.floor, sp.ceiling)


class _PowerLog(NamedTuple):
    """scale · h^power · (log(1/h) + shift)^log_power"""

    scale: sp.Expr
    power: sp.Expr
    shift: sp.Expr
    log_power: sp.Expr


def _power_log(formula: sp.Expr, facts: Facts) -> _PowerLog | None:
    scale, index, log_index, shifts = sp.S.One, sp.S.Zero, sp.S.Zero, set()
    pending = [(formula, sp.S.One)]
    while pending:
        base, exponent = pending.pop()
        if base.is_Add and base.has(h):
            base = sp.factor_terms(base, clear=False)
        if not base.has(h):
            scale *= power(base, exponent)
        elif base == h:
            index += exponent
        elif base.is_Mul and not (base.could_extract_minus_sign() and not exponent.is_Integer):
            pending += [(factor, exponent) for factor in base.args]
        elif base.is_Pow and not base.exp.has(h):
            pending.append((base.base, base.exp * exponent))
        else:
            line = sp.expand_log(base).xreplace({sp.log(h): -_L})
            slope = line.diff(_L)
            if line.has(h) or slope.has(_L) or not facts.known_sign(slope):
                return None
            scale *= power(slope, exponent)
            log_index += exponent
            shifts.add(normal(line.xreplace({_L: sp.S.Zero}) / slope))
    if len(shifts) > 1 or scale.has(sp.I):
        return None
    return _PowerLog(scale, normal(index), shifts.pop() if shifts else sp.S.Zero, normal(log_index))


def antiderivative(nu: sp.Expr, equivalent: sp.Expr, facts: Facts) -> sp.Expr | None:
    """Return the integral of an integrable nu from 0 to h, if it is elementary and found."""
    if nu.has(*_IN_PIECES):
        return None
    forms = [nu]
    if degree_bound(nu) <= MAX_DEGREE and len(variables(nu)) <= MAX_VARIABLES:
        forms.append(sp.expand_mul(nu.replace(_is_whole_power_of_sum, sp.expand_multinomial)))
    for form in forms:
        integrals = [_integrate_term(term, facts) for term in sp.Add.make_args(form)]
        if None not in integrals:
            return sp.Add(*integrals)
    return equivalent if _is_zero(equivalent.diff(h) - nu, facts) else None


def _is_whole_power_of_sum(formula: sp.Basic) -> bool:
    is_power = formula.is_Pow and formula.base.is_Add and formula.exp.is_Integer
    return bool(is_power and 0 < formula.exp <= MAX_DEGREE)


def _integrate_term(term: sp.Expr, facts: Facts) -> sp.Expr | None:
    form = _power_log(term, facts)
    if form is None:
        return None
    a, b, logarithm = normal(form.power + 1), form.log_power, _LOG + form.shift
    if a == 0 and facts.known_sign(b + 1) == -1:
        return form.scale * logarithm ** (b + 1) / (-b - 1)
    if facts.known_sign(a) == 1 and b.is_Integer and 0 <= b <= MAX_DEGREE:
        by_parts = (sp.ff(b, j) * logarithm ** (b - j) / a ** (j + 1) for j in range(b + 1))
        return form.scale * h**a * sp.Add(*by_parts)
    return None


def _is_zero(formula: sp.Expr, facts: Facts) -> bool:
    try:
        series = Expansion(Algebra(facts, 1), H_VANISHES).series(formula)
        return not series.errors and all(normal(c) == 0 for c in series.terms.values())
    except (Split, Imprecise, CannotDerive):
        return False


def exact_bandwidth(signal: sp.Expr, facts: Facts) -> sp.Expr | None:
    """Return the smallest root of n·signal(h) = 1, for the two forms that Lambert's W solves."""
    if signal.has(*_IN_PIECES):
        return None
    exponentials = [x for x in sp.Mul.make_args(signal) if isinstance(x, sp.exp) and x.has(h)]
    form = _power_log(signal / sp.Mul(*exponentials), facts)
    if form is None or facts.known_sign(form.power) != 1 or facts.known_sign(form.scale) != 1:
        return None
    q, b = form.power, form.log_power

    def level(exponent: sp.Expr) -> sp.Expr:
        """Return t^exponent, where h'^q·log(1/h')^b = t and h' = h·exp(-shift)."""
        scale = raised(form.scale * sp.exp(form.shift * q), -exponent, facts)
        return scale * n ** normal(-exponent)

    if exponentials:  # h^q·exp(-c/h^alpha) = t
        inner = _power_log(-sp.Add(*(x.exp for x in exponentials)), facts)
        if inner is None or b != 0 or inner.log_power != 0 or facts.known_sign(inner.power) != -1:
            return None
        alpha, ratio = -inner.power, -inner.power * inner.scale / q
        return (sp.LambertW(ratio * level(-alpha / q)) / ratio) ** (-1 / alpha)

    def root(sign: int) -> sp.Expr:
        if sign == 0:
            return sp.exp(form.shift) * level(1 / q)
        # For b > 0 the principal branch gives the spurious root near h = 1.
        lower = [-1] if sign > 0 else []
        branch = sp.LambertW(-q / b * level(1 / b), *lower, evaluate=False)
        return sp.exp(form.shift + b / q * branch)

    if (sign := facts.known_sign(b)) is not None:
        return root(sign)
    pieces = [(root(sign), comparison(b, {sign})) for sign in (1, -1, 0)]
    return sp.Piecewise(*pieces, evaluate=False)
