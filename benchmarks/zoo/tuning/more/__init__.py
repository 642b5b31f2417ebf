"""A second set of estimators for generated models, by other constructions."""

from benchmarks.zoo.tuning.more import curves, moments, plugins, points

ENTRIES = [*moments.ENTRIES, *plugins.ENTRIES, *points.ENTRIES, *curves.ENTRIES]
