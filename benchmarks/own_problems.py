"""Textbook problems outside regression, each on many seeds, and what the engine adds to a loop.

python -m benchmarks.own_problems [SEEDS]
"""

import sys
import time
from collections import Counter
from functools import partial

import numpy as np
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import ratecheck as rc
from benchmarks.timing import cpu_seconds
from tests.ratecheck import problems as p

SCALES = st.builds(p.gaussian_entropy, sigma=st.floats(1, 5))
CHECKS = {
    "doubly robust effect": ("agrees", partial(rc.check_rate, p.aipw, p.ATE)),
    "its interval": ("agrees", partial(rc.check_coverage, p.aipw_interval, p.ATE)),
    "its confounded twin": ("refuted", partial(rc.check_rate, p.difference_in_means, p.ATE)),
    "gaussian_kde": ("agrees", partial(rc.check_rate, p.kde(-1 / 5), p.DENSITY)),
    "undersmoothed": ("refuted", partial(rc.check_rate, p.kde(-3 / 5), p.DENSITY)),
    "autoregression": ("agrees", partial(rc.check_rate, p.lag_one, p.SERIES)),
    "a slip that hides at σ = 1": (
        "refuted",
        partial(rc.check_rate, p.entropy_from_the_sd, SCALES, rate="n^(-1/2)"),
    ),
    "kNN classifier": (
        "agrees",
        partial(
            rc.check_rate,
            lambda n: KNeighborsClassifier(round(n ** (2 / 3))),
            p.CLASSES,
            max_n=4096,
        ),
    ),
    "lasso, p = 2n": ("agrees", partial(rc.check_rate, p.lasso, p.SPARSE, max_n=1024)),
}


def overhead():
    """Return the microseconds that a check adds to each replication of a hand-written loop."""
    design = dict.fromkeys((64, 256, 1024), 2000)
    problem, rng = rc.Problem(lambda n, rng: rng.normal(size=n), 0.0), np.random.default_rng(0)
    rivals = {
        "check": lambda: rc.check_rate(np.mean, problem, rate="n^(-1/2)", replications=design),
        "loop": lambda: [np.mean(problem.sample(n, rng)) for n in design for _ in range(2000)],
    }
    check, loop = cpu_seconds(rivals, turns=9).values()
    return (check - loop) / sum(design.values()) * 1e6


def main(seeds=10):
    print(f"The engine adds {overhead():.1f} µs to a replication.")
    for name, (expected, check) in CHECKS.items():
        start = time.process_time()
        counts = Counter(check(seed=seed).outcome for seed in range(seeds))
        seconds = (time.process_time() - start) / seeds
        print(f"{name:28} should be {expected:8}{seconds:6.1f} s  {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
