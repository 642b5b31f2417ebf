"""Textbook answers from `compare`, `check_limit` and `check_size`, on ten seeds.

python -m benchmarks.textbook
"""

from collections import Counter
from functools import partial

import numpy as np
from scipy import stats

import ratecheck as rc
from benchmarks.claims.limits import CENTRE, SOUND
from benchmarks.claims.sizes import groups, welch

SEEDS = range(10)
UNEQUAL = rc.Problem(groups(times=3, spread=3))

if __name__ == "__main__":
    centres = {"mean": np.mean, "median": np.median}
    ratios = [rc.compare(centres, CENTRE, n=1001, seed=seed).ratios()[1] for seed in SEEDS]
    efficiencies = [row["ratio"] ** -2 for row in ratios]
    hits = sum(row["low"] < (np.pi / 2) ** 0.5 < row["high"] for row in ratios)
    print(
        f"efficiency {min(efficiencies):.3f} to {max(efficiencies):.3f}; {hits} intervals hold 2/π"
    )

    checks = {
        name: partial(rc.check_limit, *SOUND[name][:2], law=SOUND[name][2])
        for name in ("mean", "median", "uniform maximum")
    }
    checks["Welch"] = partial(rc.check_size, welch, UNEQUAL, n=15)
    checks["Student"] = partial(rc.check_size, stats.ttest_ind, UNEQUAL, n=15)
    for name, check in checks.items():
        print(name, dict(Counter(check(seed=seed).outcome for seed in SEEDS)))
