"""Constants of the nearest-neighbour graph.

Two points that both choose z as their nearest neighbour are at least 60 degrees apart as
seen from z. So the in-degree of z is at most the kissing number of the space.
"""

import functools
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from types import ModuleType
from typing import Any

import mpmath as mp
import sympy as sp

from .errors import CannotDerive
from .formulas.arguments import whole_number

# Upper bounds for d = 1 to 24, from Henry Cohn's table of kissing numbers.
# They are exact for d = 1, 2, 3, 4, 8 and 24.
_KISSING_BOUNDS = (
    *(2, 6, 12, 24, 44, 77, 134, 240, 363, 553, 868, 1355, 2064, 3174, 4853, 7320),
    *(10978, 16406, 24417, 36195, 53524, 80810, 122351, 196560),
)
# Past this dimension the exact arithmetic is slow, and either bound exceeds any sample size.
_LAST_LEVENSHTEIN_DIMENSION = 4096
# Past this one q_d takes seconds, and is 1/2 to 60 digits.
MOST_EXACT_DIMENSIONS = 1000
# Past this one the angles concentrate too sharply for the quadrature of o_d.
MOST_DIMENSIONS = 50


def in_degree_bound(d: int, k: int = 1) -> int:
    """Return a bound on how many points can count one point among their k nearest.

    The points must be distinct.

    Parameters
    ----------
    d, k : int
        The dimension and the number of neighbours.

    Returns
    -------
    int
        k times a bound on the kissing number.

    Examples
    --------
    >>> in_degree_bound(d=2), in_degree_bound(d=3, k=5)
    (6, 60)
    """
    d, k = whole_number("d", d), whole_number("k", k)
    if d <= len(_KISSING_BOUNDS):
        return k * _KISSING_BOUNDS[d - 1]
    if d <= _LAST_LEVENSHTEIN_DIMENSION:
        return k * levenshtein_bound(d)
    return k * (3**d - 1)  # the touching balls fit in a ball of three times the radius


def levenshtein_bound(d: int) -> int:
    """Return Levenshtein's linear-programming bound on the kissing number, for d >= 2."""
    p = [Fraction(1), Fraction(1, 2)]  # Gegenbauer polynomials at cos 60°, scaled to 1 at 1
    for j in itertools.count(1):
        for i in range(len(p) - 1, j + 2):
            p.append(((2 * i + d - 2) * p[i] / 2 - i * p[i - 1]) / (i + d - 2))
        if p[j] <= p[j + 1]:
            share = Fraction(2 * j + d - 3, d - 1) - 2 * (p[j - 1] - p[j]) / p[j]
            return math.floor(math.comb(j + d - 3, j - 1) * share)
        if p[j] <= p[j + 2]:
            break
    share = Fraction(2 * j + d - 1, d - 1) - 3 * (p[j] - p[j + 1]) / (p[j] + p[j + 1])
    return math.floor(math.comb(j + d - 2, j) * share)


def mutual_neighbour_share(d: int) -> sp.Expr:
    """Return q_d, the limiting share of points that are their neighbour's nearest neighbour.

    It is the volume of a ball over that of the union of two, each through the other's centre.

    Parameters
    ----------
    d : int
        The dimension, up to 1,000.

    Returns
    -------
    sympy.Expr
        The share.

    Examples
    --------
    >>> mutual_neighbour_share(1), mutual_neighbour_share(3)
    (2/3, 16/27)
    """
    if whole_number("d", d) > MOST_EXACT_DIMENSIONS:
        raise CannotDerive(f"q_d is computed up to d = {MOST_EXACT_DIMENSIONS}, got d = {d}")
    return 1 / sp.expand(2 - 2 * _cap_share(int(d), sp.pi / 3, sp))


def shared_neighbour_count(d: int) -> sp.Float:
    """Return o_d, the limiting mean number of other points with the same nearest neighbour as one.

    It is E[D(D - 1)] for the in-degree D. Two points, at distances 1 and t ≤ 1 from z, both
    choose z if they are more than 1 apart and their balls through z are empty. Over all scales
    of a Poisson process that has weight 1/U², where U is the volume of the union of the balls.

    Parameters
    ----------
    d : int
        The dimension.

    Returns
    -------
    sympy.Float
        The mean number.

    Examples
    --------
    >>> [round(shared_neighbour_count(d), 3) for d in (1, 2, 3)]
    [0.500, 0.633, 0.709]
    """
    if whole_number("d", d) > MOST_DIMENSIONS:
        raise CannotDerive(f"o_d is computed up to d = {MOST_DIMENSIONS}, got d = {d}")
    return _integrate_shared_neighbours(int(d))


@functools.cache
def _integrate_shared_neighbours(d: int) -> sp.Float:
    def weight(t: float, angle: float) -> float:
        apart = math.sqrt(1 + t * t - 2 * t * math.cos(angle))
        cosines = (1 - t * math.cos(angle)) / apart, (t - math.cos(angle)) / apart
        caps = [_cap_share(d, math.acos(min(cosine, 1)), math) for cosine in cosines]
        return (1 - caps[0] + t**d * (1 - caps[1])) ** -2

    def over_angles(t: float) -> float:
        if d == 1:
            return weight(t, math.pi) / 2
        total = _integral(
            lambda angle: math.sin(angle) ** (d - 2) * weight(t, angle), math.acos(t / 2), math.pi
        )
        return total / sphere

    sphere = mp.fp.beta((d - 1) / 2, 0.5) if d > 1 else 2
    return sp.Float(2 * _integral(lambda t: d * t ** (d - 1) * over_angles(t), 0, 1), 8)


def _cap_share(d: int, angle: Any, library: ModuleType) -> Any:
    """Return the share of a ball in a cap of this half-angle; `library` is math or sympy.

    It is the integral of sin^d up to the angle over that up to π, by the reduction formula.
    """
    sine, cosine = library.sin(angle), library.cos(angle)
    part, whole = (1 - cosine, 1 - library.cos(library.pi)) if d % 2 else (angle, library.pi)
    for j in range(2 + d % 2, d + 1, 2):
        part = ((j - 1) * part - sine ** (j - 1) * cosine) / j
        whole = (j - 1) * whole / j
    return part / whole


def _integral(function: Callable[[float], float], start: float, stop: float) -> float:
    return float(mp.fp.quad(function, [start, stop], maxdegree=5))
