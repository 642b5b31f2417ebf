"""How often `check_limit` and `check_size` are wrong, on the cases in benchmarks/claims.

python -m benchmarks.claim_checks limits|sizes [SEED ...]
"""

import sys
import time
from collections import Counter
from statistics import median

import ratecheck as rc
from benchmarks.claims import limits, sizes


def limit(estimator, problem, law, seed):
    arguments = problem if isinstance(problem, tuple) else (problem,)
    return rc.check_limit(estimator, *arguments, law=law, seed=seed)


def size(test, sample, n, seed):
    return rc.check_size(test, rc.Problem(sample), n=n, seed=seed)


def main(kind: str, seeds: list[int]) -> None:
    cases, check = {"limits": (limits, limit), "sizes": (sizes, size)}[kind]
    for label, group in {"sound": cases.SOUND, "broken": cases.BROKEN}.items():
        counts, costs = Counter(), []
        for name, case in group.items():
            for seed in seeds:
                start = time.process_time()
                verdict = check(*case, seed)
                costs.append(time.process_time() - start)
                counts[verdict.outcome] += 1
                print(
                    f"{name:34}{verdict.outcome:13}{costs[-1]:5.1f} s  {verdict.summary}",
                    flush=True,
                )
        print(f"{label}: {dict(counts)}; median {median(costs):.1f} s, most {max(costs):.1f} s\n")


if __name__ == "__main__":
    main(sys.argv[1], [int(seed) for seed in sys.argv[2:]] or [0])
