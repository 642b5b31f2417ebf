"""The queries that walk the tree together, and the sites that each has found so far.

Every query has a *bound*, and lists the sites within it. The bound shrinks as the list grows.
For small k it starts from the query's own leaf. For large k it starts from a guess, and the few
queries for which that proves too small walk the tree again.
"""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, unsigned
from estimators.compiled.lanes import lowest_bit, on_stack
from estimators.neighbours.compiled import screen
from estimators.neighbours.compiled.screen import COARSE_UNIT, MOST_RANKS, WIDTH, Coarse
from estimators.neighbours.compiled.selection import STEP, keep_nearest
from estimators.neighbours.compiled.sites import Indices, weight
from estimators.neighbours.compiled.tree import START, STOP, Tree

DONE = -1.0  # A bound that nothing is within.


class Queries(NamedTuple):
    """Points to search from, laid out as a tree's sites are."""

    points: Floats
    coarse: Coarse
    homes: Indices  # A leaf near each point. Neighbours in this list with one home form a group.
    own: bool  # Are they the tree's own sites, each of which must leave itself out?


class Group(NamedTuple):
    """Each array but the last two has one row for each query."""

    needs: Integers  # Rows that its list must hold.
    bounds: Floats
    slacks: Floats  # Its `rounding_slack`.
    reaches: Coarse  # Its bound, widened for the screen.
    counts: Integers  # The length of its list.
    limits: Integers  # The length at which the list is next cut down.
    members: Indices
    distances: Floats
    hull: Floats  # [axis, low | high]: the box around the queries.
    weights: Floats  # Working space for `keep_nearest`.


@inlined
def open_group(
    tree: Tree,
    first: Indices,
    queries: Queries,
    group: Group,
    start: int,
    size: int,
    k: int,
    typical: float,
) -> None:
    """Set up `size` queries from `start` on. `typical` is the radius that recent queries had."""
    d, rank = len(group.hull), k + queries.own
    for axis in range(d):
        low, high = np.inf, -np.inf
        for q in range(size):
            x = queries.points[unsigned(start + q), axis]
            low = x if x < low else low
            high = x if x > high else high
        group.hull[axis, 0], group.hull[axis, 1] = low, high
    if rank <= MOST_RANKS:  # Any `rank` sites give a bound, so a small leaf borrows the next ones.
        leaf = tree.slots[queries.homes[start]]
        sites = leaf[START], leaf[STOP] if leaf[STOP] > leaf[START] + rank else leaf[START] + rank
        screen.distances_at_rank(
            tree.coarse, *sites, queries.coarse, start, size, rank, group.reaches
        )
    bound = typical * _headroom(k, k, d)
    for q in range(size):
        query = unsigned(start + q)
        need = rank - weight(first, query) if queries.own else k
        group.slacks[q] = screen.rounding_slack(queries.coarse, query)
        if rank <= MOST_RANKS:
            bound = screen.widen(group.reaches[q], group.slacks[q], d) * (1 / COARSE_UNIT)
        group.needs[q], group.counts[q] = need, 0
        group.limits[q] = 2 * need if bound < np.inf else need
        _set_bound(group, q, bound if need > 0 else DONE)
    for q in range(size, WIDTH):
        group.bounds[q] = group.reaches[q] = DONE


@inlined
def scan_leaf(
    tree: Tree, first: Indices, queries: Queries, group: Group, start: int, slot: int, askers: int
) -> bool:
    """List a leaf's sites for the queries whose bits are set. Return False if a list is full."""
    leaf = tree.slots[slot, START]
    present = ~(-1 << (tree.slots[slot, STOP] - leaf))
    # Shifted left by q, this is the bit of query q's own site.
    itself = 1 << (start - leaf) if queries.own and slot == queries.homes[start] else 0

    # Screen for all the queries before measuring for any: this loop has no branch to mispredict.
    finders, finds, found = on_stack(WIDTH, np.uint32), on_stack(WIDTH, np.int64), 0
    while askers:
        q = lowest_bit(askers)
        askers &= askers - 1
        query = unsigned(start + q)
        hits = screen.sites_in_reach(tree.coarse, leaf, queries.coarse, query, group.reaches[q])
        hits &= present & ~(itself << q)
        finders[unsigned(found)], finds[unsigned(found)] = q, hits
        found += hits != 0

    for i in range(found):
        q, hits = finders[i], finds[i]
        point, bound, count = queries.points[unsigned(start + q)], group.bounds[q], group.counts[q]
        members, distances = group.members[q], group.distances[q]
        if count + WIDTH + STEP > len(members):
            return False
        while hits:
            site = unsigned(leaf + lowest_bit(hits))
            hits &= hits - 1
            distance = 0.0
            for axis in range(len(point)):
                offset = tree.points[site, axis] - point[axis]
                distance += offset * offset
            if distance <= bound:
                members[unsigned(count)], distances[unsigned(count)] = site, distance
                count += 1
        if count >= group.limits[q]:
            need = group.needs[q]
            count, radius, _ = keep_nearest(members, distances, count, need, first, group.weights)
            group.limits[q] = 2 * (count if count > need else need)
            _set_bound(group, q, radius)
        group.counts[q] = count
    return True


@inlined
def settle(first: Indices, group: Group, size: int, retried: bool) -> tuple[float, bool]:
    """After a walk, cut each list down to the neighbourhood, or raise its bound if it is short.

    Return the sum of the radii that are now known, and whether some query must walk again.
    """
    duplicates = first[len(first) - 1] >= len(first)
    radii, again = 0.0, False
    for q in range(size):
        need, count, radius = group.needs[q], group.counts[q], group.bounds[q]
        if radius == DONE:
            continue
        rows = count
        if count != need or (duplicates and need > 1):
            count, radius, rows = keep_nearest(
                group.members[q], group.distances[q], count, need, first, group.weights
            )
        if rows >= need:
            radii += radius
            group.counts[q], group.bounds[q], group.reaches[q] = count, DONE, DONE
        else:
            bound = group.bounds[q] * _headroom(need, rows, len(group.hull))
            _set_bound(group, q, np.inf if retried else bound)
            group.counts[q], again = 0, True
    return radii, again


@inlined
def _set_bound(group: Group, q: int, bound: float) -> None:
    reach = screen.widen(bound * COARSE_UNIT, group.slacks[q], len(group.hull))
    group.bounds[q], group.reaches[q] = bound, reach if bound >= 0 else DONE


@inlined
def _headroom(need: int, rows: int, d: int) -> float:
    """Return the factor by which a bound that held `rows` is very likely to hold `need`."""
    return ((1.15 * need + 2.5 * need**0.5) / rows) ** (2 / d)
