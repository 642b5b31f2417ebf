"""Replace g, at each row, by the parabola through three of its values around a pilot.

The step between them is √3 times the pilot's error, not a tiny one. Those are Gauss-Hermite
nodes, at which the fourth-order error of the parabola cancels for a normal pilot, and they keep
the differences bounded where g has a kink or a jump. Two more values show how far g is from
any polynomial at that scale.
"""

import math
from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Vectorised, apply_vectorised
from estimators.functionals.compiled.parabolas import place_nodes, second_order_terms
from estimators.functionals.residuals import Residuals

MOST_RETREATS = 60


class Expansion(NamedTuple):
    """At each row, own + weight·(noise variance) estimates g(m)."""

    own: Floats
    weights: Floats
    misfit: float  # The mean fourth difference: tiny if g is smooth, 1 to 3 beside a unit jump.
    moved: float  # The mean change of g over the distance that a centre had to retreat.
    outside: float  # The share of the pilots at which g is not finite.


def expand(g: Vectorised, residuals: Residuals) -> Expansion:
    """Fit the parabolas. Where g is not finite at a node, retreat towards the other pilots."""
    pilot, squared_error = residuals.pilot()
    # The step is √3 times the pilot's error, but no less than rounding lets differences resolve.
    step = residuals.unit * math.sqrt(3 * max(squared_error, 1e-12))
    step = max(step, 1e-13 * max(-residuals.low, residuals.high))
    centre, steps, inside = pilot.copy(), np.full(len(pilot), step), pilot
    values = _at_nodes(g, centre, steps)
    finite = np.isfinite(values)
    if np.count_nonzero(finite) < finite.size:
        inside = pilot[finite[len(finite) // 2]]
        _retreat(g, centre, steps, values, inside)
    own, weights, misfit, moved = second_order_terms(
        values, centre, steps, pilot, residuals.y, residuals.unit
    )
    return Expansion(
        own, residuals.reweigh(weights), misfit, moved, outside=1 - len(inside) / len(pilot)
    )


def _at_nodes(g: Vectorised, centre: Floats, steps: Floats) -> Floats:
    nodes = place_nodes(centre, steps)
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
