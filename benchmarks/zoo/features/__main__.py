"""Print the verdicts on each case, as a table."""

import argparse
import time
from collections import Counter

from threadpoolctl import threadpool_limits

from benchmarks.zoo.features import CASES

OUTCOMES = ("agrees", "inconclusive", "refuted")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="cases whose name contains this")
    parser.add_argument("--verbose", action="store_true", help="print each unexpected verdict")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)

    print("| Case | Claim | Agrees | Inconclusive | Refuted | CPU s |\n" + "|---" * 6 + "|")
    for case in (case for case in CASES if arguments.only in case.name):
        counts, start = Counter(), time.process_time()
        for verdict in map(case.run, seeds):
            counts[verdict.outcome] += 1
            if arguments.verbose and verdict.outcome != ("agrees" if case.holds else "refuted"):
                print(verdict)
        seconds = (time.process_time() - start) / len(seeds)
        cells = [case.name, case.holds, *(counts[name] for name in OUTCOMES), f"{seconds:.1f}"]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


with threadpool_limits(1):
    main()
