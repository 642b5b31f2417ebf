"""The smallest h with n·mass(h)·omega(h)^2 = sigma^2.

With logarithms the left side need not be monotone, and a second root lies near h = 1. So the
search starts from tiny h and moves up a grid. Floats rule out most of it; the rest is evaluated
precisely, and each peak is climbed, since two close roots can hide between grid points.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator

import sympy as sp
from mpmath import mp

from ..errors import CannotDerive
from ..formulas.symbols import h
from .arithmetic import Number
from .logarithms import FLOAT_ACCURACY, WORKING_BITS, log_formula
from .precision import precision
from .quadrature import Quadrature

# Values of L = log(1/h), from 2^44 down to -64. It holds 0 and 1, where logarithms change sign.
GRID = (
    *(4.0**i for i in range(22, 8, -1)),
    *(2 ** (i / 4) for i in range(64, 8, -1)),
    *(i / 16 for i in range(64, -64, -1)),
    *(-(2 ** (i / 4)) for i in range(8, 25)),
)
EDGE_STEPS = 80
# How far the logarithm may rise between two grid points above its values at them.
SLACK = 2
# The absolute accuracy in L, which is the relative accuracy in h.
ROOT_TOLERANCE, PEAK_TOLERANCE = 1e-20, 1e-14
# A peak this close to zero is a double root; a rise below the second is noise.
TOUCHING, FLAT = 1e-27, 1e-14

Function = Callable[[Number], Number]


class BandwidthEquation:
    """The equation for one design. `mass` is a closed form, or else `density` is integrated."""

    def __init__(
        self, omega: sp.Expr, sigma: sp.Expr, mass: sp.Expr, density: sp.Expr | None
    ) -> None:
        """Where `density` is given, `mass` is only asymptotically its integral."""
        self.signal, self.mass, self.density = log_formula(omega / sigma), mass, density
        self.omega = log_formula(omega)
        self._ceilings: list[tuple[float, float]] = []
        self._more_ceilings = self._scan()
        self.solve = functools.lru_cache(maxsize=256)(self._solve)

    def _solve(self, n: Number) -> tuple[Number, Number]:
        """Return the bandwidth, and omega at it."""
        with precision(WORKING_BITS):
            exact = self.density is None
            mass = log_formula(self.mass) if exact else Quadrature(self.density, self.mass)
            log_n = mp.log(n)

            @functools.cache
            def excess(x: Number) -> Number:
                return log_n + 2 * self.signal.precise(x) + mass.precise(x)

            root = self._first_root(excess, float(log_n))
            if root is None:
                raise CannotDerive(self._why_no_root(excess, n))
            return mp.exp(-root), mp.exp(self.omega.precise(root))

    def _first_root(self, excess: Function, log_n: float) -> Number | None:
        seen: list[float] = []
        for x, ceiling in self._grid():
            seen.append(x)
            if ceiling + log_n + SLACK < 0:
                continue
            before, here = excess(seen[-2:][0]), excess(x)
            if max(before, here) >= 0:
                for inner, outer in itertools.pairwise(reversed(seen)):
                    if excess(outer) < 0:
                        return _root(excess, mp.mpf(inner), mp.mpf(outer))
                raise CannotDerive("the bandwidth is below exp(-2^44), too small to compute")
            if mp.isnan(here):
                return None
            if len(seen) > 2 and before >= here and before > excess(seen[-3]) + FLAT:
                peak = _climb(excess, x, seen[-3], enough=0)
                if excess(peak) >= 0:
                    return _root(excess, peak, mp.mpf(seen[-3]))
                if excess(peak) > -TOUCHING:
                    return peak
        return None

    def _why_no_root(self, excess: Function, n: Number) -> str:
        grid = list(itertools.takewhile(lambda point: point[0] >= 0, self._grid()))
        if len(grid) < 3:
            return "omega and F are not both positive for any h that can be computed"
        top = max(range(2, len(grid)), key=lambda i: grid[i][1])
        peak = _climb(excess, grid[min(top + 1, len(grid) - 1)][0], grid[top - 2][0], math.inf)
        enough = mp.ceil(n * mp.exp(-excess(peak)))
        remedy = f"; at n = {_plain(enough)} it has one" if enough < mp.inf else ""
        return (
            f"n = {_plain(n)} is too small: the noise exceeds omega(h) at every h, "
            f"so the bandwidth equation has no root{remedy}"
        )

    def _grid(self) -> Iterator[tuple[float, float]]:
        """Yield what `_scan` does, computing each point once for all n."""
        for i in itertools.count():
            if i == len(self._ceilings):
                self._ceilings += itertools.islice(self._more_ceilings, 1)
            if i == len(self._ceilings):
                return
            yield self._ceilings[i]

    def _scan(self) -> Iterator[tuple[float, float]]:
        """Yield each L, and about the most that log(mass·signal^2) reaches since the last."""
        design = log_formula(self.mass if self.density is None else h * self.density)
        last, last_signal, last_design = GRID[0], -math.inf, -math.inf
        mass = log_formula(self.mass)(last)

        def values(x: float) -> tuple[float, float] | None:
            signal, (sign, size) = self.signal(x), design.signed(x, FLOAT_ACCURACY)
            vanishes = signal == -math.inf and last_signal > -math.inf
            is_valid = signal < math.inf and (sign >= 0 if self.density is None else sign >= -1)
            return (signal, float(size)) if is_valid and not vanishes else None

        for x in _up_to_edge(lambda x: values(x) is not None):
            signal, size = values(x)  # type: ignore[misc]
            highest = max(size, last_design)
            if self.density is None:
                mass = highest
            elif x < last and highest > -math.inf:
                step = highest + math.log(last - x)
                mass = max(mass, step) + math.log1p(math.exp(-abs(mass - step)))
            yield x, 2 * max(signal, last_signal) + mass
            last, last_signal, last_design = x, signal, size


def _plain(number: Number) -> str:
    return mp.nstr(number, 12).removesuffix(".0")


def _up_to_edge(is_valid: Callable[[float], bool]) -> Iterator[float]:
    """Yield the grid until a point is invalid, and then points that close in on the edge."""
    good = math.nan
    for bad in GRID:
        if not is_valid(bad):
            break
        yield (good := bad)
    else:
        return
    for _ in range(0 if math.isnan(good) else EDGE_STEPS):
        middle = (good + bad) / 2
        if middle in (good, bad):
            return
        if is_valid(middle):
            yield (good := middle)
        else:
            bad = middle


def _root(f: Function, above: Number, below: Number) -> Number:
    """Find the zero between a point where f >= 0 and one where f < 0.

    It takes secant steps, and bisects whenever they leave the bracket or fail to shrink.
    """
    older, newer, steps = above, below, [mp.inf, mp.inf]
    while abs(above - below) > ROOT_TOLERANCE:
        rise = f(newer) - f(older)
        step = f(newer) * (older - newer) / rise if rise and mp.isfinite(rise) else mp.inf
        if abs(step) < ROOT_TOLERANCE and abs(older - newer) < 1e-6 and abs(f(newer)) < 1e-12:
            return newer + step
        x = newer + step
        if not (min(above, below) < x < max(above, below) and abs(step) < steps[-2] / 2):
            x = (above + below) / 2
        if f(x) == 0:
            return x
        above, below = (x, below) if f(x) > 0 else (above, x)
        steps.append(abs(x - newer))
        older, newer = newer, x
    return above


def _climb(f: Function, low: Number, high: Number, enough: float) -> Number:
    """Return the peak between two points by golden section, or the first point above `enough`."""
    shrink = (mp.sqrt(5) - 1) / 2
    left, right = high - shrink * (high - low), low + shrink * (high - low)
    while high - low > PEAK_TOLERANCE and f(left) < enough and f(right) < enough:
        if f(left) > f(right):
            high, right, left = right, left, right - shrink * (right - low)
        else:
            low, left, right = left, right, left + shrink * (high - left)
    return left if f(left) > f(right) else right
