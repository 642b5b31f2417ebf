"""Read a simulation that another program saved, with one row for each replication."""

import csv
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.cells import Column, decimal_mark, numbers
from ratecheck.validation import one_of

_DELIMITERS = ",;\t| "
_MOST_LINES_ABOVE = 200  # the header
_MOST_GROUPS = 1000
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|mean|average):?\s*", re.IGNORECASE)


class Table(NamedTuple):
    """The first two arguments of `judge`."""

    n: Array
    errors: Array


def read_table(
    path: str | PathLike[str],
    *,
    n: str = "n",
    error: str | None = None,
    estimate: str | None = None,
    truth: str | None = None,
    by: str | Sequence[str] | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Any:
    """Return a CSV file's sizes and errors as a `Table`; with `by`, a dict of one for each group.

    Parameters
    ----------
    n, error, estimate, truth : names of columns, in any letter case. By default they are `n` and
        `error` or, if there is no such column, `n`, `estimate` and `truth`
    by : a column, or several, whose values split the rows into groups
    decimal : "." or ",", needed only if the file does not show which it uses
    encoding : that of the file

    Examples
    --------
    >>> judge(*read_table("simulation.csv"), "n^(-1/3)")  # doctest: +SKIP
    """
    if error and (estimate or truth):
        raise ValueError("name either the column error, or estimate and truth, but not both")
    groups = [by] if isinstance(by, str) else list(by or ())
    choices = [[n, error or "error"]] * (not (estimate or truth))
    choices += [[n, estimate or "estimate", truth or "truth"]] * (not error)
    for name in chain(*choices, groups):
        if not isinstance(name, str):
            raise TypeError(f"name each column as the header spells it, got {name!r:.80}")
    mark = decimal and one_of("decimal", decimal, [".", ","])
    path = Path(path).expanduser()
    try:
        with path.open(encoding=encoding, errors="backslashreplace", newline="") as file:
            top = list(islice(file, _MOST_LINES_ABOVE))
            layout = _find_header(top, [choice + groups for choice in choices])
            columns = _read_columns(chain(top[layout.line :], file), layout)
        sizes, *values = columns[: len(columns) - len(groups)]
        table = _table(sizes, values, mark or decimal_mark(sizes, values))
        return _split(table, columns[-len(groups) :]) if groups else table
    except (ValueError, LookupError, csv.Error) as problem:
        raise ValueError(f"{path}: {problem}") from None


@dataclass(frozen=True)
class _Layout:
    """Where the header is, what it says, and the places of the columns that are wanted."""

    line: int
    delimiter: str
    header: list[str]
    wanted: list[int]
    may_name_rows: bool


def _rows(lines: Any, delimiter: str) -> Any:
    if delimiter == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _plain(name: str) -> str:
    """Spell a name so that `Sample size` is `sample_size` and R's `sample.size`."""
    return re.sub(r"[\s._]+", " ", name.casefold()).strip(" '#")


def _find_header(top: list[str], choices: list[list[str]]) -> _Layout:
    """Return the first line that names all the columns of a choice, under some delimiter."""
    widest: list[str] = []
    for number, line in enumerate(top, start=1):
        if "\0" in line:
            raise ValueError("this is not UTF-8 text; save it as CSV, or set the option `encoding`")
        for delimiter in _DELIMITERS:
            header: list[str] = next(_rows([line.lstrip("\ufeff#% ")], delimiter), [])
            while header and not header[-1].strip():
                header.pop()
            names = list(map(_plain, header))
            is_title = _is_title(header, top[number:], delimiter)
            for choice in choices:
                if all(_plain(name) in names for name in choice) and not is_title:
                    wanted = [_place(name, header) for name in choice]
                    # Otherwise a cell too many is more likely to be a decimal comma.
                    may_name_rows = delimiter != "," or line.startswith('"')
                    return _Layout(number, delimiter, header, wanted, may_name_rows)
            if delimiter != " " and len(header) > len(widest):
                widest = header
    sought = ", or ".join(" and ".join(map(repr, choice)) for choice in choices)
    found = f"the file has {', '.join(map(repr, widest)):.300}" if widest else "the file is empty"
    raise ValueError(
        f"no header has the columns {sought}; {found}. Add a header, or name the columns with "
        "the options n, error, estimate, truth and by"
    )


def _is_title(words: list[str], below: list[str], delimiter: str) -> bool:
    """Whether words such as "Error against n" have no row of as many cells beneath them."""
    if delimiter != " ":
        return False
    row: list[str] = next(filter(None, _rows(below, delimiter)), [])
    return len(row) - len(words) not in (0, 1) or not re.search(r"\d", "".join(row))


def _place(name: str, header: list[str]) -> int:
    """Prefer the exact spelling, since a table may have both n and N."""
    places = [i for i, cell in enumerate(header) if cell.strip() == name]
    places = places or [i for i, cell in enumerate(header) if _plain(cell) == _plain(name)]
    if len(places) > 1:
        raise ValueError(f"{len(places)} columns are called {name!r}; rename all but one")
    return places[0]


def _read_columns(file: Iterable[str], layout: _Layout) -> list[Column]:
    cells: list[str] = []
    lines: list[int] = []
    pick, count = itemgetter(*layout.wanted), len(layout.wanted)
    for line, row in _replications(file, layout):
        lines.append(line)
        cells += pick(row)
    if not lines:
        raise ValueError(f"there are no rows below the header on line {layout.line}")
    return [
        Column(layout.header[place].strip(), cells[index::count], lines)
        for index, place in enumerate(layout.wanted)
    ]


def _replications(file: Iterable[str], layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield each row of data with its line number, in step with the header."""
    reader, width = _rows(file, layout.delimiter), len(layout.header)
    row_names: set[str] | None = None
    recent: deque[list[str]] = deque(maxlen=_MOST_GROUPS)
    held: tuple[int, list[str]] | None = None  # the last row may be a total
    for row in reader:
        is_plain = len(row) == width and row[layout.wanted[0]].isdigit() and row[0][:1] != "#"
        if not is_plain and _is_no_data(row, layout):
            continue
        line = layout.line + reader.line_num
        if held is None and layout.may_name_rows and len(row) == width + 1 and row[-1].strip():
            row_names = set()  # R's write.table gives them no heading
        if row_names is not None:
            if len(row) != width + 1 or row[0] in row_names:
                raise _misfit(line, row, width)
            row_names.add(row.pop(0))
        if len(row) != width:
            is_cut = len(row) < (width if layout.delimiter == " " else max(layout.wanted) + 1)
            if is_cut or "".join(row[width:]).strip():
                raise _misfit(line, row, width)
        if held:
            recent.append(held[1])
            yield held
        held = line, row
    if held and not _is_total(held[1], recent):
        yield held


def _is_total(row: list[str], above: Iterable[list[str]]) -> bool:
    """A method, too, may be called "mean"; but then it is in other rows."""
    labels = [cell for cell in row if _TOTAL.fullmatch(cell)]
    return any(all(label not in other for other in above) for label in labels)


def _is_no_data(row: list[str], layout: _Layout) -> bool:
    """Whether the row is empty, a comment, a note in one cell, or the header again."""
    filled = [cell for cell in row if cell.strip()]
    if not filled or re.match(r"#(?![A-Z/0]+[!?]?$|\d+$)", row[0]):
        return True
    if len(filled) == 1 and row[0] == filled[0] and row[0].lstrip()[0].isalpha():
        return len(row[0].split()) > 1
    return filled[-1] == layout.header[-1] and filled[1:] == layout.header[1 - len(filled) :]


def _misfit(line: int, row: list[str], width: int) -> ValueError:
    return ValueError(
        f"line {line} has {len(row)} cells, {row!r:.100}, but the header has {width}; quote "
        "cells that hold the delimiter, and write NA for a failed replication"
    )


def _table(sizes: Column, values: list[Column], mark: str) -> Table:
    n = numbers(sizes, mark)
    if len(bad := np.flatnonzero(~(np.isfinite(n) & (n >= 1)))):
        raise sizes.complaint(bad[0], "but every row needs a sample size of at least 1")
    errors = numbers(values[0], mark)
    if len(values) == 2:
        truth = numbers(values[1], mark)
        if len(bad := np.flatnonzero(np.isfinite(errors) & ~np.isfinite(truth))):
            raise values[1].complaint(bad[0], "but every estimate needs its true value")
        with np.errstate(invalid="ignore", over="ignore"):
            errors -= truth
    return Table(n, errors)


def _labels(column: Column) -> Iterator[str]:
    """Spell alike the cells that look alike."""
    spelt = {c: " ".join(unicodedata.normalize("NFC", c).split()) for c in set(column.cells)}
    return map(spelt.__getitem__, column.cells)


def _split(table: Table, columns: list[Column]) -> dict[str, Table]:
    members: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(zip(*map(_labels, columns), strict=True)):
        members.setdefault(key, []).append(row)
    if len(members) > _MOST_GROUPS:
        raise ValueError(
            f"there are {len(members)} groups, more than {_MOST_GROUPS}; group by a column that "
            "names the method or the setting"
        )
    groups = {}
    for key, rows in members.items():
        if "" in key:
            raise columns[key.index("")].complaint(rows[0], "but every row needs its group")
        named = ", ".join(f"{c.name}={value}" for c, value in zip(columns, key, strict=True))
        groups[named if len(key) > 1 else key[0]] = Table(table.n[rows], table.errors[rows])
    return groups
