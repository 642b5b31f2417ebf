"""Whether m is flat at the edges of the design, which delays the regime of a largest error.

At an edge a local average has the bias a·h + b·h², where a is m's slope there. For small h that is
its largest bias. If a is small and b has the other sign, the two terms cancel at the first sizes,
and the error of a sound estimator then seems to stall until a·h dominates.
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
