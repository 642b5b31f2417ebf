"""The half on which the procedure is tuned."""

from benchmarks.zoo.tuning import curves, moments, more, plugins, points

ENTRIES = [*moments.ENTRIES, *plugins.ENTRIES, *points.ENTRIES, *curves.ENTRIES, *more.ENTRIES]
