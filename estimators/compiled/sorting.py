"""A stable sort that also gives the order.

numpy sorts values several times faster than it finds their order. So each row's number is
written over the last bits of its value, and the rare pairs that this swaps are put right.
"""

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import lean_jit, unsigned


def stable_sort(x: Floats) -> tuple[Integers, Floats]:
    """Return the stable order of x, and x in that order."""
    row_bits = (1 << len(x).bit_length()) - 1
    keys, ordered = np.empty(len(x), np.int64), np.empty(len(x))
    _label(x, row_bits, keys)
    keys.view(np.float64).sort()
    if _unlabel(x, row_bits, keys, ordered):
        return keys, ordered
    repair = ordered.argsort(kind="stable")
    keys = keys.take(repair)
    return keys, ordered.take(repair)


@lean_jit
def _label(x: Floats, row_bits: int, keys: Integers) -> None:
    for row in range(len(x)):
        # Measuring from x[0] saves the bits that an offset would use up. Halves cannot overflow.
        # The last term keeps keys from being subnormal, which some processors may read as 0.
        bits = np.float64(x[row] / 2 - x[0] / 2 + 1e-300).view(np.int64)
        keys[row] = (bits | row_bits) - row if bits < 0 else (bits & ~row_bits) + row


@lean_jit
def _unlabel(x: Floats, row_bits: int, keys: Integers, ordered: Floats) -> bool:
    """Reduce the keys to their rows, look up x, and return whether it came out sorted."""
    previous, ascending = -np.inf, True
    for i in range(len(x)):
        row = (keys[i] ^ (keys[i] >> 63)) & row_bits
        value = x[unsigned(row)]
        keys[i], ordered[i] = row, value
        ascending &= previous <= value
        previous = value
    return ascending
