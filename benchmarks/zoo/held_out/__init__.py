"""The half on which error rates are reported. It plays no part in tuning the procedure."""

from benchmarks.zoo.held_out import curves, moments, plugins, points

ENTRIES = [*moments.ENTRIES, *plugins.ENTRIES, *points.ENTRIES, *curves.ENTRIES]
