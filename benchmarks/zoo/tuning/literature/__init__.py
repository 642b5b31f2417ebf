"""Written models and sharp claims, on the test functions of the smoothing literature."""

from benchmarks.zoo.tuning.literature import sharp, written_curves, written_numbers

CASES = [*written_curves.CASES, *written_numbers.CASES, *sharp.CASES]
