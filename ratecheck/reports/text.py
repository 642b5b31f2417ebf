"""A verdict as the text that a failing test prints."""

import math
from typing import TYPE_CHECKING

from ratecheck.inference.statistics import Statistic
from ratecheck.inference.summaries import Summary
from ratecheck.reports.findings import Finding, size_text

if TYPE_CHECKING:
    from ratecheck.reports.verdict import Verdict

_MOST_COLUMNS = 7
_CAUSES = {
    "bias": "it does not vanish fast enough, as with oversmoothing or a fixed k in a plug-in",
    "spread": "it does not shrink fast enough, as with undersmoothing or unused data",
}


def details(verdict: "Verdict") -> list[str]:
    finding = verdict.finding
    measured = [*_table(finding), *_diagnosis(finding), *_scope(verdict)] if finding.rungs else []
    limited = [f"limited by cost: {verdict.limited}"] if verdict.limited else []
    return [evidence(finding), *measured, *limited]


def evidence(finding: Finding) -> str:
    """Return the slope beside theory's, in one line."""
    if not finding.rungs:
        return "no replication was finished"
    first, last = finding.span or (finding.rungs[0].n, finding.rungs[-1].n)
    sizes = f"n = {size_text(first)}" + f"…{size_text(last)}" * (last != first)
    if finding.slope is None:
        return f"no slope to measure over {sizes}"
    return f"slope {with_interval(finding.slope)} over {sizes}; theory {finding.theory_slope:.2f}"


def with_interval(figure: Statistic) -> str:
    """Return a figure and its 95% interval, to two decimals or as many as tell the ends apart."""
    low, high = figure.interval
    digits = 2 if high - low >= 0.02 else 3
    return f"{figure.value:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def _table(finding: Finding) -> list[str]:
    every = math.ceil(len(finding.rungs) / _MOST_COLUMNS)
    shown = finding.rungs[::-every][::-1]
    rows = {
        "n": [size_text(size.n) for size in shown],
        "replications": [str(size.replications) for size in shown],
    }
    if finding.sampler == "local":
        rows["rows in window"] = [f"{size.scale:.0f}" for size in shown]
    if finding.slope is not None:
        rows["risk / theory"] = [
            _cell(size, f"{size.risk.value:.3g}±{size.risk.error:.2g}") for size in shown
        ]
    if finding.slope is not None and any(size.has_sign for size in shown):
        rows["bias share"] = [
            _cell(r, f"{100 * r.bias_share.value:.0f}±{r.bias_share.error:.0%}") for r in shown
        ]
    widths = [max(map(len, column)) for column in zip(*rows.values(), strict=True)]
    return [
        f"{name:<14}" + "".join(f"  {cell:>{w}}" for cell, w in zip(cells, widths, strict=True))
        for name, cells in rows.items()
    ]


def _cell(size: Summary, text: str) -> str:
    return text if size.usable > 1 else "failed" if size.failures else "-"


def _diagnosis(finding: Finding) -> list[str]:
    lines, top = [], finding.rungs[-1]
    if finding.fault:
        lines.append(f"the {finding.fault} is at fault: {_CAUSES[finding.fault]}")
    if finding.fault and finding.sampler and top.usable > 1 and not top.spread.value:
        lines.append("the estimate is the same on every sample; mind that X has shape (n, d)")
    has_sign = any(size.has_sign for size in finding.rungs)
    if finding.outcome == "refuted" and not has_sign:
        lines.append(
            "no error is negative, so they may be norms, and neither bias nor spread is blamed"
        )
    if finding.outcome != "agrees" and finding.slope is not None and has_sign:
        parts = {"bias": finding.bias_slope, "spread": finding.spread_slope}
        slopes = [
            f"{name} {with_interval(slope) if slope else 'too small to measure'}"
            for name, slope in parts.items()
        ]
        lines.append(f"slopes at the largest sizes: {', '.join(slopes)}")
    if finding.heavy_tails:
        lines.append("heavy tails: a few replications carry much of the risk")
    return lines + [finding.advice] * bool(finding.advice)  # type: ignore[list-item]


def _scope(verdict: "Verdict") -> list[str]:
    """Say what was checked, and for a pass what could not have been seen."""
    finding, notes = verdict.finding, []
    if len(verdict.findings) > 1 and verdict.outcome != "refuted":
        agreeing = sum(other.outcome == "agrees" for other in verdict.findings)
        notes.append(f"{agreeing} of {len(verdict.findings)} models agree, the closest call shown")
    if verdict.loss != "mae":
        notes.append(f"loss: {verdict.loss}")
    if finding.sampler:
        notes.append("only the rows nearest x0" if finding.sampler == "local" else "full samples")
    total = sum(other.replications for other in verdict.findings)
    lines = ["; ".join([*notes, f"{verdict.failures} of {total} replications failed"])]
    if verdict.resolution:
        gap = math.ceil(verdict.resolution * 1000 - 1e-9) / 1000
        lines.append(f"would have seen an exponent off by {gap:g}, but not a logarithmic factor")
    unsettled = [other for other in verdict.findings if verdict and other.outcome != "agrees"]
    return lines + [f"unsettled, but not suspect: {other.model}" for other in unsettled]
