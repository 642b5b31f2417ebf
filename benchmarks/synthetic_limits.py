"""What `check_limit` makes of normal errors with a known defect, at and around its limits.

Run with `python -m benchmarks.synthetic_limits [CHECKS]`. Each error is drawn directly, so a
replication costs the same at any n. Everything else is the real check.
"""

import math
import sys
from collections import Counter

from scipy import stats

import ratecheck as rc

# The centre and the scale of error / rate at each n. The claim is 0 and 1.
CASES = {
    "none": lambda n: (0, 1),
    "scale 1.05": lambda n: (0, 1.05),
    "scale 1.10": lambda n: (0, 1.1),
    "scale 1.15": lambda n: (0, 1.15),
    "scale 0.85": lambda n: (0, 0.85),
    "centre 0.25": lambda n: (0.25, 1),
    "centre 0.25 - 16/√n": lambda n: (0.25 - 16 / n**0.5, 1),
    "centre 0.02·n^(1/4)": lambda n: (0.02 * n**0.25, 1),
    "centre 2/n^(1/8), sound": lambda n: (2 * n**-0.125, 1),
    "centre 4/log(n), sound": lambda n: (4 / math.log(n), 1),
    "scale 1 + 2/log(n), sound": lambda n: (0, 1 + 2 / math.log(n)),
    "centre 60/√n - 900/n, sound": lambda n: (60 / n**0.5 - 900 / n, 1),
}


def problem(defect):
    return rc.Problem(lambda n, rng: rng.normal(*defect(n)) / n**0.5, truth=0.0, rate="n^(-1/2)")


def main(checks: int = 50) -> None:
    print(f"{'defect':30}{'agrees':>8}{'inconclusive':>14}{'refuted':>9}")
    for name, defect in CASES.items():
        counts = Counter(
            rc.check_limit(
                lambda error: error, problem(defect), law=stats.norm(), seed=seed
            ).outcome
            for seed in range(checks)
        )
        row = f"{counts['agrees']:8}{counts['inconclusive']:14}{counts['refuted']:9}"
        print(f"{name:30}{row}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
