"""`ratecheck table`: measure or judge what another program simulated."""

import argparse
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ratecheck
from ratecheck.commands import outcomes
from ratecheck.commands.loading import never_collected
from ratecheck.journal import as_json

if TYPE_CHECKING:
    from ratecheck.reports.comparison import Comparison
    from ratecheck.reports.result import Result

_FOR_EACH_METHOD = {
    "error": "the estimate minus the truth",
    "estimate": "the estimate",
    "se": "its standard error; in a summary, that of the RMSE, MSE or MAE",
    "low": "the lower end of an interval",
    "high": "the upper end",
    "rmse": "a root mean square error",
    "mse": "a mean squared error, whose root is judged",
    "mae": "a mean absolute error",
    "sd": "in a summary, the standard deviation of the estimates",
    "coverage": "the share of intervals that covered, or whether one did",
}
_READING = ("n", "truth", "replications", "by", "pool", "sheet", "decimal", "encoding")
_CLAIMS = ("rate", "level", "sharp", "gap", "loss")
_MOST_IN_FULL = 3  # verdicts; more get an overview


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", help="CSV or other delimited text, .gz, .xlsx, .parquet, .rds, .rda"
    )
    parser.add_argument("--rate", help='a formula in n, such as "n^(-1/3)"')
    parser.add_argument("--level", type=outcomes.number, help="the coverage that intervals claim")
    outcomes.add_arguments(parser)

    columns = parser.add_argument_group("columns")
    columns.add_argument("--n", metavar="COLUMN", help="the sample size")
    columns.add_argument("--truth", metavar="COLUMN", help="the true value; or a number")
    columns.add_argument("--replications", metavar="COLUMN", help="in a summary; or a number")
    columns.add_argument(
        "--by", "--group", action="append", metavar="COLUMN", help="take each group; may repeat"
    )
    columns.add_argument("--pool", action="store_true", help="pool groups although they differ")

    methods = parser.add_argument_group("columns that may repeat for each method, and hold {n}")
    for name, meaning in _FOR_EACH_METHOD.items():
        methods.add_argument(f"--{name}", action="append", metavar="COLUMN", help=meaning)

    file = parser.add_argument_group("file")
    file.add_argument("--sheet", help="the worksheet, or the object in an R file")
    file.add_argument("--decimal", choices=".,", metavar="MARK", help="'.' or ',', if in doubt")
    file.add_argument("--encoding", help="such as utf-16 or cp1252 (default: utf-8)")

    measures = parser.add_argument_group("with neither --rate nor --level, measures are printed")
    measures.add_argument("--latex", action="store_true", help="as a table in LaTeX")
    measures.add_argument("--markdown", action="store_true", help="as a table in Markdown")


def run(arguments: argparse.Namespace) -> int:
    has_claim = arguments.rate is not None or arguments.level is not None
    with never_collected():
        from ratecheck.tables.options import Unclear

        function = ratecheck.judge_table if has_claim else ratecheck.measure_table
    folder = outcomes.report_folder(arguments)
    options = outcomes.given(arguments, (*_READING, *_FOR_EACH_METHOD, *_CLAIMS * has_claim))
    for name in ("latex", "markdown") if has_claim else ("sharp", "gap", "loss"):
        if getattr(arguments, name):
            raise ValueError(f"--{name} goes only with{'out' * has_claim} --rate or --level")
    try:
        found: Any = function(arguments.file, **options)
    except Unclear as doubt:
        commands = (_command(vars(arguments) | remedy) for remedy in doubt.remedies)
        raise ValueError("\n  ".join([f"{doubt.problem}:", *commands])) from None
    if not has_claim:
        return _measures(found, arguments, folder)
    is_grouped = bool(arguments.by) or len(found) > 1
    text = _overview(found) if len(found) > 1 else None
    return outcomes.show(found, folder, json=arguments.json, grouped=is_grouped, text=text)


def _command(settings: dict[str, Any]) -> str:
    """Return the command line that has these settings."""
    words = ["ratecheck", settings.pop("command"), settings.pop("file")]
    for name, value in settings.items():
        if isinstance(value, bool):
            words += [f"--{name}"] * value
        elif value is not None:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{name}", str(each).strip()]
    return shlex.join(words)


def _measures(study: "Comparison", arguments: argparse.Namespace, folder: Path | None) -> int:
    from ratecheck.reports.folder import write_report

    page = write_report([study.to_dict()], folder) if folder else None
    if arguments.json:
        ratios = study.ratios() if len(study.estimators) > 1 else []
        keys = list(study.cells[0].key)
        gains = {tuple(row[key] for key in keys): row for row in ratios}
        records = []
        for record in study.records():
            row = gains.get(tuple(record[key] for key in keys))
            records.append(record | {key: row[key] for key in ("gain", "gain_se") if row})
        print(as_json({"records": records}))
    elif arguments.latex or arguments.markdown:
        print(study.to_latex() if arguments.latex else study.to_markdown(), end="")
    else:
        print(study.explain() + f"\nreport: {page}" * bool(page))
    return 0


def _overview(verdicts: list["Result"]) -> str:
    """Return a few verdicts in full; of many, a line for each and the worst in full."""
    ordered = sorted(verdicts, key=_worst_first)
    if len(ordered) <= _MOST_IN_FULL:
        return "\n\n".join(verdict.explain() for verdict in ordered)
    counts = Counter(verdict.outcome for verdict in ordered)
    width = max(len(verdict.estimator) for verdict in ordered)
    lines = [f"{v.outcome:<12}  {v.estimator:<{width}}  {v.summary}" for v in ordered]
    tally = ", ".join(f"{outcome}: {count}" for outcome, count in counts.items())
    return "\n".join([tally, *lines, "", ordered[0].explain()])


def _worst_first(verdict: "Result") -> tuple[int, float, float]:
    slope, coverage = getattr(verdict, "slope", None), getattr(verdict, "coverage", None)
    return list(outcomes.EXIT_CODES).index(verdict.outcome), coverage or 0, -(slope or 0)
