"""A comparison's table for a journal: booktabs, aligned decimals, and a float for each page."""

import re
from collections.abc import Sequence
from itertools import groupby

from ratecheck.reports.comparison_tables import Block, Column, Rounded, Table, plain
from ratecheck.reports.latex import escaped

_LINES_A_PAGE = 40  # a table cannot break across pages
_CHARACTERS_A_LINE = 76  # about, at \small in the class article
_LONGEST_TITLE = 50  # characters; longer names of models go below the table
_FLOAT = r"""\begin{table}[tbp]
\centering
\caption{%(caption)s}%(label)s
\smallskip%(size)s\setlength{\tabcolsep}{4pt}
\centerline{\begin{tabular}{%(alignment)s}
\toprule
%(rows)s
\bottomrule
\end{tabular}}\smallskip
\parbox{\linewidth}{\footnotesize %(notes)s}
\end{table}
"""


def latex(table: Table, caption: str | None, label: str | None) -> str:
    """The caption and the label are LaTeX; all else is escaped.

    If the table would be too wide, each standard error goes below its figure, and the type shrinks.
    """
    if _width(table, plain("{}")) <= _CHARACTERS_A_LINE:
        size, blocks = r"\small", list(table.rows(escaped, _side_by_side))
    else:
        is_wide = _width(table, _longer_parts) > 1.1 * _CHARACTERS_A_LINE
        size, blocks = r"\scriptsize" if is_wide else r"\footnotesize", _stacked(table)
    pages: list[list[Block]] = [[]]
    for block in blocks:
        if pages[-1] and sum(len(rows) + 1 for _, rows in [*pages[-1], block]) > _LINES_A_PAGE:
            pages.append([])
        pages[-1].append(block)
    headings = table.headings()
    caption = "Results of the simulation." if caption is None else caption
    floats = []
    for index, page in enumerate(pages):
        body, notes = _body(table, page, len(headings))
        parts = {
            "caption": caption + " (Continued.)" * bool(index),
            "label": rf"\label{{{label}}}" * bool(label and not index),
            "size": size,
            "alignment": "".join("l" if name == "Estimator" else "r" for name in headings),
            "rows": "\n".join([_row([_heading(name) for name in headings]), *body]),
            "notes": "\n".join([escaped(table.note("Bold")), *notes]),
        }
        floats.append(_FLOAT % parts)
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(floats)


def _body(table: Table, page: Sequence[Block], columns: int) -> tuple[list[str], list[str]]:
    """Return the lines of one page, and the notes that spell out its models."""
    models = list(dict.fromkeys(cell.model or "" for cell in table.cells))
    lines, notes = [], []
    for model, group in groupby(page, key=lambda block: block[0]):
        lines.append(r"\midrule")
        if model and len(models) == 1:
            notes.append(f"Model: {escaped(model, may_break=True)}.")
        elif model:
            title = escaped(model)
            if max(map(len, models)) > _LONGEST_TITLE:
                title = f"Model {models.index(model) + 1}"
                notes.append(f"{title}: {escaped(model, may_break=True)}.")
            lines.append(rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{title}}}}} \\")
        for index, (_, rows) in enumerate(group):
            lines += [r"\addlinespace"] * bool(index) + [_row(row) for row in rows]
    return lines, notes


def _heading(name: str) -> str:
    if name in ("n", "Estimator"):
        return "$n$" if name == "n" else name
    title, *power = re.split(r" \(×10\^(-?\d+)\)", name)[:2]
    scale = "".join(rf" ($\times10^{{{exponent}}}$)" for exponent in power)
    return rf"\multicolumn{{1}}{{c}}{{{escaped(title)}{scale}}}"


def _row(row: Sequence[str]) -> str:
    line = " & ".join(row) + r" \\"
    return "{}" * line.startswith(("[", "*", "(")) + line  # or the line above takes it as an option


def _width(table: Table, column: Column) -> int:
    rows = [table.headings(), *(row for _, block in table.rows(str, column) for row in block)]
    return sum(max(map(len, entries)) + 2 for entries in zip(*rows, strict=True))


def _longer_parts(figures: list[Rounded], marks: list[bool]) -> list[str]:
    return [max(figure.value, f"({figure.error})", key=len) for figure in figures]


def _stacked(table: Table) -> list[Block]:
    """Return the blocks with a row of standard errors below each row of figures."""
    upper, lower = table.rows(escaped, _values), table.rows(lambda name: "", _errors)
    return [
        (
            model,
            [
                row
                for top, below in zip(tops, belows, strict=True)
                for row in (top, _only_errors(below))
            ],
        )
        for (model, tops), (_, belows) in zip(upper, lower, strict=True)
    ]


def _only_errors(row: list[str]) -> list[str]:
    return [entry if entry.startswith("$") else "" for entry in row]


def _side_by_side(figures: list[Rounded], marks: list[bool]) -> list[str]:
    longest = max((figure.error for figure in figures if not figure.power), key=len, default="")
    return [
        rf"${digits}\ ({error}){_padding(error, longest) * (not power)}{_scale(power)}$"
        if error
        else _centred(value)
        for (value, error, power), digits in zip(figures, _digits(figures, marks), strict=True)
    ]


def _values(figures: list[Rounded], marks: list[bool]) -> list[str]:
    return [
        rf"${digits}{_scale(power)}\phantom{{)}}$" if error else _centred(value)
        for (value, error, power), digits in zip(figures, _digits(figures, marks), strict=True)
    ]


def _errors(figures: list[Rounded], marks: list[bool]) -> list[str]:
    longest = _longest_fraction(figures)
    return [
        rf"$({error}{_scale(power)}){_padding(_fraction(error), longest) * (not power)}$"
        * bool(error)
        for _, error, power in figures
    ]


def _digits(figures: list[Rounded], marks: list[bool]) -> list[str]:
    """Pad the values with invisible digits, so that the decimal points of a column line up."""
    longest = _longest_fraction(figures)
    return [
        (rf"\mathbf{{{value}}}" if is_best else value)
        + _padding(_fraction(value), longest) * (not power)
        for (value, _, power), is_best in zip(figures, marks, strict=True)
    ]


def _longest_fraction(figures: list[Rounded]) -> str:
    return max((_fraction(each.value) for each in figures if not each.power), key=len, default="")


def _fraction(number: str) -> str:
    return "".join(number.partition(".")[1:])


def _padding(part: str, longest: str) -> str:
    missing = re.sub(r"\d", "0", longest[len(part) :])
    return rf"\phantom{{{missing}}}" * bool(missing)


def _scale(power: int) -> str:
    return rf"\times10^{{{power}}}" * bool(power)


def _centred(text: str) -> str:
    return rf"\multicolumn{{1}}{{c}}{{{escaped(text)}}}"
