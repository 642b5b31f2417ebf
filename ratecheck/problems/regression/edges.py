"""Whether m is flat at the edges of the design, which delays the regime of a largest error.

On a Lipschitz curve, an average's largest bias is in the end that from the slope at an edge. Where
that slope is small, curvature cancels it at first, and the error seems to stall as it comes out.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from ratecheck.problems.regression.shapes import coordinate_names

if TYPE_CHECKING:
    from ratecheck.problems.regression.model import Model

_STEEP_EDGE = 0.75  # as a share of the steepest slope along the same axis


def missing_tilts(model: "Model") -> dict[str, float]:
    """Return the slope to add along each coordinate in which neither edge is steep."""
    if model.s != 1:
        return {}
    tilts, shares = {}, (np.arange(64) + 0.5) / 64
    for axis, name in enumerate(coordinate_names(model.d)):
        uniforms = np.full((len(shares), model.d), 0.5)
        uniforms[:, axis] = shares
        X = model.covariates.transform(uniforms)
        with np.errstate(invalid="ignore"):  # a degenerate design can repeat a point
            slopes = np.diff(model.regression(X)) / np.diff(X[:, axis])
        edge, steepest = max(slopes[0], slopes[-1], key=abs), np.nanmax(np.abs(slopes))
        if abs(edge) < _STEEP_EDGE * steepest:
            tilts[name] = math.copysign(steepest, edge)
    return tilts
