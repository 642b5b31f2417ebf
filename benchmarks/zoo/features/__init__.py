"""For each feature and target of the generated problems, a sound estimator and a realistic slip.

The cases are model-labelled. Where a slip is harmless without the feature, a third case says so.
`python -m benchmarks.zoo.features` runs them on ten seeds.
"""

from benchmarks.zoo.cases import Check
from benchmarks.zoo.features import densities, regression, targets, treatments

CASES: list[Check] = [*regression.CASES, *targets.CASES, *densities.CASES, *treatments.CASES]
