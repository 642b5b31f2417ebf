"""Walk the tree to find neighbourhoods.

The queries of one leaf want much the same sites, so they walk together. They start at home and
climb to the root. At each node on the way they descend into the other slots that some query's
bound reaches, nearest first.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, lean_jit, signed, unsigned
from estimators.compiled.lanes import (
    aligned,
    count_bits,
    full,
    greatest,
    larger,
    least,
    load,
    lowest_bit,
    on_stack,
    store,
)
from estimators.neighbours.compiled.group import Group, Queries, open_group, scan_leaf, settle
from estimators.neighbours.compiled.screen import MOST_RANKS, WIDTH, queries_in_reach
from estimators.neighbours.compiled.sites import BATCH_ENTRIES, Batch, Indices
from estimators.neighbours.compiled.tree import CHILD, FAN, LEAF, NONE, PARENT, Tree

RANKED = WIDTH * MOST_RANKS  # The length of `Group.ranked`.
GROUP_ENTRIES = 2**18  # Groups get smaller when k is large, so that their lists fit in this.


def search(tree: Tree, first: Indices, queries: Queries, k: int) -> Iterator[Batch]:
    """Yield the neighbourhood of every query, in no order within itself."""
    count, d = queries.points.shape
    stack, room = np.empty(len(tree.slots), np.uint32), 2 * k + 2 * WIDTH
    # numba takes microseconds to recognise a named tuple, so it is given plain ones.
    task = tuple(tree), first, tuple(queries), k, stack
    usual = _allocate(room, d)
    begin, growth, typical = 0, 1, np.inf
    while begin < count:
        (offsets, members, distances), work = usual if growth == 1 else _allocate(growth * room, d)
        end, typical = _fill_batch(*task, begin, typical, offsets, members, distances, work)
        if end > begin:
            yield Batch(begin, offsets[: end - begin + 1], members, distances)
            begin, growth = end, 1
        else:
            growth *= 4  # A tie was too large for its list.


def _allocate(room: int, d: int) -> tuple[tuple, tuple]:
    """Return the arrays of a `Batch`, and those of a `Group` that do not fit on the stack."""
    size = max(1, min(LEAF, GROUP_ENTRIES // room))
    lists, length = (size, room), BATCH_ENTRIES + size * room
    blocks = np.empty((2 * d + 1, WIDTH), np.float32)  # Aligning them costs a row.
    return (
        (np.empty(BATCH_ENTRIES + WIDTH, np.uint32), np.empty(length, np.uint32), np.empty(length)),
        (np.empty(lists, np.uint32), np.empty(lists), np.empty((d, 2)), np.zeros(room), blocks),
    )


@lean_jit
def _fill_batch(
    tree_fields: tuple,
    first: Indices,
    query_fields: tuple,
    k: int,
    stack: Indices,
    begin: int,
    typical: float,
    offsets: Indices,
    members: Indices,
    distances: Floats,
    work: tuple,
) -> tuple[int, float]:
    """Search from query `begin` until the batch or a list is full, and say where that was."""
    tree, queries = Tree(*tree_fields), Queries(*query_fields)
    listed_members, listed_distances, hull, weights, blocks = work
    blocks = aligned(blocks)
    group = Group(
        few=k <= MOST_RANKS,
        needs=on_stack(WIDTH, np.int64),
        bounds=on_stack(WIDTH, np.float64),
        slacks=on_stack(WIDTH, np.float32),
        reaches=on_stack(WIDTH, np.float32),
        counts=on_stack(WIDTH, np.int64),
        limits=on_stack(WIDTH, np.int64),
        ranked=on_stack(RANKED, np.float64),
        members=listed_members,
        distances=listed_distances,
        hull=hull,
        weights=weights,
        coarse=blocks[: len(hull)],
        leaf=blocks[len(hull) :],
    )
    homes, start = queries.homes, begin
    offsets[0] = filled = 0
    while start < len(homes) and filled < BATCH_ENTRIES and start - begin < BATCH_ENTRIES:
        home, size = homes[start], 1
        while (
            size < len(group.members) and start + size < len(homes) and homes[start + size] == home
        ):
            size += 1
        open_group(tree, first, queries, group, start, size, k, typical)

        radii, walks, again = 0.0, 0, True
        while again:
            stack[0], depth, climbed = home, 1, signed(home)
            while depth or climbed >= 0:
                if depth:
                    depth -= 1
                    slot = stack[unsigned(depth)]
                    box, node = tree.coarse_boxes[slot], signed(tree.slots[slot, CHILD])
                    askers = queries_in_reach(box, group.coarse, group.reaches)
                    if not askers:
                        continue
                    if node == NONE:
                        if not scan_leaf(tree, first, queries, group, start, slot, askers):
                            return start, typical
                        continue
                    visited = 0
                else:
                    node, visited = climbed // FAN, 1 << (climbed % FAN)
                    climbed = signed(tree.slots[FAN * node, PARENT]) if node else -1
                depth = _push_slots(tree.boxes, node, visited, group, stack, depth)
            settled, again = settle(first, group, size, walks > 0)
            radii, walks = radii + settled, walks + 1
        typical = radii / size if radii > 0 else np.inf

        for q in range(size):
            for i in range(group.counts[q]):
                members[unsigned(filled + i)] = group.members[q, i]
                distances[unsigned(filled + i)] = group.distances[q, i]
            start, filled = start + 1, filled + group.counts[q]
            offsets[unsigned(start - begin)] = filled
    return start, typical


@inlined
def _push_slots(
    boxes: Floats, node: int, visited: int, group: Group, stack: Indices, depth: int
) -> int:
    """Stack a node's slots that the group may reach, the nearest on top. Return the new depth."""
    hull = group.hull
    to_hull = to_middle = full(FAN, 0.0)
    for axis in range(len(hull)):
        middle = (hull[axis, 0] + hull[axis, 1]) / 2
        to_hull = to_hull + _squared_gaps(boxes, node, axis, hull[axis, 0], hull[axis, 1])
        to_middle = to_middle + _squared_gaps(boxes, node, axis, middle, middle)
    hits = (to_hull <= greatest(load(group.bounds, 0, WIDTH))) & ~visited
    nearness, top, unplaced = on_stack(FAN, np.float64), depth + count_bits(hits), hits
    store(nearness, 0, to_middle)
    while unplaced:  # Each slot goes below those that are nearer, or as near and later.
        i = lowest_bit(unplaced)
        unplaced &= unplaced - 1
        nearer = ~(nearness[i] <= to_middle) | ((to_middle <= nearness[i]) & unplaced)
        stack[unsigned(top - 1 - count_bits(nearer & hits))] = FAN * node + i
    return top


@inlined
def _squared_gaps(boxes: Floats, node: int, axis: int, low: float, high: float) -> Any:
    """Return the squared gap along one axis between an interval and each of a node's boxes."""
    lows, highs = load(boxes, (node, axis, 0, 0), FAN), load(boxes, (node, axis, 1, 0), FAN)
    gaps = larger(larger(lows - high, low - highs), 0.0)
    return gaps * gaps


@lean_jit
def find_homes(boxes: Floats, slots: Indices, points: Floats, homes: Indices) -> None:
    """Find a leaf near each point, by always descending into the nearest box."""
    for query in range(len(homes)):
        node, point = 0, points[query]
        while True:
            distances = full(FAN, 0.0)
            for axis in range(len(point)):
                distances = distances + _squared_gaps(boxes, node, axis, point[axis], point[axis])
            homes[query] = FAN * node + lowest_bit(distances <= least(distances))
            node = signed(slots[homes[query], CHILD])
            if node == NONE:
                break
