"""Regression functions of a declared smoothness, as formulas, with a bound on their modulus.

A function is a level, one feature around a knot, and a gentle term in every coordinate. Each
term's distance from its Taylor polynomial at the knot, of degree below s, is at most its
`constant` times h^s within distance h ≤ 1. So the sum of the constants is a valid r in ω = r·h^s.
"""

import math
import re
from typing import NamedTuple

import sympy as sp

from ratecheck.siblings import theory

FEATURES = ("cusp", "wave", "odd cusp", "hinge", "bump")
ROUGH_FEATURES = ("cusp", "odd cusp", "hinge")
RISING_FEATURES = ("odd cusp", "hinge", "wave", "cubic")


class Term(NamedTuple):
    formula: str
    constant: float


def coordinate_names(d: int) -> list[str]:
    return ["x"] if d == 1 else [f"x{axis + 1}" for axis in range(d)]


def feature(kind: str, t: str, s: float, height: float) -> Term:
    """Return a feature in the offset t from the knot. The rough ones attain their bound."""
    if kind == "wave":
        taylor = 2 * 7**s / math.factorial(math.ceil(s) - 1)
        return Term(times(height / 4, f"sin({times(7, t)} + 1)"), abs(height) / 4 * taylor)
    if kind == "bump":
        return monomial(t, max(2, math.ceil(s)), s, height)
    return rough_feature(kind, t, f"abs({t})" + ("" if s == 1 else f"^{s:g}"), height)


def rising_feature(kind: str, t: str, s: float, height: float) -> list[Term]:
    """Return terms whose sum never falls as t grows. A wave rides on a slope, like a staircase."""
    if kind == "wave":
        return [feature(kind, t, s, height / 2), monomial(t, 1, s, 7 * height / 8)]
    if kind == "cubic":
        return [monomial(t, 3, s, 2 * height)]
    return [feature(kind, t, s, height)]


def rough_feature(kind: str, t: str, modulus: str, height: float) -> Term:
    """Return ±`modulus`, a formula in |t|, on both sides of the knot or on one."""
    side = {"cusp": "", "odd cusp": f"sign({t})*", "hinge": f"(1 + sign({t}))/2*"}[kind]
    return Term(times(height, side + modulus), abs(height))


def modulus_at(omega: str, t: str) -> str:
    """Return ω(|t|), held constant beyond 0.1, where a modulus with logarithms may turn down."""
    distance = f"min(abs({t}) + 1e-300, 0.1)" if "log" in omega or "ln" in omega else f"abs({t})"
    return "(" + re.sub(r"(?<![A-Za-z_])h\b", distance, omega) + ")"


def monomial(t: str, degree: int, s: float, height: float) -> Term:
    """Return height·t^degree, which below degree s is its own Taylor polynomial."""
    formula = times(height, t if degree == 1 else f"{_base(t)}^{degree}")
    return Term(formula, abs(height) if degree >= s else 0)


def interaction(t: str, u: str, s: float, height: float) -> Term:
    return Term(times(height, f"{bracketed(t)}*{bracketed(u)}"), abs(height) if s <= 2 else 0)


def sawtooth(t: str, s: float, period: float) -> str:
    """Return a wave of this period with a trough at t = 0, as steep as ω = h^s allows."""
    if s > 1:
        radius = decimal(period / (2 * math.pi), 5)
        return f"-{radius}^{s:g}*cos({bracketed(t)}/{radius})"
    cycles = f"{bracketed(t)}/{decimal(period, 5)}"
    distance = f"{decimal(period, 5)}*abs({cycles} - floor({cycles} + 1/2))"
    return distance if s == 1 else f"({distance})^{s:g}"


def total(level: float, formulas: list[str]) -> str:
    return " + ".join([decimal(level, 12)] * (level != 0) + formulas).replace("+ -", "- ")


def shifted(formula: str, offset: float) -> str:
    """Return the formula plus a constant, which joins its leading constant if it has one."""
    first, *others = terms_of(formula)
    if re.fullmatch(r"-?[\d.]+", first):
        return total(float(first) + offset, others)
    return total(0, [formula, decimal(offset, 12)]) if offset else formula


def collected(formula: str) -> str:
    """Return the formula with its constants multiplied out: 2*(x + 1) - 1 becomes 2*x + 1."""
    expression = theory.parse(formula)
    fractions = (number for number in expression.atoms(sp.Rational) if not number.is_Integer)
    decimals = expression.xreplace({number: sp.Float(number, 12) for number in fractions})
    return sp.sstr(decimals, full_prec=False).replace("**", "^").replace("Abs", "abs")


def times(factor: float, formula: str) -> str:
    if abs(factor) == 1:
        return formula if factor == 1 else f"-{bracketed(formula)}"
    return f"{decimal(factor, 12)}*{bracketed(formula)}"


def _base(formula: str) -> str:
    return formula if formula.isalnum() else f"({formula})"


def bracketed(formula: str) -> str:
    return f"({formula})" if len(terms_of(formula)) > 1 else formula


def terms_of(formula: str) -> list[str]:
    """Split a sum at the signs outside all brackets. A term keeps its minus sign."""
    terms, depth = [""], 0
    for character in formula:
        depth += (character == "(") - (character == ")")
        after_operand = terms[-1].strip() and terms[-1].strip()[-1] not in "*/^e"
        if character in "+-" and depth == 0 and after_operand:
            terms.append("")
        terms[-1] += character
    return [re.sub(r"^- ", "-", term.strip().removeprefix("+ ")) for term in terms]


def decimal(value: float, digits: int = 3) -> str:
    return f"{value:.{digits}g}"
