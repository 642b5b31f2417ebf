"""Read a table's cells as numbers, as R, Julia, MATLAB and spreadsheets write them."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ratecheck.arrays import Array

_MISSING = re.compile(
    r"|na|n/a|<na>|na_real_|missing|nothing|null|none|[-.?]|#[a-z/0]+[!?]?", re.IGNORECASE
)
# Minus signs and dashes; spaces and apostrophes, which group thousands.
_PLAIN = str.maketrans("−–—", "---", " \t\u00a0\u202f\u2009'’")
_EXPONENT = re.compile(r"(?<=[\d.])[dDf](?=[-+]?\d)")  # Fortran's, and Julia's for Float32
_OTHER = {".": ",", ",": "."}
# A number in which the mark could be grouping thousands, and one in which it cannot.
_GROUPED = {
    mark: rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:\{other}\d*)?"
    for mark, other in _OTHER.items()
}
_DECIMAL = {
    mark: re.compile(rf"^(?! *{_GROUPED[mark]} *$)[^\n{mark}]*\{mark}\d", re.MULTILINE)
    for mark in _OTHER
}


@dataclass(frozen=True)
class Column:
    """A column's cells, and the line of the file that each is on."""

    name: str
    cells: Sequence[str]
    lines: Sequence[int]

    def complaint(self, row: int, problem: str) -> ValueError:
        return ValueError(
            f"line {self.lines[row]} has {self.cells[row]!r:.60} in column {self.name!r}, {problem}"
        )


def decimal_mark(sizes: Column, values: Sequence[Column]) -> str:
    """Return the decimal mark of these columns. Refuse if 1,234 could be read in two ways."""
    mark = _evident_mark([*values, sizes])
    if mark is None:
        for column in values:
            _refuse_if_grouped(column, ",")
        mark = "."
    if len({mark in cell for cell in set(sizes.cells)}) > 1:  # such as 500 beside 1.000
        _refuse_if_grouped(sizes, mark)
    return mark


def numbers(column: Column, mark: str) -> Array:
    """Return the column as floats, with NaN for what is missing."""
    if _OTHER[mark] not in (text := "\0".join(column.cells)):
        with suppress(ValueError):  # most columns need no more than this
            plain = column.cells if mark == "." else text.replace(mark, ".").split("\0")
            return np.fromiter(map(float, plain), float, len(column.cells))
    values = np.empty(len(column.cells))
    for row, cell in enumerate(column.cells):
        try:
            values[row] = number(cell, mark)
        except ValueError:
            problem = f"which is no number with the decimal mark {mark!r}; write NA for a failure"
            raise column.complaint(row, problem) from None
    return values


def number(cell: str, mark: str) -> float:
    """Read one cell.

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
    if grouping in text and not re.fullmatch(_GROUPED[grouping], text):
        raise ValueError(cell)
    return float(_EXPONENT.sub("e", text.replace(grouping, "").replace(mark, ".")))


def _evident_mark(columns: Sequence[Column]) -> str | None:
    for column in columns:
        text = "\n".join(column.cells)
        matches = {mark: _DECIMAL[mark].search(text) for mark in _OTHER if mark in text}
        found = {mark: match.start() for mark, match in matches.items() if match}
        if found:
            return min(found, key=found.__getitem__)
    return None


def _refuse_if_grouped(column: Column, mark: str) -> None:
    grouped = re.compile(_GROUPED[mark])
    for row, cell in enumerate(column.cells):
        if mark in cell and grouped.fullmatch(cell.strip()):
            raise column.complaint(
                row,
                f"where {mark!r} may mark decimals or thousands; "
                "set the option `decimal` to the file's decimal mark",
            )
