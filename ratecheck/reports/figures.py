"""A verdict in three panels: risk against theory, their ratio, and bias beside spread."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.inference.summaries import Summary
from ratecheck.naming import printable
from ratecheck.reports.drawings import COLOURS
from ratecheck.reports.text import with_interval
from ratecheck.reports.verdict import Verdict

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
except ImportError:
    raise ImportError("plots need matplotlib: pip install 'ratecheck[plot]'") from None

_SIZE = (9.2, 3.1)  # inches
_MARGINS = {"left": 0.075, "right": 0.985, "bottom": 0.16, "top": 0.81, "wspace": 0.34}
_BLUE, _ORANGE, _GREEN = COLOURS[:3]
_GREY = "#B0B0B0"
_LOSSES = {"mae": "mean", "rmse": "root mean square of"}
_MOST_TICKS = 4


def plot(verdict: Verdict, axes: Any = None) -> Figure:
    """Draw on three given axes, or else on a new pyplot figure."""
    if not _measured(verdict.finding.rungs):
        raise ValueError(f"there is no error to plot: {verdict.finding.reason}")
    if axes is None:
        from matplotlib import pyplot

        return draw_rate(pyplot.figure(), verdict)
    if len(panels := np.ravel(axes)) != 3:
        raise ValueError(f"axes must be three, as from plt.subplots(1, 3); got {len(panels)}")
    _draw(verdict, *panels)
    return panels[0].figure


def draw_rate(figure: Figure, verdict: Verdict) -> Figure:
    figure.set_size_inches(_SIZE)
    _draw(verdict, *figure.subplots(1, 3, gridspec_kw=_MARGINS))
    target = f", {verdict.target}" if verdict.target else ""
    title = " ".join(f"{verdict.estimator[:60]}{target[:40]}: {verdict.outcome}".split())
    figure.suptitle(printable(title), fontsize=11, parse_math=False, usetex=False)
    return figure


def _draw(verdict: Verdict, against: Axes, ratio: Axes, parts: Axes) -> None:
    finding = verdict.finding
    sizes = _measured(finding.rungs)
    n, rate = np.array([[size.n, size.rate] for size in sizes], dtype=float).T
    risk = _band(sizes, "risk")
    # A rate has no constant: theory goes through the risks or, if they leave it, the first one.
    level = np.exp(np.average(np.log(risk[0]), weights=[size.usable for size in sizes]))
    level = risk[0, 0] if finding.outcome == "refuted" else level

    slope = f"slope {with_interval(finding.slope)}" if finding.slope else "risk"
    against.set_title(slope.replace("-", "−"), fontsize=10)
    _line(against, n, risk * rate, "risk, 95% band", _BLUE, "o")
    against.plot(n, level * rate, "k--", linewidth=1, label=_theory_label(finding.rate))
    error = "error norm" if finding.rungs[-1].is_norm else "|error|"
    against.set_ylabel(f"{_LOSSES.get(verdict.loss, f'{verdict.loss} of')} {error}")
    _log_y(against, risk * rate, level * rate)

    others = [kept for other in verdict.findings[1:] if (kept := _measured(other.rungs))]
    ratio.set_title("ratio" + ", with other models in grey" * bool(others), fontsize=10)
    for other in others:
        ratio.plot(
            [float(size.n) for size in other],
            [size.risk.value for size in other],
            color=_GREY,
            linewidth=0.7,
        )
    _line(ratio, n, risk, None, _BLUE, "o")
    ratio.plot(n, np.full(len(n), level), "k--", linewidth=1)
    ratio.set_ylabel("risk / theory")
    _log_y(ratio, risk, np.array([size.risk.value for other in others for size in other]))

    parts.set_title("bias and spread", fontsize=10)
    _line(parts, n, _band(sizes, "bias"), "|bias|", _ORANGE, "s")
    _line(parts, n, _band(sizes, "spread"), "spread", _GREEN, "^")
    parts.set_ylabel("in units of theory")
    parts.set_ylim(0, 1.25 * parts.get_ylim()[1])

    for panel in (against, ratio, parts):
        _finish(panel)


def _measured(sizes: Sequence[Summary]) -> list[Summary]:
    return [size for size in sizes if size.risk.value]


def _band(sizes: Sequence[Summary], of: str) -> Array:
    """Return three rows, in units of theory: a figure's size, and the ends of its 95% interval."""
    figures = [getattr(size, of) for size in sizes]
    if of == "risk":  # on the log scale, where the band cannot reach 0
        reach = np.array([min(f.interval[1] / f.value - 1, math.log(100)) for f in figures])
        return np.array([f.value for f in figures]) * np.exp(np.outer([0, -1, 1], reach))
    unsigned = [f.times(math.copysign(1, f.value)) for f in figures]
    return np.maximum([[f.value, *f.interval] for f in unsigned], 0).T


def _line(panel: Axes, n: Array, band: Array, label: str | None, colour: str, marker: str) -> None:
    panel.fill_between(n, band[1], band[2], color=colour, alpha=0.2, linewidth=0)
    panel.plot(n, band[0], color=colour, marker=marker, markersize=4, linewidth=1.4, label=label)


def _log_y(panel: Axes, *shown: Array) -> None:
    """Span at least a factor of 4, so that noise in a flat line does not look like a trend."""
    logs = np.log10(np.concatenate([values.ravel() for values in shown]))
    middle, reach = (logs.max() + logs.min()) / 2, max(0.56 * np.ptp(logs), 0.33)
    panel.set_yscale("log")
    panel.set_ylim(10 ** (middle - reach), 10 ** (middle + reach))
    if reach < 1.2:
        steps = (1, 1.5, 2, 3, 5, 7) if reach < 0.5 else (1, 2, 5)
        panel.yaxis.set_major_locator(LogLocator(subs=steps))
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
    panel.yaxis.set_minor_locator(NullLocator())


def _finish(panel: Axes) -> None:
    n = np.unique(np.concatenate([line.get_xdata() for line in panel.lines]))
    panel.set_xscale("log")
    ticks = n if len(n) <= _MOST_TICKS else n[::2]
    is_roomy = len(ticks) > 1 and np.diff(np.log(ticks)).min() > np.ptp(np.log(n)) / 6
    if is_roomy and len(ticks) <= _MOST_TICKS and n[-1] < 5e5:
        panel.set_xticks(ticks, [f"{size:.0f}" for size in ticks])
    elif n[-1] < 100 * n[0]:
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set_xlabel("sample size $n$")
    panel.tick_params(labelsize=8.5)
    panel.spines[["top", "right"]].set_visible(False)
    if panel.get_legend_handles_labels()[0]:
        panel.legend(frameon=False, fontsize=8.5)


def _tick(value: float) -> str:
    if 1e-3 <= value < 1e6:
        return f"{value:g}"
    digits, exponent = f"{value:.1e}".split("e")
    return rf"${float(digits):g}{{\cdot}}10^{{{int(exponent)}}}$"


def _theory_label(rate: str) -> str:
    if power := re.fullmatch(r"n\^\(([-\d/.]+)\)", rate):
        return f"theory, $n^{{{power[1]}}}$"
    return r"theory, $\omega(h_n)$" if rate == "omega(h_n)" else f"theory, {rate[:26]}"
