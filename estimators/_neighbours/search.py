"""Walk the tree to find neighbourhoods."""

import numpy as np

from estimators._compile import inlined, lean_kernel
from estimators._neighbours.lanes import (
    if_at_most,
    larger,
    least,
    load,
    lowest_bit,
    smaller,
    store,
    total,
)
from estimators._neighbours.sites import BATCH_ENTRIES, weight
from estimators._neighbours.tree import CHILD, FAN, LEAF, NONE, PARENT, START, STOP

FAR = 1e308
COUNTED = 16
u = np.uint32


@lean_kernel
def search(
    columns,
    boxes,
    slots,
    first,
    queries,
    homes,
    own,
    begin,
    k,
    offsets,
    members,
    distances,
    weights,
    stack,
    gaps,
):
    d = len(columns)
    slack = (1 + 2 / np.sqrt(k) + 2 / k) ** (2 / d)
    typical = FAR
    query, end = begin, 0
    offsets[0] = 0
    while query < len(homes) and end < BATCH_ENTRIES and query - begin < len(offsets) - 1:
        need = k + 1 - weight(first, query) if own else k
        if need > 0:
            bound = typical * slack if need > 1 and typical < FAR / slack else FAR
            while True:
                count, radius = _collect(
                    columns,
                    boxes,
                    slots,
                    first,
                    queries,
                    query,
                    homes[query],
                    own,
                    need,
                    bound,
                    members[end:],
                    distances[end:],
                    weights,
                    stack,
                    gaps,
                )
                if count:
                    break
                bound = typical = FAR
            end += count
            typical = (typical + radius) / 2 if typical < 4 * radius else radius
        query += 1
        offsets[query - begin] = end
    return query


@inlined
def _collect(
    columns,
    boxes,
    slots,
    first,
    queries,
    query,
    home,
    own,
    need,
    bound,
    members,
    distances,
    weights,
    stack,
    gaps,
):
    floor = 0.0 if own else -1.0
    count = 0
    limit = need if bound == FAR else 3 * need + LEAF
    climbed, top = np.int64(home), 1
    stack[0], gaps[home] = home, 0.0
    while True:
        skipped = 0
        if top:
            top -= 1
            slot = stack[u(top)]
            if gaps[slot] > bound:
                continue
            node = np.int64(slots[slot, CHILD])
            if node == NONE:
                start = np.int64(slots[slot, START])
                offset = load(columns, (0, start), LEAF) - queries[0, u(query)]
                squares = offset * offset
                for axis in range(1, len(columns)):
                    offset = load(columns, (axis, start), LEAF) - queries[axis, u(query)]
                    squares += offset * offset
                squares = if_at_most(squares, floor, np.inf, squares)
                hits = (squares <= bound) & ((1 << (slots[slot, STOP] - start)) - 1)
                if not hits:
                    continue
                if need == 1:
                    nearest = least(squares)
                    count = count if nearest == bound else 0
                    bound = nearest
                    hits &= squares <= bound
                store(gaps, len(gaps) - LEAF, squares)
                while hits:
                    lane = lowest_bit(hits)
                    hits &= hits - 1
                    members[u(count)], distances[u(count)] = (
                        start + lane,
                        gaps[u(len(gaps) - LEAF + lane)],
                    )
                    count += 1
                if need > 1 and count >= limit:
                    count, bound = _trim(first, need, count, members, distances, weights)
                    limit = 2 * count + LEAF
                continue
        elif climbed >= 0:
            node, skipped = climbed // FAN, 1 << (climbed % FAN)
            climbed = np.int64(slots[u(FAN * node), PARENT]) if node else -1
        else:
            break
        squares_b = _box_distances(boxes, node, queries, query)
        hits = (squares_b <= bound) & ~skipped
        store(gaps, FAN * node, squares_b)
        while hits:
            stack[u(top)] = FAN * node + lowest_bit(hits)
            hits &= hits - 1
            top += 1
    if need > 1:
        return _trim(first, need, count, members, distances, weights)
    return count, bound


@inlined
def _box_distances(boxes, node, queries, query):
    squares = _squared_gaps(boxes, node, 0, queries[0, u(query)])
    for axis in range(1, len(queries)):
        squares += _squared_gaps(boxes, node, axis, queries[axis, u(query)])
    return squares


@inlined
def _squared_gaps(boxes, node, axis, x):
    low, high = load(boxes, (node, axis, 0, 0), FAN), load(boxes, (node, axis, 1, 0), FAN)
    gap = smaller(larger(low, x), high) - x
    return gap * gap


@inlined
def _trim(first, need, count, members, distances, weights):
    found = 0
    for i in range(count):
        rows = weight(first, members[i])
        weights[i] = rows
        found += rows
    if found < need:
        return 0, FAR
    for i in range(COUNTED):
        distances[u(count + i)] = np.inf
    low, radius = -1.0, FAR
    for i in range(count):
        pivot = distances[i]
        if (low < pivot) & (pivot < radius):
            within = if_at_most(load(distances, 0, COUNTED), pivot, load(weights, 0, COUNTED), 0.0)
            for j in range(COUNTED, count, COUNTED):
                within += if_at_most(
                    load(distances, j, COUNTED), pivot, load(weights, j, COUNTED), 0.0
                )
            rows_within = total(within)
            low, radius = (pivot, radius) if rows_within < need else (low, pivot)
            if rows_within == need:
                break
    kept = 0
    for i in range(count):
        distance = distances[i]
        members[u(kept)], distances[u(kept)] = members[i], distance
        kept += distance <= radius
    return kept, radius


@lean_kernel
def find_homes(boxes, slots, queries, homes):
    for query in range(len(homes)):
        node = 0
        while True:
            squares = _box_distances(boxes, node, queries, query)
            homes[query] = FAN * node + lowest_bit(squares <= least(squares))
            node = np.int64(slots[homes[query], CHILD])
            if node == NONE:
                break
