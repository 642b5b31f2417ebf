"""The parabola through g at a centre and one step to either side, evaluated at y."""

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import jit


@jit
def place_nodes(centre: Floats, steps: Floats) -> Floats:
    """Return the points -1, -1/2, 0, 1/2 and 1 step from each centre, with shape (5, n)."""
    nodes = np.empty((5, len(centre)))
    for node in range(5):
        for i in range(len(centre)):
            nodes[node, i] = centre[i] + (node - 2) / 2 * steps[i]
    return nodes


@jit
def second_order_terms(
    values: Floats, centre: Floats, steps: Floats, pilot: Floats, y: Floats, unit: float
) -> tuple[Floats, Floats, float, float]:
    """Return the first four fields of an `Expansion`, from g at the nodes."""
    n = len(y)
    own, weights, misfit, moved = np.empty(n), np.empty(n), 0.0, 0.0
    for i in range(n):
        low, level, high = values[0, i], values[2, i], values[4, i]
        slope = (high - low) / 2
        curvature = (high - level) - slope
        t = (y[i] - centre[i]) / steps[i]
        own[i] = level + t * (slope + t * curvature)
        weights[i] = -curvature * (unit / steps[i]) ** 2
        misfit += abs(low + high - 4 * (values[1, i] + values[3, i]) + 6 * level)
        moved += abs(slope * (centre[i] - pilot[i]) / steps[i])
    return own, weights, misfit / n, moved / n
