"""Judge the claims about a saved simulation: a rate, a level of coverage, or both."""

from dataclasses import replace
from typing import Any

import numpy as np

from ratecheck import journal
from ratecheck.checks.judging import judge, judge_summaries
from ratecheck.inference.coverage import CoverageTest
from ratecheck.inference.reading import GAP, Criterion
from ratecheck.inference.summaries import Summary
from ratecheck.problems.rates import FormulaRate
from ratecheck.reports.result import Result
from ratecheck.tables.columns import TableRequest
from ratecheck.tables.coverage import judge_coverage
from ratecheck.tables.groups import Group, Results, naming_the_file, read_results
from ratecheck.tables.options import Options, Unclear
from ratecheck.tables.sources import Source
from ratecheck.tables.summaries import Row, loss_of, summary_rows
from ratecheck.tables.summary_settings import MOST_SUMMARISED
from ratecheck.validation import flag, number_between


def judge_table(
    path: Source,
    rate: Any = None,
    *,
    level: float | None = None,
    sharp: bool = False,
    gap: float = GAP,
    loss: str | float | None = None,
    **options: Any,
) -> list[Result]:
    """Return a verdict on each claim, for each method and setting of a file or a data frame.

    Parameters
    ----------
    path : path or pandas.DataFrame
        A row for each replication, or a summary with a row for each size.
    rate : str, optional
        A formula in n, at which the error is claimed to fall.
    level : float, optional
        The coverage that the intervals claim.
    sharp, gap, loss
        As in `check_rate`. A summary has the loss of its column.
    **options
        Those of `ratecheck table`, such as `truth`, `by` and `replications`.

    Returns
    -------
    list of Result
        A verdict for each claim and group.

    Examples
    --------
    >>> import pandas as pd
    >>> printed = pd.DataFrame({"n": [100, 400, 1600], "rmse": [0.101, 0.071, 0.049]})
    >>> [verdict.outcome for verdict in judge_table(printed, "n^(-1/2)", replications=1000)]
    ['refuted']
    """
    if rate is None and level is None:
        raise ValueError("give a rate or a level to judge; measure_table needs neither")
    claim = None if rate is None else FormulaRate(rate)
    test = None
    if level is not None:
        test = CoverageTest(number_between("level", level, 0.5, 0.999), flag("sharp", sharp))
    described = Options(**options)
    results = read_results(path, TableRequest(described, bool(claim), bool(test)))
    verdicts: list[Result] = []
    with naming_the_file(path):
        is_summary = results.is_summary or (bool(claim) and _has_one_row_a_size(results))
        for group in results.groups:
            name = group.name or results.name
            if claim and is_summary:
                _require_measure(group, described)
                verdicts.append(_judge_summary(group, claim, gap, sharp, loss, name))
            elif claim:
                n, errors = group.columns["n"], group.columns["error"]
                used = "mae" if loss is None else loss
                verdicts.append(judge(n, errors, rate, sharp=sharp, gap=gap, loss=used, name=name))
            if test:
                _require_coverage(group, is_summary)
                verdicts.append(judge_coverage(group, test, name))
                journal.publish(verdicts[-1])
    return verdicts


def _has_one_row_a_size(results: Results) -> bool:
    return all(
        1 < len(group) <= MOST_SUMMARISED and len(np.unique(group.columns["n"])) == len(group)
        for group in results.groups
    )


def _require_measure(group: Group, options: Options) -> None:
    named, columns = options.names("error"), group.columns
    if named and "error" in columns and "sd" not in columns and not np.any(columns["error"] < 0):
        raise Unclear(
            f"one row for each size is a summary, but it does not say what {named[0]!r} averages. "
            "A mean of signed errors cannot show a rate; a root mean square, or a mean size, can",
            {"error": None, "rmse": named},
            {"error": None, "mae": named},
        )


def _judge_summary(
    group: Group, claim: FormulaRate, gap: float, sharp: bool, loss: str | float | None, name: str
) -> Result:
    rows, remark = summary_rows(group.columns)
    if loss not in (None, held := loss_of(group.columns)):
        raise ValueError(f"the summary holds the loss {held!r}, and cannot be judged by {loss!r}")
    sizes = [_in_units_of(claim, row, held) for row in rows]
    return judge_summaries(sizes, claim.text, Criterion.read(gap, sharp, held), name, remark)


def _in_units_of(claim: FormulaRate, row: Row, loss: str) -> Summary:
    n, count = row.n or 1, row.replications
    if loss not in row.figures:
        return Summary(n, n, claim.at(n), count, {"the table has no figure": count}, 0)
    figures = {name: figure.times(1 / claim.at(n)) for name, figure in row.figures.items()}
    size = Summary(n, n, claim.at(n), count, {}, count, figures[loss])
    if "bias" not in figures:
        return size
    return replace(size, bias=figures["bias"], spread=figures["sd"], has_sign=True)


def _require_coverage(group: Group, is_summary: bool) -> None:
    if is_summary and not {"coverage", "replications"} <= group.columns.keys():
        raise ValueError(
            "to judge a level, a summary needs its coverage and its number of replications; give "
            "them with the options coverage and replications"
        )
    shares = group.columns.get("coverage", np.zeros(1))
    if not is_summary and np.any((shares > 0) & (shares < 1)):
        raise ValueError(
            "a coverage between 0 and 1 is a summary; give its number of replications with the "
            "option replications"
        )
