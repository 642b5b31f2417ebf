"""The gradient of m at x0, from differences across a tiny step.

A symbolic derivative would be silent about a kink, so both sides of x0 are compared. A formula is
evaluated to hundreds of digits, since at a cusp |t|^s a step h leaves an error of h^(s - 1).
"""

from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from ratecheck.arrays import Array
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_DIGITS, _FORMULA_STEP = 450, sp.Rational(1, 10**200)
_STEP = 1e-5  # for a callable m, as a share of the design's width
_STEPS = (-2, -1, 1, 2)


def gradient(model: "Model") -> tuple[Array, float]:
    """Return the slope along each axis, and a bound on their errors."""
    quotients = _of_a_callable if callable(model.m) else _of_a_formula
    far_left, left, right, far_right = np.array([quotients(model, j) for j in range(model.d)]).T
    slopes, far_slopes = (left + right) / 2, (far_left + far_right) / 2
    gaps, far_gaps = np.abs(right - left), np.abs(far_right - far_left)
    typical = np.abs(slopes) + model.typical_values.std() / model.covariates.widths
    # Where m is differentiable, halving the step brings the two sides closer and moves neither far.
    has_kink = (gaps > 0.99 * far_gaps) & (gaps > 1e-4 * typical)
    is_steady = np.abs(slopes - far_slopes) <= 0.1 * typical
    if has_kink.any() or not is_steady.all():
        raise ValueError(
            f"m has no derivative at x0 = {model.point.tolist()} in {model}; choose another x0"
        )
    return slopes, float(np.abs(slopes - far_slopes).max())


def _of_a_callable(model: "Model", axis: int) -> Array:
    steps = _STEP * model.covariates.widths[axis] * np.array(_STEPS)
    moved = model.point + np.outer(steps, np.eye(model.d)[axis])
    return (model.regression(moved) - model.regression(model.point)) / steps


def _of_a_formula(model: "Model", axis: int) -> Array:
    formula, x0 = model.formula, [theory.parse(float(x)) for x in model.point]

    def m(step: sp.Expr) -> sp.Expr:
        point = {
            theory.symbol(name): sp.Float(x0[j] + step * int(j == axis), _DIGITS)
            for name, j in formula.arguments.items()
        }
        return theory.as_number(formula.expression).xreplace(point).evalf(_DIGITS)

    steps, at_x0 = [k * _FORMULA_STEP for k in _STEPS], m(sp.S.Zero)
    return np.array([complex((m(step) - at_x0) / step).real for step in steps])
