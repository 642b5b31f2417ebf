"""The index graph, which has to break ties: row i takes the smallest (j - i) mod n first."""

import numpy as np

from estimators._compile import inlined, lean_kernel
from estimators._inputs import Floats, Integers
from estimators._neighbours.sites import Indices, Sites, shell_end, weight


def index_graph(sites: Sites, k: int) -> Integers:
    """Return each row's k nearest other rows, nearest first."""
    graph, cursors = np.empty((len(sites.rows), k), np.int64), np.empty(len(sites.first), np.int64)
    for batch in sites.neighbourhoods(k):
        _choose(*batch, sites.rows, sites.first, cursors, graph)
    return graph


@lean_kernel
def _choose(
    begin: int,
    offsets: Indices,
    members: Indices,
    levels: Floats,
    rows: Integers,
    first: Indices,
    cursors: Integers,
    graph: Integers,
) -> None:
    k = graph.shape[1]
    for i in range(len(offsets) - 1):
        start, size = first[begin + i], weight(first, begin + i)
        for rank in range(size):
            row = np.uint32(rows[np.uint32(start + rank)])
            filled = size - 1 if size <= k else k
            for j in range(filled):
                ahead = rank + 1 + j
                graph[row, j] = rows[start + (ahead if ahead < size else ahead - size)]
            entry, stop = np.int64(offsets[i]), np.int64(offsets[i + 1])
            while entry < stop:
                end, member = shell_end(levels, entry, stop), members[np.uint32(entry)]
                if end == entry + 1 and weight(first, member) == 1:
                    graph[row, np.uint32(filled)] = rows[first[member]]
                    filled += 1
                else:
                    filled += _deal(
                        row, members[entry:end], rows, first, cursors, graph[row, filled:]
                    )
                entry = end


@inlined
def _deal(
    row: int, shell: Indices, rows: Integers, first: Indices, cursors: Integers, places: Integers
) -> int:
    """Fill places with a shell's rows, going round from `row`, and return how many were filled."""
    n, available = len(rows), 0
    for i in range(len(shell)):
        low, high = np.int64(first[shell[i]]), np.int64(first[shell[i] + 1])
        available += high - low
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if rows[middle] < row else (low, middle)
        cursors[i] = low
    filled = available if available < len(places) else len(places)
    for place in range(filled):
        best, soonest = 0, 3 * n
        for i in range(len(shell)):
            # Past its site's end, a cursor starts a second lap, on which rows count n more.
            cursor, size = cursors[i], weight(first, shell[i])
            turn = (
                rows[cursor]
                if cursor < first[shell[i] + 1]
                else 2 * n
                if cursor - size >= first[shell[i] + 1]
                else rows[cursor - size] + n
            )
            if turn < soonest:
                best, soonest = i, turn
        places[place] = soonest if soonest < n else soonest - n
        cursors[best] += 1
    return filled
