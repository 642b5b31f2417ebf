"""Measure a saved simulation as `compare` measures its own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Statistic
from ratecheck.reports.cells import Cell
from ratecheck.reports.comparison import Comparison
from ratecheck.tables import names
from ratecheck.tables.columns import TableRequest
from ratecheck.tables.coverage import intervals
from ratecheck.tables.groups import Group, naming_the_file, read_results
from ratecheck.tables.options import Options
from ratecheck.tables.sources import Source
from ratecheck.tables.summaries import Row, summary_rows

_LEVEL = 0.95  # of the intervals and the tests that standard errors give


def measure_table(path: Source, **options: Any) -> Comparison:
    """Return the bias, spread and RMSE of each method, setting and size. Nothing is judged.

    Standard errors, or the ends of intervals, add coverage, width and the power against 0.

    Parameters
    ----------
    path : path or pandas.DataFrame
        A row for each replication.
    **options
        Those of `ratecheck table`, such as `estimate`, `truth`, `se` and `by`.

    Returns
    -------
    Comparison
        As from `compare`.

    References
    ----------
    T. P. Morris, I. R. White and M. J. Crowther (2019). Using simulation studies to evaluate
    statistical methods. Statistics in Medicine 38(11), 2074-2102.

    Examples
    --------
    >>> import pandas as pd
    >>> runs = pd.DataFrame({"estimate": [0.0, 1.0, 5.0]})
    >>> measure_table(runs, truth=1).records()[0]["bias"]
    1.0
    """
    results = read_results(path, TableRequest(Options(**options)))
    cells: list[Cell] = []
    numbers: dict[tuple[str | None, float | None], list[Array | None]] = {}
    remarks, copied = [], 0
    with naming_the_file(path):
        for group in results.groups:
            labels = {column: _typed(label) for column, label in group.labels.items()}
            estimator, model = _estimator_and_model(group, results.name)
            if results.is_summary:
                rows, remark = summary_rows(group.columns)
                cells += [_Stated(estimator, model, row.n, columns=labels, row=row) for row in rows]
                remarks.append(remark)
                continue
            for n, part in group.by_size():
                distinct = _in_order(part.without_copies())
                copied += len(part) - len(distinct)
                cells.append(_filled(Cell(estimator, model, n, columns=labels), distinct))
                numbers.setdefault((model, n), []).append(distinct.columns.get("replication"))
    remarks += [f"{copied:,} rows are copies of others, and are left out."] * bool(copied)
    models = list(dict.fromkeys(cell.model for cell in cells))
    cells.sort(key=lambda cell: (models.index(cell.model), cell.n or 0))
    is_paired = _are_paired([each for each in numbers.values() if len(each) > 1])
    return Comparison(cells, is_paired, name=results.name, remarks=tuple(dict.fromkeys(remarks)))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Stated(Cell):
    """A cell whose measures are those of a summary's row."""

    row: Row

    @cached_property
    def counts(self) -> dict[str, int]:
        return {"replications": self.row.replications, "failures": 0}

    @cached_property
    def figures(self) -> dict[str, Statistic]:
        return self.row.figures


def _are_paired(blocks: list[list[Array | None]]) -> bool:
    """Whether the methods have the same replications, in each setting and at each size."""
    pairs = [(first, other) for first, *others in blocks for other in others]
    return bool(pairs) and all(
        first is not None and other is not None and np.array_equal(first, other)
        for first, other in pairs
    )


def _estimator_and_model(group: Group, name: str) -> tuple[str, str | None]:
    """The estimator is the column's heading, or the label that names a method, or the first."""
    labels, estimator = dict(group.labels), group.method
    if estimator is None and labels:
        methods = [column for column in labels if names.METHOD.fullmatch(names.plain(column))]
        column = min(methods or labels, key=lambda column: names.plain(column) == "model")
        label = labels.pop(column)
        estimator = label if isinstance(_typed(label), str) else f"{column}={label}"
    return estimator or name, ", ".join(map("=".join, labels.items())) or None


def _typed(label: str) -> str | float:
    """Return a label as a number, if that loses nothing of its spelling."""
    try:
        number = float(label)
    except ValueError:
        return label
    if not np.isfinite(number) or label not in (str(number), str(number).removesuffix(".0")):
        return label
    return number if "." in label or "e" in label else int(label)


def _in_order(group: Group) -> Group:
    numbers = group.columns.get("replication")
    return group if numbers is None else group.rows(np.argsort(numbers, kind="stable"))


def _filled(cell: Cell, group: Group) -> Cell:
    columns, ends = group.columns, intervals(group, _LEVEL)
    errors, rejections = columns.get("error"), None
    if ends is not None and "truth" in columns:
        low, high = ends.T + columns["truth"]
        rejections = np.where(np.isnan(low + high), np.nan, (low > 0) | (high < 0))
    return replace(
        cell,
        errors=None if errors is None else np.where(np.isinf(errors), np.nan, errors),
        standard_errors=columns.get("se"),
        intervals=ends,
        rejections=rejections,
    )
