"""The queries that walk the tree together, and the sites that each has found so far.

Every query has a *bound*, and lists the sites within it. The bound shrinks as the list grows.
For small k it starts from the query's own leaf, and follows the k-th least distance found. For
large k it starts from a guess and shrinks whenever the list is cut down. The few queries for
which the guess proves too small walk the tree again.
"""

from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import inlined, unsigned
from estimators.compiled.lanes import full, load, lowest_bit, on_stack, store
from estimators.neighbours.compiled import screen
from estimators.neighbours.compiled.screen import COARSE_UNIT, MOST_RANKS, WIDTH, Coarse
from estimators.neighbours.compiled.selection import STEP, insert_sorted, keep_nearest, keep_within
from estimators.neighbours.compiled.sites import Indices, weight
from estimators.neighbours.compiled.tree import START, STOP, Tree

DONE = -1.0  # A bound that nothing is within.
SURPLUS = 32  # For small k the bound shrinks by itself, so a list may outgrow its need by this.


class Queries(NamedTuple):
    """Points to search from, laid out as a tree's sites are."""

    points: Floats
    coarse: Coarse
    homes: Indices  # A leaf near each point. Neighbours in this list with one home form a group.
    own: bool  # Are they the tree's own sites, each of which must leave itself out?


class Group(NamedTuple):
    """Each array from `needs` to `distances` has one row for each query."""

    few: bool  # Is k at most MOST_RANKS?
    needs: Integers  # Rows that its list must hold.
    bounds: Floats
    slacks: Coarse  # Its `rounding_slacks`.
    reaches: Coarse  # A bound for the screen.
    counts: Integers  # The length of its list.
    limits: Integers  # The length at which the list is next cut down.
    ranked: Floats  # If `few`, the MOST_RANKS least distances so far. The rows lie end to end.
    members: Indices
    distances: Floats
    hull: Floats  # [axis, low | high]: the box around the queries.
    weights: Floats  # Working space for `keep_nearest`.
    coarse: Coarse  # The queries, as a block for the screen.
    leaf: Coarse  # The same of the leaf in hand.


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
    screen.copy_block(queries.coarse, start, group.coarse)
    slacks = screen.rounding_slacks(group.coarse)
    store(group.slacks, 0, slacks)

    if group.few:  # Any `rank` sites give a bound, so a small leaf borrows the next ones.
        leaf = tree.slots[queries.homes[start]]
        sites = leaf[START], leaf[STOP] if leaf[STOP] > leaf[START] + rank else leaf[START] + rank
        screen.distances_at_rank(tree.coarse, *sites, group.coarse, size, k, group.reaches)
        bound, coarse_bounds = np.inf, screen.widen(load(group.reaches, 0, WIDTH), slacks, d)
    else:
        bound = typical * _headroom(k, k, d)
        coarse_bounds = full(WIDTH, np.float32(bound * COARSE_UNIT))
    store(group.bounds, 0, full(WIDTH, bound))
    store(group.reaches, 0, screen.widen(coarse_bounds, slacks, d))

    for q in range(size):
        need = rank - weight(first, unsigned(start + q)) if queries.own else k
        group.needs[q], group.counts[q] = need, 0
        group.limits[q] = need + SURPLUS if group.few else 2 * need if bound < np.inf else need
        store(group.ranked, q * MOST_RANKS, full(MOST_RANKS, np.inf))
        if need <= 0:
            group.bounds[q] = group.reaches[q] = DONE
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
    screen.copy_block(tree.coarse, leaf, group.leaf)
    finders, finds, found = on_stack(WIDTH, np.uint32), on_stack(WIDTH, np.int64), 0
    while askers:
        q = lowest_bit(askers)
        askers &= askers - 1
        hits = screen.sites_in_reach(group.leaf, group.coarse, q, group.reaches[q])
        hits &= present & ~(itself << q)
        finders[unsigned(found)], finds[unsigned(found)] = q, hits
        found += hits != 0

    for i in range(found):
        q, hits = finders[i], finds[i]
        point, bound, count = queries.points[unsigned(start + q)], group.bounds[q], group.counts[q]
        members, distances, need = group.members[q], group.distances[q], group.needs[q]
        if count + WIDTH + STEP > len(members):
            return False
        ranked = load(group.ranked, q * MOST_RANKS, MOST_RANKS)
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
                if group.few:
                    ranked = insert_sorted(ranked, distance)
        if group.few:
            store(group.ranked, q * MOST_RANKS, ranked)
            _lower_bound(group, q, group.ranked[unsigned(q * MOST_RANKS + need - 1)])
        if count >= group.limits[q]:
            count, radius, _ = keep_nearest(members, distances, count, need, first, group.weights)
            group.limits[q] = 2 * (count if count > need else need)
            _lower_bound(group, q, radius)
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
        rows, weights_matter = count, duplicates and need > 1
        if group.few and not weights_matter:  # The bound has become the radius.
            count = keep_within(group.members[q], group.distances[q], count, radius)
        elif count != need or weights_matter:
            count, radius, rows = keep_nearest(
                group.members[q], group.distances[q], count, need, first, group.weights
            )
        if rows >= need:
            radii += radius
            group.counts[q], group.bounds[q], group.reaches[q] = count, DONE, DONE
        else:
            bound = group.bounds[q] * _headroom(need, rows, len(group.hull))
            group.bounds[q] = group.reaches[q] = np.inf
            _lower_bound(group, q, np.inf if retried else bound)
            group.counts[q], again = 0, True
    return radii, again


@inlined
def _lower_bound(group: Group, q: int, bound: float) -> None:
    """Lower a query's bound and reach to match this bound, unless they are lower already."""
    reach = np.float32(screen.widen(bound * COARSE_UNIT, group.slacks[q], len(group.hull)))
    group.bounds[q] = bound if bound < group.bounds[q] else group.bounds[q]
    group.reaches[q] = reach if reach < group.reaches[q] else group.reaches[q]


@inlined
def _headroom(need: int, rows: int, d: int) -> float:
    """Return the factor by which a bound that held `rows` is very likely to hold `need`."""
    return ((1.15 * need + 2.5 * need**0.5) / rows) ** (2 / d)
