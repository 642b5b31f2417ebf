"""Constants of the nearest-neighbour graph.

Two points that both choose z as their nearest neighbour are at least 60 degrees apart as
seen from z. So the in-degree of z is at most the kissing number of the space.
"""

import functools
import itertools
import math
from collections.abc import Callable
from fractions import Fraction

import mpmath as mp
import sympy as sp

from theory.errors import CannotDerive
from theory.formulas.arguments import whole_number

# Upper bounds for d = 1 to 24, from Henry Cohn's table of kissing numbers.
# They are exact for d = 1, 2, 3, 4, 8 and 24.
_KISSING_BOUNDS = (
    *(2, 6, 12, 24, 44, 77, 134, 240, 363, 553, 868, 1355, 2064, 3174, 4853, 7320),
    *(10978, 16406, 24417, 36195, 53524, 80810, 122351, 196560),
)
# Past this dimension the exact arithmetic is slow, and either bound exceeds any sample size.
_LAST_LEVENSHTEIN_DIMENSION = 4096
MOST_DIMENSIONS = 50  # Beyond this the angles concentrate too sharply for the quadrature.


def in_degree_bound(d: int, k: int = 1) -> int:
    """Return a bound on how many points can count one point among their k nearest.

    The points must be distinct.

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

    Examples
    --------
    >>> mutual_neighbour_share(1), mutual_neighbour_share(3)
    (2/3, 16/27)
    """
    d = whole_number("d", d)
    # The integrals of sin^j from 0 to 60° and to 90°, by the reduction formula.
    cap, half = (sp.S.Half, sp.S.One) if d % 2 else (sp.pi / 3, sp.pi / 2)
    for j in range(2 + d % 2, d + 1, 2):
        cap = (j - 1) * cap / j - (sp.sqrt(3) / 2) ** (j - 1) / (2 * j)
        half = (j - 1) * half / j
    return 1 / sp.expand(2 - cap / half)


@functools.cache
def shared_neighbour_count(d: int) -> sp.Float:
    """Return o_d, the limiting mean number of other points with the same nearest neighbour as one.

    It is E[D(D - 1)] for the in-degree D. Two points, at distances 1 and t ≤ 1 from z, both
    choose z if they are more than 1 apart and their balls through z are empty. Over all scales
    of a Poisson process that has weight 1/U², where U is the volume of the union of the balls.

    Examples
    --------
    >>> [round(shared_neighbour_count(d), 3) for d in (1, 2, 3)]
    [0.500, 0.633, 0.709]
    """
    if whole_number("d", d) > MOST_DIMENSIONS:
        raise CannotDerive(f"o_d is computed up to d = {MOST_DIMENSIONS}, got d = {d}")

    def weight(t: float, angle: float) -> float:
        apart = math.sqrt(1 + t * t - 2 * t * math.cos(angle))
        cosines = (1 - t * math.cos(angle)) / apart, (t - math.cos(angle)) / apart
        caps = [_sine_share(d, math.acos(min(cosine, 1))) for cosine in cosines]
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


def _sine_share(power: int, angle: float) -> float:
    """Return the share of ∫sin^power over (0, π) that lies below the angle: a cap of a ball."""
    part, whole = (1 - math.cos(angle), 2.0) if power % 2 else (angle, math.pi)
    for j in range(2 + power % 2, power + 1, 2):
        part = ((j - 1) * part - math.sin(angle) ** (j - 1) * math.cos(angle)) / j
        whole *= (j - 1) / j
    return part / whole


def _integral(function: Callable[[float], float], start: float, stop: float) -> float:
    return float(mp.fp.quad(function, [start, stop], maxdegree=5))
