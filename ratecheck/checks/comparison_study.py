"""The procedure of a comparison: replicate each model and size until its figures are precise."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.panels import (
    ERROR,
    HIGH,
    LOW,
    P_VALUE,
    STANDARD_ERROR,
    Panel,
    TimedPanel,
    record_row,
)
from ratecheck.checks.size import rejections
from ratecheck.checks.studies import Study
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, extend
from ratecheck.protocol import Scenario
from ratecheck.reports.cells import Cell
from ratecheck.reports.comparison import Comparison

# The standard errors that are aimed at: relative for a ratio or an RMSE, absolute for a proportion.
_RATIO, _RMSE, _PROPORTION = 0.015, 0.03, 0.01
_FIRST, _MOST = 200, 20_000  # replications
_MOST_GROWTH = 8  # of the replications, from one round to the next
_SPARE = 1.1  # a round asks for this many times the replications that seem to be needed
_TIMED_SHARE, _FEWEST_TIMED, _MOST_TIMED = 50, 2, 30  # one call in this many is repeated, and timed
_ROWS_A_BATCH, _FEWEST_A_BATCH, _MOST_A_BATCH = 2**17, 8, 512


class Setting:
    """Every estimator on one scenario at one size."""

    def __init__(
        self,
        panel: Panel,
        timed: TimedPanel,
        scenario: Scenario,
        label: str,
        n: int,
        seed: int,
        replications: int | None,
        alpha: float,
    ) -> None:
        self._panel, self._label, self._n, self.alpha = panel, label, n, alpha
        self._fixed, self.wanted, self.shortfall = replications, replications or _FIRST, 0.0
        experiment, entropy = scenario.at(n), (seed, scenario.seed, n)
        self.stream = Stream(panel, experiment, entropy, record_row, self._batch_size)
        self.timing = Stream(timed, experiment, entropy, record_row, lambda *_: self.timed_calls)

    @property
    def is_done(self) -> bool:
        return self.stream.replications >= self.wanted

    @property
    def timed_calls(self) -> int:
        """The first of them is not counted, since it may compile something."""
        return 1 + min(max(self.wanted // _TIMED_SHARE, _FEWEST_TIMED), _MOST_TIMED)

    def plan(self) -> None:
        """Ask for the replications that the least precise figure needs, as errors fall by √R."""
        if self._fixed is None and self.is_done:
            done, self.shortfall = self.stream.replications, _shortfall(self.cells())
            if self.shortfall > 1:
                self.wanted = min(
                    round(done * min(_SPARE * self.shortfall**2, _MOST_GROWTH)), _MOST
                )

    def cells(self) -> list[Cell]:
        results, times = self.stream.results, self.timing.results
        parts = list(self._panel.split(results.values, results.failures))
        truth, cells = self._truth([columns for columns, _ in parts]), []
        for index, (columns, causes) in enumerate(parts):
            errors = columns[:, ERROR] if columns.shape[1] == ERROR + 1 else columns[:, ERROR:]
            intervals, p_values = _if_any(columns[:, [LOW, HIGH]]), _if_any(columns[:, P_VALUE])
            is_estimate = _if_any(errors) is not None or (intervals is None and p_values is None)
            cells.append(
                Cell(
                    self._panel.members[index].name,
                    self._label,
                    self._n,
                    errors - truth if is_estimate else None,
                    _if_any(columns[:, STANDARD_ERROR]),
                    None if intervals is None else intervals - truth,
                    None if p_values is None else rejections(p_values, self.alpha),
                    times.values[1:, index] if times.values.ndim == 2 else None,
                    self.stream.experiment.norm,
                    causes,
                )
            )
        return cells

    def _truth(self, parts: list[Array]) -> float | Array:
        """Return the shared truth, to well within the Monte Carlo error of any bias."""
        experiment = self.stream.experiment
        if not (truth := experiment.shared_truth()).error:
            return truth.value
        columns = [part[:, column] for part in parts for column in (LOW, ERROR)]
        spreads = [kept.std() for c in columns if len(kept := c[np.isfinite(c)]) > 1]
        least = min(filter(None, spreads), default=math.inf)
        return experiment.shared_truth(least / math.sqrt(len(parts[0])) / 3).value

    def _batch_size(self, rows: int, done: int) -> int:
        """Start small, in case calls are slow. End on the number that the user asked for."""
        size = min(max(done, _FEWEST_A_BATCH), _ROWS_A_BATCH // rows or 1, _MOST_A_BATCH)
        return min(size, (self._fixed or _MOST) - done)


@dataclass
class ComparisonStudy(Study[Comparison]):
    estimator: Panel
    settings: list[Setting]
    target: str | None
    replay: str | None

    def run(self, runner: Runner) -> None:
        """Raise all settings together, so that a budget that runs out leaves none of them empty."""
        ceiling = _FEWEST_A_BATCH
        while waiting := [each for each in self.settings if not each.is_done]:
            extend(runner, [(each.stream, min(each.wanted, ceiling)) for each in waiting])
            for each in waiting:
                each.plan()
            ceiling *= _MOST_GROWTH
        extend(runner, [(each.timing, 1) for each in self.settings])

    def result(self, cut_short: str | None = None) -> Comparison | None:
        cells = [
            cell for each in self.settings if each.stream.replications for cell in each.cells()
        ]
        remarks = []
        if any(cell.rejections is not None for cell in cells):
            remarks.append(f"Power is at the level {100 * self.settings[0].alpha:g}%.")
        if cut_short and not all(each.is_done for each in self.settings):
            remarks.append(f"{cut_short.capitalize()} before all replications were done.")
        elif any(each.shortfall > 1 for each in self.settings):
            remarks.append(
                f"Some figures are still imprecise after {_MOST:,} replications, as when errors "
                "have heavy tails."
            )
        study = Comparison(
            cells, True, self.target, self.replay, self.estimator.name, tuple(remarks)
        )
        return study if cells else None

    def settled(self) -> tuple[int, int]:
        return sum(each.is_done for each in self.settings), len(self.settings)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        for each in self.settings:
            yield each.stream.experiment.rows, max(each.wanted - each.stream.replications, 0)


def _shortfall(cells: list[Cell]) -> float:
    """Return the largest standard error, over what is aimed at for it."""
    errors = [a.log_ratio(b, paired=True).error / _RATIO for a, b in combinations(cells, 2)]
    for figures in (cell.figures for cell in cells):
        errors += [figures[p].error / _PROPORTION for p in ("coverage", "power") if p in figures]
        if (rmse := figures.get("rmse")) and rmse.value:
            errors.append(rmse.error / rmse.value / _RMSE)
    return max(filter(math.isfinite, errors), default=0)


def _if_any(values: Array) -> Array | None:
    return None if np.isnan(values).all() else values
