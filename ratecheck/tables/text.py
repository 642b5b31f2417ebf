"""Read delimited text. pandas parses it, and we see that no row is lost.

pandas pads a short row, and lets one stray quote swallow many. So we count the lines and the
delimiters that it is given, and read again as text the few rows that do not look like data.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pandas as pd

from ratecheck.tables import cells
from ratecheck.tables.columns import TableRequest
from ratecheck.tables.layouts import COMMENT, Layout, find_header, fits, is_data, misfit
from ratecheck.tables.sheets import Mask, Sheet, encoded, matching
from ratecheck.tables.totals import without_totals

_TOP_LINES = 1200  # from which the decimal mark and the columns' types are read
_COMMON_BLANKS = ["", "NA", "NaN", "nan", "missing"]  # `cells` knows more, but is slower


def read_text(file: TextIO, request: TableRequest) -> Sheet:
    top = list(islice(iter(file.readline, ""), _TOP_LINES))
    layout = find_header(top, request)
    below = top[layout.line :]
    rows = [row[layout.has_row_names :] for row in layout.split(below) if is_data(row, layout)]
    sample = pd.DataFrame(rows, dtype=object).reindex(columns=range(len(layout.header)))
    shown = cells.evident_mark(chain(*(sample[position] for position in layout.plan.values)))
    mark = request.options.decimal or shown
    body = _Body(file, below, layout)
    try:
        frame = _parse(body, layout, sample, mark)
    except pd.errors.ParserError:
        _first_lines(file, layout)  # names the line of a quote that is never closed
        raise
    is_one_a_line = len(frame) == body.lines
    start = layout.line + 1
    frame.index = range(start, start + len(frame)) if is_one_a_line else _first_lines(file, layout)
    skipped = []
    for line, row in _read_again(file, layout, frame.index[_suspect_rows(frame, body, layout)]):
        if not is_data(row, layout):
            skipped.append(line)
        elif not fits(row, layout):
            raise misfit(line, row, layout)
    frame = frame.drop(index=skipped) if skipped else frame
    if layout.has_row_names and not frame[-1].is_unique:
        line = frame.index[frame[-1].duplicated().argmax()]
        raise misfit(*next(_read_again(file, layout, [line])), layout)
    count, frame = len(frame) + len(skipped), without_totals(frame)
    if len(frame) < count:
        for position in frame.select_dtypes("category"):
            frame[position] = frame[position].cat.remove_unused_categories()
    if frame.empty:
        raise ValueError(f"there are no rows below the header on line {layout.line}")
    sheet = Sheet(layout.header, frame, layout.plan, mark or ".")
    return sheet if request.options.decimal else _with_settled_mark(sheet, shown)


class _Body(io.TextIOBase):
    """The lines below the header, counted as pandas reads them.

    They get a header of their own with one column to spare, in which a row that is too long shows.
    Then comes a row of NA, without which pandas would make numbers of categories such as "01".
    """

    def __init__(self, file: TextIO, below: list[str], layout: Layout) -> None:
        self.columns = range(-layout.has_row_names, len(layout.header) + 1)
        self._file, self._delimiter = file, layout.delimiter
        added = map(str, self.columns), ["NA"] * len(self.columns)
        self._start = "".join([*(layout.delimiter.join(row) + "\n" for row in added), *below])
        self.is_spaced = f"{layout.delimiter} " in self._start
        self._is_line_open, self.has_hash = False, False
        self.lines, self._delimiters = -2, 2 - 2 * len(self.columns)  # less those added

    def read(self, size: int | None = -1) -> str:
        text = self._start or self._file.read(size or -1) or "\n" * self._is_line_open
        self._start, self._is_line_open = "", text[-1:] not in "\n"
        self.has_hash |= "#" in text
        codes = np.frombuffer(text.encode(), np.uint8)  # much faster to count in than text
        self.lines += int(np.count_nonzero(codes == ord("\n")))
        self._delimiters += int(np.count_nonzero(codes == ord(self._delimiter)))
        return text

    @property
    def has_full_rows(self) -> bool:
        return self._delimiters == self.lines * (len(self.columns) - 2)


def _parse(body: _Body, layout: Layout, sample: pd.DataFrame, mark: str | None) -> pd.DataFrame:
    """Return a row for every record. Labels, and numbers of a doubtful mark, stay as spelt."""
    as_spelt = {*layout.plan.labels, *([] if mark else layout.plan.values), body.columns[-1]}
    words = {
        position
        for position, column in sample.items()
        if position not in layout.wanted and 4 * column.nunique() < len(column)
        if not any(cells.NUMBER.match(cell) for cell in column.dropna().unique())
    }
    frame = pd.read_csv(
        body,
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        decimal=mark or ".",
        header=0,
        names=list(map(str, body.columns)),
        usecols=range(len(body.columns)),
        index_col=False,
        dtype=dict.fromkeys(map(str, as_spelt | words), "category"),
        na_values={
            str(position): _COMMON_BLANKS for position in body.columns if position not in as_spelt
        },
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=body.is_spaced,
    )
    return frame.iloc[1:].set_axis(body.columns, axis="columns")


def _first_lines(file: TextIO, layout: Layout) -> list[int]:
    """Return the line on which each record starts. Refuse a cell that has swallowed rows."""
    file.seek(0)
    # A quote that is still open at the end takes in the line that we add.
    added = layout.delimiter.join("0" * (len(layout.header) + 1)) + "\n"
    reader = layout.split(chain(islice(file, layout.line, None), ["\n", added]))
    lines, delimiter = [layout.line + 1], re.escape(layout.delimiter)
    numeric_cell = re.compile(rf"(^|{delimiter}) *[-+.,\deE]+({delimiter}|$)", re.MULTILINE)
    try:
        for row in reader:
            for cell in row:
                is_wide = "\n" in cell and cell.count(layout.delimiter) >= len(layout.header) - 1
                if is_wide and numeric_cell.search(cell):
                    raise csv.Error
            lines.append(layout.line + reader.line_num + 1)  # type: ignore[attr-defined]
    except csv.Error:
        raise ValueError(
            f"line {lines[-1]} opens a quote that swallows the rows below it; close it or remove it"
        ) from None
    return lines[:-3]


def _suspect_rows(frame: pd.DataFrame, body: _Body, layout: Layout) -> Mask:
    """Return the rows that may be remarks, or too short or too long."""
    plan, width = layout.plan, len(layout.header)
    numeric = plan.values if plan.n is None else [plan.n, *plan.values]
    blanks = [~matching(frame[position], cells.NUMBER, True) for position in numeric]
    suspect = matching(frame[width], re.compile(r"\s*\S"), True)
    if body.has_full_rows and not suspect.any() and not layout.needs_full_rows:
        suspect = np.logical_and.reduce(blanks)
    else:
        ends = [width - 1] if layout.needs_full_rows else plan.by
        blanks += [~matching(frame[position], re.compile(r"\s*\S"), True) for position in ends]
        suspect |= np.logical_or.reduce(blanks)
    if body.has_hash:
        suspect |= matching(frame[body.columns[0]], COMMENT, False)
    if (first := plan.blocks[0]).size:  # a header of bare sizes, repeated, looks like data
        suspect |= frame[first.positions[first.measure or ""]].isin([first.size, str(first.size)])
    return np.asarray(suspect)


def _read_again(
    file: TextIO, layout: Layout, lines: Iterable[int]
) -> Iterator[tuple[int, list[str]]]:
    """Yield the records that start on these lines."""
    file.seek(0)
    read = 0
    for line in lines:
        reader = layout.split(islice(file, line - 1 - read, None))
        yield line, next(reader, [])
        read = line - 1 + reader.line_num  # type: ignore[attr-defined]


def _with_settled_mark(sheet: Sheet, shown: str | None) -> Sheet:
    """Look for the decimal mark in all the rows. Refuse if 1,234 could be read in two ways."""
    plan = sheet.plan
    positions = [*([] if shown else plan.values), *([] if plan.n is None else [plan.n])]
    spelt = {position: encoded(sheet.frame[position])[1] for position in positions}
    mark = shown or cells.evident_mark(chain(*spelt.values()))
    doubts = [] if mark else [(position, ",") for position in plan.values]
    mark = mark or "."
    if plan.n is not None:
        sizes = [str(cell) for cell in spelt[plan.n] if cells.NUMBER.match(str(cell))]
        doubts += [(plan.n, mark)] * (len({mark in size for size in sizes}) > 1)  # 500 and 1.000
    for position, sign in doubts:
        if doubtful := [cell for cell in spelt[position] if cells.may_group(cell, sign)]:
            raise sheet.complaint(
                position,
                sheet.frame[position].isin(doubtful),
                f"where {sign!r} may mark decimals or thousands; "
                "set the option `decimal` to the file's decimal mark",
            )
    return replace(sheet, mark=mark)
