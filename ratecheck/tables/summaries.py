"""Read the measures and their standard errors out of a table that has one row for each size.

A standard error that is not stated comes from the count R of replications, as if the errors were
normal. Their square then has the variance 2·sd⁴ + 4·bias²·sd². If the bias is unknown we take the
worst case, 0: the relative error is 1/√(2R) for an RMSE, and √((π/2 − 1)/R) for a mean absolute
error. The rounding of printed figures adds to it.
"""

import math
from typing import NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.statistics import Statistic
from ratecheck.tables.options import RISKS
from ratecheck.tables.values import Columns

_VARIATION = {"rmse": math.sqrt(1 / 2), "mae": math.sqrt(math.pi / 2 - 1)}  # from one replication
_IMPLIED_COUNTS = 25, 10**6  # the fewest and the most that a stated standard error may stand for
_LONGEST_ROUNDING = 6  # significant digits; figures with more were not rounded for print


class Row(NamedTuple):
    """The `figures` are keyed as a comparison's, and leave out what the table lacks."""

    n: float | None
    replications: int
    figures: dict[str, Statistic]


def loss_of(columns: Columns) -> str:
    return "mae" if "mae" in columns else "rmse"


def summary_rows(columns: Columns) -> tuple[list[Row], str]:
    """Return the rows in order of size, and a sentence on how they were read."""
    risk, stated, rounding = _risk(columns)
    loss, counts = loss_of(columns), columns.get("replications")
    is_stated = bool(np.all((stated >= 0) | ~np.isfinite(risk)))
    source = "are as stated" if is_stated else "assume normal errors"
    if counts is None and not is_stated:
        raise ValueError(
            "one row for each size is a summary, and its Monte Carlo error is missing. Give the "
            "number of replications with the option replications, or a column of standard errors "
            "with se"
        )
    if counts is None:  # as many as normal errors would need; the count weighs the sizes
        with np.errstate(divide="ignore"):
            counts = np.nan_to_num((_VARIATION[loss] * risk / stated) ** 2).clip(*_IMPLIED_COUNTS)
        source += ", and the counts of replications are inferred from them"
    derived = _VARIATION[loss] * risk / np.sqrt(counts)
    pairs: dict[str, tuple[Array, Array]] = {}
    bias = columns.get("error", columns.get("bias"))
    if bias is not None and not np.any(np.abs(bias) >= risk):  # or it is relative, or in per cent
        sd = columns.get("sd", np.sqrt(risk**2 - bias**2))
        pairs["bias"] = bias, np.hypot(sd / np.sqrt(counts), _rounding(bias))
        pairs["sd"] = sd, np.hypot(sd / np.sqrt(2 * (counts - 1)), rounding * risk / sd)
        derived = np.fmin(derived, sd * np.sqrt((sd**2 / 2 + bias**2) / counts) / risk)
    pairs[loss] = risk, np.hypot(np.where(stated >= 0, stated, derived), rounding)
    if (shares := columns.get("coverage")) is not None:
        pairs["coverage"] = shares, np.sqrt(shares * (1 - shares) / counts)
    rows = []
    for row in np.argsort(columns.get("n", counts)):
        count, n = round(counts[row]), float(columns["n"][row]) if "n" in columns else None
        figures = {
            name: Statistic(float(values[row]), float(errors[row]), count - 1)
            for name, (values, errors) in pairs.items()
            if np.isfinite(values[row] + errors[row])
        }
        rows.append(Row(int(n) if n and n % 1 == 0 else n, count, figures))
    root = ", by the root of its MSE" * ("mse" in columns)
    return rows, f"The table is read as a summary{root}. Its standard errors {source}."


def _risk(columns: Columns) -> tuple[Array, Array, Array]:
    """Return the risk, its stated standard error or NaN, and the standard error of its rounding."""
    measure = next((role for role in RISKS if role in columns), None)
    if measure:
        risk, stated, rounding = columns[measure], columns["mcse"], _rounding(columns[measure])
    elif "sd" in columns:
        bias, sd = columns["error"], columns["sd"]
        risk, stated = np.hypot(bias, sd), np.full(len(sd), np.nan)
        rounding = np.hypot(_rounding(bias), _rounding(sd))
    else:
        raise ValueError(
            "one row for each size is a summary, and a mean estimate shows the bias alone. "
            "Name the size of the error with the option rmse, mse or mae, or the spread with sd"
        )
    if np.any(risk == 0):
        raise ValueError("an error is 0, perhaps by rounding; give it more digits, or leave it out")
    if measure == "mse":
        root = np.sqrt(risk)
        return root, stated / (2 * root), rounding / (2 * root)
    return risk, stated, rounding


def _rounding(figures: Array) -> Array:
    """Return the standard deviation that rounding adds, to a number of decimals or of digits.

    Examples
    --------
    >>> _rounding(np.array([0.12, 0.06, 0.03])) * 12**0.5
    array([0.01, 0.01, 0.01])
    """
    is_shown = np.isfinite(figures) & (figures != 0)
    if not is_shown.any():
        return np.zeros(len(figures))
    spelt = [f"{abs(figure):.11e}".split("e") for figure in figures[is_shown]]
    digits = np.array([len(mantissa.replace(".", "").rstrip("0")) for mantissa, _ in spelt])
    leading = np.array([int(exponent) for _, exponent in spelt])
    if digits.max() > _LONGEST_ROUNDING:
        return np.zeros(len(figures))
    last_decimal = np.min(leading - digits + 1)
    places = np.full(len(figures), float(last_decimal))
    places[is_shown] = np.maximum(last_decimal, leading - digits.max() + 1)
    return 10**places / math.sqrt(12)
