"""The sample sizes at which theory's window is full enough for a check to start."""

from ratecheck.problems.regression.tuning import PointTuner, Tuner
from ratecheck.protocol import (
    FIRST_N,
    HEADROOM,
    LARGEST_N,
    STEP,
    USUAL_N,
    Limits,
    geometric_steps,
)

_FIRST_WINDOW, USUAL_WINDOW = 64, 2**14  # rows around x0, where only those are drawn
_LATEST_START = 4096  # n; a start that waits for a fuller window would cost too much
_LARGEST_EXACT_INT = 2**53  # beyond it n is a float, which numpy can take the logarithm of


def whole_samples(tuner: Tuner, limits: Limits, least_window: float) -> tuple[float, ...]:
    """Return values of n, from where theory's window holds about `least_window` rows."""
    first: float = FIRST_N
    if isinstance(tuner, PointTuner):
        first = max(first, min(tuner.n_for(tuner.windows[0]), _LATEST_START))
        least_window = _FIRST_WINDOW
    while least_window and first < _LATEST_START and tuner.window(first) < least_window - 1:
        first *= STEP
    return limits.sizes(first, lowest=FIRST_N / (4 if least_window else 8))


def windows(tuner: PointTuner, limits: Limits) -> tuple[float, ...] | None:
    """Return numbers of rows in the window, unless the limits on n leave too short a range."""
    max_n = min(limits.max_n or LARGEST_N, LARGEST_N)
    widest, narrowest = tuner.windows
    if tuner.n_for(max(widest, _FIRST_WINDOW / 4) * 2) > max_n:
        return None
    first, cap = max(_FIRST_WINDOW, widest), min(narrowest, tuner.window(max_n))
    lowest = max(_FIRST_WINDOW / 4, widest)
    if limits.min_n and limits.min_n > tuner.n_for(first):
        first = lowest = tuner.window(limits.min_n)
    if first > 2**18 or (cap < STEP**2 * first and max_n <= USUAL_N * HEADROOM):
        return None
    return geometric_steps(first, lowest, USUAL_WINDOW, cap, span=1.5)


def n_for_window(tuner: PointTuner, window: float, limits: Limits) -> int | float:
    n = min(float(f"{tuner.n_for(window):.3g}"), limits.max_n or LARGEST_N)
    return round(n) if n < _LARGEST_EXACT_INT else float(n)
