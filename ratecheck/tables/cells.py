"""Read the cells that pandas leaves as text, as R, Julia, MATLAB and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Literal

import pandas as pd

# Which number to take from a cell such as "0.12 (0.01)". With None, such a cell is refused.
Part = Literal["figure", "error"] | None

NUMBER = re.compile(r"\s*[-+−]?[.,]?\d")  # how one begins
_MISSING = re.compile(
    r"|na|n/a|<na>|na_real_|missing|nothing|null|none|[-.?]|#[a-z/0]+[!?]?", re.IGNORECASE
)
# Minus signs and dashes; spaces and apostrophes, which group thousands.
_PLAIN = str.maketrans("−–—", "---", " \t\n\u00a0\u202f\u2009'’")
_SPACED = re.compile(r"\d[\s'’]+(?!\d{3}(?!\d)|[\s'’]|$)")  # as in "1 2", but not "1 200"
_EXPONENT = re.compile(r"(?<=[\d.])[dDf](?=[-+]?\d)")  # Fortran's, and Julia's for Float32
_WITH_ERROR = re.compile(r"(.*\d)\s*(?:\((.+)\)|±(.+))\s*")
_OTHER = {".": ",", ",": "."}
# A number in which the mark could be grouping thousands.
_GROUPED = {
    mark: re.compile(rf"\s*[-+−]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:\{other}\d*)?\s*")
    for mark, other in _OTHER.items()
}


def value(cell: object, mark: str, part: Part = None) -> float:
    """Read any cell, given the decimal mark. A plain number has no "error" part."""
    if not isinstance(cell, str):
        if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
            raise ValueError(cell)
        return math.nan if part == "error" or pd.isna(cell) else float(cell)
    if part is not None and (both := _WITH_ERROR.fullmatch(cell)):
        return number(both[2] or both[3] if part == "error" else both[1], mark)
    return math.nan if part == "error" else number(cell, mark)


def number(cell: str, mark: str) -> float:
    """Read a number whose decimal mark is known.

    Examples
    --------
    >>> number("1e+05", "."), number("−1.234,5", ","), number("NA", ".")
    (100000.0, -1234.5, nan)
    """
    grouping = _OTHER[mark]
    if grouping not in cell:
        try:
            return float(cell.replace(mark, "."))
        except ValueError:
            pass
    text = cell.translate(_PLAIN)
    if _MISSING.fullmatch(text):
        return math.nan
    is_misgrouped = grouping in text and not _GROUPED[grouping].fullmatch(text)
    if is_misgrouped or _SPACED.search(cell.partition(mark)[0]):
        raise ValueError(cell)
    return float(_EXPONENT.sub("e", text.replace(grouping, "").replace(mark, ".")))


def may_group(cell: object, mark: str) -> bool:
    """Whether the mark may be grouping thousands, as in 1,234 but not in 0,234 or 1,23."""
    return isinstance(cell, str) and bool(_GROUPED[mark].fullmatch(cell))


def evident_mark(cells: Iterable[object]) -> str | None:
    """Return the decimal mark of the first cell that leaves no doubt about it."""
    for cell in cells:
        marks = re.findall(r"([.,])\d", cell) if isinstance(cell, str) else []
        if marks and not may_group(cell, marks[-1]):
            return marks[-1]
    return None
