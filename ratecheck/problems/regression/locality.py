"""Find out how many rows around x0 an estimator reads, by showing it more of them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.experiments import RegressionExperiment
from ratecheck.problems.regression.sampling import within
from ratecheck.protocol import Experiment, Sample

_PROBES = 4
_REACHES = (1.5, 3, 6, 12, 24)  # rows tried, as multiples of theory's window
_SAFETY = 1.25  # for samples whose window is fuller than any probe's
_DISTANT_ROWS = 64  # from all over the design
_NO_CHANGE = 1e-4  # as a share of the noise in a window's mean


@dataclass(frozen=True, eq=False)
class _Probe(RegressionExperiment):
    """The nearest rows alone or, from the same seed, shuffled among further and distant ones."""

    shows_more: bool = False

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Sample]:
        model, rows = self.model, self.rows
        edge = rows / self.n
        near, next_nearest = edge * rng.random(rows), edge * (1 + rng.random(rows))
        masses = np.concatenate([near, next_nearest, rng.uniform(2 * edge, 1, _DISTANT_ROWS)])
        shift = rng.uniform(-model.wander, model.wander, 1)
        X = within(model, self.tuning, model.point[0] + shift[0], masses, rng)
        y, shuffled = model.respond(X - shift, rng), rng.permutation(len(X))
        shown = shuffled if self.shows_more else np.arange(rows)
        return self._samples(X[None, shown], y[None, shown], shift[None], [0.0], rng)

    def identity(self) -> object:
        return super().identity(), self.shows_more


def rows_read(
    whole: RegressionExperiment, errors: Callable[[Experiment, int], Array], *, forced: bool
) -> int | None:
    """Return a number of nearest rows beyond which the estimator reads none, if there is one.

    `errors` runs the estimator on one sample of an experiment, with the seed of this number.
    """
    model, tuning = whole.model, whole.tuning
    noise = (model.noise_level or 1) / math.sqrt(tuning.window)

    def ignores_further_rows(rows: int) -> bool:
        alone, among_more = (
            _Probe(model, whole.target, tuning, rows, shows_more=more) for more in (False, True)
        )
        changes = (errors(alone, trial) - errors(among_more, trial) for trial in range(_PROBES))
        return all(abs(change[0]) <= _NO_CHANGE * noise for change in changes)

    # On a regular design, whole samples soon cost less than wide windows.
    for reach in _REACHES if model.nu is not None or forced else _REACHES[:3]:
        rows = math.ceil(reach * tuning.window)
        if 2 * rows >= tuning.n:
            return int(tuning.n)
        if ignores_further_rows(rows):
            break
    else:
        if not forced:
            return None
    return math.ceil(_SAFETY * rows + 4 * math.sqrt(rows))
