"""Point clouds, and their neighbours by comparing every pair."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.claims.evidence import generator


@st.composite
def scattered_clouds(draw, least=8, most=80):
    """Draw points of the unit cube with no tied distances, evenly spread or piled in a corner."""
    n, d = draw(st.integers(least, most)), draw(st.integers(1, 4))
    crowding = draw(st.sampled_from([1, 2, 4]))
    return generator(n, d, crowding).random((n, d)) ** crowding


@st.composite
def lattice_clouds(draw, *, distinct):
    """Draw points of a small lattice in the unit cube, on which most distances are tied."""
    d, n = draw(st.integers(1, 4)), draw(st.integers(8, 80))
    side = 16 if d == 1 else 4
    sites = generator(n, d).choice(side**d, min(n, side**d) if distinct else n, not distinct)
    if not distinct:
        sites %= draw(st.integers(1, side**d))
    return np.column_stack(np.unravel_index(sites, (side,) * d)) / side


@st.composite
def stars(draw):
    """Draw a centre and points around it that are as far from each other as chance allows."""
    d, tries = draw(st.integers(2, 4)), draw(st.integers(30, 300))
    directions = generator(d, tries).normal(size=(tries, d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    rays = directions[:1]
    for direction in directions:
        if (rays @ direction).max() < 0.5:
            rays = np.vstack([rays, direction])
    return 0.5 + np.vstack([np.zeros(d), rays / 2, rays / 3 if draw(st.booleans()) else rays / 99])


def distinct_clouds():
    return scattered_clouds() | lattice_clouds(distinct=True) | stars()


def neighbours_by_brute_force(X, k=1):
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1)[:, :k]


def every_noise(n, chance, sigma):
    """Return all 2^n values of a two-point noise, skewed unless chance = 1/2, and their weights."""
    is_high = (np.arange(2**n)[:, None] >> np.arange(n)) & 1
    noises = sigma * (is_high - chance) / np.sqrt(chance * (1 - chance))
    return noises, np.where(is_high, chance, 1 - chance).prod(axis=1)
