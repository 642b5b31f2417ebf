"""Read the columns of one method as numbers, and see that they fit together."""

from dataclasses import replace

import numpy as np

from ratecheck.arrays import Array
from ratecheck.tables.cells import Part
from ratecheck.tables.columns import Block
from ratecheck.tables.options import RISKS, Options, Unclear
from ratecheck.tables.sheets import Sheet, holds_numbers

_ROUNDING = 0.1  # share by which an error may differ from the estimate less the truth
_TRUTH_VALUES = {"true": 1, "yes": 1, "false": 0, "no": 0}
_NEVER_NEGATIVE = ("se", "sd", "mcse", *RISKS)

# Keyed by role. Estimates less the truth are "error"; "low" and "high" are less the truth too.
Columns = dict[str, Array]


def read_sizes(sheet: Sheet, position: int) -> Array:
    n = sheet.numbers(position)
    sheet.require(
        position, (n >= 1) & (n < np.inf), "but every row needs a sample size of at least 1"
    )
    return n


def read_replications(sheet: Sheet, block: Block, options: Options) -> Columns:
    """Read a row for each replication. A risk is then the size of that replication's error."""
    unused = {"replications", "sd", "mcse", "bias"}
    if {"se", "low"} & block.positions.keys():
        unused.add("coverage")
    columns = _read(sheet, block, options, unused, part=None)
    if block.measure in RISKS:
        sizes = columns.pop(block.measure)
        columns["error"] = np.sqrt(sizes) if block.measure == "mse" else sizes
    return columns


def read_summary(sheet: Sheet, block: Block, options: Options) -> Columns:
    """Read a row for each size. A column that is only called se is not its Monte Carlo error."""
    unused = {"low", "high"} if options.se else {"low", "high", "se"}
    columns = _read(sheet, block, options, unused, part="figure")
    if block.measure in RISKS:
        in_brackets = sheet.numbers(block.positions[block.measure], part="error")
        columns["mcse"] = columns.pop("se", columns.get("mcse", in_brackets))
    if "replications" in block.positions:
        is_sound = np.isfinite(columns["replications"]) & (columns["replications"] >= 2)
        sheet.require(block.positions["replications"], is_sound, "but it must count 2 or more")
    elif (count := options.constant("replications")) is not None:
        columns["replications"] = np.full(len(sheet.frame), count)
    return columns


def _read(sheet: Sheet, block: Block, options: Options, unused: set[str], part: Part) -> Columns:
    positions = {role: position for role, position in block.positions.items() if role not in unused}
    stated_error = positions.pop("error") if {"error", "estimate"} <= positions.keys() else None
    columns = {
        role: _shares(sheet, position) if role == "coverage" else sheet.numbers(position, part)
        for role, position in positions.items()
    }
    for role in filter(columns.__contains__, _NEVER_NEGATIVE):
        sheet.require(positions[role], ~(columns[role] < 0), "which cannot be negative")
    if "low" in columns:
        is_sound = ~(columns["low"] > columns["high"])
        sheet.require(positions["low"], is_sound, "which is above the interval's upper end")
    if (truth := options.constant("truth")) is not None:
        columns["truth"] = np.broadcast_to(truth, len(sheet.frame))
    for role, difference in [("estimate", "error"), ("low", "low"), ("high", "high")]:
        if role in columns and "truth" in columns:
            if "truth" in positions:
                is_sound = np.isfinite(columns["truth"]) | ~np.isfinite(columns[role])
                sheet.require(
                    positions["truth"], is_sound, "but every estimate needs its true value"
                )
            with np.errstate(invalid="ignore", over="ignore"):
                columns[difference] = columns.pop(role) - columns["truth"]
    if stated_error is not None:
        columns["error"] = _stated_errors(
            sheet, stated_error, positions["estimate"], columns.get("error")
        )
    return columns


def _shares(sheet: Sheet, position: int) -> Array:
    """Return a column of coverages. It may hold percentages, or TRUE and FALSE."""

    def spelt(cell: object) -> object:
        word = str(cell).strip(" %").casefold()
        return _TRUTH_VALUES.get(word, word if isinstance(cell, str) else cell)

    if not holds_numbers(column := sheet.frame[position]):
        sheet = replace(sheet, frame=column.astype(object).map(spelt).to_frame(position))
    values = sheet.numbers(position, part="figure")
    sheet.require(position, ~((values < 0) | (values > 100)), "which is no coverage")
    return values / 100 if (values > 1).any() else values


def _stated_errors(sheet: Sheet, position: int, estimates: int, implied: Array | None) -> Array:
    """Return the column "error" that stands beside an estimate, unless it is something else."""
    error, estimate = sheet.name(position), sheet.name(estimates)
    if implied is None:
        if np.isin(np.nan_to_num(stated := sheet.numbers(position)), (0, 1)).all():
            raise ValueError(
                f"column {error!r} holds only 0 or 1, as a flag for failure does; give the true "
                f"value of {estimate!r} with the option `truth`, or name {error!r} with `error`"
            )
        return stated
    try:
        stated, is_finite = sheet.numbers(position), np.isfinite(implied)
        typical = np.abs(implied[is_finite]).sum() / max(is_finite.sum(), 1)
        is_sound = np.isclose(np.abs(stated), np.abs(implied), _ROUNDING, _ROUNDING * typical)
        is_sound |= ~is_finite & ~np.isfinite(stated)
        sheet.require(position, is_sound, "which is not the estimate less the truth")
    except ValueError as problem:
        raise Unclear(
            f"the columns {error!r} and {estimate!r} contradict each other: {problem}",
            {"estimate": [estimate]},
            {"error": [error]},
        ) from None
    return stated
