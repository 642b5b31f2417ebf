"""Tell a summary from a table of replications.

In a summary, the size and the settings single out each row. Replications repeat them.
"""

import numpy as np
import pandas as pd

from ratecheck.arrays import Array
from ratecheck.tables import names
from ratecheck.tables.options import RISKS, Options
from ratecheck.tables.settings import (
    MOST_GROUPS,
    crossed,
    is_named_setting,
    replication_column,
    spare_columns,
)
from ratecheck.tables.sheets import Sheet

MOST_SUMMARISED = 50  # sizes, or levels of a setting, unless the replications are counted
_LONGEST_SUMMARY = 20_000  # rows


def summary_settings(sheet: Sheet, n: Array | None, options: Options) -> list[int] | None:
    """Return the further columns that tell a summary's rows apart; None if it is no summary."""
    count, block = len(sheet.frame), sheet.plan.blocks[0]
    if count > _LONGEST_SUMMARY and options.replications is None:
        return None
    counts = block.positions.get("replications")
    is_counted = options.replications is not None or (
        counts is not None and bool(np.all(sheet.numbers(counts) > 1))
    )
    heading = names.plain(sheet.header[block.positions[block.measure]]) if block.measure else ""
    holds_averages = (
        block.measure in RISKS or "sd" in block.positions or names.AVERAGED.search(heading)
    )
    is_declared = is_counted or bool(holds_averages)
    if not is_declared and (n is None or options.pool or replication_column(sheet) is not None):
        return None
    sizes = np.zeros(count) if n is None else n
    most = MOST_GROUPS if is_counted else MOST_SUMMARISED
    if len(np.unique(sizes)) > most:
        return None
    rows = crossed(sizes, *(sheet.labels(position)[0] for position in sheet.plan.by))
    levels = {
        position: crossed(sheet.frame[position]) for position in spare_columns(sheet, "truth")
    }
    # Each level of a setting has two rows or more, unless nothing else tells the rows apart.
    most = min(most, count if is_declared and not rows.any() else count // 2)
    found = []
    for position in sorted(levels, key=lambda position: levels[position].max()):
        finer = crossed(rows, levels[position])
        is_useful = levels[position].max() < most and finer.max() > rows.max()
        if is_useful and (
            is_named_setting(sheet, position) or _may_be_setting(sheet, position, is_counted)
        ):
            found.append(position)
            rows = finer
    if rows.max() + 1 == count:
        return found if is_declared or found else None
    if options.replications is not None:
        raise ValueError(
            "a summary has one row for each size, but this has several; name the columns that "
            "tell them apart with the option `by`"
        )
    return None


def _may_be_setting(sheet: Sheet, position: int, is_counted: bool) -> bool:
    """Whether a column may be a setting: it is no outcome, and no count such as 1, 2, 3, ..."""
    if names.OUTCOME.search(names.plain(sheet.header[position])):
        return False
    values = np.sort(pd.to_numeric(np.asarray(sheet.frame[position].unique(), object), "coerce"))
    is_numbering = len(values) > 2 and values[0] <= 1 and np.all(values[1:] == values[:-1] + 1)
    return not is_numbering or (is_counted and len(values) <= MOST_SUMMARISED)
