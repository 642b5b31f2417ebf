"""Read the arguments of a `Model` into the form in which its repr shows them."""

from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import sympy as sp

from ratecheck.naming import code_for
from ratecheck.problems import laws
from ratecheck.problems.formulas import formula_text
from ratecheck.problems.regression.designs import CubeDesign, Design
from ratecheck.problems.regression.given_designs import JointDesign, MarginalDesign, MatrixDesign
from ratecheck.siblings import theory
from ratecheck.validation import number_between, whole_number

MOST_DIMENSIONS = 50


def read_sigma(sigma: Any) -> float | str:
    if isinstance(sigma, str | sp.Basic) or callable(sigma):
        expression = theory.parse(text := as_text("sigma", sigma))
        if expression.free_symbols:
            return text
        sigma = float(expression) if expression.is_real else sigma
    return number_between("sigma", sigma, 0, 1e100)


def read_design(design: Any, d: Any) -> tuple[Any, int]:
    """Return a design as a repr shows it, and the dimension."""
    d = whole_number("d", d, least=1, most=MOST_DIMENSIONS)
    if _is_matrix(design):
        design = MatrixDesign(design)
    elif not isinstance(design, MatrixDesign):
        parts = [_read_part(part) for part in parts_of(design)]
        design = tuple(parts) if isinstance(design, list | tuple) else parts[0]
    if (joint := _joint(design)) is None:
        return design, d
    if d not in (1, joint.d):
        raise ValueError(
            f"the design has {joint.d} coordinates, but d={d}; leave out d, and any dependence"
        )
    return design, whole_number("the design's d", joint.d, least=1, most=MOST_DIMENSIONS)


def _read_part(part: Any) -> Any:
    if law := laws.as_law(part):
        return laws.law_text(law)
    if isinstance(part, str | Real | sp.Basic):
        return as_text("design", part)
    raise TypeError(
        "design must be a formula in x, a frozen scipy distribution such as stats.norm(0, 1), "
        f"or a matrix, which may be a large sample of any other law; got {part!r:.80}"
    )


def _is_matrix(design: Any) -> bool:
    """A flat list holds a density for each coordinate."""
    if isinstance(design, list | tuple):
        return any(isinstance(row, list | tuple | np.ndarray) for row in design)
    return hasattr(design, "__array__")


def parts_of(design: Any) -> tuple[Any, ...]:
    return tuple(design) if isinstance(design, list | tuple) else (design,)


def is_on_the_cube(design: Any) -> bool:
    return not (isinstance(design, MatrixDesign) or any(map(laws.as_law, parts_of(design))))


def _joint(design: Any) -> Design | None:
    if isinstance(design, MatrixDesign):
        return design
    law = laws.as_law(design)
    return JointDesign(law) if law and not laws.is_univariate(law) else None


@lru_cache(maxsize=64)
def design_from(design: Any, d: int, dependence: float) -> Design:
    joint = _joint(design)
    if dependence and (joint or d == 1):
        raise ValueError(
            f"dependence={dependence:g} links two or more coordinates that each have a law of "
            "their own; raise d, or leave it out"
        )
    kind = CubeDesign if is_on_the_cube(design) else MarginalDesign
    return joint or kind(one_each("design", design, d), dependence)


def as_text(name: str, formula: Any) -> Any:
    """Return formulas as text, the form in which a repr shows them."""
    if isinstance(formula, sp.Basic):
        return formula_text(theory.parse(formula))
    if isinstance(formula, list | tuple):
        return tuple(as_text(name, part) for part in formula)
    if callable(formula):
        raise TypeError(f"{name} must be a formula, as text or from sympy, not a function")
    return formula if formula is None else str(formula)


def as_point(x0: Any, d: int, is_on_the_cube: bool) -> float | tuple[float, ...]:
    limits = (0, 1) if is_on_the_cube else (-1e100, 1e100)
    if np.ndim(x0) == 0:
        return number_between("x0", x0, *limits)
    return one_each("x0", tuple(number_between("x0", x, *limits) for x in x0), d)


def one_each(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise ValueError(f"{name} needs one entry or {count}, got {len(value)}: {value!r}")
    return value


def shown(value: Any) -> str:
    if isinstance(value, tuple) and any(hasattr(part, "rvs") for part in value):
        return f"({', '.join(map(shown, value))},)"
    if hasattr(value, "rvs"):
        return "law"
    return code_for(value, "m") if callable(value) else repr(value).removesuffix(".0")
