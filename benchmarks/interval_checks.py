"""How often `check_coverage` is wrong, on synthetic intervals of known coverage.

Run with `python -m benchmarks.interval_checks [CHECKS]`. An interval here is the truth plus a
standard normal error, give or take the quantile that yields the wanted coverage. Everything else
is the real check, on samples of two rows.
"""

import sys
from collections import Counter
from statistics import NormalDist, fmean

import numpy as np

import ratecheck as rc

MODELS = [rc.Model("x", sigma=1 + index) for index in range(12)]
CASES = {
    **{f"{p:.0%} on all 12 models": [p] * 12 for p in (0.95, 0.94, 0.93, 0.92, 0.90, 0.82)},
    "90% on one model, 95% on 11": [0.95] * 11 + [0.90],
    "90% on a single model": [0.90],
}


def synthetic(coverages: list[float]):
    margins = [NormalDist().inv_cdf((1 + coverage) / 2) for coverage in coverages]

    def interval(X: np.ndarray, y: np.ndarray, sigma: float) -> tuple[float, float]:
        error = (y[0] - X[0, 0]) / sigma
        margin = margins[round(sigma) - 1]
        return 0.5 + error - margin, 0.5 + error + margin

    return interval


def main(checks: int = 200) -> None:
    print(
        f"{'true coverage':30}{'agrees':>8}{'inconclusive':>14}{'refuted':>9}{'replications':>14}"
    )
    for name, coverages in CASES.items():
        estimator, models = synthetic(coverages), MODELS[: len(coverages)]
        verdicts = [
            rc.check_coverage(estimator, "E[m]", models, n=2, seed=seed) for seed in range(checks)
        ]
        counts = Counter(verdict.outcome for verdict in verdicts)
        work = fmean(sum(each.replications for each in verdict.models) for verdict in verdicts)
        print(
            f"{name:30}{counts['agrees']:8}{counts['inconclusive']:14}{counts['refuted']:9}"
            f"{work:14.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
