"""A table's cells, whatever the format that they came from."""

import math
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


@dataclass(frozen=True)
class Sheet:
    """The frame's columns are numbered as the header's, and its index counts in `unit`s."""

    header: list[str]
    frame: pd.DataFrame
    plan: Plan
    mark: str
    unit: str = "line"

    def name(self, place: int) -> str:
        return tidy(self.header[place])

    def numbers(self, place: int, part: int | None = None) -> Array:
        """Return a column as floats, with NaN for what is missing.

        `part` picks 0.12 or 0.01 out of cells such as "0.12 (0.01)".
        """
        column = self.frame[place]
        if holds_numbers(column):
            values: Array = column.to_numpy(float, na_value=np.nan)
            return np.full(len(column), np.nan) if part else values

        def number(cell: object) -> float:
            try:
                return cells.value(cell, self.mark, part)
            except ValueError:
                problem = f"which is no number with the decimal mark {self.mark!r}"
                remedy = "write NA for a failure"
                raise self.complaint(place, column == cell, f"{problem}; {remedy}") from None

        codes, distinct = encoded(column)
        return np.array([*map(number, distinct), math.nan])[codes]

    def labels(self, place: int) -> tuple[Codes, list[str]]:
        """Return each row's group and the groups' names. Cells that look alike are one group."""
        codes, distinct = encoded(self.frame[place])
        spelt = np.array([*map(_label, distinct), ""], dtype=object)
        merged, labels = pd.factorize(spelt)
        return merged.astype(np.min_scalar_type(len(labels)))[codes], list(labels)

    def require(self, place: int, is_sound: NDArray[np.bool_], problem: str) -> None:
        if not is_sound.all():
            raise self.complaint(place, ~is_sound, problem)

    def complaint(self, place: int, is_at_fault: NDArray[np.bool_], problem: str) -> ValueError:
        row = int(np.argmax(pd.Series(is_at_fault).fillna(False)))
        cell = self.frame[place].iloc[row]
        shown = "no value" if pd.isna(cell) else f"{str(cell)!r:.60}"
        where = f"{self.unit} {self.frame.index[row]}"
        return ValueError(f"{where} has {shown} in column {self.name(place)!r}, {problem}")


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column) and column.dtype.kind != "c"


def encoded(column: pd.Series) -> tuple[Codes, list[object]]:
    """Return each row's place among the distinct cells, or -1 where it is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    codes, distinct = pd.factorize(column)
    return codes, distinct.tolist()


def tidy(text: str) -> str:
    """Spell alike the names that look alike, on one line that is safe to print."""
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))


def _label(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else tidy(str(cell))
