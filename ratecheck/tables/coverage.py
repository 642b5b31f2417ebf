"""Judge the coverage of saved intervals at each size, by the test of `check_coverage`."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.coverage import CoverageTest, Tally, standardised_bias, width_ratio
from ratecheck.inference.measures import wald_intervals
from ratecheck.inference.statistics import Outcome
from ratecheck.reports.counts import urgency
from ratecheck.reports.coverage import ModelCoverage, conclude
from ratecheck.reports.result import Result
from ratecheck.tables.groups import Group

_MAX_WIDTH = 3  # times what is needed, as in `check_coverage`


@dataclass(frozen=True, repr=False)
class TableCoverage(Result):
    """Whether a group's intervals cover as claimed. The first of the `sizes` explains why."""

    outcome: Outcome
    estimator: str
    _reason: str
    advice: str
    sizes: tuple[ModelCoverage, ...]
    level: float

    target = replay = None

    @property
    def reason(self) -> str:
        return self._reason

    @property
    def coverage(self) -> float | None:
        return self.sizes[0].tally.coverage

    @property
    def summary(self) -> str:
        return f"{_evidence(self.sizes[0])}; claimed {100 * self.level:g}%"

    def _details(self) -> list[str]:
        others = sorted(self.sizes[1:], key=lambda size: size.n)
        return [self.summary, *map(_evidence, others), self.advice]

    def _figures(self) -> dict[str, Any]:
        lead = self.sizes[0]
        return {
            "level": self.level,
            "n": lead.n or None,
            "coverage": self.coverage,
            "interval": list(lead.tally.interval),
            "failures": sum(size.failures.total() for size in self.sizes),
            "models": [size.to_dict() | {"n": size.n or None} for size in self.sizes],
        }


def intervals(group: Group, level: float) -> Array | None:
    """Return the ends less the truth: those of the table, or else estimate ± z·se."""
    columns = group.columns
    if "low" in columns:
        return np.column_stack([columns["low"], columns["high"]])
    if "se" in columns and "error" in columns:
        return wald_intervals(columns["error"], columns["se"], level)
    return None


def judge_coverage(group: Group, test: CoverageTest, name: str) -> TableCoverage:
    sizes = [_at_one_size(n, rows.without_copies(), test) for n, rows in group.by_size()]
    sizes.sort(key=lambda size: urgency(size.outcome, size.failures, size.tally))
    lead = sizes[0]
    outcome, reason, advice = conclude(sizes, test, _MAX_WIDTH, None)
    if lead.outcome == "inconclusive" and not lead.failures:
        reason = f"the coverage cannot be told from {100 * test.level:g}%, nor from one too far off"
        advice = "more replications would settle it, unless it is at the limit of what is tolerated"
    elif lead.outcome == "agrees":
        advice = (
            f"would have seen a coverage of {test.bad:.1%}"
            if outcome == "agrees"
            else "sharp would judge whether they cover too often"
        )
    if not {"low", "se"} & group.columns.keys() and outcome != "inconclusive":
        reason = reason.partition(": ")[0]
        advice = (
            "the table has no intervals, so their widths and the sides they miss on are unknown"
        )
    return TableCoverage(outcome, name, reason, advice, tuple(sizes), test.level)


def _at_one_size(n: float | None, rows: Group, test: CoverageTest) -> ModelCoverage:
    ends = intervals(rows, test.level)
    if ends is None:
        shares = rows.columns["coverage"]
        counts = rows.columns.get("replications", np.ones(len(rows)))
        usable = counts[~np.isnan(shares)].sum()
        tally = Tally(round(np.nansum(counts * (1 - shares))), 0, round(usable))
        total, ratio, bias = round(counts.sum()), math.nan, math.nan
    else:
        ends = ends[(ends[:, 0] < np.inf) & (ends[:, 1] > -np.inf)]
        tally, total, ratio = Tally.of(ends), len(rows), width_ratio(ends, test.level)
        bias = standardised_bias(ends)
    failures = +Counter({"no interval": total - tally.total})
    outcome = test.decide(tally) or "inconclusive"
    if failures and outcome == "agrees":
        outcome = "inconclusive"
    return ModelCoverage(None, "", round(n or 0), outcome, total, failures, tally, ratio, bias)


def _evidence(size: ModelCoverage) -> str:
    tally, (low, high) = size.tally, size.tally.interval
    found = "unknown" if tally.coverage is None else f"{tally.coverage:.1%} [{low:.1%}, {high:.1%}]"
    failed = f", {size.failures.total()} of which failed" * bool(size.failures)
    where = f" at n = {size.n}" * bool(size.n)
    return f"coverage {found}{where} in {size.replications} replications{failed}"
