"""Fit a generated model to a target, so that it meets the claim's hypotheses and is not trivial.

A model must also be in its asymptotic regime at the sizes of a check. Otherwise a sound
estimator's error stalls for a while, and looks like a broken one's.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from ratecheck.arrays import Array
from ratecheck.problems.formulas import Vectorised
from ratecheck.problems.regression.edges import missing_tilts
from ratecheck.problems.regression.integration import even_points
from ratecheck.problems.regression.noise import OUTCOMES
from ratecheck.problems.regression.shapes import collected, decimal, shifted, terms_of, times, total
from ratecheck.siblings import theory

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model
    from ratecheck.problems.regression.targets.base import Target

_FIRST_WINDOW, _LAST_WINDOW = 64, 90_000  # points; a window holds (sigma / omega)^2 of them
_TOUCHING_NOISE = 0.45  # the least sigma, over m's slope, where m only touches a threshold
WAYS_TO_MEET = 3  # crossing, touching or resting, and crossing in a kink
_LEAST_DENSITY, _MOST_DENSITY = 0.1, 1.0  # of m / sd(m) where g breaks; a straight line has 0.29
_ROOM = 3.0  # between m's level and the end of a half-line on which g is defined
_FILL = 0.8  # of the room that binary or count outcomes leave m; the rest keeps it off the bounds


def adapted(model: "Model", target: "Target", way: int | None) -> "Model":
    """Adapt the model as if its noise were constant and added to m, then give it back its own."""
    noise = target.outcomes or model.noise
    if noise in OUTCOMES:
        twin = replace(model, sigma=1, noise="gaussian")
        twin = replace(replace(twin, **target.adaptation(twin, way)), sigma=1)
        changed = with_outcomes(twin, noise, target.level(twin))
    else:
        twin = replace(model, sigma=model.noise_level)
        changed = replace(twin, **target.adaptation(twin, way))
    if isinstance(model.sigma, str) and noise not in OUTCOMES:
        factor = float(decimal(changed.noise_level / (twin.noise_level or 1), 2))
        changed = replace(changed, sigma=collected(times(factor, model.sigma)))
    return replace(changed, adaptable=False, monotone=False)


def with_outcomes(model: "Model", noise: str, level: float | None = None) -> "Model":
    """Stretch m into the range that these outcomes allow, about a `level` that it must keep."""
    outcomes, (low, high) = OUTCOMES[noise], _extremes(model)
    old, new = ((low + high) / 2, outcomes.usual) if level is None else (level, level)
    room = _FILL * min(new, outcomes.most - new)
    if room <= 0:
        raise ValueError(
            f"the mean of {noise} outcomes cannot cross {level:g}; change the threshold or noise"
        )
    scale = float(decimal(room / max(high - old, old - low), 2))
    m = shifted(
        times(scale, model.m), float(decimal(new - scale * old, 4 if level is None else 12))
    )
    omega = None if model.omega is None else collected(times(scale, model.omega))
    return replace(model, m=collected(m), omega=omega, noise=noise)


def _extremes(model: "Model") -> tuple[float, float]:
    """Return the least and the most of a generated m, wherever it wanders, axis by axis."""
    points, design = model.typical_points, model.covariates
    beyond = model.wander if design.is_standard else 1e6 * design.widths
    grid = np.quantile(points, np.linspace(0, 1, 65), axis=0)
    grid = np.vstack([grid, grid[0] - beyond, grid[-1] + beyond])

    def most(sign: int) -> float:
        best = points[np.argmax(sign * model.typical_values)]
        for axis in [*range(model.d)] * 2:
            line = np.where(np.arange(model.d) == axis, grid, best)
            best = line[np.argmax(sign * model.regression(line))]
        return float(model.regression(best)[0])

    return most(-1), most(1)


def with_steep_edges(model: "Model") -> dict[str, Any]:
    tilts = [times(float(decimal(tilt, 2)), x) for x, tilt in missing_tilts(model).items()]
    return {"m": total(0, [model.m, *tilts])}


def for_a_point(model: "Model") -> dict[str, Any]:
    """Keep m(x0) from 0, which a fit may return by default, and scale the noise to ω."""
    changes: dict[str, Any] = {}
    if abs(model.regression(model.point)[0]) < 1:
        changes["m"] = shifted(model.m, 2)
    # The noise sets how many points a window holds: dozens in the widest, and room to grow.
    most = _FIRST_WINDOW**0.5 * float(model.modulus(model.widest_bandwidth))
    sigma = min(model.noise_level, 2 * most)
    if model.nu is not None:
        narrowest = np.abs(model.covariates.beside(0, np.array([-1e-290, 1e-290]))).max()
        sigma = max(sigma, min(most, _LAST_WINDOW**0.5 * float(model.modulus(narrowest))))
    if sigma != model.sigma:
        changes["sigma"] = float(decimal(sigma, 2))
    return changes


def within_a_smooth_stretch(model: "Model", g: Vectorised, domain: sp.Set) -> dict[str, Any]:
    """Keep m and its noise well inside g's domain, and within the scale on which g bends."""
    values = model.typical_values
    centre, half_range = (values.max() + values.min()) / 2, np.ptp(values) / 2
    low, high = _widest_piece(domain)
    if math.isinf(low) and math.isinf(high):
        level = float(np.clip(centre, -1, 1))
    else:
        level = low + _ROOM if math.isinf(high) else max(high - _ROOM, (low + high) / 2)
    room = min(level - low, high - level)
    scale, noise_scale = min(1, room / 3 / half_range), min(1, room / 4.5)
    for _ in range(8):
        reach = max(scale * half_range, noise_scale)
        if _bending_length(g, level, reach) >= 0.9 * max(scale, noise_scale):
            break
        scale, noise_scale, level = scale / 2, noise_scale / 2, level / 2 if room > 9 else level
    scale = float(decimal(scale, 2))
    m = shifted(times(scale, model.m), float(decimal(level - scale * centre, 4)))
    return _reshaped(model, m, model.noise_level * noise_scale, bounded=math.isfinite(room))


def onto_a_break(model: "Model", derived: theory.FunctionalRate, way: int | None) -> dict[str, Any]:
    """Make m meet a kink or jump of g, in one of the ways that the claim allows.

    `way` is below WAYS_TO_MEET; by default each model has its own.
    """
    choice = (
        model.seed if way is None else way
    )  # its last two bits pick the way, the rest the break
    knot = derived.breaks[choice // 4 % len(derived.breaks)]
    edges = [end for piece in _pieces(derived.domain) for end in piece if math.isfinite(end)]
    distances = [abs(float(other - knot)) for other in (*derived.breaks, *edges)]
    room = min([distance for distance in distances if distance > 0], default=math.inf)

    if model.margin > 1:  # a root of a cusp would be rougher than s allows
        smooth = [term for term in terms_of(model.m) if "abs" not in term and "x" in term]
        model = replace(model, m=total(0, smooth) or "x1")
    values = model.typical_values
    level = _evenest_level(model, avoid_saddles=derived.kind == "indicator" and model.d > 1)
    scale = float(decimal(min(1, room / 3 / np.abs(values - level).max()), 2))
    spread = scale * float(values.std())
    z = times(scale, shifted(model.m, -level))
    touches = (
        derived.kind == "indicator" and choice % 2 == 1 and model.s * min(model.margin, 1) <= 1
    )
    touches &= not model.monotone
    sigma = model.noise_level * spread
    if touches:
        # In noise that is weak against m's slope, an average would hardly ever reach the threshold.
        slope = spread / 2 / np.mean(np.abs(values - level) < values.std() / 4)
        sigma = (_TOUCHING_NOISE + model.noise_level / 5) * slope / model.d**0.25

    if derived.kind == "kinked" and choice % 2:
        # The noise biases a plug-in most where m rests on the kink.
        power, top = math.ceil(model.s), scale * (values.max() - level)
        height = float(decimal(top / (2 * top) ** power / power**3, 2)) if power > 1 else 0.5
        shape = times(height, f"({z} + abs({z}))" + f"^{power}" * (power > 1))
        sigma += spread / 2
    elif derived.kind == "kinked":
        shape = z
    elif model.margin != 1:
        shape = _with_margin(model, z, spread, touches=touches)
    elif touches:
        shape = f"-abs({z})"
    else:
        shape = f"{z} + 0.5*abs({z})" if choice % 4 == 2 and model.s <= 1 else z
    exact = str(float(knot)) if knot == sp.Rational(str(float(knot))) else str(knot)
    m = f"{exact} + {shape}".replace("+ -", "- ")
    # In one dimension, the error of a binned estimator depends on where a bin's edge falls.
    wander = model.wander if derived.kind == "indicator" and model.d == 1 else 0
    return _reshaped(model, m, sigma, bounded=bool(edges)) | {"wander": wander}


def across_one_half(model: "Model", threshold: theory.FunctionalRate) -> dict[str, Any]:
    """Make m cross 1/2 through a logistic link, so that most points are far from that level.

    Squeezed linearly into [0, 1], a sum of several terms would stay within the noise of 1/2.
    """
    changes = onto_a_break(model, threshold, way=0)
    spread = replace(model, m=changes["m"]).typical_values.std()
    logit = times(float(decimal(1 / spread, 2)), shifted(changes["m"], -0.5))
    return changes | {"m": f"0.5 + 0.4*tanh({logit})"}


def _reshaped(model: "Model", m: str, sigma: float, *, bounded: bool) -> dict[str, Any]:
    noise = "bounded" if bounded and model.noise == "gaussian" else model.noise
    return {"m": m, "sigma": float(decimal(sigma, 2)), "noise": noise}


def _with_margin(model: "Model", z: str, spread: float, *, touches: bool) -> str:
    """Return a power of z that lies within u of 0 with probability of order u^margin."""
    power = f"(1/{model.margin!r})"
    if model.margin * model.s > 1:
        if model.margin < 1:
            return z  # that power is not smooth enough, and margin 1 implies every smaller one
        raise ValueError(
            f"no function of smoothness s={model.s:g} crosses a threshold with "
            f"margin={model.margin:g}; keep margin*s at most 1, or write the Model yourself"
        )
    height = decimal(spread ** (1 - 1 / model.margin), 2)
    return f"{'-' if touches else f'sign({z})*'}{height}*abs({z})^{power}"


def _evenest_level(model: "Model", *, avoid_saddles: bool) -> float:
    """Return a level, central if possible, around which m's density is flattest.

    At the level of a saddle or a shelf the density looks flat from afar, yet has a pole that
    breaks the margin. At an odd cusp it has a hole, and the target is trivial.
    """
    values = model.typical_values
    ordered, twentieths = np.sort(values), np.arange(2, 19)
    levels = ordered[twentieths * len(ordered) // 20]

    def densities(*edges: float) -> Array:
        """Of (m - level) / sd(m) between these edges, a row for each level."""
        below = np.searchsorted(ordered, levels[:, None] + values.std() * np.array(edges))
        return np.diff(below) / np.diff(edges) / len(values)

    around = densities(*np.linspace(-0.75, 0.75, 7))
    evenness = around.min(axis=1) / around.max(axis=1)
    if avoid_saddles:
        slopes = _steepness(model)
        evenness *= [slopes[np.abs(values - level) < values.std() / 8].min() for level in levels]
    has_pole = densities(-0.02, 0, 0.02).max(axis=1) > _MOST_DENSITY
    has_hole = densities(-0.1, 0.1)[:, 0] < _LEAST_DENSITY
    is_central = abs(twentieths - 10) <= 4
    merits = list(zip(~(has_pole | has_hole), is_central, evenness, strict=True))
    return float(decimal(levels[merits.index(max(merits))], 4))


def _steepness(model: "Model") -> Array:
    """Return the length of m's gradient where it takes its typical values."""
    X, step = model.covariates.transform(even_points(len(model.typical_values), model.d)), 1e-6
    rises = [model.regression(X + step * axis) - model.typical_values for axis in np.eye(model.d)]
    return np.linalg.norm(rises, axis=0) / step


def _bending_length(g: Vectorised, level: float, half_range: float) -> float:
    """Return the distance over which g's slope changes much: 1/c for exp(c·m) and sin(c·m)."""
    grid, step = np.linspace(level - half_range, level + half_range, 65, retstep=True)
    first, second, third = (np.abs(np.diff(g(grid), order)).mean() for order in (1, 2, 3))
    with np.errstate(all="ignore"):
        return float(step * max(np.sqrt(first / third), second / third))


def _pieces(domain: sp.Set) -> list[tuple[float, float]]:
    pieces = domain.args if isinstance(domain, sp.Union) else (domain,)
    return [(float(piece.inf), float(piece.sup)) for piece in pieces]


def _widest_piece(domain: sp.Set) -> tuple[float, float]:
    """Return the widest interval of the domain; of equals, a positive one near 0."""
    return max(
        _pieces(domain), key=lambda ends: (round(ends[1] - ends[0], 6), ends[1] > 0, -abs(ends[0]))
    )
