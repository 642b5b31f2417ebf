"""A table's cells, whatever the format that they came from."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from ratecheck.arrays import Array
from ratecheck.naming import printable
from ratecheck.tables import cells
from ratecheck.tables.columns import Plan

Codes = NDArray[np.integer]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Sheet:
    """The frame's columns are numbered as the header's, and its index counts in `unit`s."""

    header: list[str]
    frame: pd.DataFrame
    plan: Plan
    mark: str
    unit: str = "line"

    def name(self, position: int) -> str:
        return tidy(self.header[position])

    def numbers(self, position: int, part: cells.Part = None) -> Array:
        """Return a column as floats, with NaN for what is missing."""
        column = self.frame[position]
        if holds_numbers(column):
            values: Array = column.to_numpy(float, na_value=np.nan)
            return np.full(len(column), np.nan) if part == "error" else values

        def number(cell: object) -> float:
            try:
                return cells.value(cell, self.mark, part)
            except ValueError:
                problem = f"which is no number with the decimal mark {self.mark!r}"
                remedy = "write NA for a failure"
                raise self.complaint(position, column == cell, f"{problem}; {remedy}") from None

        codes, distinct = encoded(column)
        return np.array([*map(number, distinct), math.nan])[codes]

    def labels(self, position: int) -> tuple[Codes, list[str]]:
        """Return each row's group and the groups' names. Cells that look alike are one group."""
        codes, distinct = encoded(self.frame[position])
        spelt = np.array([*map(_label, distinct), ""], dtype=object)
        merged, labels = pd.factorize(spelt)
        return merged.astype(np.min_scalar_type(len(labels)))[codes], list(labels)

    def require(self, position: int, is_sound: Mask, problem: str) -> None:
        if not is_sound.all():
            raise self.complaint(position, ~is_sound, problem)

    def complaint(self, position: int, is_at_fault: Mask, problem: str) -> ValueError:
        row = int(np.argmax(pd.Series(is_at_fault).fillna(False)))
        cell = self.frame[position].iloc[row]
        shown = "no value" if pd.isna(cell) else f"{str(cell)!r:.60}"
        where = f"{self.unit} {self.frame.index[row]}"
        return ValueError(f"{where} has {shown} in column {self.name(position)!r}, {problem}")


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column) and column.dtype.kind != "c"


def encoded(column: pd.Series) -> tuple[Codes, list[object]]:
    """Return each row's index among the distinct cells, or -1 where it is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    codes, distinct = pd.factorize(column)
    return codes, distinct.tolist()


def matching(column: pd.Series, pattern: re.Pattern[str], otherwise: bool) -> Mask:
    """Return where text matches. Cells that pandas has made numbers count as `otherwise`."""
    if holds_numbers(column):
        return column.notna().to_numpy() & otherwise
    codes, distinct = encoded(column)
    found = [bool(pattern.match(cell)) if isinstance(cell, str) else otherwise for cell in distinct]
    return np.array([*found, False])[codes] if any(found) else np.zeros(len(codes), bool)


def tidy(text: str) -> str:
    """Spell alike the names that look alike, on one line that is safe to print."""
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))


def _label(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else tidy(str(cell))
