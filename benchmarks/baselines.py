"""How often a baseline fails when the MSE has risen by 1%, and when it has risen by 30%.

    python benchmarks/baselines.py [RUNS]

The first table goes through `RiskBaseline.check`, with a new seed for each run. The second gives
its comparison ten times as many sets of errors directly, from several laws. A "paired" change
adds independent noise to the old error; an "unpaired" one shares nothing with it, as when
numpy's streams have changed.
"""

import math
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import ratecheck as rc
from ratecheck.inference import changes

CHANGES = {
    "paired +1%": lambda old, other: old + math.sqrt(0.01) * other,
    "unpaired +1%": lambda old, other: math.sqrt(1.01) * other,
    "paired +30%": lambda old, other: old + math.sqrt(0.3) * other,
    "unpaired +30%": lambda old, other: math.sqrt(1.3) * other,
}
LAWS = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "Laplace": lambda rng, shape: rng.laplace(size=shape),
    "Student's t5": lambda rng, shape: rng.standard_t(5, shape),
}


def end_to_end(runs):
    """With m = 0, a single response estimates E[m], and its error is the noise."""
    failed, model = Counter(), rc.Model("0")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "baseline.json")
        for seed in range(runs):
            options = {"target": "E[m]", "models": model, "n": 8, "seed": seed}
            rc.RiskBaseline(path, update=True).check(lambda X, y: y[0], **options)
            for name, change in CHANGES.items():
                try:
                    rc.RiskBaseline(path).check(lambda X, y, f=change: f(y[0], y[1]), **options)
                except AssertionError:
                    failed[name] += 1
    return failed


def on_errors(law, models, runs):
    failed, rng = Counter(), np.random.default_rng(0)
    for _ in range(runs):
        old = [recorded_errors(law, models, rng) for _ in range(models)]
        others = [law(rng, len(errors)) for errors in old]
        for name, change in CHANGES.items():
            new = map(change, old, others)
            found = changes.Change.measure(blocks(new), blocks(old), changes.MARGIN)
            failed[name] += found.outcome != "agrees"
    return failed


def recorded_errors(law, models, rng):
    errors = law(rng, changes.FIRST_REPLICATIONS)
    while len(errors) < changes.LAST_REPLICATIONS:
        losses = errors**2
        precision = losses.std() / losses.mean() / math.sqrt(len(losses))
        if precision <= changes.wanted_precision(models):
            break
        errors = np.concatenate([errors, law(rng, len(errors))])
    return errors


def blocks(errors):
    return np.array([(e**2).reshape(changes.BLOCKS, -1).mean(axis=1) for e in errors])


def show(label, failed, runs):
    print(f"{label:<28}{runs:>7}" + "".join(f"{failed[name] / runs:>15.2%}" for name in CHANGES))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    print(f"{'share of runs that fail':<28}{'runs':>7}" + "".join(f"{c:>15}" for c in CHANGES))
    show("check, Gaussian, 1 model", end_to_end(runs), runs)
    for name, law in LAWS.items():
        for models in (1, 12):
            show(f"{name}, {models} model(s)", on_errors(law, models, 10 * runs), 10 * runs)
