"""The sample sizes that a check may climb.

Rungs are a factor of 4 apart on the ladder's scale. That scale is n, except where only the rows
near x0 are drawn: there it is the number of points in the window, and n may reach 1e300.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ratecheck.modelling.targets import Target
from ratecheck.simulation.sizes import PointScaling, Scaling, Size
from ratecheck.validation import whole_number

STEP = 4
FIRST_HEIGHT = 2  # a check starts on the three lowest rungs
LARGEST_N = 1e300
_LARGEST_EXACT_INT = 2**53  # beyond it n is a float, which numpy can take the logarithm of
_FIRST_N, _FIRST_WINDOW = 256, 64  # lower rungs are cheaper, but further from the limit
_DECISIVE_N, _DECISIVE_WINDOW = 2**16, 2**14  # below these, an error may still be settling
_HEADROOM = 16  # how far above the decisive rung an unsettled check may climb
_LATEST_START = 4096  # n; a start that waits for a fuller window would cost too much
_CONFIRMATION_SHIFT = 3  # not a multiple of STEP, so that bins and rounding fall differently


@dataclass(frozen=True)
class Limits:
    """The user's bounds on n."""

    min_n: int | None = None
    max_n: int | None = None

    @staticmethod
    def read(min_n: float | None, max_n: float | None) -> "Limits":
        least = None if min_n is None else whole_number("min_n", min_n, least=8, most=LARGEST_N)
        most = None if max_n is None else whole_number("max_n", max_n, least=64)
        if least and most and most < STEP * least:
            raise ValueError(
                f"a slope needs max_n to be at least {STEP} times min_n, got {most} and {least}"
            )
        return Limits(least, most)


@dataclass(frozen=True, eq=False)
class Ladder:
    """`scales` are the rungs; a claim can be refuted from the rung `decisive` upwards."""

    scaling: Scaling
    scales: tuple[float, ...]
    decisive: int
    max_n: float
    is_local: bool = False
    _sizes: dict[float, Size] = field(default_factory=dict)

    def size(self, height: int) -> Size:
        scale = self.scales[height]
        if scale not in self._sizes:
            n = scale
            if self.is_local and isinstance(self.scaling, PointScaling):
                n = min(float(f"{self.scaling.n_for(scale):.3g}"), self.max_n)
            self._sizes[scale] = self.scaling.at(round(n) if n < _LARGEST_EXACT_INT else float(n))
        return self._sizes[scale]

    def to_confirm(self, height: int) -> tuple["Ladder", int]:
        """Return a ladder of other sizes, and its rung next above `height` or else its top.

        Where the cap leaves no room for one, it is the same ladder.
        """
        if self.decisive + 1 == len(self.scales):
            return self, height
        scales = tuple(scale * _CONFIRMATION_SHIFT for scale in self.scales[:-1])
        return replace(self, scales=scales), min(height, len(scales) - 1)


def full_ladder(scaling: Scaling, limits: Limits, target: Target) -> Ladder:
    """Return a ladder on n, which for a curve or a point starts where a window is well filled."""
    first: float = _FIRST_N
    if isinstance(scaling, PointScaling):
        first = max(first, min(scaling.n_for(scaling.windows[0]), _LATEST_START))
    # In d > 1 the window is k, which fills a corner; a whole ball around x0 holds far more.
    is_ball = not (target.is_curve or isinstance(scaling, PointScaling))
    window = _FIRST_WINDOW / STEP if is_ball else _FIRST_WINDOW
    while not target.is_global and first < _LATEST_START and scaling.window(first) < window - 1:
        first *= STEP
    lowest = limits.min_n or first / (8 if target.is_global else 4)
    first = limits.min_n or first
    scales, decisive = _rungs(first, lowest, _DECISIVE_N, limits.max_n or math.inf)
    if scales[-1] > 2**26:
        raise ValueError(f"full samples of n = {scales[-1]:g} do not fit in memory; lower min_n")
    return Ladder(scaling, scales, decisive, limits.max_n or LARGEST_N)


def local_ladder(scaling: PointScaling, limits: Limits) -> Ladder | None:
    """Return a ladder on the window's size, unless the limits on n leave it too short."""
    max_n = min(limits.max_n or LARGEST_N, LARGEST_N)
    widest, narrowest = scaling.windows
    if scaling.n_for(max(widest, _FIRST_WINDOW / 4) * 2) > max_n:
        return None
    first, cap = max(_FIRST_WINDOW, widest), min(narrowest, scaling.window(max_n))
    lowest = max(_FIRST_WINDOW / 4, widest)
    if limits.min_n and limits.min_n > scaling.n_for(first):
        first = lowest = scaling.window(limits.min_n)
    if first > 2**18 or (cap < STEP**2 * first and max_n <= _DECISIVE_N * _HEADROOM):
        return None
    scales, decisive = _rungs(first, lowest, _DECISIVE_WINDOW, cap, span=1.5)
    return Ladder(scaling, scales, decisive, max_n, is_local=True)


def _rungs(
    first: float, lowest: float, decisive: float, cap: float, span: float = STEP
) -> tuple[tuple[float, ...], int]:
    """Return at least three rungs from about `first`, and the index of the decisive one.

    A cap within reach is the top rung. The first rung goes below `lowest` only to keep `span`.
    """
    decisive = max(decisive, first * STEP**FIRST_HEIGHT)
    top = first * STEP ** math.ceil(math.log(decisive * _HEADROOM / first, STEP) - 0.5)
    top = min(top, cap)
    steps = max(FIRST_HEIGHT, round(math.log(top / first, STEP)))
    bottom = max(top / STEP**steps, min(lowest, top / span))
    scales = tuple(np.geomspace(bottom, top, steps + 1).round(6).tolist())
    return scales, max(FIRST_HEIGHT, min(steps, int(np.searchsorted(scales, decisive / 2))))
