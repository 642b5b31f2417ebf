"""A kd-tree whose nodes are wide enough to be searched with vector arithmetic.

A node has FAN *slots*. Slot `FAN * node + i` covers a range of the sites, and holds either
another node or, if the range is short enough, a leaf. One vector operation compares the bounding
boxes of all the slots of a node, or all the sites of a leaf.
"""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats
from estimators.compiled.jit import inlined, lean_jit, signed, unsigned
from estimators.compiled.lanes import greatest, least, load
from estimators.neighbours.compiled.screen import PADDING, WIDTH, Coarse, coarsen
from estimators.neighbours.compiled.sites import Indices

FAN = 16
LEAF = WIDTH - 1  # A leaf's sites are the bits of an integer, the sign apart.
TWIG = 10 * LEAF  # This many sites about fill one node with leaves, so are not divided above it.
SAMPLE = 12  # Sites that choose a cut. Few enough to be cheap and to miss most outliers.

START, STOP, CHILD, PARENT = range(4)  # Columns of `slots`.
NONE = 0  # The CHILD of a leaf or an empty slot. Node 0 is the root, and nobody's child.


class Tree(NamedTuple):
    points: Floats  # [site, axis]
    coarse: Coarse  # [axis, site], with WIDTH places of padding
    homes: Indices  # [site]: the slot of its leaf
    slots: Indices  # [slot, START | STOP | CHILD | PARENT]; a node's PARENT is in its first slot
    boxes: Floats  # [node, axis, low | high, i]
    coarse_boxes: Coarse  # [slot, axis, low | high]


def build(points: Floats) -> tuple[Tree, Indices]:
    """Return a tree of distinct points, and the order in which it holds them."""
    count, d = points.shape
    order = np.empty(count, np.uint32)
    # At most count / 15 nodes fill their slots, and count / LEAF + count / TWIG stop short.
    most_nodes = count // 10 + 1
    slots = np.empty((FAN * most_nodes, 4), np.uint32)
    nodes = _divide(points, order, slots, np.empty(most_nodes, np.uint32))
    tree = Tree(
        points.take(order, axis=0),
        np.empty((d, count + WIDTH), np.float32),
        np.empty(count, np.uint32),
        slots[: FAN * nodes].copy(),
        np.empty((nodes, d, 2, FAN)),
        np.empty((FAN * nodes, d, 2), np.float32),
    )
    fill_coarse(tree.points, tree.points, tree.coarse)
    _measure(*tree)
    return tree, order


@lean_jit
def _divide(points: Floats, order: Indices, slots: Indices, pending: Indices) -> int:
    """Fill in the slots, list the distinct points in their order, and return the node count."""
    for i in range(len(order)):
        order[i] = i
    slots[0, START], slots[0, STOP] = 0, len(order)
    pending[0], waiting, nodes = 0, 1, 1
    while waiting:  # Depth first, while the points are still in the processor's cache.
        waiting -= 1
        base = signed(pending[waiting])
        enough = TWIG if slots[base, STOP] - slots[base, START] > TWIG else LEAF
        for slot in range(base + 1, base + FAN):
            slots[slot, START] = slots[slot, STOP] = 0
        for free in range(base + 1, base + FAN):
            fullest, most = base, 0
            for slot in range(base, free):
                size = signed(slots[slot, STOP] - slots[slot, START])
                if size > most:
                    fullest, most = slot, size
            if most <= enough:
                break
            start, stop = slots[fullest, START], slots[fullest, STOP]
            middle = start + _split(points, order[start:stop])
            slots[fullest, STOP], slots[free, START], slots[free, STOP] = middle, middle, stop
        for slot in range(base, base + FAN):
            start, stop = slots[slot, START], slots[slot, STOP]
            slots[slot, CHILD] = NONE
            if stop - start > LEAF:
                slots[slot, CHILD], head = nodes, FAN * nodes
                slots[head, START], slots[head, STOP], slots[head, PARENT] = start, stop, slot
                pending[waiting] = head
                nodes, waiting = nodes + 1, waiting + 1
    return nodes


@inlined
def _split(points: Floats, order: Indices) -> int:
    """Cut a sample's widest side at its mean. Move the points below to the front; count them."""
    step = len(order) // SAMPLE
    axis, widest, cut = 0, 0.0, 0.0
    for side in range(points.shape[1]):
        total = low = high = points[order[0], side]
        for i in range(1, SAMPLE):
            value = points[order[i * step], side]
            total += value
            low = value if value < low else low
            high = value if value > high else high
        if high - low > widest:
            mean = total / SAMPLE
            axis, widest, cut = side, high - low, mean if low < mean < high else high
    below = 0
    for i in range(len(order)):  # No branch: its outcome would be a coin toss.
        point = order[i]
        order[i] = order[unsigned(below)]
        order[unsigned(below)] = point
        below += points[point, unsigned(axis)] < cut
    return below


@lean_jit
def fill_coarse(points: Floats, sites: Floats, coarse: Coarse) -> None:
    """Store the coarse coordinates of points, measured from the middle one of a tree's sites."""
    for axis in range(len(coarse)):
        centre = sites[len(sites) // 2, axis]
        for i in range(len(points)):
            coarse[axis, i] = coarsen(points[i, axis], centre)
        for i in range(len(points), coarse.shape[1]):
            coarse[axis, i] = PADDING


@lean_jit
def _measure(
    points: Floats,
    coarse: Coarse,
    homes: Indices,
    slots: Indices,
    boxes: Floats,
    coarse_boxes: Coarse,
) -> None:
    """Fill in the homes and the bounding boxes. An empty slot's box is infinitely far away."""
    for slot in range(len(slots) - 1, -1, -1):  # Children come after their parents.
        start, stop, child = slots[slot, START], slots[slot, STOP], slots[slot, CHILD]
        if child == NONE:
            for site in range(start, stop):
                homes[site] = slot
        for axis in range(points.shape[1]):
            low, high = np.inf, -np.inf
            if child == NONE:
                for site in range(start, stop):
                    value = points[site, axis]
                    low = value if value < low else low
                    high = value if value > high else high
            else:
                low = least(load(boxes, (child, axis, 0, 0), FAN))
                high = greatest(load(boxes, (child, axis, 1, 0), FAN))
            centre = points[len(points) // 2, axis]
            for side, edge in enumerate((low, high)):
                boxes[slot // FAN, axis, side, slot % FAN] = edge
                coarse_boxes[slot, axis, side] = coarsen(edge, centre)
