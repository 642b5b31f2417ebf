"""CPU time of `compare` beside a bare loop that draws each sample once and calls each estimator.

python -m benchmarks.comparisons
"""

import time

import numpy as np

import ratecheck as rc

REPLICATIONS, REPEATS = 4000, 5
CASES = {"mean, median": {"mean": np.mean, "median": np.median}, "mean alone": {"mean": np.mean}}


def sample(n, rng):
    return rng.normal(size=n)


def bare(estimators, n):
    rng = np.random.default_rng(0)
    samples = (sample(n, rng) for _ in range(REPLICATIONS))
    errors = np.array([[estimator(x) for estimator in estimators.values()] for x in samples])
    return errors.mean(axis=0), errors.std(axis=0), np.sqrt(np.mean(errors**2, axis=0))


def ours(estimators, n):
    return rc.compare(estimators, rc.Problem(sample, 0), n=n, replications=REPLICATIONS).records()


def seconds(study, *arguments):
    start = time.process_time()
    study(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    for name, estimators in CASES.items():
        for n in (100, 1000, 4000):
            times = [[seconds(f, estimators, n) for f in (bare, ours)] for _ in range(REPEATS)]
            loop, compare = 1e6 * np.min(times, axis=0) / REPLICATIONS
            print(f"{name:13} n = {n:<6} {loop:6.1f} µs {compare:6.1f} µs  {compare / loop:.2f}")
