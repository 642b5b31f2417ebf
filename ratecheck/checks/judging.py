"""Judge errors that were simulated elsewhere."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratecheck import journal
from ratecheck.arrays import Array
from ratecheck.engine.batches import NOT_FINITE
from ratecheck.inference.copies import without_copies
from ratecheck.inference.reading import GAP, Criterion, read
from ratecheck.inference.summaries import Errors, Summary, summarise
from ratecheck.problems.rates import FormulaRate
from ratecheck.reports.findings import describe
from ratecheck.reports.verdict import Verdict

_LEAST_A_SIZE = 5  # replications; sizes with fewer are pooled with the next
_MOST_SIZES = 24  # beyond that, sizes that lie close together are pooled


def judge(
    n: ArrayLike,
    errors: ArrayLike,
    rate: Any,
    *,
    sharp: bool = False,
    gap: float = GAP,
    loss: str | float = "mae",
    name: str = "the estimator",
) -> Verdict:
    """Judge whether errors that were simulated elsewhere fall as `rate`.

    Parameters
    ----------
    n, errors : array_like
        For each replication, its sample size, and its estimate less the truth. NaN is a failed
        replication, and copies count once.
    rate : str
        A formula in n.
    sharp, gap, loss, name
        As in `check_rate`.

    Returns
    -------
    Verdict
        It speaks of the sizes given, since it cannot ask for larger ones.

    Examples
    --------
    >>> n = np.repeat([100, 400, 1600, 6400], 500)
    >>> errors = np.random.default_rng(0).normal(size=n.size) * n**-0.25
    >>> judge(n, errors, "n^(-1/4)").outcome, judge(n, errors, "n^(-1/2)").outcome
    ('agrees', 'refuted')
    """
    criterion, claim = Criterion.read(gap, sharp, loss), FormulaRate(rate)
    sizes, errors = _column("n", n), _column("errors", errors)
    if len(sizes) != len(errors):
        raise ValueError(
            f"n has {len(sizes)} entries and errors has {len(errors)}; "
            "give each replication its n, for instance with numpy.repeat"
        )
    bad = np.flatnonzero(~(np.isfinite(sizes) & (sizes >= 1)))
    if len(bad):
        raise ValueError(
            f"n must be a sample size of at least 1, but n[{bad[0]}] is {sizes[bad[0]]}"
        )
    count = len(sizes)
    order = slice(None) if np.all(sizes[:-1] <= sizes[1:]) else np.argsort(sizes, kind="stable")
    sizes, errors = without_copies(sizes[order], errors[order])
    copied = count - len(sizes)
    remark = (
        f"{copied:,} errors are copies, as from reused seeds, and are left out" if copied else None
    )
    groups = _groups(sizes, max(_LEAST_A_SIZE, criterion.loss.least_replications))
    summaries = [summarise(_pooled(sizes[g], errors[g], claim), criterion.loss) for g in groups]
    return judge_summaries(summaries, claim.text, criterion, name, remark)


def judge_summaries(
    sizes: list[Summary], rate: str, criterion: Criterion, name: str, remark: str | None = None
) -> Verdict:
    """Judge summaries that are in order of size, and in units of the rate with this text."""
    finding = describe(sizes, read(sizes, criterion), criterion, rate)
    verdict = Verdict(
        finding.outcome,
        (finding,),
        name,
        sharp=criterion.sharp,
        loss=criterion.loss.name,
        remark=remark,
    )
    journal.publish(verdict)
    return verdict


def _column(name: str, values: ArrayLike) -> Array:
    try:
        column: Array = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold one number for each replication: {error}") from None
    if column.size == 0 or column.ndim == 0 or column.size != len(column):
        raise ValueError(
            f"{name} must hold one number for each replication, got shape {column.shape}"
        )
    return column.ravel()


def _groups(sizes: Array, least: int) -> list[slice]:
    """Return the runs of the sorted sizes that are pooled, each with at least `least` rows."""
    is_crowded = np.count_nonzero(sizes[1:] != sizes[:-1]) >= _MOST_SIZES
    width = (sizes[-1] / sizes[0]) ** (1 / _MOST_SIZES) if is_crowded else 1
    starts = [0]
    while True:
        furthest = max(sizes[starts[-1]] * width, sizes[min(starts[-1] + least, len(sizes)) - 1])
        end = int(np.searchsorted(sizes, furthest, side="right"))
        if len(sizes) - end < least:
            return [slice(a, b) for a, b in zip(starts, [*starts[1:], None], strict=True)]
        starts.append(end)


def _pooled(sizes: Array, errors: Array, claim: FormulaRate) -> Errors:
    """Return the errors as if all were made at the geometric mean of their sizes."""
    n = float(sizes[0])
    if sizes[-1] > n:
        n = float(np.exp(np.log(sizes).mean()))
        errors = errors * (claim.at(n) / claim.at_each(sizes))
    failures = Counter({NOT_FINITE: int(np.count_nonzero(~np.isfinite(errors)))})
    return Errors(int(n) if n % 1 == 0 and n < 1e15 else n, n, claim.at(n), errors, +failures)
