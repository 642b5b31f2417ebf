"""`ratecheck table`: judge errors that another program simulated."""

import argparse
from pathlib import Path

import ratecheck
from ratecheck.commands import outcomes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a CSV file with one row for each replication")
    parser.add_argument("--rate", required=True, help='a formula in n, such as "n^(-1/3)"')
    outcomes.add_arguments(parser)

    columns = parser.add_argument_group("columns (n and error; or n, estimate and truth)")
    columns.add_argument("--n", metavar="COLUMN", help="the sample size")
    columns.add_argument("--error", metavar="COLUMN", help="the estimate minus the truth")
    columns.add_argument("--estimate", metavar="COLUMN", help="the estimate")
    columns.add_argument("--truth", metavar="COLUMN", help="the true value")
    columns.add_argument(
        "--by", "--group", action="append", metavar="COLUMN", help="judge each group; may repeat"
    )

    text = parser.add_argument_group("text")
    text.add_argument("--decimal", choices=".,", metavar="MARK", help="'.' or ',', if in doubt")
    text.add_argument("--encoding", help="such as utf-16 or cp1252 (default: utf-8)")


def run(arguments: argparse.Namespace) -> int:
    folder = outcomes.report_folder(arguments)
    names = ("n", "error", "estimate", "truth", "by", "decimal", "encoding")
    found = ratecheck.read_table(arguments.file, **outcomes.given(arguments, names))
    groups = found if arguments.by else {Path(arguments.file).stem: found}
    options = outcomes.given(arguments, ("rate", "sharp", "gap", "loss"))
    verdicts = [ratecheck.judge(*table, name=name, **options) for name, table in groups.items()]
    return outcomes.show(verdicts, folder, json=arguments.json, grouped=bool(arguments.by))
