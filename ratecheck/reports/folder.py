"""A report: the same verdicts as a page, as JSON and as a LaTeX table."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from ratecheck.journal import as_json
from ratecheck.reports.files import write_atomically
from ratecheck.reports.latex import latex_table
from ratecheck.reports.page import page

FORMAT, VERSION = "ratecheck-report", 1


def write_report(records: Sequence[dict[str, Any]], folder: Path) -> Path:
    """Write the verdicts' `to_dict` records, and return the path of the page."""
    release = metadata.version("ratecheck")
    document = {"format": FORMAT, "version": VERSION, "ratecheck": release, "verdicts": records}
    write_atomically(folder / "report.json", as_json(document, indent=1) + "\n")
    write_atomically(folder / "report.tex", latex_table(records))
    for index, table in enumerate(filter(None, (each.get("latex") for each in records)), 1):
        write_atomically(folder / f"comparison-{index}.tex", table)
    write_atomically(folder / "report.html", page(records))
    return folder / "report.html"
