"""Sound and broken estimators whose true rates are known, on which the verdicts are scored.

The procedure is tuned on one half, and its error rates are reported on the other.
"""

from benchmarks.zoo import curves, moments, plugins, points
from benchmarks.zoo.entries import Entry

ZOO = [*moments.ENTRIES, *plugins.ENTRIES, *points.ENTRIES, *curves.ENTRIES]

__all__ = ["ZOO", "Entry"]
