"""Neighbours in two or more dimensions."""

from collections.abc import Iterator

import numpy as np

from estimators._compile import lean_kernel
from estimators._inputs import Floats
from estimators._neighbours import merge, search, tree
from estimators._neighbours.sites import BATCH_ENTRIES, Batch, Indices, weight
from estimators._neighbours.tree import CHILD, NONE, START, STOP


class Space:
    """The `Sites` of X, in the order of a kd-tree. New points to be searched from go in `also`."""

    def __init__(self, X: Floats, also: Floats | None = None) -> None:
        n, d = X.shape
        self.scale = merge.safe_scale(X if also is None else np.concatenate((X, also)))
        points, heads, following = merge.merge_equal_rows(X, self.scale)
        count = len(points)
        order = np.empty(count, np.uint32)
        slots = np.empty((tree.FAN * tree.most_nodes(count), 4), np.uint32)
        nodes = tree.divide(points, order, slots)
        self.slots = slots[: tree.FAN * nodes].copy()
        self.columns = np.empty((d, count + tree.LEAF))
        self.boxes = np.empty((nodes, d, 2, tree.FAN))
        tree.measure(points, order, self.slots, self.columns, self.boxes)
        self.rows, self.first = np.empty(n, np.int64), np.empty(count + 1, np.uint32)
        merge.list_rows(order, heads, following, self.rows, self.first)

    def neighbourhoods(self, k: int) -> Iterator[Batch]:
        for batch in self._search(k):
            if k > 1:
                _sort_by_distance(*batch[1:])
            yield batch

    def neighbour_sums(self, y: Floats, k: int, points: Floats | None = None) -> Floats:
        own = points is None
        site_sums = y if len(y) == len(self.first) - 1 else np.add.reduceat(y, self.first[:-1])
        sums = np.empty(len(site_sums if points is None else points))
        for batch in self._search(k, points):
            _sum_neighbourhoods(*batch, self.first, site_sums, k, own, sums)
        return sums

    def _search(self, k: int, points: Floats | None = None) -> Iterator[Batch]:
        count = len(self.first) - 1
        if points is None:
            queries, homes = self.columns, np.empty(count, np.uint32)
            _own_leaves(self.slots, homes)
        else:
            queries = np.multiply(points.T, self.scale, order="C")
            homes = np.empty(len(points), np.uint32)
            search.find_homes(self.boxes, self.slots, queries, homes)
        room = BATCH_ENTRIES + count + tree.LEAF
        offsets = np.empty(min(len(homes), BATCH_ENTRIES) + 1, np.uint32)
        members, distances = np.empty(room, np.uint32), np.empty(room)
        weights, stack, gaps = (
            np.empty(count + tree.LEAF),
            np.empty(len(self.slots), np.uint32),
            np.empty(len(self.slots) + tree.LEAF),
        )
        begin = 0
        while begin < len(homes):
            end = search.search(
                self.columns,
                self.boxes,
                self.slots,
                self.first,
                queries,
                homes,
                points is None,
                begin,
                k,
                offsets,
                members,
                distances,
                weights,
                stack,
                gaps,
            )
            yield Batch(begin, offsets[: end - begin + 1], members, distances)
            begin = end


@lean_kernel
def _own_leaves(slots, homes):
    for slot in range(len(slots)):
        if slots[slot, CHILD] == NONE:
            for site in range(slots[slot, START], slots[slot, STOP]):
                homes[site] = slot


@lean_kernel
def _sort_by_distance(offsets: Indices, members: Indices, distances: Floats) -> None:
    """Sort each neighbourhood in place, by Shell's method."""
    for i in range(len(offsets) - 1):
        start, stop = np.int64(offsets[i]), np.int64(offsets[i + 1])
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


@lean_kernel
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
