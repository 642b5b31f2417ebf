"""Constants of the nearest-neighbour graph.

Two points that both choose z as their nearest neighbour are at least 60 degrees apart as
seen from z. So the in-degree of z is at most the kissing number of the space.
"""

import itertools
import math
import numbers
from fractions import Fraction

import sympy as sp

# Upper bounds for d = 1 to 24, from Henry Cohn's table of kissing numbers.
# They are exact for d = 1, 2, 3, 4, 8 and 24.
_KISSING_BOUNDS = (
    *(2, 6, 12, 24, 44, 77, 134, 240, 363, 553, 868, 1355, 2064, 3174, 4853, 7320),
    *(10978, 16406, 24417, 36195, 53524, 80810, 122351, 196560),
)
# Past this dimension the exact arithmetic is slow, and either bound exceeds any sample size.
_LAST_LEVENSHTEIN_DIMENSION = 4096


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


def whole_number(name: str, value: int, least: int = 1) -> int:
    """Return `value` as an int, or raise an error that names it."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, got {value!r}")
    return int(value)
