"""Move m sideways between replications, so that the edges of an estimator's bins average out.

At m(x0) the point moves with m, and the truth stays. A functional's truth moves, so each
estimate is moved back by as much.
"""

from functools import lru_cache

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.modelling.targets import Target

_SHIFTS = 48  # from which a functional's replications choose; each needs its own truth
_MIDPOINTS = 2**15  # for those truths


def wanderings(
    model: Model, target: Target, count: int, rng: np.random.Generator
) -> tuple[Array | None, Array | float]:
    """Return each replication's shift, of shape (count, d), and how far it moves the truth."""
    if model.wander and target.name == "m(x0)":
        return rng.uniform(-model.wander, model.wander, (count, model.d)), 0.0
    if model.wander and target.name == "functional" and model.d == 1:
        shifts, moves = _moves_of_the_truth(model, target)
        chosen = rng.integers(_SHIFTS, size=count)
        return shifts[chosen, None], moves[chosen]
    return None, 0.0


@lru_cache(maxsize=64)
def _moves_of_the_truth(model: Model, target: Target) -> tuple[Array, Array]:
    irregular = (np.arange(_SHIFTS) + np.random.default_rng(0).random(_SHIFTS)) / _SHIFTS
    shifts = model.wander * (2 * irregular - 1)
    X = model.law.place((np.arange(_MIDPOINTS)[:, None] + 0.5) / _MIDPOINTS)
    unmoved, *moved = (target.g(model.regression(X - shift)).mean() for shift in (0, *shifts))
    return shifts, np.array(moved) - unmoved
