"""A comparison's table with digits rounded to their errors; as text and as Markdown."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ratecheck.inference.statistics import Statistic
from ratecheck.reports.cells import UNKNOWN, Cell

HEADINGS = {
    "bias": "Bias",
    "sd": "SD",
    "model_se": "Model SE",
    "rmse": "RMSE",
    "mse": "MSE",
    "mae": "MAE",
    "coverage": "Coverage (%)",
    "width": "Width",
    "power": "Power (%)",
    "seconds": "Time (ms)",
}
UNITS = {"coverage": 100, "power": 100, "seconds": 1000}
_MOST_DIGITS = 5  # significant ones, where the error is tiny or none
_PLAIN = range(-5, 6)  # powers of ten that an entry writes out
_UNSCALED = range(-3, 5)  # those of a typical entry, for which its column needs no factor


class Rounded(NamedTuple):
    """Reads as value (error) × 10^power."""

    value: str
    error: str = ""
    power: int = 0

    def __str__(self) -> str:
        power = f"e{self.power}" * bool(self.power)
        error = self.error + power * (self.error != "0")
        return self.value + power + f" ({error})" * bool(self.error)


Block = tuple[str | None, list[list[str]]]  # a model, and its rows at one size
Column = Callable[[list[Rounded], list[bool]], list[str]]  # writes figures, some marked as best


def rounded(figure: Statistic) -> Rounded:
    """Round to the error's first digit, or to its second if the first is 1 or 2.

    Examples
    --------
    >>> rounded(Statistic(0.01677, 0.00478))
    Rounded(value='0.017', error='0.005', power=0)
    >>> rounded(Statistic(2.3456e-7, 1.23e-9))
    Rounded(value='2.346', error='0.012', power=-7)
    """
    value, error = figure.value, figure.error
    if not math.isfinite(value + error):
        return Rounded("–" if math.isnan(value) else "∞")
    size = max(abs(value), error)
    if error <= size * 10**-_MOST_DIGITS:
        mantissa, _, exponent = f"{value + 0:.{_MOST_DIGITS}g}".partition("e")
        return Rounded(mantissa, "0", int(exponent or 0))
    power = math.floor(math.log10(size))
    power *= power not in _PLAIN
    value, error = value / 10.0**power, error / 10.0**power
    decimals = -math.floor(math.log10(error / 2.95))
    digits = (f"{round(number, decimals) + 0:.{max(decimals, 0)}f}" for number in (value, error))
    return Rounded(next(digits), next(digits), power)


@dataclass(frozen=True)
class Table:
    """A block holds the cells of one model and size. The `best` have their RMSE marked."""

    blocks: Sequence[Sequence[Cell]]
    columns: Sequence[str]
    best: Sequence[Cell]
    remarks: Sequence[str]

    @property
    def cells(self) -> list[Cell]:
        return [cell for block in self.blocks for cell in block]

    @property
    def has_sizes(self) -> bool:
        return any(cell.n is not None for cell in self.cells)

    @property
    def has_failures(self) -> bool:
        return any(cell.key["failures"] for cell in self.cells)

    def headings(self) -> list[str]:
        powers = {name: self._power(name) for name in self.columns}
        measures = [HEADINGS[name] + f" (×10^{k})" * bool(k) for name, k in powers.items()]
        return [*["n"] * self.has_sizes, "Estimator", *measures, *["Failures"] * self.has_failures]

    def rows(self, name: Callable[[str], str], column: Column) -> Iterator[Block]:
        """Yield each block's model and rows, given how to write a name and a column of figures."""
        cells, columns = self.cells, []
        for measure in self.columns:
            factor = 10.0 ** -self._power(measure)
            figures = [each.times(factor) for each in self._figures(measure)]
            marks = [measure in ("rmse", "mse") and cell in self.best for cell in cells]
            columns.append(column(list(map(rounded, figures)), marks))
        if self.has_failures:
            columns.append([str(cell.key["failures"]) for cell in cells])
        rows = zip([name(cell.estimator) for cell in cells], *columns, strict=True)
        for block in self.blocks:
            sizes = ["" if block[0].n is None else f"{block[0].n:.10g}", *[""] * (len(block) - 1)]
            has_sizes = self.has_sizes
            yield block[0].model, [[*[size] * has_sizes, *next(rows)] for size in sizes]

    def _figures(self, measure: str) -> list[Statistic]:
        return [c.figures.get(measure, UNKNOWN).times(UNITS.get(measure, 1)) for c in self.cells]

    def _power(self, measure: str) -> int:
        """Return the power of ten, a multiple of 3, in units of which a column is written."""
        sizes = [abs(figure.value) + figure.error for figure in self._figures(measure)]
        powers = sorted(math.floor(math.log10(size)) for size in sizes if 0 < size < math.inf)
        typical = powers[len(powers) // 2] if powers else 0
        return 0 if typical in _UNSCALED or measure in UNITS else 3 * round(typical / 3)

    def note(self, mark: str) -> str:
        sentences = [*self.remarks, "Monte Carlo standard errors are in parentheses."]
        if self.best and {"rmse", "mse"} & set(self.columns):
            sentences.append(f"{mark} marks an RMSE that is below every other at the 1% level.")
        if self.has_failures:
            sentences.append("The measures leave out the replications that failed.")
        return " ".join(sentences)


def text(table: Table) -> list[str]:
    blocks = list(table.rows(lambda name: " ".join(name.split()), plain("{} *")))
    rows = [table.headings(), *(row for _, block in blocks for row in block)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        return "  ".join(map(str.ljust, row, widths)).rstrip()

    lines = [line(table.headings())]
    for model, group in groupby(blocks, key=lambda block: block[0]):
        lines += [f"{model}:"] * (model is not None)
        lines += [line(row) for _, block in group for row in block]
    return lines + textwrap.wrap(table.note("*"), 96)


def markdown(table: Table) -> str:
    def literal(name: str) -> str:
        return re.sub(r"[\\`*_|<>\[\]$~&]", r"\\\g<0>", " ".join(name.split()))

    has_models = any(cell.model is not None for cell in table.cells)
    headings = [*["Model"] * has_models, *table.headings()]
    rows = [headings, ["---" if name in ("Model", "Estimator") else "--:" for name in headings]]
    for model, group in groupby(table.rows(literal, plain("**{}**")), key=lambda block: block[0]):
        for index, row in enumerate(row for _, block in group for row in block):
            rows.append([*["" if index else literal(model or "")] * has_models, *row])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", table.note("Bold"), ""])


def plain(mark: str) -> Column:
    def written(figure: Rounded, is_best: bool) -> str:
        return mark.format(figure) if is_best else str(figure)

    return lambda figures, marks: list(map(written, figures, marks))
