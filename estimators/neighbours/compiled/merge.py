"""Rescale the rows of X and merge the equal ones, ready for the tree.

Squared distances overflow above 1e154 and underflow below 1e-154. Multiplying X by a power of two
changes no comparison, so the largest coordinate is moved to just below 2^490. Coordinates under
1e-285 times the largest count as 0; the squared distance between distinct rows is then positive.
"""

import math

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, lean_jit, unsigned
from estimators.neighbours.compiled.sites import Indices

TOP_EXPONENT = 490
NEGLIGIBLE = 2.0**-459  # Above this, neighbouring floats differ by a number whose square is normal.
SUSPECT = 1e150  # Beside a coordinate this large, a negligible one may be an ordinary number.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / golden ratio: the usual multiplier for hashing.
NO_ROW = 2**32 - 1


def safe_scale(*arrays: Floats) -> float:
    """Return the power of two that keeps squared distances in range."""
    largest = max([largest_magnitude(array.ravel()) for array in arrays])
    scale = math.ldexp(1.0, min(TOP_EXPONENT - math.frexp(largest)[1], 1023))
    if largest > SUSPECT:
        smallest = min(np.abs(array[array != 0]).min(initial=largest) for array in arrays)
        if smallest * scale < NEGLIGIBLE:
            raise ValueError(
                f"coordinates range in size from {smallest:g} to {largest:g}, too widely to "
                "compare distances; drop the rows where a huge number marks a missing value"
            )
    return scale


def merge_equal_rows(X: Floats, scale: float) -> tuple[Floats, Indices, Indices]:
    """Return the distinct scaled rows, the first row at each, and each row's next duplicate."""
    n = len(X)
    points, heads, following = np.empty(X.shape), np.empty(n, np.uint32), np.empty(n, np.uint32)
    table = np.zeros(1 << (3 * n).bit_length(), np.uint32)
    count = _merge(X, scale, table, points, heads, following)
    return points[:count], heads, following


@lean_jit
def largest_magnitude(values: Floats) -> float:
    """Return the largest absolute value."""
    largest = np.int64(0)
    for i in range(len(values)):  # Sizes compare as their bits do, and integers vectorise.
        bits = np.float64(abs(values[i])).view(np.int64)
        largest = bits if bits > largest else largest
    return np.int64(largest).view(np.float64)


@lean_jit
def _merge(
    X: Floats, scale: float, table: Indices, points: Floats, heads: Indices, following: Indices
) -> int:
    """Look each row up in a hash table of the points so far, which holds their numbers plus 1."""
    n = len(X)
    for i in range(n):  # Backwards, so that each chain of rows ascends.
        code = np.uint64(0)
        for axis in range(X.shape[1]):
            value = X[unsigned(n - 1 - i), axis] * scale
            points[i, axis] = value = value if abs(value) >= NEGLIGIBLE else 0.0
            code = (code ^ np.float64(value).view(np.uint64)) * GOLDEN
            code ^= code >> np.uint64(32)
        # `heads` holds each row's place in the table until the loop below has read it.
        heads[i] = unsigned((code * GOLDEN) >> np.uint64(32)) & (len(table) - 1)
    count = 0
    for i in range(n):
        row, place = unsigned(n - 1 - i), heads[i]
        while table[place] and not _equal(points, unsigned(table[place] - 1), i):
            place = unsigned((place + 1) & (len(table) - 1))
        if table[place]:
            point = table[place] - 1
            following[row], heads[point] = heads[point], row
        else:
            following[row], heads[unsigned(count)] = NO_ROW, row
            if count < i:
                for axis in range(X.shape[1]):
                    points[count, axis] = points[i, axis]
            count += 1
            table[place] = count
    return count


@inlined
def _equal(points: Floats, a: int, b: int) -> bool:
    for axis in range(points.shape[1]):  # noqa: SIM110
        if points[a, axis] != points[b, axis]:
            return False
    return True


@lean_jit
def list_rows(
    order: Indices, heads: Indices, following: Indices, rows: Integers, first: Indices
) -> None:
    """Group the rows by site, with the sites in the given order."""
    listed = 0
    for site in range(len(order)):
        first[site] = listed
        row = heads[order[site]]
        while row != NO_ROW:
            rows[unsigned(listed)] = row
            listed += 1
            row = following[row]
    first[len(order)] = listed
