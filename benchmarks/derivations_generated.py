"""Run the generated tests of `theory` many times, counting outcomes instead of stopping.

python -m benchmarks.derivations_generated [problems of each kind]
"""

import collections
import sys
import time

from hypothesis import HealthCheck, given, settings

from tests.theory.problems import bound_problems, pointwise_problems
from tests.theory.test_generated import confirm_balance, confirm_pointwise
from theory import CannotDerive

KINDS = {
    "pointwise_rate": (confirm_pointwise, pointwise_problems()),
    "balance": (confirm_balance, bound_problems()),
}


def tally(confirm, problems, count):
    outcomes = collections.Counter()

    @settings(
        max_examples=count, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(problems)
    def attempt(problem):
        try:
            confirm(problem)
            outcomes["confirmed"] += 1
        except Exception as error:
            outcomes["refused" if isinstance(error, CannotDerive) else "disagreed"] += 1
            print(f"  {problem}\n    {error!r:.200}", flush=True)

    attempt()
    return outcomes


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    disagreements = 0
    for name, (confirm, problems) in KINDS.items():
        start = time.process_time()
        outcomes = tally(confirm, problems, count)
        print(f"{name}: {dict(outcomes)} in {time.process_time() - start:.0f} s", flush=True)
        disagreements += outcomes["disagreed"]
    return disagreements > 0


if __name__ == "__main__":
    sys.exit(main())
