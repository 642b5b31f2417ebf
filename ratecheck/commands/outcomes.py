"""What the commands that give a verdict share: their options, their output, their exit code."""

import argparse
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecheck.journal import as_json
from ratecheck.reports.files import writable_folder

if TYPE_CHECKING:
    from ratecheck.reports.result import Report

EXIT_CODES = {"refuted": 1, "inconclusive": 3, "agrees": 0, "measured": 0}  # the worst first


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sharp", action="store_true", help="also refute a faster fall")
    parser.add_argument("--gap", type=number, help="the gap in the exponent to resolve (0.1)")
    parser.add_argument("--loss", type=_loss, help="mae (default), rmse, median, or a quantile")
    add_output_arguments(parser)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--report", metavar="DIR", help="write HTML, JSON and LaTeX to DIR")


def number(text: str) -> float:
    """Read a decimal or a fraction such as 1/2."""
    try:
        return float(Fraction(text)) if "/" in text else float(text)
    except ZeroDivisionError:
        raise ValueError(text) from None


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the options that the user set, so that the others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def report_folder(arguments: argparse.Namespace) -> Path | None:
    return None if arguments.report is None else writable_folder(arguments.report)


def show(
    verdicts: Sequence["Report"],
    folder: Path | None,
    *,
    json: bool,
    grouped: bool = False,
    text: str | None = None,
) -> int:
    """Print the verdicts or `text`, write any report, and return the exit code of the worst."""
    records = [verdict.to_dict() for verdict in verdicts]
    outcome = min((verdict.outcome for verdict in verdicts), key=list(EXIT_CODES).index)
    if folder:
        from ratecheck.reports.folder import write_report

        page = write_report(records, folder)
    if json:
        print(as_json({"outcome": outcome, "verdicts": records} if grouped else records[0]))
    else:
        print(text or "\n\n".join(record["explanation"] for record in records))
        if folder:
            print(f"report: {page}")
    return EXIT_CODES[outcome]


def _loss(text: str) -> str | float:
    """Leave any other name to the library, whose message lists the losses."""
    try:
        return number(text)
    except ValueError:
        return text.lower()
