"""Hypothesis strategies for regression models, designs and moduli."""

import re
from collections import Counter
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ratecheck.problems.regression import shapes
from ratecheck.problems.regression.designs import UNIFORM
from ratecheck.problems.regression.model import SMOOTHNESS_RANGE, WANDER, Model
from ratecheck.problems.regression.shapes import FEATURES, ROUGH_FEATURES, Term
from ratecheck.validation import number_between

# Each list starts with its simplest value, towards which Hypothesis shrinks.
_FEATURES = st.sampled_from(FEATURES)
_LEVELS = st.sampled_from([0, 1, -1, 0.5, 3])
_HEIGHTS = st.sampled_from([2, -2, 3, -3, 4])
_TILTS = st.sampled_from([1, -1, 1.5, -1.5, 0.75])
_KNOTS = st.sampled_from([0.43, 0.57, 0.37, 0.61, 0.47])
_NOISE_LEVELS = st.sampled_from([1, 0.5, 0.25, 0.1])
_LIGHT_NOISES = st.sampled_from(["gaussian", "bounded", "skewed"])
# Smooth and bounded below, as the claims assume.
_DENSITIES = st.sampled_from([UNIFORM, "1 + 2*x", "3 - 2*x", "1 + 6*x*(1 - x)", "2 - 4*x*(1 - x)"])
_MOST_SKEWED_AXES = 2  # with more, the density in a corner is too low for the sizes of a check


def models(
    d: Any = 1,
    s: Any = 1,
    nu: Any = None,
    *,
    margin: Any = 1,
    sigma: Any = _NOISE_LEVELS,
    noise: Any = _LIGHT_NOISES,
    design: Any = None,
    x0: Any = None,
    omega: Any = None,
) -> st.SearchStrategy[Model]:
    """Return a strategy of models of smoothness s in d dimensions.

    Each argument is as in `Model`, and may be a value or a strategy. What is left out is drawn.
    With `omega`, the functions have that modulus at x0 and attain it. A check adapts each model's
    level, range and noise to its target.

    Examples
    --------
    >>> heavy_tailed = models(d=2, noise="heavy")
    >>> on_any_design = models(s=st.sampled_from([0.5, 1]), nu=design_shapes())
    """
    options = {"d": d, "s": s, "nu": nu, "margin": margin, "sigma": sigma, "noise": noise}
    options |= {"design": design, "x0": x0, "omega": omega}
    fixed = {
        name: value
        for name, value in options.items()
        if value is not None and not isinstance(value, st.SearchStrategy)
    }
    if isinstance(d, st.SearchStrategy):
        fixed = {name: value for name, value in fixed.items() if name not in ("design", "x0")}
    Model("0", **fixed)  # so that a bad option fails here, not inside Hypothesis
    return _models(options)


@st.composite
def _models(draw: st.DrawFn, options: dict[str, Any]) -> Model:
    drawn = {
        name: draw(value) if isinstance(value, st.SearchStrategy) else value
        for name, value in options.items()
    }
    omega = drawn.pop("omega")
    drawn = {name: value for name, value in drawn.items() if value is not None}
    frame = Model("0", adaptable=True, **drawn)
    d, s = frame.d, frame.s
    if frame.nu is None and frame.x0 is None:
        drawn |= {"x0": draw(_KNOTS), "wander": WANDER}
    if frame.nu is None and "design" not in drawn:
        drawn["design"] = _designs(draw, d)
    knots = np.broadcast_to(drawn.get("x0", 0), d)
    names = shapes.coordinate_names(d)
    offsets = [shapes.shifted(name, -knot) for name, knot in zip(names, knots, strict=True)]

    if omega is None:
        terms = _terms(draw, offsets, s, gentle=frame.nu is not None)
        modulus = f"h^{s:g}".removesuffix("^1")
    else:
        terms, modulus = _terms_attaining(draw, str(omega), offsets), str(omega)
    constant = sum(term.constant for term in terms)
    return Model(
        shapes.total(draw(_LEVELS), [term.formula for term in terms]),
        omega=shapes.times(_rounded_up(constant), modulus),
        adaptable=True,
        **drawn,
    )


def _terms(draw: st.DrawFn, offsets: list[str], s: float, *, gentle: bool) -> list[Term]:
    """Draw a feature in one coordinate, a slope in all, and some curvature and interaction."""
    kind, axis = draw(_FEATURES), draw(st.integers(0, len(offsets) - 1))
    # A design around 0 is twice as wide as the cube.
    height = draw(_HEIGHTS) / (2 if gentle else 1)
    terms = [shapes.feature(kind, offsets[axis], s, height)]
    for other, t in enumerate(offsets):
        tilt = draw(_TILTS)
        if other == axis:
            terms.append(shapes.monomial(t, 1, s, tilt * abs(height) / 4))
        elif other < 8 and draw(st.booleans()):
            terms += [shapes.monomial(t, 1, s, tilt / 2), shapes.monomial(t, 2, s, 2 * tilt)]
        else:
            terms.append(shapes.monomial(t, 1, s, tilt))
    if len(offsets) > 1 and draw(st.booleans()):
        terms.append(shapes.interaction(offsets[axis], offsets[axis - 1], s, draw(_HEIGHTS)))
    return terms


def _terms_attaining(draw: st.DrawFn, omega: str, offsets: list[str]) -> list[Term]:
    """Draw ±ω(|x - x0|) on either side of x0, held constant where ω may have stopped rising."""
    if len(offsets) > 1:
        raise ValueError(f"models(omega={omega!r}) needs d=1, got d={len(offsets)}; use s instead")
    modulus = shapes.modulus_at(omega, offsets[0])
    kind, sign = draw(st.sampled_from(ROUGH_FEATURES)), draw(st.sampled_from([1, -1]))
    return [shapes.rough_feature(kind, offsets[0], modulus, sign)]


def _designs(draw: st.DrawFn, d: int) -> str | tuple[str, ...]:
    densities = [UNIFORM] * d
    if draw(st.integers(0, 3)):
        for _ in range(min(d, _MOST_SKEWED_AXES)):
            densities[draw(st.integers(0, d - 1))] = draw(_DENSITIES)
    return densities[0] if len(set(densities)) == 1 else tuple(densities)


def design_shapes() -> st.SearchStrategy[str | tuple[str, str]]:
    """Return a strategy of shapes ν for `models(nu=...)`: with logs, lopsided, one-sided."""
    powers = st.sampled_from(["1", "h", "h^2", "h^3", "h^(1/2)", "h^(-1/2)", "h^(-3/4)"])
    logs = st.sampled_from(["", "*log(1/h)", "/log(1/h)", "*log(1/h)^2"])
    sides = st.builds(str.__add__, powers, logs)
    return sides | st.tuples(powers, powers) | st.tuples(st.just("0"), sides)


def moduli(s: float = 1) -> st.SearchStrategy[str]:
    """Return a strategy of moduli ω of index s for `models(s=s, omega=...)`, some with logs."""
    s = number_between("s", s, *SMOOTHNESS_RANGE)
    logs = st.sampled_from(["", "*log(1/h)^(1/2)", "/log(1/h)", "*log(1/h)"])
    return st.builds(f"{{}}*h^{s:g}{{}}".format, st.sampled_from([1, 2, 0.5]), logs)


def most_varied(candidates: list[Model], count: int) -> list[Model]:
    """Keep, one at a time, the model whose traits are rarest among those kept so far."""
    traits = {model: _traits(model) for model in candidates}
    seen: Counter[tuple[str, object]] = Counter()
    kept: list[Model] = []
    while traits and len(kept) < count:
        kept.append(max(traits, key=lambda model: sum(0.5 ** seen[t] for t in traits[model])))
        seen.update(traits.pop(kept[-1]))
    return kept


def _traits(model: Model) -> list[tuple[str, object]]:
    functions = frozenset(re.findall(r"[a-z]+(?=\()", model.m if isinstance(model.m, str) else ""))
    return [
        ("functions", functions),
        ("uniform", model.design == UNIFORM),
        ("lopsided", "x*" not in str(model.design) and model.design != UNIFORM),
        ("class", (model.d, model.s, model.nu)),
        ("noise", model.noise),
        ("sigma", model.sigma),
    ]


def _rounded_up(value: float) -> float:
    nearest = float(shapes.decimal(value))
    return nearest if nearest >= value else float(shapes.decimal(value * 1.006))
