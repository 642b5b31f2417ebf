"""Find the columns that split a table into groups, although the user did not name them.

A *setting* was chosen by whoever ran the study: a method, a scenario, a noise level. Columns that
record an outcome, such as whether an interval covered, go with the error too, but make no groups.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ratecheck.arrays import Array
from ratecheck.tables import names
from ratecheck.tables.sheets import Codes, Sheet, holds_numbers

MOST_GROUPS = 1000
_FALSE_ALARM = 1e-4  # of each test; an alarm costs the user one option
_MOST_ROWS = 50_000  # a random sample of this many is tested
_LEAST_A_CELL = 4  # rows on average, for a level and a size
_MOST_SIZES = 50  # beyond that, sizes that lie close together are tested together


def crossed(*columns: ArrayLike) -> Codes:
    """Number the combinations of the columns' values, in the order of their first rows."""
    codes = pd.factorize(columns[0], use_na_sentinel=False)[0]
    for column in columns[1:]:
        other = pd.factorize(column, use_na_sentinel=False)[0]
        codes = pd.factorize(codes * (other.max() + 1) + other)[0]
    return codes


def replication_column(sheet: Sheet) -> int | None:
    """Return the column that numbers the replications. Row names, with no heading, do not."""
    spelt = ((position, names.plain(name)) for position, name in enumerate(sheet.header))
    return next((p for p, name in spelt if name and names.REPLICATION.fullmatch(name)), None)


def spare_columns(sheet: Sheet, *roles: str) -> list[int]:
    """Return the columns that may be settings: those not in use, and those in these roles."""
    plan = sheet.plan
    doubtful = {block.positions.get(role) for block in plan.blocks for role in roles}
    used = (set(plan.values) - doubtful) | set(plan.labels)
    return [
        position
        for position, name in enumerate(map(names.plain, sheet.header))
        if position not in used and not names.REPLICATION.fullmatch(name)
    ]


def is_named_setting(sheet: Sheet, position: int) -> bool:
    """Whether the heading names a setting, or the cells are words that tell of no outcome."""
    name, column = names.plain(sheet.header[position]), sheet.frame[position]
    if names.METHOD.fullmatch(name) or names.SETTING.fullmatch(name):
        return True
    if names.OUTCOME.search(name) or holds_numbers(column) or column.isna().any():
        return False
    words = {str(cell).casefold() for cell in column.unique()}
    return not words <= {"true", "false", "yes", "no"} and any(map(str.islower, words))


def differing(sheet: Sheet, n: Array | None, samples: Sequence[Array]) -> list[int]:
    """Return the settings that must not be pooled: methods, and any that change one of the samples.

    Those with the fewest levels are tried first, each within the groups that the others make.
    """
    if not (spare := spare_columns(sheet, "truth", "sd")):
        return []
    count = len(sheet.frame)
    rows = np.random.default_rng(0).choice(count, min(count, _MOST_ROWS), replace=False)
    levels = {position: crossed(sheet.frame[position].iloc[rows]) for position in spare}
    sizes = np.zeros(len(rows)) if n is None else n[rows]
    if len(np.unique(sizes)) > max(_MOST_SIZES, len(rows) / 20):
        sizes = pd.qcut(sizes, _MOST_SIZES, labels=False, duplicates="drop")
    groups = [sheet.labels(position)[0][rows] for position in sheet.plan.by]
    tested = [view(values[rows]) for values in samples for view in (np.asarray, np.abs)]
    found: list[int] = []

    def must_split(position: int) -> bool:
        known = [np.zeros(len(rows)), *groups, *(levels[other] for other in found)]
        if names.METHOD.fullmatch(names.plain(sheet.header[position])):
            return bool(crossed(*known, levels[position]).max() > crossed(*known).max())
        strata = crossed(sizes, *known)
        differs = any(_differs(values, strata, levels[position]) for values in tested)
        return differs and (is_named_setting(sheet, position) or _is_designed(sheet, position))

    waiting = [position for position in spare if 0 < levels[position].max() < MOST_GROUPS]
    waiting.sort(
        key=lambda position: (not is_named_setting(sheet, position), levels[position].max())
    )
    while (position := next(filter(must_split, waiting), None)) is not None:
        found.append(position)
        waiting.remove(position)
    return found


def _differs(values: Array, strata: Codes, levels: Codes) -> bool:
    """Whether Kruskal and Wallis's test, summed over the strata, or its largest term, rejects."""
    from scipy.special import chdtrc, ndtr  # most tables are read without it

    is_usable = np.isfinite(values)
    if not is_usable.any():
        return False
    strata = crossed(strata[is_usable])
    cells = crossed(strata, levels[is_usable])
    counts, freedom = np.bincount(cells), cells.max() - strata.max()
    if not freedom or counts.mean() < _LEAST_A_CELL:
        return False
    ranks = pd.Series(values[is_usable]).groupby(strata).rank().groupby(strata)
    scores = ((ranks.obj - ranks.transform("mean")) / ranks.transform("std")).fillna(0)
    squares = np.bincount(cells, scores) ** 2 / counts
    largest = 2 * len(squares) * ndtr(-np.sqrt(squares.max()))
    return bool(min(chdtrc(freedom, squares.sum()), largest) < _FALSE_ALARM)


def _is_designed(sheet: Sheet, position: int) -> bool:
    """Whether the levels are equally common, or come in runs or in turn, as a loop leaves them."""
    codes = crossed(sheet.frame[position])
    counts = np.bincount(codes)
    if np.ptp(counts) <= counts.max() ** 0.5 / 20:  # far closer than chance leaves them
        return True
    if names.OUTCOME.search(names.plain(sheet.header[position])):
        return False
    by_chance, repeats = np.sum((counts / len(codes)) ** 2), np.mean(codes[1:] == codes[:-1])
    return bool(repeats < by_chance / 4 or 1 - repeats < (1 - by_chance) / 4)
