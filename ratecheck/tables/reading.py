"""Read a saved simulation as the arguments of `judge`."""

from typing import Any, NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.tables.columns import TableRequest
from ratecheck.tables.groups import Group, naming_the_file, read_results
from ratecheck.tables.options import Names, Options
from ratecheck.tables.sources import Source


class Table(NamedTuple):
    """The first two arguments of `judge`."""

    n: Array
    errors: Array


def read_table(
    path: Source,
    *,
    n: str | None = None,
    error: Names = None,
    estimate: Names = None,
    truth: str | float | None = None,
    by: Names = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    **others: Any,
) -> Any:
    """Read the sample sizes and errors of a saved simulation.

    Parameters
    ----------
    path : path or pandas.DataFrame
        A row for each replication.
    n, error, estimate, truth : str, optional
        Names of columns, in any letter case. By default they are `n` and `error`, or `n`,
        `estimate` and `truth`. A list names a column for each method, and the truth may be a
        number.
    by : str or list of str, optional
        Columns whose values split the rows into groups.
    decimal : {".", ","}, optional
        Needed only if the file does not show which it uses.
    encoding : str
        That of the file.
    **others
        Further options of `ratecheck table`, such as `sheet`, `pool` and `mse`.

    Returns
    -------
    Table or dict
        The pair (n, errors), which `judge` takes; for several groups or methods, a dict of them.

    Examples
    --------
    >>> import pandas as pd
    >>> read_table(pd.DataFrame({"n": [10, 10], "estimate": [1.5, 0.0]}), truth=1)
    Table(n=array([10., 10.]), errors=array([ 0.5, -1. ]))
    """
    columns: dict[str, Any] = {
        "n": n,
        "error": error,
        "estimate": estimate,
        "truth": truth,
        "by": by,
    }
    options = Options(decimal=decimal, encoding=encoding, **columns | others)
    results = read_results(path, TableRequest(options, rate=True))
    if results.is_summary:
        with naming_the_file(path):
            raise ValueError("this is a summary, with one row for each size; use judge_table")
    if results.is_split:
        return {group.name: _table(group) for group in results.groups}
    return _table(results.groups[0])


def _table(group: Group) -> Table:
    return Table(*(np.require(group.columns[role], requirements="W") for role in ("n", "error")))
