"""Sum over a range that slides to the right, without ever subtracting.

A difference of running sums would lose the small values that follow a huge one. So the range is
cut at a *pivot*. Left of it, `tails[i]` holds the sum from i up to the pivot. Right of it, values
are added to the *head* as they enter. Once the start passes the pivot, the end becomes the new
pivot. Each value is thus added twice, however long the range is.
"""

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, unsigned

Range = tuple[int, int, int, float]  # Its start, pivot, stop and head.


@inlined
def slide(values: Floats, tails: Floats, old: Range, start: int, stop: int) -> tuple[float, Range]:
    """Return the sum of values[start:stop], and the range to pass next time.

    Begin with all zeros. `tails` needs one place more than the values.
    """
    old_start, pivot, old_stop, head = old
    if old_start <= start < pivot and old_stop <= stop:
        for i in range(old_stop, stop):
            head += values[unsigned(i)]
    else:
        tails[unsigned(stop)] = tail = 0.0
        for i in range(stop - 1, start - 1, -1):
            tails[unsigned(i)] = tail = tail + values[unsigned(i)]
        pivot, head = stop, 0.0
    return tails[unsigned(start)] + head, (start, pivot, stop, head)
