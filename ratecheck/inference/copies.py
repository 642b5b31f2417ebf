"""Find replications that are copies of each other, as reused seeds make them.

Ten copies of 50 errors are 50 replications. But errors may also tie by nature: a proportion lies
on a lattice, a threshold gives an exact 0, and a ratio of counts prefers simple fractions. Copies
differ from these in being about equally common, at values that have no regular spacing.

With k copies of each error, every kth of the sorted errors is kept. That keeps their
distribution, so a false alarm costs precision and adds no bias.
"""

import numpy as np
from numpy.typing import NDArray

from ratecheck.arrays import Array

_LEAST_COPIES = 1.5  # of the average error; fewer understate a standard error by under a fifth
_FEW_VALUES = 5  # fewer may be equally common by chance, or be atoms such as 0
_REGULAR_SHARE = 0.2  # of neighbouring gaps that are alike on a lattice; 0.05 by chance
_SMOOTH = 0.1  # in log(error), by which errors that are not random may leave a power of n

Rows = NDArray[np.intp]


def without_copies(sizes: Array, errors: Array) -> tuple[Array, Array]:
    """Return the sizes and errors of distinct replications. The sizes must be sorted.

    Examples
    --------
    >>> rng, sizes = np.random.default_rng(0), np.full(500, 100.0)
    >>> len(without_copies(sizes, np.tile(rng.normal(size=50), 10))[1])
    50
    >>> len(without_copies(sizes, rng.binomial(100, 0.3, 500) / 100 - 0.3)[1])
    500
    """
    starts = np.flatnonzero(np.r_[True, sizes[1:] != sizes[:-1]])
    if np.array_equal(np.minimum.reduceat(errors, starts), np.maximum.reduceat(errors, starts)):
        is_random = not _follow_a_power(sizes[starts], errors[starts])  # as with one seed for all
        return (sizes[starts], errors[starts]) if is_random else (sizes, errors)
    ends = np.r_[starts[1:], len(sizes)]
    is_kept = np.ones(len(sizes), bool)
    for start, end in zip(starts[ends > starts + 1], ends[ends > starts + 1], strict=True):
        is_kept[start + copies(errors[start:end])] = False
    return (sizes, errors) if is_kept.all() else (sizes[is_kept], errors[is_kept])


def copies(values: Array) -> Rows:
    """Return the rows that add no evidence, among the replications at one size."""
    is_finite = np.isfinite(values)
    ordered = values[is_finite]
    ordered.sort()
    factor = _copy_factor(ordered)
    if factor < _LEAST_COPIES:
        return np.empty(0, np.intp)
    finite = np.flatnonzero(is_finite)
    count = round(len(finite) / factor)
    kept = ((np.arange(count) + 0.5) * len(finite) / count).astype(int)
    return np.delete(finite[np.argsort(values[finite], kind="stable")], kept)


def _copy_factor(ordered: Array) -> float:
    """Return how many times over each replication is there."""
    is_new = ordered[1:] != ordered[:-1]
    if not 0 < np.count_nonzero(is_new) < 0.99 * len(is_new):  # one value, or hardly a tie
        return 1
    starts = np.flatnonzero(np.r_[True, is_new])
    counts, distinct = np.diff(starts, append=len(ordered)), ordered[starts]
    exact = int(np.gcd.reduce(counts)) if len(counts) >= _FEW_VALUES else 1
    if _is_lattice(distinct):
        return exact
    # Kish's design effect, without the few values that are far the commonest.
    ordinary = np.minimum(counts, np.sort(counts)[-min(_FEW_VALUES, len(counts))])
    factor = float(ordinary @ ordinary / ordinary.sum())
    rows_by_count = np.bincount(counts, counts)
    has_one_count = rows_by_count[2:].max() >= len(ordered) / 2 and len(counts) >= _FEW_VALUES
    return factor if has_one_count or _are_poisson(counts) else exact


def _are_poisson(counts: Rows) -> bool:
    """Whether the counts vary no more than if seeds were drawn from a pool.

    They would be Poisson without the zeros, of mean m = λ/(1 − exp(−λ)) and variance m(1 + λ - m).
    """
    mean = intensity = counts.mean()
    for _ in range(30):
        intensity = mean * -np.expm1(-intensity)
    return bool(counts.var() <= mean * (1 + intensity - mean) * (1 + 2 * np.sqrt(2 / len(counts))))


def _is_lattice(distinct: Array) -> bool:
    """Whether neighbouring gaps are often alike, as they are for any smooth function of a count."""
    gaps = np.diff(distinct / np.abs(distinct).max())
    gaps = gaps[gaps > 1e-12]  # the same point, rounded in two ways
    return len(gaps) < 2 or np.mean(np.isclose(gaps[1:], gaps[:-1], 0.1, 0)) >= _REGULAR_SHARE


def _follow_a_power(sizes: Array, errors: Array) -> bool:
    """Whether errors that never vary are 0 at last, or lie near a power of n, as no noise would."""
    if not errors[-1]:
        return True
    with np.errstate(divide="ignore", invalid="ignore"):
        x, y = np.log(sizes), np.log(errors * np.sign(errors[0]))
    if len(x) < 3 or not np.isfinite(y).all():
        return False
    return bool(np.abs(y - np.polyval(np.polyfit(x, y, 1), x)).max() < _SMOOTH)
