"""`ratecheck compare`: measure several estimators on the same samples."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ratecheck import journal
from ratecheck.commands import outcomes, simulation
from ratecheck.commands.loading import REFERENCE, Files, load
from ratecheck.reports.files import writable_folder, write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "estimator",
        nargs="+",
        help=f"each as {REFERENCE}, after LABEL= to rename it; or a dict of them",
    )
    parser.add_argument("--n", type=float, nargs="+", required=True, help="the sample sizes")
    parser.add_argument("--replications", type=float, help="default: until ratios are good to 3%%")
    parser.add_argument("--alpha", type=outcomes.number, help="they are tests: power at this level")
    parser.add_argument("--latex", type=Path, metavar="FILE", help="write the table as LaTeX")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write it as Markdown")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="draw to a .pdf, .png or .svg")
    outcomes.add_output_arguments(parser)
    simulation.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    for path in filter(None, (arguments.latex, arguments.markdown, arguments.figure)):
        writable_folder(path.parent, path.name)
    if arguments.figure and arguments.figure.suffix not in (".pdf", ".png", ".svg"):
        raise ValueError(f"--figure must end in .pdf, .png or .svg; got {arguments.figure}")
    code = simulation.run(arguments, "compare", ("n", "replications", "alpha"), _estimators)
    comparison = journal.latest
    if arguments.latex:
        write_atomically(arguments.latex, comparison.to_latex())
    if arguments.markdown:
        write_atomically(arguments.markdown, comparison.to_markdown())
    if arguments.figure:
        comparison.plot().savefig(arguments.figure)
    return code


def _estimators(references: list[str], files: Files) -> dict[str, Any]:
    estimators: dict[str, Any] = {}
    for text in references:
        label, _, reference = text.rpartition("=")
        found = load(reference, files)
        named = (
            found if isinstance(found, Mapping) else {label or reference.rpartition(":")[2]: found}
        )
        if twice := estimators.keys() & named.keys():
            raise ValueError(f"two estimators are called {twice.pop()!r}; write LABEL={reference}")
        estimators |= named
    return estimators
