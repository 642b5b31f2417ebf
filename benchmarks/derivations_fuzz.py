"""Feed random formulas to `theory`, and list any that hang or raise other than a ValueError.

    python -m benchmarks.derivations_fuzz [formulas of each kind]

It needs a Unix, for the limits on time and memory.
"""

import collections
import resource
import signal
import sys
import time
import traceback

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import theory
from tests.theory.fuzzing import formulas, token_soup

CPU_SECONDS = 10
MEMORY_BYTES = 2 * 2**30


def design(text):
    found = theory.pointwise_rate("h", nu=text)
    return found.explain(), found.bandwidth_at(10**6)


def modulus(text):
    found = theory.pointwise_rate(f"h*{text}", nu=1)
    return found.explain(latex=True), found.bandwidth_at(10**6)


SUBJECTS = {
    "parse, any text": (theory.parse, st.text() | token_soup()),
    "parse, formulas": (theory.parse, formulas(["h", "m"], max_leaves=30)),
    "functional_rate": (lambda g: theory.functional_rate(g, d=2).explain(), formulas(["m"], 6)),
    "pointwise_rate, nu": (design, formulas(["h"], 6)),
    "pointwise_rate, omega": (modulus, formulas(["h", "h", "s"], 6)),
    "balance": (
        lambda term: theory.balance(f"h + 1/(n*h) + {term}", over="h").explain(),
        formulas(["h", "n", "s"], 6),
    ),
}


class OutOfTime(BaseException):
    """Not an Exception, so that no library swallows it."""


def interrupt(*_):
    raise OutOfTime


def fuzz(name, function, texts, count):
    outcomes, times = collections.Counter(), []

    @settings(
        max_examples=count, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(texts)
    def attempt(text):
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            function(text)
            outcomes["answered"] += 1
        except (theory.FormulaError, theory.CannotDerive):
            outcomes["refused"] += 1
        except (Exception, OutOfTime) as error:
            outcomes["failed"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "theory" in frame.filename][-1]
            print(f"  {text!r}: {error!r:.100} in {place.name}, line {place.lineno}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        times.append(time.process_time() - start)

    attempt()
    print(f"{name}: {dict(outcomes)}, slowest {max(times):.2f} s", flush=True)
    return outcomes["failed"]


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, interrupt)
    return sum(fuzz(name, *subject, count) for name, subject in SUBJECTS.items()) > 0


if __name__ == "__main__":
    sys.exit(main())
