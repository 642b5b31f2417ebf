"""Has the mean squared error risen? Compare new losses with recorded ones.

Each model's replications fall into blocks, and only a block's mean loss is kept. Blocks are
independent and nearly normal, so Student's t applies to the logarithm of the ratio of means.
On the same samples most of the noise cancels. On other samples the test is still valid, and
enough replications are recorded for it to keep its power.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Outcome, Statistic

BLOCKS = 32  # for each model: more would sharpen the test a little, and lengthen the file
MARGIN = 0.05  # a rise in MSE that is tolerated, so that precise pairs do not flag a trifle
MUST_CATCH = 0.25  # a pass rules out a rise this far beyond the margin
FALSE_ALARMS = 0.0008  # at the margin: half for the models together, half for them one by one
Z_CATCH = 2.5  # with which a pass rules it out
# Relative standard errors of a recorded MSE, which decide the number of replications.
PRECISION_TOGETHER, PRECISION_ALONE = 0.024, 0.07
FIRST_REPLICATIONS, LAST_REPLICATIONS = 128, 2**15  # for each model, doubled from one to the other


def wanted_precision(models: int) -> float:
    return min(PRECISION_ALONE, PRECISION_TOGETHER * math.sqrt(models))


@dataclass(frozen=True)
class Change:
    """The logarithm of new MSE over old: for the models `together`, and for `each`."""

    together: Statistic
    each: tuple[Statistic, ...]
    margin: float

    @staticmethod
    def measure(new: Array, old: Array, margin: float) -> "Change":
        """Compare block means, one row for each model. Every model has the same weight."""
        unit = old.mean(axis=1, keepdims=True)
        new, old = new / unit, old / unit
        together = _log_ratio(new.mean(axis=0), old.mean(axis=0))
        return Change(together, tuple(map(_log_ratio, new, old)), margin)

    @property
    def outcome(self) -> Outcome:
        tolerated = math.log1p(self.margin)
        if (
            self.together.lower(self._z(1)) > tolerated
            or self.each[self.worst].lower(self._z(len(self.each))) > tolerated
        ):
            return "refuted"
        rules_out = self.together.upper(Z_CATCH) < math.log1p(self.margin + MUST_CATCH)
        return "agrees" if rules_out else "inconclusive"

    @property
    def worst(self) -> int:
        """The index of the model on which a rise is surest."""
        return int(np.argmax([ratio.lower(self._z(len(self.each))) for ratio in self.each]))

    @property
    def is_improvement(self) -> bool:
        falls = self.together.upper(self._z(1)) < -math.log1p(self.margin)
        return falls and self.outcome == "agrees"

    @staticmethod
    def _z(tests: int) -> float:
        return -float(ndtri(FALSE_ALARMS / 2 / tests))


def _log_ratio(new: Array, old: Array) -> Statistic:
    differences = new / new.mean() - old / old.mean()
    error = float(differences.std(ddof=1)) / math.sqrt(len(new))
    return Statistic(math.log(new.mean() / old.mean()), error, len(new) - 1)
