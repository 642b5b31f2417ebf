"""mpmath has one precision for the whole process. Set it here, and nowhere else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mpmath import mp

_TURN = threading.RLock()


@contextmanager
def precision(bits: int = 53) -> Iterator[None]:
    """Work with this many bits, whatever the user has set. Threads take turns."""
    with _TURN, mp.workprec(bits):
        yield
