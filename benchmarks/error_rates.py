"""How often a whole check is wrong, on cases whose right verdict is known.

    python -m benchmarks.error_rates --part "held out" --seeds 3 [--only TEXT] [--seconds 2]

`--only` picks cases by a pattern in "setting sound|broken name". The part "audit" holds checks that
once got a wrong verdict.
"""

import argparse
import re
import time
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from importlib import import_module

import numpy as np

from benchmarks.zoo.cases import Check

PARTS = {
    "tuning": ["tuning", "tuning.users", "tuning.literature", "features"],
    "held out": ["held_out"],
    "audit": ["tuning.users.audit"],
}
OUTCOMES = ("agrees", "inconclusive", "refuted")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, default="tuning")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    parser.add_argument("--seconds", type=float, help="a budget for each check")
    parser.add_argument("--verbose", action="store_true", help="print each wrong verdict")
    arguments = parser.parse_args()

    counts, seconds = defaultdict(Counter), defaultdict(list)
    modules = [import_module(f"benchmarks.zoo.{name}") for name in PARTS[arguments.part]]
    for case in (case for module in modules for case in module.CASES):
        row = f"{case.setting} {'sound' if case.holds else 'broken'}"
        if not re.search(arguments.only, f"{row} {case.name}"):
            continue
        if arguments.seconds and isinstance(case, Check):
            case = replace(case, options=case.options | {"seconds": arguments.seconds})
        own = Counter()
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            start = time.process_time()
            verdict = case.run(seed)
            seconds[row].append(time.process_time() - start)
            own[verdict.outcome] += 1
            if arguments.verbose and verdict.outcome == ("refuted" if case.holds else "agrees"):
                print(verdict)
        counts[row] += own
        print(f"{row:17}{case.name:64}{seconds[row][-1]:5.1f} s  {dict(own)}", flush=True)

    print("\n| Setting | Checks | Agrees | Inconclusive | Refuted | Median CPU time | 90% within |")
    print("|---" * 7 + "|")
    for row, count in sorted(counts.items()):
        times = [f"{time:.1f} s" for time in np.quantile(seconds[row], [0.5, 0.9])]
        cells = [row, count.total(), *(count[outcome] for outcome in OUTCOMES), *times]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main()
