"""Find the header and the delimiter of a text file, and tell its data from its remarks."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ratecheck.tables.columns import Missing, Plan, TableRequest

_DELIMITERS = ",;\t| "
_MOST_LINES_ABOVE = 200  # titles and notes, before the header
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|\d+$)")  # but neither #N/A nor #12


@dataclass(frozen=True)
class Layout:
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
    def needs_full_rows(self) -> bool:
        """Whether a missing cell would shift the others."""
        return self.delimiter == " " or self.has_row_names

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return _rows(lines, self.delimiter)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def find_header(top: list[str], request: TableRequest) -> Layout:
    """Return the first line that has the columns under some delimiter, and numbers beneath it."""
    without_numbers: list[Layout] = []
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
            layout = Layout(number, delimiter, header, plan, has_row_names)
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


def _is_remark(row: list[str]) -> bool:
    """Whether the row is empty, a comment, Markdown's rule, or a note in one cell."""
    filled = [cell for cell in row if cell.strip()]
    if not filled or COMMENT.match(row[0]) or re.fullmatch(r"(\|:?--+:? ?)+\|", "|".join(row)):
        return True
    is_alone = len(filled) == 1 and row[0] == filled[0]
    return is_alone and row[0].lstrip()[0].isalpha() and len(row[0].split()) > 1


def is_data(row: list[str], layout: Layout) -> bool:
    """Whether the row is neither a remark nor the header again."""
    if _is_remark(row):
        return False
    filled, header = [cell for cell in row if cell.strip()], layout.header
    named = [name for name in header if name.strip()]
    return len(filled) != len(named) or filled[1:] != named[1:] or named[0] not in filled[0]


def fits(row: list[str], layout: Layout) -> bool:
    width = len(layout.header) + layout.has_row_names
    least = width if layout.needs_full_rows else max(layout.wanted) + 1
    return len(row) >= least and not "".join(row[width:]).strip()


def misfit(line: int, row: list[str], layout: Layout) -> ValueError:
    return ValueError(
        f"line {line} has {len(row)} cells, {row!r:.100}, but the header has {len(layout.header)}; "
        "quote cells that hold the delimiter, and write NA for a failed replication"
    )
