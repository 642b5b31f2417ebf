"""Classify the function g in E[g(m)] by what it does to an error in m.

Between its cuts g is smooth. At each cut, the limits of g, g' and g'' from both sides tell
whether it jumps, has a kink or joins smoothly.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from ..algebra.expansion import leading_term
from ..algebra.facts import Facts, Split
from ..algebra.monomials import ONE, X, growth
from ..algebra.polynomials import degree_bound
from ..algebra.series import Series
from ..errors import CannotDerive
from ..formulas.printing import show
from ..formulas.symbols import m
from .pieces import Piece, smooth_pieces

MAX_DEGREE = 200
Kind = Literal["linear", "polynomial", "smooth", "kinked", "indicator"]


@dataclass(frozen=True)
class Shape:
    kind: Kind
    domain: sp.Set
    degree: int | None = None
    kinks: tuple[sp.Expr, ...] = ()
    jumps: tuple[sp.Expr, ...] = ()
    is_step: bool = False  # constant between its jumps


@functools.lru_cache(maxsize=256)
def classify(g: sp.Expr) -> Shape:
    """Return the shape of g, or raise `CannotDerive` with the reason."""
    try:
        return _classify(g)
    except (Split, TypeError):  # sympy raises TypeError for a comparison that it cannot decide
        others = ", ".join(sorted(x.name for x in g.free_symbols - {m}))
        reason = f"give {others} a value" if others else "its cuts cannot be put in order"
    except CannotDerive as error:
        reason = str(error)
    raise CannotDerive(f"cannot classify g = {show(g)}: {reason}")


def _classify(g: sp.Expr) -> Shape:
    pieces = smooth_pieces(g)
    if not pieces:
        raise CannotDerive("it is not real on any interval")
    stretches = [[pieces[0].low, pieces[0].high]]
    found: dict[str, list[sp.Expr]] = {"jump": [], "kink": [], "smooth": []}
    for left, right in itertools.pairwise(pieces):
        if left.high == right.low and (joint := _joint(g, left, right)):
            found[joint].append(left.high)
            stretches[-1][1] = right.high
        else:
            stretches.append([right.low, right.high])
    domain = sp.Union(*(sp.Interval.open(low, high) for low, high in stretches))
    formulas = [piece.formula for piece in pieces]
    is_step = not any(formula.has(m) for formula in formulas)
    if found["jump"] or found["kink"]:
        kind: Kind = "indicator" if found["jump"] else "kinked"
        return Shape(kind, domain, None, tuple(found["kink"]), tuple(found["jump"]), is_step)
    if is_step and len(stretches) > 1:
        raise CannotDerive("it is undefined where it jumps; write it with sign or a comparison")
    if not all(formula.is_polynomial(m) for formula in formulas):
        return Shape("smooth", domain)
    if max(map(degree_bound, formulas)) > MAX_DEGREE:
        raise CannotDerive(f"its degree is above the limit of {MAX_DEGREE}")
    first, *others = (sp.Poly(formula, m) for formula in formulas)
    if any(not (other - first).is_zero for other in others):
        return Shape("smooth", domain)
    if first.degree() < 1:
        raise CannotDerive("it does not depend on m, so there is nothing to estimate")
    return Shape("linear" if first.degree() == 1 else "polynomial", domain, first.degree())


def _joint(g: sp.Expr, left: Piece, right: Piece) -> str | None:
    """Say what g does where two pieces meet; None if the point is outside its domain."""
    point, facts = left.high, Facts()

    def limits(times: int) -> list[sp.Expr] | None:
        values = []
        for piece, side in ((left, -1), (right, 1)):
            near = Series({X**-1: sp.Integer(side)} | ({ONE: point} if point != 0 else {}))
            term = leading_term(piece.formula.diff(m, times), {m: near}, facts)
            trend = growth(term.monomial, facts)
            if trend > 0:
                return None
            values.append(term.coefficient if trend == 0 else sp.S.Zero)
        return values

    try:
        there = g.xreplace({m: point})
    except (ValueError, TypeError):  # Min, Max and comparisons refuse an infinite argument
        return None
    values = limits(0)
    if values is None or there.has(sp.nan, sp.zoo):
        return None
    slopes = limits(1)
    if slopes is None:
        raise CannotDerive(
            f"its slope is infinite at m = {show(point)}, and the bounds need a finite one"
        )
    if facts.sign(values[1] - values[0]):
        return "jump"
    if facts.sign(there - values[0]):
        raise CannotDerive(
            f"it differs from its limits at the single point m = {show(point)}, "
            "which an estimate of m does not hit"
        )
    # A bounded second derivative is all that the bound for smooth functions uses.
    return "kink" if facts.sign(slopes[1] - slopes[0]) or limits(2) is None else "smooth"
