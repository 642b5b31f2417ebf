"""F(h) for a design without a closed form: the integral of h·nu(h) over L, from L on.

The march outwards takes steps that double, from a width that suits the integrand's decay. A tail
as slow as 1/L^2 continues in log L, until it agrees with its asymptotic equivalent.
"""

import functools
import math
from collections.abc import Callable

import sympy as sp
from mpmath import mp

from ..errors import CannotDerive
from ..formulas.symbols import h
from .arithmetic import Number
from .logarithms import FULL_ACCURACY, WORKING_BITS, log_formula
from .precision import precision

# Two nested rules must agree to this share of the integral. The finer is then far closer.
TOLERANCE = 1e-16
RULE_SIZES = (4, 8, 16, 32)
# The first step spans at most this fall in the logarithm of the integrand.
FIRST_FALL = 4
SLOW_TAIL_FROM, LAST_LOG_L = 1000, 2**50
MAX_EVALUATIONS = 15_000


class Quadrature:
    """The logarithm of F. Nearby values share their work, so use one for one root."""

    def __init__(self, density: sp.Expr, equivalent: sp.Expr) -> None:
        self.integrand, self.equivalent = log_formula(h * density), log_formula(equivalent)
        self.known: dict[Number, Number] = {}
        self.evaluations = 0

    def precise(self, x: Number) -> Number:
        if x not in self.known:
            self.known[x] = self._mass(mp.mpf(x))
        return mp.log(self.known[x]) if self.known[x] >= 0 else math.nan

    def _value(self, x: Number, log_scale: Number = 0) -> Number:
        self.evaluations += 1
        if self.evaluations > MAX_EVALUATIONS:
            raise CannotDerive("nu is too irregular to integrate to 12 digits; give F instead")
        sign, logarithm = self.integrand.signed(x, FULL_ACCURACY)
        return sign * _exp(logarithm + log_scale)

    def _mass(self, start: Number) -> Number:
        width, first = max(abs(start) / 4, mp.mpf(1) / 2), self._value(start)
        while abs(self._value(start + width)) < abs(first) * math.exp(-FIRST_FALL):
            width /= 2
            if width < 2 ** (20 - WORKING_BITS):
                break
        behind = max((x for x in self.known if start - width < x < start), default=None)
        if behind is not None:
            mass = self.known[behind]
            rest = mass - _integrate(self._value, behind, start, mass)
            if rest > mass / 100:
                return rest
        ahead = min((x for x in self.known if x > start), default=math.inf)
        low, total = start, self.known.get(ahead, 0)
        while low < SLOW_TAIL_FROM or low < 2 * start or ahead < math.inf:
            high = min(low + width, ahead)
            step = _integrate(self._value, low, high, abs(total))
            total, low, width = total + step, high, 2 * width
            negligible = max(abs(step), self._tail(low)) <= TOLERANCE * abs(total)
            if high == ahead or negligible or mp.isnan(total):
                return total
        return self._slow_tail(mp.log(low), total)

    def _tail(self, x: Number) -> Number:
        """Return the asymptotic mass beyond x, or infinity where its formula does not reach."""
        logarithm = self.equivalent.precise(x)
        return mp.inf if mp.isnan(logarithm) else _exp(logarithm)

    def _slow_tail(self, low: Number, total: Number) -> Number:
        while low < LAST_LOG_L:
            high = 2 * low
            step = _integrate(lambda v: self._value(mp.exp(v), v), low, high, total)
            before, after = self._tail(mp.exp(low)), self._tail(mp.exp(high))
            total, low = total + step, high
            if abs(before - after - step) <= TOLERANCE * total * (1 - after / (before or 1)):
                return total + after
        raise CannotDerive("nu falls too slowly to integrate to 12 digits; give F instead")


def _exp(x: Number) -> Number:
    return mp.zero if x < -(2.0**100) else mp.exp(x)


def _integrate(f: Callable[[Number], Number], low: Number, high: Number, scale: Number) -> Number:
    """Integrate by nested Clenshaw–Curtis rules, halving where they disagree.

    The rules include both ends, so they cannot step over a steep rise or a jump near one.
    """
    total, pending = mp.zero, [(low, high)]
    while pending:
        a, b = pending.pop()
        values: list[Number] = []
        estimate = mp.inf
        for size in RULE_SIZES:
            nodes, weights = _rule(size)
            values = [
                values[j // 2] if values and j % 2 == 0 else f(a + (b - a) * node)
                for j, node in enumerate(nodes)
            ]
            previous, estimate = estimate, (b - a) * mp.fdot(weights, values)
            if not mp.isfinite(estimate):
                return mp.nan
            if abs(estimate - previous) <= TOLERANCE * max(scale, abs(total + estimate)):
                total += estimate
                break
        else:
            scale = max(scale, abs(estimate) / RULE_SIZES[-1])
            pending += [((a + b) / 2, b), (a, (a + b) / 2)]
    return total


@functools.cache
def _rule(size: int) -> tuple[list[Number], list[Number]]:
    """Return the Clenshaw–Curtis nodes and weights on [0, 1]."""
    with precision(WORKING_BITS):
        angles = [mp.mpf(j) / size for j in range(size + 1)]
        weights = []
        for j, angle in enumerate(angles):
            waves = (
                (1 if 2 * i == size else 2) * mp.cospi(2 * i * angle) / (4 * i * i - 1)
                for i in range(1, size // 2 + 1)
            )
            weights.append((1 - mp.fsum(waves)) / (size if 0 < j < size else 2 * size))
        return [(1 - mp.cospi(angle)) / 2 for angle in angles], weights
