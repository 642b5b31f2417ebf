"""Find out how many rows around x0 an estimator reads, by showing it more of them."""

import math
from dataclasses import replace

import numpy as np

from ratecheck.simulation.batches import Batch
from ratecheck.simulation.sampling import within

_PROBES = 4
_REACHES = (1.5, 3, 6, 12, 24)  # rows tried, as multiples of theory's window
_SAFETY = 1.25  # for samples whose window is fuller than any probe's
_DISTANT_ROWS = 64  # from all over the design
_NO_CHANGE = 1e-4  # as a share of the noise in a window's mean


class NotLocal(Exception):
    """Distant rows change the estimate, so the estimator must be given whole samples."""


def rows_read(probe: Batch, *, forced: bool) -> int:
    """Return a number of nearest rows beyond which the estimator of `probe` reads none."""
    # On a regular design, whole samples soon cost less than wide windows.
    reaches = _REACHES if probe.model.nu is not None or forced else _REACHES[:3]
    for reach in reaches:
        rows = math.ceil(reach * probe.size.window)
        if 2 * rows >= probe.size.n:
            return int(probe.size.n)
        if all(_ignores_further_rows(replace(probe, rows=rows), trial) for trial in range(_PROBES)):
            break
    else:
        if not forced:
            raise NotLocal
    return math.ceil(_SAFETY * rows + 4 * math.sqrt(rows))


def _ignores_further_rows(probe: Batch, trial: int) -> bool:
    model, size, rows = probe.model, probe.size, probe.rows
    rng = np.random.default_rng([*probe.entropy, rows, trial])
    edge = rows / size.n
    near, next_nearest = edge * rng.random(rows), edge * (1 + rng.random(rows))
    distant = rng.uniform(2 * edge, 1, _DISTANT_ROWS)
    shift = rng.uniform(-model.wander, model.wander, 1)
    X = within(
        model, size, model.point[0] + shift[0], np.concatenate([near, next_nearest, distant]), rng
    )
    y = model.respond(X - shift, rng)
    shuffled = rng.permutation(len(X))
    estimates = []
    for sample in [(X[:rows].copy(), y[:rows].copy()), (X[shuffled], y[shuffled])]:
        (result,) = probe.apply([sample], seed=trial, shifts=shift[None])
        if isinstance(result, Exception):
            return False
        estimates.append(float(probe.subject.read(result, None)))
    noise = (model.sigma or 1) / math.sqrt(size.window)
    return abs(estimates[0] - estimates[1]) <= _NO_CHANGE * noise
