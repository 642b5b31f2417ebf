"""Neighbours in two or more dimensions."""

from collections.abc import Iterator

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import lean_jit, signed
from estimators.neighbours.compiled import merge
from estimators.neighbours.compiled.group import Queries
from estimators.neighbours.compiled.screen import WIDTH
from estimators.neighbours.compiled.sites import Batch, Indices, sum_by_site, weight
from estimators.neighbours.compiled.tree import build, fill_coarse
from estimators.neighbours.compiled.walk import find_homes, search


class Space:
    """The `Sites` of X, in the order of a kd-tree. Name any new points to be searched from."""

    def __init__(self, X: Floats, *new_points: Floats) -> None:
        self.scale = merge.safe_scale(X, *new_points)
        points, heads, following = merge.merge_equal_rows(X, self.scale)
        self.tree, order = build(points)
        self.rows, self.first = np.empty(len(X), np.int64), np.empty(len(points) + 1, np.uint32)
        merge.list_rows(order, heads, following, self.rows, self.first)
        self._own = Queries(self.tree.points, self.tree.coarse, self.tree.homes, own=True)

    def neighbourhoods(self, k: int) -> Iterator[Batch]:
        for batch in search(self.tree, self.first, self._own, k):
            if k > 1:
                _sort_by_distance(*batch[1:])
            yield batch

    def neighbour_sums(self, y: Floats, k: int, points: Floats | None = None) -> Floats:
        if points is None:
            return self._sums(y, k, self._own)
        points, homes = points * self.scale, np.empty(len(points), np.uint32)
        find_homes(self.tree.boxes, self.tree.slots, points, homes)
        order = homes.argsort()
        points, coarse = points[order], np.empty((points.shape[1], len(points) + WIDTH), np.float32)
        fill_coarse(points, self.tree.points, coarse)
        sums = np.empty(len(points))
        sums[order] = self._sums(y, k, Queries(points, coarse, homes[order], own=False))
        return sums

    def _sums(self, y: Floats, k: int, queries: Queries) -> Floats:
        site_sums = sum_by_site(self.first, y)
        sums = np.empty(len(queries.points))
        for batch in search(self.tree, self.first, queries, k):
            _sum_neighbourhoods(*batch, self.first, site_sums, k, queries.own, sums)
        return sums


def sum_around(X: Floats, y: Floats, point: Floats, k: int) -> float:
    """Return the tie-averaged sum of y over the k rows nearest to one point, without a tree."""
    distances = np.empty(len(X))
    _measure_from(X, point, merge.safe_scale(X, point), distances)
    radius = np.partition(distances, k - 1)[k - 1]
    inner, tied = y[distances < radius], y[distances == radius]
    return inner.sum() + tied.sum() * (k - len(inner)) / len(tied)


@lean_jit
def _measure_from(X: Floats, point: Floats, scale: float, distances: Floats) -> None:
    for row in range(len(X)):
        distance = 0.0
        for axis in range(len(point)):
            offset = X[row, axis] * scale - point[axis] * scale
            distance += offset * offset
        distances[row] = distance


@lean_jit
def _sort_by_distance(offsets: Indices, members: Indices, distances: Floats) -> None:
    """Sort each neighbourhood in place, by Shell's method."""
    for i in range(len(offsets) - 1):
        start, stop = signed(offsets[i]), signed(offsets[i + 1])
        stride = stop - start
        while stride > 1:
            stride = (stride // 3) | 1 if stride > 16 else 1
            for entry in range(start + stride, stop):
                member, distance = members[entry], distances[entry]
                place = entry
                while place - stride >= start and distances[place - stride] > distance:
                    members[place] = members[place - stride]
                    distances[place] = distances[place - stride]
                    place -= stride
                members[place], distances[place] = member, distance


@lean_jit
def _sum_neighbourhoods(
    begin: int,
    offsets: Indices,
    members: Indices,
    distances: Floats,
    first: Indices,
    site_sums: Floats,
    k: int,
    own: bool,
    sums: Floats,
) -> None:
    """Sum y over the inner shells, and give the places that remain to the last shell's mean."""
    for i in range(len(offsets) - 1):
        places = k + 1 - weight(first, begin + i) if own else k
        radius, whole, rows = 0.0, 0.0, 0
        for entry in range(offsets[i], offsets[i + 1]):
            whole += site_sums[members[entry]]
            rows += weight(first, members[entry])
        if rows > places > 0:
            for entry in range(offsets[i], offsets[i + 1]):
                radius = distances[entry] if distances[entry] > radius else radius
            inner, tied, tied_rows = 0.0, 0.0, 0
            for entry in range(offsets[i], offsets[i + 1]):
                if distances[entry] < radius:
                    inner += site_sums[members[entry]]
                else:
                    tied += site_sums[members[entry]]
                    tied_rows += weight(first, members[entry])
            whole = inner + tied * (places - rows + tied_rows) / tied_rows
        sums[begin + i] = whole
