"""A kd-tree whose nodes are wide enough to be searched with vector arithmetic.

A node has FAN *slots*. Slot `FAN * node + i` covers a range of the sites, and holds either
another node or, if the range is short enough, a leaf. One vector operation measures the distance
from a point to the bounding boxes of all the slots of a node, or to all the sites of a leaf.
"""

import numpy as np

from estimators._compile import inlined, lean_kernel
from estimators._inputs import Floats
from estimators._neighbours.sites import Indices

FAN = 16
LEAF = 32
TWIG = 10 * LEAF  # This many sites about fill one node with leaves, so are not divided above it.
SAMPLE = 12  # Sites that choose a cut. Few enough to be cheap and to miss most outliers.

START, STOP, CHILD, PARENT = range(4)  # Columns of `slots`.
NONE = 0  # The root is nobody's child, and its first slot's PARENT is never read.


def most_nodes(sites: int) -> int:
    return sites // 8 + 1


@lean_kernel
def divide(points: Floats, order: Indices, slots: Indices) -> int:
    """Fill in the slots, list the distinct points in their order, and return the node count."""
    for i in range(len(order)):
        order[i] = i
    slots[0, START], slots[0, STOP] = 0, len(order)
    node, nodes = 0, 1
    while node < nodes:
        base = FAN * node
        enough = TWIG if slots[base, STOP] - slots[base, START] > TWIG else LEAF
        for slot in range(base + 1, base + FAN):
            slots[slot, START] = slots[slot, STOP] = 0
        for free in range(base + 1, base + FAN):
            fullest, most = base, 0
            for slot in range(base, free):
                size = np.int64(slots[slot, STOP] - slots[slot, START])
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
                nodes += 1
        node += 1
    return nodes


@inlined
def _split(points: Floats, order: Indices) -> int:
    """Cut a sample's widest side in half. Move the points below to the front, and count them."""
    step = len(order) // SAMPLE
    axis, widest, cut = 0, 0.0, 0.0
    for side in range(points.shape[1]):
        low = high = points[order[0], side]
        for i in range(1, SAMPLE):
            value = points[order[i * step], side]
            low = value if value < low else low
            high = value if value > high else high
        if high - low > widest:
            halfway = (low + high) / 2
            axis, widest, cut = side, high - low, halfway if halfway > low else high
    below = 0
    for i in range(len(order)):  # No branch: its outcome would be a coin toss.
        point = order[i]
        order[i] = order[np.uint32(below)]
        order[np.uint32(below)] = point
        below += points[point, np.uint32(axis)] < cut
    return below


@lean_kernel
def measure(points: Floats, order: Indices, slots: Indices, columns: Floats, boxes: Floats) -> None:
    """Store the points by column, and each slot's bounds as `boxes[node, axis, side, i]`."""
    for axis in range(points.shape[1]):
        for site in range(len(order)):
            columns[axis, site] = points[order[site], axis]
        for site in range(len(order), columns.shape[1]):
            columns[axis, site] = np.inf
    for node in range(len(boxes) - 1, -1, -1):  # Children come after their parents.
        for i in range(FAN):
            slot = FAN * node + i
            child = slots[slot, CHILD]
            for axis in range(points.shape[1]):
                low, high = np.inf, -np.inf
                if child == NONE:
                    for site in range(slots[slot, START], slots[slot, STOP]):
                        value = columns[axis, site]
                        low = value if value < low else low
                        high = value if value > high else high
                else:
                    for j in range(FAN):
                        lower, upper = boxes[child, axis, 0, j], boxes[child, axis, 1, j]
                        low = lower if lower < low else low
                        high = upper if upper > high else high
                boxes[node, axis, 0, i], boxes[node, axis, 1, i] = low, high
