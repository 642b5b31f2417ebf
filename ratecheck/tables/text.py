"""Read delimited text. pandas parses it; we find the header, and see that no row is lost.

pandas pads a short row, and lets one stray quote swallow many. So we count the lines and the
delimiters that it is given, and read again as text the few rows that do not look like data.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratecheck.tables import cells
from ratecheck.tables.columns import Missing, Plan, Request
from ratecheck.tables.sheets import Sheet, encoded, holds_numbers

_DELIMITERS = ",;\t| "
_MOST_LINES_ABOVE = 200  # the header
_TOP = 1200  # lines, from which the decimal mark and the columns' types are read
_COMMON_BLANKS = ["", "NA", "NaN", "nan", "missing"]  # `cells` knows more, but is slower
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|\d+$)")  # but neither #N/A nor #12
_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d")
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum):?\s*", re.IGNORECASE)
_AVERAGE = re.compile(r"\s*(mean|average|median|sd|stdev|std|min|max|count):?\s*", re.IGNORECASE)

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class _Layout:
    """Where the header is and what it says. R's write.table gives row names no heading."""

    line: int
    delimiter: str
    header: list[str]
    plan: Plan
    has_row_names: bool

    @property
    def wanted(self) -> list[int]:
        return [*self.plan.values, *self.plan.labels]

    @property
    def is_rigid(self) -> bool:
        """Whether a missing cell would shift the others, so that every row must be full."""
        return self.delimiter == " " or self.has_row_names

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return _rows(lines, self.delimiter)


def read_text(file: TextIO, request: Request) -> Sheet:
    top = list(islice(iter(file.readline, ""), _TOP))
    layout = _find_header(top, request)
    below = top[layout.line :]
    rows = [row[layout.has_row_names :] for row in layout.split(below) if _is_data(row, layout)]
    sample = pd.DataFrame(rows, dtype=object).reindex(columns=range(len(layout.header)))
    shown = cells.evident_mark(chain(*(sample[place] for place in layout.plan.values)))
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
    for line, row in _read_again(file, layout, frame.index[_odd(frame, body, layout)]):
        if not _is_data(row, layout):
            skipped.append(line)
        elif not _fits(row, layout):
            raise _misfit(line, row, layout)
    frame = frame.drop(index=skipped) if skipped else frame
    if layout.has_row_names and not frame[-1].is_unique:
        line = frame.index[frame[-1].duplicated().argmax()]
        raise _misfit(*next(_read_again(file, layout, [line])), layout)
    count, frame = len(frame) + len(skipped), _without_totals(frame)
    if len(frame) < count:
        for place in frame.select_dtypes("category"):
            frame[place] = frame[place].cat.remove_unused_categories()
    if frame.empty:
        raise ValueError(f"there are no rows below the header on line {layout.line}")
    sheet = Sheet(layout.header, frame, layout.plan, mark or ".")
    return sheet if request.options.decimal else _with_settled_mark(sheet, shown)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _find_header(top: list[str], request: Request) -> _Layout:
    """Return the first line that has the columns under some delimiter, and numbers beneath it."""
    without_numbers: list[_Layout] = []
    widest: tuple[list[str], Missing | None] = [], None
    for number, line in enumerate(top[:_MOST_LINES_ABOVE], start=1):
        if "\0" in line:
            raise ValueError("this is not UTF-8 text; save it as CSV, or set the option `encoding`")
        for delimiter in _DELIMITERS:
            header = next(_rows([line.lstrip("\ufeff#% ")], delimiter), [])
            while header and not header[-1].strip():
                header.pop()
            try:
                plan = request.plan(header)
            except Missing as missing:
                if delimiter != " " and len(header) > len(widest[0]):
                    widest = header, missing
                continue
            rows = (row for row in _rows(top[number:], delimiter) if not _is_remark(row))
            row = next(rows, [])
            spare, has_numbers = len(row) - len(header), re.search(r"\d|\bNA", " ".join(row))
            # With bare commas, a cell too many is more likely to be a decimal comma.
            may_name_rows = delimiter != "," or line.startswith('"')
            has_row_names = may_name_rows and spare == 1 and bool(row[-1].strip())
            layout = _Layout(number, delimiter, header, plan, has_row_names)
            if has_numbers and (delimiter != " " or spare in (0, 1)):
                return next((each for each in without_numbers if each.header == header), layout)
            without_numbers += [layout] * (delimiter != " ")
    if without_numbers:
        return without_numbers[0]
    if not widest[0]:
        raise Missing("the file is empty")
    raise Missing(
        f"no header has {widest[1]}; the file has {', '.join(map(repr, widest[0])):.400}. Add a "
        "header, or name the columns with options such as n, error, estimate and truth"
    )


class _Body(io.TextIOBase):
    """The lines below the header, counted as pandas reads them.

    They get a header of their own with one column to spare, in which a row that is too long shows.
    Then comes a row of NA, without which pandas would make numbers of categories such as "01".
    """

    def __init__(self, file: TextIO, below: list[str], layout: _Layout) -> None:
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


def _parse(body: _Body, layout: _Layout, sample: pd.DataFrame, mark: str | None) -> pd.DataFrame:
    """Return a row for every record. Labels, and numbers of a doubtful mark, stay as spelt."""
    as_spelt = {*layout.plan.labels, *([] if mark else layout.plan.values), body.columns[-1]}
    words = {
        place
        for place, column in sample.items()
        if place not in layout.wanted and 4 * column.nunique() < len(column)
        if not any(_NUMBER.match(cell) for cell in column.dropna().unique())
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
        na_values={str(place): _COMMON_BLANKS for place in body.columns if place not in as_spelt},
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=body.is_spaced,
    )
    return frame.iloc[1:].set_axis(body.columns, axis="columns")


def _first_lines(file: TextIO, layout: _Layout) -> list[int]:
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


def _matching(column: pd.Series, pattern: re.Pattern[str], otherwise: bool) -> Mask:
    """Return where text matches. Cells that pandas has made numbers count as `otherwise`."""
    if holds_numbers(column):
        return column.notna().to_numpy() & otherwise
    codes, distinct = encoded(column)
    found = [bool(pattern.match(cell)) if isinstance(cell, str) else otherwise for cell in distinct]
    return np.array([*found, False])[codes] if any(found) else np.zeros(len(codes), bool)


def _odd(frame: pd.DataFrame, body: _Body, layout: _Layout) -> Mask:
    """Return the rows that may be remarks, or too short or too long."""
    plan, width = layout.plan, len(layout.header)
    numeric = plan.values if plan.n is None else [plan.n, *plan.values]
    blanks = [~_matching(frame[place], _NUMBER, True) for place in numeric]
    odd = _matching(frame[width], re.compile(r"\s*\S"), True)
    if body.has_full_rows and not odd.any() and not layout.is_rigid:
        odd = np.logical_and.reduce(blanks)
    else:
        ends = [width - 1] if layout.is_rigid else plan.by
        blanks += [~_matching(frame[place], re.compile(r"\s*\S"), True) for place in ends]
        odd |= np.logical_or.reduce(blanks)
    if body.has_hash:
        odd |= _matching(frame[body.columns[0]], _COMMENT, False)
    if (first := plan.blocks[0]).size:  # a header of bare sizes, repeated, looks like data
        odd |= frame[first.places[first.measure or ""]].isin([first.size, str(first.size)])
    return np.asarray(odd)


def _read_again(
    file: TextIO, layout: _Layout, lines: Iterable[int]
) -> Iterator[tuple[int, list[str]]]:
    """Yield the records that start on these lines."""
    file.seek(0)
    read = 0
    for line in lines:
        reader = layout.split(islice(file, line - 1 - read, None))
        yield line, next(reader, [])
        read = line - 1 + reader.line_num  # type: ignore[attr-defined]


def _is_remark(row: list[str]) -> bool:
    """Whether the row is empty, a comment, Markdown's rule, or a note in one cell."""
    filled = [cell for cell in row if cell.strip()]
    if not filled or _COMMENT.match(row[0]) or re.fullmatch(r"(\|:?--+:? ?)+\|", "|".join(row)):
        return True
    is_alone = len(filled) == 1 and row[0] == filled[0]
    return is_alone and row[0].lstrip()[0].isalpha() and len(row[0].split()) > 1


def _is_data(row: list[str], layout: _Layout) -> bool:
    if _is_remark(row):
        return False
    filled, header = [cell for cell in row if cell.strip()], layout.header
    named = [name for name in header if name.strip()]
    return len(filled) != len(named) or filled[1:] != named[1:] or named[0] not in filled[0]


def _fits(row: list[str], layout: _Layout) -> bool:
    width = len(layout.header) + layout.has_row_names
    least = width if layout.is_rigid else max(layout.wanted) + 1
    return len(row) >= least and not "".join(row[width:]).strip()


def _misfit(line: int, row: list[str], layout: _Layout) -> ValueError:
    return ValueError(
        f"line {line} has {len(row)} cells, {row!r:.100}, but the header has {len(layout.header)}; "
        "quote cells that hold the delimiter, and write NA for a failed replication"
    )


def _without_totals(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows of totals and averages at the end, and any among numbered rows."""
    while len(frame) > 1 and any(_ends_in_total(column) for _, column in frame.items()):
        frame = frame.iloc[:-1]
    first = frame.iloc[:, 0]
    if not holds_numbers(first) and len(first) and str(first.iloc[0]).isdigit():
        return frame[~(_matching(first, _TOTAL, False) | _matching(first, _AVERAGE, False))]
    return frame


def _ends_in_total(column: pd.Series) -> bool:
    """A method, too, may be called "mean"; but then it recurs, or every row has its own method."""
    label, above = str(column.iloc[-1]), column.iloc[:-1]
    if not (_TOTAL.fullmatch(label) or _AVERAGE.fullmatch(label)) or (above == label).any():
        return False
    is_list_of_names = above.is_unique and not _NUMBER.match(str(above.iloc[0]))
    return bool(_TOTAL.fullmatch(label)) or not is_list_of_names


def _with_settled_mark(sheet: Sheet, shown: str | None) -> Sheet:
    """Look for the decimal mark in all the rows. Refuse if 1,234 could be read in two ways."""
    plan = sheet.plan
    places = [*([] if shown else plan.values), *([] if plan.n is None else [plan.n])]
    spelt = {place: encoded(sheet.frame[place])[1] for place in places}
    mark = shown or cells.evident_mark(chain(*spelt.values()))
    doubts = [] if mark else [(place, ",") for place in plan.values]
    mark = mark or "."
    if plan.n is not None:
        sizes = [str(cell) for cell in spelt[plan.n] if _NUMBER.match(str(cell))]
        doubts += [(plan.n, mark)] * (len({mark in size for size in sizes}) > 1)  # 500 and 1.000
    for place, sign in doubts:
        if doubtful := [cell for cell in spelt[place] if cells.may_group(cell, sign)]:
            raise sheet.complaint(
                place,
                sheet.frame[place].isin(doubtful),
                f"where {sign!r} may mark decimals or thousands; "
                "set the option `decimal` to the file's decimal mark",
            )
    return Sheet(sheet.header, sheet.frame, plan, mark)
