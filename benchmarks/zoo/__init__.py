"""Sound and broken estimators whose true rates are known, on which the verdicts are scored.

The procedure is tuned on one half, and its error rates are reported on the other.
"""

from benchmarks.zoo import tuning
from benchmarks.zoo.entries import Entry

HALVES = {"tuning": tuning.ENTRIES}

__all__ = ["HALVES", "Entry"]
