"""Drop the rows of totals and averages that people add to a spreadsheet."""

import re

import pandas as pd

from ratecheck.tables.cells import NUMBER
from ratecheck.tables.sheets import holds_numbers, matching

_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
_AVERAGE = re.compile(r"\s*(mean|average|median|sd|stdev|std|min|max|count):?\s*", re.IGNORECASE)


def without_totals(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows of totals and averages at the end, and any among numbered rows."""
    while len(frame) > 1 and any(_ends_in_total(column) for _, column in frame.items()):
        frame = frame.iloc[:-1]
    first = frame.iloc[:, 0]
    if not holds_numbers(first) and len(first) and str(first.iloc[0]).isdigit():
        return frame[~(matching(first, _TOTAL, False) | matching(first, _AVERAGE, False))]
    return frame


def _ends_in_total(column: pd.Series) -> bool:
    """A method, too, may be called "mean"; but then it recurs, or every row has its own method."""
    label, above = str(column.iloc[-1]), column.iloc[:-1]
    if not (_TOTAL.fullmatch(label) or _AVERAGE.fullmatch(label)) or (above == label).any():
        return False
    is_list_of_names = above.is_unique and not NUMBER.match(str(above.iloc[0]))
    return bool(_TOTAL.fullmatch(label)) or not is_list_of_names
