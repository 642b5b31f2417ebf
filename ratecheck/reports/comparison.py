"""Several estimators, measured side by side. Nothing is judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ratecheck.inference.statistics import Statistic
from ratecheck.reports import comparison_tables as tables
from ratecheck.reports.cells import UNKNOWN, Cell
from ratecheck.reports.comparison_latex import latex
from ratecheck.reports.result import Report, commonest
from ratecheck.validation import one_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Z_BEST = 2.576  # of two equally good estimators, one is marked once in a hundred
_ALWAYS = ("bias", "sd", "rmse")  # in every record
_ON_REQUEST = ("mse", "seconds")  # in a paper's table


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """The measures of each estimator, model and sample size.

    `paired` says that row i of each estimator comes from the same sample, within a model and size.
    `remarks` are sentences that a reader of its tables needs.

    Examples
    --------
    >>> samples = np.random.default_rng(0).normal(size=(2000, 101))
    >>> mean, median = samples.mean(axis=1), np.median(samples, axis=1)
    >>> study = Comparison([Cell("mean", errors=mean), Cell("median", errors=median)])
    >>> [round(row["ratio"], 1) for row in study.ratios(to="median")]
    [0.8, 1.0]
    """

    cells: Sequence[Cell]
    paired: bool = True
    target: str | None = None
    replay: str | None = None
    name: str | None = None
    remarks: tuple[str, ...] = ()

    outcome = "measured"

    @property
    def estimators(self) -> list[str]:
        return list(dict.fromkeys(cell.estimator for cell in self.cells))

    def records(self) -> list[dict[str, Any]]:
        """Return the measures of each estimator, model and n. `x_se` is the Monte Carlo error of x.

        A measure that cannot be had is None. Times, which no seed repeats, are in `timings`.
        """
        records = []
        for cell in self.cells:
            figures = dict.fromkeys(_ALWAYS, UNKNOWN) | cell.figures
            figures.pop("seconds", None)
            records.append(cell.key | _entries(**figures))
        return records

    def timings(self) -> list[dict[str, Any]]:
        """Return the median seconds of a call, for each estimator, model and n."""
        return [
            cell.key | _entries(seconds=cell.figures.get("seconds", UNKNOWN)) for cell in self.cells
        ]

    def ratios(self, to: str | None = None) -> list[dict[str, Any]]:
        """Return each RMSE over that of the estimator `to`, by default the first.

        `low` and `high` are the ratio's 95% interval, and `gain` is the gain in precision, in
        per cent. If paired, they come from the samples on which neither estimator failed.
        """
        to = self.estimators[0] if to is None else one_of("to", to, self.estimators)
        references = {(cell.model, cell.n): cell for cell in self.cells if cell.estimator == to}
        rows = []
        for cell in self.cells:
            if reference := references.get((cell.model, cell.n)):
                log = cell.log_ratio(reference, self.paired)
                gain = cell.precision_gain(reference, self.paired)
                if cell is reference:
                    log, gain = log.times(0), gain.times(0)
                ratio, low, high = map(_known, np.exp([log.value, *log.interval]).tolist())
                rows.append(cell.key | {"ratio": ratio, "low": low, "high": high})
                rows[-1] |= _entries(gain=gain)
        return rows

    def to_latex(
        self,
        columns: Sequence[str] | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
    ) -> str:
        """Return a table for the package booktabs. `columns` are measures, such as "rmse"."""
        return latex(self._table(columns), caption, label)

    def to_markdown(self, columns: Sequence[str] | None = None) -> str:
        """Return the same table as Markdown."""
        return tables.markdown(self._table(columns))

    def plot(self, measure: str | None = None) -> "Figure":
        """Draw a measure against n, with a panel for each model. By default it is the RMSE."""
        from matplotlib import pyplot

        from ratecheck.reports.drawings import draw_comparison

        measure = self._leading if measure is None else one_of("measure", measure, self._measures)
        return draw_comparison(pyplot.figure(), self._curves(measure))

    @property
    def estimator(self) -> str:  # type: ignore[override]
        return self.name or ", ".join(self.estimators)

    @property
    def reason(self) -> str:
        counts = sorted({cell.key["replications"] for cell in self.cells})
        span = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
        return f"{span} replications" + ", on the same samples" * self.paired

    @property
    def summary(self) -> str:
        blocks = self._blocks()
        winners = [best.estimator for block in blocks if (best := self._best(block))]
        if not winners:
            return self.reason + "; none has clearly the least RMSE" * ("rmse" in self._measures)
        leader = max(self.estimators, key=winners.count)
        return f"{leader} has the least RMSE in {winners.count(leader)} of {len(blocks)} settings"

    def _details(self) -> list[str]:
        table = self._table([name for name in self._measures if name != "mse"])
        lines = tables.text(replace(table, remarks=self.remarks))
        for name in self.estimators:
            cells = [cell for cell in self.cells if cell.estimator == name]
            if causes := sum((cell.causes for cell in cells[1:]), cells[0].causes):
                lines += [f"{name} failed:", *commonest(causes)]
        return lines

    def _figures(self) -> dict[str, Any]:
        lists = {"records": self.records(), "ratios": self.ratios(), "timings": self.timings()}
        return lists | {"latex": self.to_latex(), "curves": self._curves(self._leading)}

    @property
    def _measures(self) -> list[str]:
        return [name for name in tables.HEADINGS if any(name in c.figures for c in self.cells)]

    @property
    def _leading(self) -> str:
        return next(name for name in ("rmse", "mae", "coverage", "power") if name in self._measures)

    def _curves(self, measure: str) -> dict[str, Any]:
        """Return what a figure shows, in JSON's types."""
        points = [
            [cell.model, cell.estimator, cell.n, figure.value, figure.error]
            for cell in self.cells
            if math.isfinite((figure := cell.figures.get(measure, UNKNOWN)).error)
        ]
        return {"measure": measure, "points": points}

    def _blocks(self) -> list[list[Cell]]:
        """Return the cells that share a model and a size: by model, and then as they came."""
        models: dict[str | None, dict[float | None, list[Cell]]] = {}
        for cell in self.cells:
            models.setdefault(cell.model, {}).setdefault(cell.n, []).append(cell)
        return [block for sizes in models.values() for block in sizes.values()]

    def _best(self, block: list[Cell]) -> Cell | None:
        """Return the cell that never failed, and has a significantly lower RMSE than each other."""
        rivals = [cell for cell in block if math.isfinite(cell.figures.get("rmse", UNKNOWN).value)]
        if len(rivals) < 2:
            return None
        best, *others = sorted(rivals, key=lambda cell: cell.figures["rmse"].value)
        is_clear = all(best.log_ratio(other, self.paired).upper(_Z_BEST) < 0 for other in others)
        return best if is_clear and not best.key["failures"] else None

    def _table(self, columns: Sequence[str] | None) -> tables.Table:
        if columns is None:
            columns = [name for name in self._measures if name not in _ON_REQUEST]
        names = [columns] if isinstance(columns, str) else columns
        chosen = [one_of("each column", name, self._measures) for name in names]
        blocks = self._blocks()
        best = [cell for block in blocks if (cell := self._best(block))]
        return tables.Table(blocks, chosen, best, [f"{self.reason}.", *self.remarks])


def _entries(**figures: Statistic) -> dict[str, float | None]:
    return {
        key: _known(number)
        for name, figure in figures.items()
        for key, number in ((name, figure.value), (f"{name}_se", figure.error))
    }


def _known(number: float) -> float | None:
    return None if math.isnan(number) else number + 0.0
