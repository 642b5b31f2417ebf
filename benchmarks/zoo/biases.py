"""Measure each biased entry against its sound version at n = 65,536.

Run with `python -m benchmarks.zoo.biases [PATTERN ...]`. On each model, the bias is the mean error
of the entry less that of its sound version on the same samples, and is given in units of the
latter's mean absolute error. For a curve, both are in the target's norm.
"""

import re
import sys
from itertools import chain

import numpy as np
from ratecheck.checks.sources import adapted, gather
from ratecheck.simulation.errors import magnitudes
from ratecheck.simulation.subjects import Subject

from benchmarks.zoo import HALVES, Entry
from ratecheck.engine.batches import Batch
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.targets import Target
from ratecheck.problems.regression.tuning import scaling_for

N = 2**16
REPLICATIONS = 16
MODELS = 24


def relative_bias(entry: Entry, model: Model, seed: int) -> float:
    target = Target.read(entry.target)
    size = scaling_for(model, target, None).at(N)
    sound, broken = (
        Batch(Subject(estimator, target), model, size, N, REPLICATIONS, (seed,)).run().values
        for estimator in (entry.sound_version, entry.estimator)
    )
    if target.name == "functional":
        integral = model.expectation(target.g)
        integral.refine(sound.std() / 20)
        truth = integral.value
    else:
        truth = model.regression(size.points) if target.is_curve else model.truth(entry.target)
    bias = magnitudes((broken - sound).mean(axis=0, keepdims=True), target.name)[0]
    with np.errstate(divide="ignore"):  # a sound threshold estimator can be exact
        return bias / magnitudes(sound - truth, target.name).mean()


def main() -> None:
    print(f"{'bias / sound error':58}{'median':>8}{'upper quartile':>16}")
    for entry in chain(*HALVES.values()):
        if entry.kind == "biased" and re.search("|".join(sys.argv[1:]), entry.name):
            target = Target.read(entry.target)
            models = [adapted(model, target) for model in gather(entry.models, 1000, MODELS)]
            ratios = [relative_bias(entry, model, seed) for seed, model in enumerate(models)]
            median, upper = np.quantile(ratios, [0.5, 0.75])
            print(f"{entry.name:58}{median:8.1f}{upper:16.1f}", flush=True)


if __name__ == "__main__":
    main()
