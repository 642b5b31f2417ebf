"""Keep what a search finds, with the distances."""

import math
from typing import NamedTuple

import numpy as np

from estimators._inputs import Floats, Integers
from estimators.compiled.jit import lean_jit
from estimators.neighbours.compiled.sites import Indices, Sites


class Neighbourhoods(NamedTuple):
    """Every site's neighbourhood, kept so that one search serves several passes."""

    rows: Integers
    first: Indices
    offsets: Integers
    members: Indices
    distances: Floats


def keep_neighbourhoods(sites: Sites, X: Floats, k: int) -> Neighbourhoods:
    """Search for k neighbours of each row of X, and measure their distances."""
    positions = X.take(sites.rows.take(sites.first[:-1]), axis=0)
    offsets, members, distances, kept = [np.zeros(1, np.int64)], [], [], 0
    for batch in sites.neighbourhoods(k):
        size = int(batch.offsets[-1])
        offsets.append(batch.offsets[1:].astype(np.int64) + kept)
        members.append(batch.members[:size].copy())
        distances.append(np.empty(size))
        _measure(*batch, positions, distances[-1])
        kept += size
    return Neighbourhoods(
        sites.rows,
        sites.first,
        np.concatenate(offsets),
        np.concatenate(members),
        np.concatenate(distances),
    )


@lean_jit
def _measure(
    begin: int,
    offsets: Indices,
    members: Indices,
    levels: Floats,
    positions: Floats,
    distances: Floats,
) -> None:
    for i in range(len(offsets) - 1):
        for entry in range(offsets[i], offsets[i + 1]):
            squared = 0.0
            for axis in range(positions.shape[1]):
                squared += (positions[members[entry], axis] - positions[begin + i, axis]) ** 2
            tied = entry > offsets[i] and levels[entry] == levels[entry - 1]
            distances[entry] = distances[entry - 1] if tied else math.sqrt(squared)
