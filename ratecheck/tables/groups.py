"""Turn a sheet into groups of rows: one for each method and setting."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ratecheck.arrays import Array
from ratecheck.inference.copies import copies
from ratecheck.tables import settings
from ratecheck.tables.columns import Block, TableRequest
from ratecheck.tables.options import Options, Unclear
from ratecheck.tables.sheets import Codes, Sheet, tidy
from ratecheck.tables.sources import Source, name_of, open_sheet
from ratecheck.tables.summary_settings import summary_settings
from ratecheck.tables.values import Columns, read_replications, read_sizes, read_summary


@dataclass(frozen=True)
class Group:
    """The rows of one method in one setting. `method` is its column, in a wide table."""

    method: str | None
    labels: dict[str, str]
    columns: Columns

    @property
    def name(self) -> str:
        if self.method is None and len(self.labels) == 1:
            return next(iter(self.labels.values()))
        labels = (f"{column}={label}" for column, label in self.labels.items())
        return ", ".join(filter(None, [self.method, *labels]))

    def rows(self, chosen: np.ndarray) -> "Group":
        return replace(self, columns={role: v[chosen] for role, v in self.columns.items()})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def by_size(self) -> list[tuple[float | None, "Group"]]:
        if "n" not in self.columns:
            return [(None, self)]
        order = np.argsort(self.columns["n"], kind="stable")
        sizes = self.columns["n"][order]
        starts = np.flatnonzero(np.r_[True, sizes[1:] != sizes[:-1]])
        if len(starts) > settings.MOST_GROUPS:
            raise ValueError(
                f"there are {len(starts)} sizes, too many to take one at a time; "
                "round them, or rename their column"
            )
        return [
            (int(n) if n % 1 == 0 else float(n), self.rows(rows))
            for n, rows in zip(sizes[starts], np.split(order, starts[1:]), strict=True)
        ]

    def without_copies(self) -> "Group":
        """Return the distinct replications of a group that has one size."""
        values = self.columns.get("error", self.columns.get("low"))
        if values is None or not len(copied := copies(values)):
            return self
        return self.rows(np.delete(np.arange(len(self)), copied))


@dataclass(frozen=True)
class Results:
    """A summary has one row for each size. `is_split` if groups were asked for, or found."""

    name: str
    groups: list[Group]
    is_summary: bool
    is_split: bool


def read_results(source: Source, request: TableRequest) -> Results:
    with naming_the_file(source):
        sheet = open_sheet(source, request)
        plan, options = sheet.plan, request.options
        n = None if plan.n is None else read_sizes(sheet, plan.n)
        further = summary_settings(sheet, n, options)
        is_summary = further is not None
        read = read_summary if is_summary else read_replications
        blocks = [read(sheet, block, options) for block in plan.blocks]
        if not (is_summary or options.pool):
            _refuse_to_pool(sheet, n, blocks, options)
        _add_n_and_replication(sheet, n, blocks, is_measured=not (request.rate or request.level))
        by = [*plan.by, *(further or [])]
        groups = [
            Group(method and tidy(method), labels, columns)
            for labels, rows in _members(sheet, by)
            for method, columns in _by_method(plan.blocks, blocks, rows)
        ]
        return Results(name_of(source), groups, is_summary, bool(by) or len(groups) > 1)


@contextmanager
def naming_the_file(source: Source) -> Iterator[None]:
    """Put the file's name before any complaint."""
    where = "" if isinstance(source, pd.DataFrame) else f"{source}: "
    try:
        yield
    except Unclear as doubt:
        raise Unclear(where + doubt.problem, *doubt.remedies) from None
    except (ValueError, LookupError) as problem:
        raise ValueError(f"{where}{problem}") from None


def _add_n_and_replication(
    sheet: Sheet, n: Array | None, blocks: list[Columns], is_measured: bool
) -> None:
    """Give each row its size and, for measures that pair the methods, its replication."""
    numbers = None
    if is_measured and (position := settings.replication_column(sheet)) is not None:
        numbers = pd.factorize(sheet.frame[position])[0]
    elif is_measured and sheet.plan.blocks[0].method:
        numbers = np.arange(len(sheet.frame))
    for block, columns in zip(sheet.plan.blocks, blocks, strict=True):
        if n is not None:
            columns["n"] = n
        elif block.size:
            columns["n"] = np.full(len(sheet.frame), float(block.size))
        if numbers is not None:
            columns["replication"] = np.asarray(numbers, float)


def _refuse_to_pool(sheet: Sheet, n: Array | None, blocks: list[Columns], options: Options) -> None:
    roles = ("error", "se", "low", "high", "coverage")
    samples = [columns[role] for columns in blocks for role in roles if role in columns]
    if positions := settings.differing(sheet, n, samples):
        found = [sheet.header[position].strip() for position in positions]
        raise Unclear(
            f"the rows differ by {' and '.join(map(repr, found))}, and a bad group could hide "
            "among good ones. Take each group by itself, or pool them if you mean the mixture",
            {"by": [*options.names("by"), *found]},
            {"pool": True},
        )


def _members(sheet: Sheet, by: list[int]) -> Iterator[tuple[dict[str, str], np.ndarray | slice]]:
    """Yield the labels and the rows of each group, in the table's order."""
    if not by:
        yield {}, slice(None)
        return
    labelled = {position: sheet.labels(position) for position in by}
    for position, (codes, labels) in labelled.items():
        sheet.require(position, codes != labels.index(""), "but every row needs its group")
        _refuse_misspellings(sheet, position, codes, labels)
    groups = settings.crossed(*(codes for codes, _ in labelled.values()))
    if (count := groups.max() + 1) > settings.MOST_GROUPS:
        raise ValueError(
            f"there are {count} groups, more than {settings.MOST_GROUPS}; group by a column that "
            "names the method or the setting"
        )
    order = np.argsort(groups.astype(np.min_scalar_type(count)), kind="stable")
    for rows in np.split(order, np.cumsum(np.bincount(groups))[:-1]):
        first = {sheet.name(p): labels[codes[rows[0]]] for p, (codes, labels) in labelled.items()}
        yield first, rows


def _refuse_misspellings(sheet: Sheet, position: int, codes: Codes, labels: list[str]) -> None:
    """Refuse a stray "MEAN" or "mean." among many of "mean". Methods t and T are both common."""
    alike: dict[str, list[int]] = {}
    for code, label in enumerate(labels):
        bare = re.sub(r"\\x1b\[[\d;]*m|\\x00|(?<=\w)\.$", "", unicodedata.normalize("NFKC", label))
        alike.setdefault(bare.casefold(), []).append(code)
    for spellings in (each for each in alike.values() if len(each) > 1):
        counts = {code: count for code in spellings if (count := np.sum(codes == code))}
        ranked = sorted(counts, key=counts.__getitem__)
        if len(ranked) > 1 and counts[ranked[0]] <= max(1, counts[ranked[-1]] / 4):
            problem = (
                f"where other rows have {labels[ranked[-1]]!r}; spell them alike, or rename one"
            )
            raise sheet.complaint(position, codes == ranked[0], problem)


def _by_method(
    blocks: list[Block], columns: list[Columns], rows: np.ndarray | slice
) -> Iterator[tuple[str | None, Columns]]:
    """Yield these rows for each method, with the blocks of its sizes stacked."""
    parts: dict[str | None, list[Columns]] = {}
    for block, each in zip(blocks, columns, strict=True):
        parts.setdefault(block.method, []).append({role: v[rows] for role, v in each.items()})
    for method, sizes in parts.items():
        stacked = ((role, np.concatenate([each[role] for each in sizes])) for role in sizes[0])
        yield method, dict(stacked) if len(sizes) > 1 else sizes[0]
