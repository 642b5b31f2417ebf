"""Time rival implementations against each other on a machine that may be busy.

The rivals take turns, so that a slow spell hits them all. Each is charged CPU time on one
thread, and its fastest turn counts.
"""

import math
import time
from collections.abc import Callable, Mapping

from threadpoolctl import threadpool_limits

SHORTEST_TURN = 0.005  # Seconds. A quick call is repeated until the clock can resolve it.
HOPELESS = 3.0  # A rival this many times slower than the next best gets no further turns.


def cpu_seconds(
    rivals: Mapping[str, Callable[[], object]], *, turns: int = 5, budget: float = 1.0
) -> dict[str, float]:
    """Return the least CPU time that one call of each rival took.

    Ours comes first. It is called once beforehand, to compile or load its kernels. No round of
    turns starts after `budget` seconds, and peers far behind the fastest peer drop out early.
    """
    ours, *peers = rivals
    best = dict.fromkeys(rivals, math.inf)
    with threadpool_limits(1):
        rivals[ours]()
        deadline = time.process_time() + budget
        for turn in range(turns):
            for name in (ours, *peers):
                best[name] = min(best[name], _one_turn(rivals[name]))
            if time.process_time() > deadline:
                break
            if turn > 0:
                peers = [p for p in peers if best[p] <= HOPELESS * min(best[q] for q in peers)]
    return best


def against_fastest_peer(seconds: Mapping[str, float]) -> tuple[str, float]:
    """Return the fastest peer in a result of `cpu_seconds`, and its time divided by ours."""
    ours, *peers = seconds
    fastest = min(peers, key=seconds.__getitem__)
    return fastest, seconds[fastest] / seconds[ours]


def _one_turn(call: Callable[[], object]) -> float:
    calls, start = 0, time.process_time()
    while (elapsed := time.process_time() - start) < SHORTEST_TURN:
        for _ in range(calls + 1):
            call()
        calls += calls + 1
    return elapsed / calls
