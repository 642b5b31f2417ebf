"""What an estimator of a functional returns."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value with its uncertainty.

    Attributes
    ----------
    standard_error
        The sampling error alone.
    bias_allowance
        An estimate of the size of the bias that remains.
    interval
        A 95% interval. It reaches further on the side of that bias, and of a heavy tail.
    caveats
        Why the interval was widened or may be wrong. Empty if no reason was found.
    """

    value: float
    standard_error: float
    bias_allowance: float
    interval: tuple[float, float]
    caveats: tuple[str, ...]

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        low, high = self.interval
        width = high - low
        digits = 2 + max(0, math.ceil(math.log10(max(-low, high) / width))) if width > 0 else 6
        head = f"{self.value:.{digits}g}, 95% interval {low:.{digits}g} to {high:.{digits}g}"
        return "\n  ".join((head, *self.caveats))
