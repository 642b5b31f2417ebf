"""One table of many verdicts, from their `to_dict` records."""

import io
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ratecheck.naming import printable

_COLOURS = {"agrees": "green", "refuted": "red", "inconclusive": "yellow", "measured": "blue"}


def summary_table(records: Sequence[dict[str, Any]], *, colour: bool) -> str:
    """Return one line for each verdict. Lines are never wrapped, so that logs can be searched."""
    table = Table("outcome", "test", "estimator", "target", "evidence", box=None, pad_edge=False)
    for record in records:
        test = record["test"].partition("::")[2] or record["test"]
        estimator = " ".join(record["estimator"].split())[:40]
        cells = test, estimator, record["target"] or "", record["summary"]
        outcome = Text(record["outcome"], style=_COLOURS[record["outcome"]])
        table.add_row(outcome, *(Text(printable(cell)) for cell in cells))
    text = io.StringIO()
    Console(file=text, width=1000, force_terminal=colour, no_color=not colour).print(table)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())
