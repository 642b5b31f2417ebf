"""Replace g, at each row, by the parabola through three of its values around a pilot.

The step between them is √3 times the pilot's error, not a tiny one. Those are Gauss-Hermite
nodes, at which the fourth-order error of the parabola cancels for a normal pilot, and they keep
the differences bounded where g has a kink or a jump. Two more values show how far g is from
any polynomial at that scale.
"""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Vectorised, apply_vectorised

NODES = np.array([-1, -0.5, 0, 0.5, 1])[:, None]
MOST_RETREATS = 60


class Parabolas(NamedTuple):
    """At each row, g(centre + step·t) ≈ level + slope·t + curvature·t²."""

    centre: Floats
    step: Floats
    level: Floats
    slope: Floats
    curvature: Floats
    misfit: Floats  # The size of the fourth difference: tiny if g is smooth, 1 to 3 by a unit jump.
    moved: Floats  # How much g changes over the distance that the centre had to retreat.
    outside: float  # The share of the pilots at which g is not finite.


def expand(g: Vectorised, pilot: Floats, step: float) -> Parabolas:
    """Fit the parabolas. Where g is not finite at a node, retreat towards the other pilots."""
    centre, steps = pilot.copy(), np.full(len(pilot), step)
    values = _at_nodes(g, centre, steps)
    finite = np.isfinite(values)
    inside = pilot[finite[len(NODES) // 2]]
    if not finite.all():
        _retreat(g, centre, steps, values, inside)
    low, lower_half, level, upper_half, high = values
    slope = (high - low) / 2
    return Parabolas(
        centre,
        steps,
        level,
        slope,
        curvature=(high - level) - slope,
        misfit=np.abs(low + high - 4 * (lower_half + upper_half) + 6 * level),
        moved=np.abs(slope * (centre - pilot) / steps),
        outside=1 - len(inside) / len(pilot),
    )


def _at_nodes(g: Vectorised, centre: Floats, steps: Floats) -> Floats:
    nodes = centre + steps * NODES
    with np.errstate(all="ignore"):
        return apply_vectorised(g, nodes.ravel(), "g").reshape(nodes.shape)


def _retreat(g: Vectorised, centre: Floats, steps: Floats, values: Floats, inside: Floats) -> None:
    """Move centres inwards and shorten their steps, in place, until g is finite at all nodes."""
    inside = np.sort(inside)
    pending = np.flatnonzero(~np.isfinite(values).all(axis=0))
    for _ in range(MOST_RETREATS if len(inside) else 0):
        gap = inside[len(inside) // 2] - centre[pending]
        reach = steps[pending] / 4 + np.abs(gap) / 8
        centre[pending] += np.clip(gap, -reach, reach)
        steps[pending] *= 0.8
        values[:, pending] = _at_nodes(g, centre[pending], steps[pending])
        pending = pending[~np.isfinite(values[:, pending]).all(axis=0)]
        if not len(pending):
            return
    raise ValueError(
        f"g is not finite around {centre[pending[0]]:g}, where the regression function seems to "
        "lie; give a g that is defined there, or rescale y"
    )
