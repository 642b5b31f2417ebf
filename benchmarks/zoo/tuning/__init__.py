"""The part on which the procedure is tuned: generated models here, and users' own in `users`."""

from benchmarks.zoo.tuning import curves, moments, more, plugins, points

ENTRIES = [*moments.ENTRIES, *plugins.ENTRIES, *points.ENTRIES, *curves.ENTRIES, *more.ENTRIES]
CASES = [entry.check for entry in ENTRIES]
