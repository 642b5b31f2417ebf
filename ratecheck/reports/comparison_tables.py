"""A comparison's table as LaTeX, as Markdown and as text, with digits rounded to their errors."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ratecheck.inference.statistics import Statistic
from ratecheck.reports.cells import UNKNOWN, Cell
from ratecheck.reports.latex import escaped

HEADINGS = {
    "bias": "Bias",
    "sd": "SD",
    "model_se": "Model SE",
    "rmse": "RMSE",
    "mse": "MSE",
    "coverage": "Coverage (%)",
    "width": "Width",
    "power": "Power (%)",
    "seconds": "Time (ms)",
}
UNITS = {"coverage": 100, "power": 100, "seconds": 1000}
_MOST_DIGITS = 5  # significant ones, where the error is tiny or none
_LINES_A_PAGE = 36  # a table cannot break across pages
_LONGEST_TITLE = 60  # characters; a longer name of a model goes below the table
_PLAIN = range(-5, 6)  # powers of ten that are written out


class Rounded(NamedTuple):
    """Reads as value (error) × 10^power."""

    value: str
    error: str = ""
    power: int = 0

    def __str__(self) -> str:
        power = f"e{self.power}" * bool(self.power)
        error = self.error + power * (self.error != "0")
        return self.value + power + f" ({error})" * bool(self.error)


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
        measures = [HEADINGS[name] for name in self.columns]
        return [*["n"] * self.has_sizes, "Estimator", *measures, *["Failures"] * self.has_failures]

    def rows(
        self, name: Callable[[str], str], column: Callable[[list[Rounded], list[bool]], list[str]]
    ) -> Iterator[tuple[str | None, list[list[str]]]]:
        """Yield each block's model and rows, given how to write a name and a column of figures."""
        cells, columns = self.cells, []
        for measure in self.columns:
            figures = [c.figures.get(measure, UNKNOWN).times(UNITS.get(measure, 1)) for c in cells]
            marks = [measure in ("rmse", "mse") and cell in self.best for cell in cells]
            columns.append(column(list(map(rounded, figures)), marks))
        if self.has_failures:
            columns.append([str(cell.key["failures"]) for cell in cells])
        rows = zip([name(cell.estimator) for cell in cells], *columns, strict=True)
        for block in self.blocks:
            sizes = ["" if block[0].n is None else f"{block[0].n:.10g}", *[""] * (len(block) - 1)]
            has_sizes = self.has_sizes
            yield block[0].model, [[*[size] * has_sizes, *next(rows)] for size in sizes]

    def note(self, mark: str) -> str:
        sentences = [*self.remarks, "Monte Carlo standard errors are in parentheses."]
        if self.best and {"rmse", "mse"} & set(self.columns):
            sentences.append(f"{mark} marks an RMSE that is below every other at the 1% level.")
        if self.has_failures:
            sentences.append("The measures leave out the replications that failed.")
        return " ".join(sentences)


def text(table: Table) -> list[str]:
    blocks = list(table.rows(lambda name: " ".join(name.split()), _plain("{} *")))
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
    for model, group in groupby(table.rows(literal, _plain("**{}**")), key=lambda block: block[0]):
        for index, row in enumerate(row for _, block in group for row in block):
            rows.append([*["" if index else literal(model or "")] * has_models, *row])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", table.note("Bold"), ""])


def latex(table: Table, caption: str | None, label: str | None) -> str:
    """Return a float for each page. The caption and the label are LaTeX; all else is escaped."""
    headings = table.headings()
    pages: list[list[tuple[str | None, list[list[str]]]]] = [[]]
    for block in table.rows(escaped, _aligned):
        if pages[-1] and sum(len(rows) + 1 for _, rows in [*pages[-1], block]) > _LINES_A_PAGE:
            pages.append([])
        pages[-1].append(block)
    models = list(dict.fromkeys(cell.model for cell in table.cells))
    alignment = "".join("l" if name == "Estimator" else "r" for name in headings)
    centred = [rf"\multicolumn{{1}}{{c}}{{{escaped(name)}}}" for name in headings]
    head = [
        {"n": "$n$", "Estimator": "Estimator"}.get(name, cell)
        for name, cell in zip(headings, centred, strict=True)
    ]
    floats: list[str] = []
    for page in pages:
        body, notes = [], [escaped(table.note("Bold"))]
        for model, group in groupby(page, key=lambda block: block[0]):
            body.append(r"\midrule")
            if model is not None:
                title = escaped(model)
                if len(model) > _LONGEST_TITLE:
                    title = f"Model {models.index(model) + 1}"
                    notes.append(f"{title} is {escaped(model, may_break=True)}.")
                body.append(rf"\multicolumn{{{len(headings)}}}{{l}}{{\emph{{{title}}}}} \\")
            for index, (_, rows) in enumerate(group):
                body += [r"\addlinespace"] * bool(index)
                body += [_latex_row(row) for row in rows]
        title = "Results of the simulation." if caption is None else caption
        floats.append(
            _FLOAT
            % {
                "caption": title + " (Continued.)" * bool(floats),
                "label": rf"\label{{{label}}}" * bool(label and not floats),
                "alignment": alignment,
                "rows": "\n".join([_latex_row(head), *body]),
                "notes": "\n".join(notes),
            }
        )
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(floats)


_FLOAT = r"""\begin{table}[tbp]
\centering
\caption{%(caption)s}%(label)s
\smallskip\small\setlength{\tabcolsep}{4pt}
\begin{tabular}{%(alignment)s}
\toprule
%(rows)s
\bottomrule
\end{tabular}\par\smallskip
\parbox{\linewidth}{\footnotesize %(notes)s}
\end{table}
"""


def _latex_row(row: Sequence[str]) -> str:
    line = " & ".join(row) + r" \\"
    return "{}" * line.startswith(("[", "*", "(")) + line  # or the line above takes it as an option


def _plain(mark: str) -> Callable[[list[Rounded], list[bool]], list[str]]:
    def written(figure: Rounded, is_best: bool) -> str:
        return mark.format(figure) if is_best else str(figure)

    return lambda figures, marks: list(map(written, figures, marks))


def _aligned(figures: list[Rounded], marks: list[bool]) -> list[str]:
    """Pad with invisible digits, so that the decimal points of a column line up."""

    def fraction(number: str) -> str:
        return "".join(number.partition(".")[1:])

    def padding(part: str, longest: str) -> str:
        missing = re.sub(r"\d", "0", longest[len(part) :])
        return rf"\phantom{{{missing}}}" * bool(missing)

    longest_fraction = max((fraction(figure.value) for figure in figures), key=len)
    longest_error = max((figure.error for figure in figures), key=len)
    entries = []
    for (value, error, power), is_best in zip(figures, marks, strict=True):
        if not error:
            entries.append(rf"\multicolumn{{1}}{{c}}{{{escaped(value)}}}")
            continue
        digits = rf"\mathbf{{{value}}}" if is_best else value
        digits += padding(fraction(value), longest_fraction)
        scale = rf"\times10^{{{power}}}" * bool(power)
        entries.append(rf"${digits}\ ({error}){padding(error, longest_error)}{scale}$")
    return entries
