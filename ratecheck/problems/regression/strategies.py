"""Hypothesis strategies for regression models, designs and moduli."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ratecheck.problems.regression import shapes
from ratecheck.problems.regression.adaptation import with_outcomes
from ratecheck.problems.regression.designs import UNIFORM
from ratecheck.problems.regression.model import SMOOTHNESS_RANGE, WANDER, Model
from ratecheck.problems.regression.noise import OUTCOMES
from ratecheck.problems.regression.shapes import FEATURES, RISING_FEATURES, ROUGH_FEATURES, Term
from ratecheck.validation import flag, number_between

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
# Of sigma across the design, in the offset from the knot. Each is bounded, and above 0.
_NOISE_SHAPES = st.sampled_from(["1 + 0.9*sin({})", "1 - 0.9*sin({})", "1.5 - 1.3*cos({})"])
_DEPENDENCES = st.sampled_from([0.5, -0.5, 0.6, -0.6])
_MOST_SKEWED_AXES = 2  # with more, the density in a corner is too low for the sizes of a check


def models(
    d: Any = None,
    s: Any = 1,
    nu: Any = None,
    *,
    margin: Any = 1,
    sigma: Any = _NOISE_LEVELS,
    noise: Any = _LIGHT_NOISES,
    design: Any = None,
    x0: Any = None,
    omega: Any = None,
    heteroscedastic: Any = False,
    dependent: Any = False,
    monotone: Any = False,
) -> st.SearchStrategy[Model]:
    """Return a strategy of models of smoothness s in d dimensions.

    What is left out is drawn. A check adapts each model's level, range and noise to its target.

    Parameters
    ----------
    d : int or strategy, optional
        1 by default, or 2 if the coordinates are to be dependent.
    s, nu, margin, sigma, noise, design, x0, omega
        As in `Model`; each may be a value or a strategy. With `omega`, the functions have that
        modulus at x0 and attain it.
    heteroscedastic : bool
        Whether the size of the noise varies across the design.
    dependent : bool
        Whether each coordinate, where there are several, depends on the one before.
    monotone : bool
        Whether m rises in every coordinate.

    Returns
    -------
    strategy of Model
        To pass to a check as its `models`.

    Examples
    --------
    >>> heavy_tailed = models(d=2, noise="heavy")
    >>> on_any_design = models(s=st.sampled_from([0.5, 1]), nu=design_shapes())
    """
    if d is None:
        d = 2 if dependent and nu is None else 1
    options = {"d": d, "s": s, "nu": nu, "margin": margin, "sigma": sigma, "noise": noise}
    options |= {"design": design, "x0": x0, "omega": omega}
    fixed = {
        name: value
        for name, value in options.items()
        if value is not None and not isinstance(value, st.SearchStrategy)
    }
    if isinstance(d, st.SearchStrategy):
        fixed = {name: value for name, value in fixed.items() if name not in ("design", "x0")}
    # A bad option fails here, not inside Hypothesis.
    Model("0", **fixed, dependence=0.5 if dependent is True and fixed.get("d", 1) > 1 else 0)
    kinds = {"heteroscedastic": heteroscedastic, "dependent": dependent, "monotone": monotone}
    for name, value in kinds.items():
        options[name] = value if isinstance(value, st.SearchStrategy) else flag(name, value)
    return _models(options)


@st.composite
def _models(draw: st.DrawFn, options: dict[str, Any]) -> Model:
    drawn = {
        name: draw(value) if isinstance(value, st.SearchStrategy) else value
        for name, value in options.items()
    }
    omega, varies, is_dependent = map(drawn.pop, ("omega", "heteroscedastic", "dependent"))
    drawn = {name: value for name, value in drawn.items() if value is not None}
    outcomes = drawn["noise"] if drawn.get("noise") in OUTCOMES else None
    if outcomes:  # m is stretched to suit them at the end
        drawn |= {"noise": "gaussian", "sigma": 1}
    frame = Model("0", adaptable=True, **drawn)
    d, s, is_standard = frame.d, frame.s, frame.covariates.is_standard
    if frame.nu is None and frame.x0 is None and is_standard:
        drawn |= {"x0": draw(_KNOTS), "wander": WANDER}
    if frame.nu is None and "design" not in drawn:
        drawn["design"] = _designs(draw, d)
    offsets = _offsets(frame, np.broadcast_to(drawn.get("x0", frame.point), d))

    if omega is not None:
        terms, modulus = _terms_attaining(draw, str(omega), offsets, frame.monotone), str(omega)
    else:
        draw_terms = _rising_terms if frame.monotone else _terms
        terms = draw_terms(draw, offsets, s, gentle=frame.nu is not None)
        modulus = f"h^{s:g}".removesuffix("^1")
    m = shapes.total(draw(_LEVELS), [term.formula for term in terms])
    if is_standard:
        drawn["omega"] = shapes.times(_rounded_up(sum(term.constant for term in terms)), modulus)
    if varies and not (outcomes or isinstance(frame.sigma, str)):
        shape = draw(_NOISE_SHAPES).format(shapes.times(3, draw(st.sampled_from(offsets))))
        drawn["sigma"] = shapes.times(frame.sigma, shape)
    if is_dependent and d > 1:
        drawn["dependence"] = draw(_DEPENDENCES)
    model = Model(m, adaptable=True, **drawn)
    return with_outcomes(model, outcomes) if outcomes else model


def _offsets(frame: Model, knots: np.ndarray) -> list[str]:
    """Return each coordinate less its knot. The user's own design is squashed to a width of 1."""
    names, design = shapes.coordinate_names(frame.d), frame.covariates
    offsets = [shapes.shifted(name, -knot) for name, knot in zip(names, knots, strict=True)]
    if design.is_standard:
        return offsets
    scales = [float(shapes.decimal(2 / width, 2)) for width in design.widths]
    return [f"0.5*tanh({shapes.times(*pair)})" for pair in zip(scales, offsets, strict=True)]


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


def _rising_terms(draw: st.DrawFn, offsets: list[str], s: float, *, gentle: bool) -> list[Term]:
    """Draw a rising feature in one coordinate, and an upward slope in all."""
    kind, axis = draw(st.sampled_from(RISING_FEATURES)), draw(st.integers(0, len(offsets) - 1))
    terms = shapes.rising_feature(kind, offsets[axis], s, abs(draw(_HEIGHTS)) / (1 + gentle))
    return terms + [shapes.monomial(t, 1, s, abs(draw(_TILTS))) for t in offsets]


def _terms_attaining(draw: st.DrawFn, omega: str, offsets: list[str], rises: bool) -> list[Term]:
    """Draw ±ω(|x - x0|) on either side of x0, held constant where ω may have stopped rising."""
    if len(offsets) > 1:
        raise ValueError(f"models(omega={omega!r}) needs d=1, got d={len(offsets)}; use s instead")
    modulus = shapes.modulus_at(omega, offsets[0])
    kinds = [kind for kind in ROUGH_FEATURES if kind in RISING_FEATURES or not rises]
    kind, sign = draw(st.sampled_from(kinds)), 1 if rises else draw(st.sampled_from([1, -1]))
    return [shapes.rough_feature(kind, offsets[0], modulus, sign)]


def _designs(draw: st.DrawFn, d: int) -> str | tuple[str, ...]:
    densities = [UNIFORM] * d
    if draw(st.integers(0, 3)):
        for _ in range(min(d, _MOST_SKEWED_AXES)):
            densities[draw(st.integers(0, d - 1))] = draw(_DENSITIES)
    return densities[0] if len(set(densities)) == 1 else tuple(densities)


def design_shapes() -> st.SearchStrategy[str | tuple[str, str]]:
    """Return a strategy of shapes ν for `models(nu=...)`: with logs, lopsided, one-sided.

    Returns
    -------
    strategy
        Of formulas in h, and of pairs of them.

    Examples
    --------
    >>> on_any_design = models(nu=design_shapes())
    """
    powers = st.sampled_from(["1", "h", "h^2", "h^3", "h^(1/2)", "h^(-1/2)", "h^(-3/4)"])
    logs = st.sampled_from(["", "*log(1/h)", "/log(1/h)", "*log(1/h)^2"])
    sides = st.builds(str.__add__, powers, logs)
    return sides | st.tuples(powers, powers) | st.tuples(st.just("0"), sides)


def moduli(s: float = 1) -> st.SearchStrategy[str]:
    """Return a strategy of moduli ω of index s for `models(s=s, omega=...)`, some with logs.

    Parameters
    ----------
    s : float
        The Hölder smoothness.

    Returns
    -------
    strategy
        Of formulas in h.

    Examples
    --------
    >>> with_any_modulus = models(s=1, omega=moduli(1))
    """
    s = number_between("s", s, *SMOOTHNESS_RANGE)
    logs = st.sampled_from(["", "*log(1/h)^(1/2)", "/log(1/h)", "*log(1/h)"])
    return st.builds(f"{{}}*h^{s:g}{{}}".format, st.sampled_from([1, 2, 0.5]), logs)


def _rounded_up(value: float) -> float:
    nearest = float(shapes.decimal(value))
    return nearest if nearest >= value else float(shapes.decimal(value * 1.006))
