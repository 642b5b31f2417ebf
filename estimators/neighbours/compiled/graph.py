"""The index graph, which has to break ties: row i takes the smallest (j - i) mod n first."""

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, lean_jit, signed, unsigned
from estimators.neighbours.compiled.sites import Indices, Sites, shell_end, weight


def index_graph(sites: Sites, k: int) -> Integers:
    """Return each row's k nearest other rows, nearest first."""
    graph, cursors = np.empty((len(sites.rows), k), np.int64), np.empty(len(sites.first), np.int64)
    for batch in sites.neighbourhoods(k):
        _choose(*batch, sites.rows, sites.first, cursors, graph)
    return graph


@lean_jit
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
            row = unsigned(rows[unsigned(start + rank)])
            filled = size - 1 if size <= k else k
            for j in range(filled):
                ahead = rank + 1 + j
                graph[row, j] = rows[start + (ahead if ahead < size else ahead - size)]
            entry, stop = signed(offsets[i]), signed(offsets[i + 1])
            while entry < stop:
                end, member = shell_end(levels, entry, stop), members[unsigned(entry)]
                if end == entry + 1 and weight(first, member) == 1:
                    graph[row, unsigned(filled)] = rows[first[member]]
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
        low, high = signed(first[shell[i]]), signed(first[shell[i] + 1])
        available += high - low
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if rows[middle] < row else (low, middle)
        cursors[i] = low
    filled = available if available < len(places) else len(places)
    for place in range(filled):
        best, soonest = 0, 2 * n
        for i in range(len(shell)):
            cursor, stop, size = cursors[i], first[shell[i] + 1], weight(first, shell[i])
            if cursor < stop:
                turn = rows[cursor]
            elif cursor < stop + size:  # The second lap, on which rows count n more.
                turn = rows[cursor - size] + n
            else:
                continue
            if turn < soonest:
                best, soonest = i, turn
        places[place] = soonest if soonest < n else soonest - n
        cursors[best] += 1
    return filled
