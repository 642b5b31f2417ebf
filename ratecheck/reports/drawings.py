"""The figures of comparisons and limit laws, from JSON's types so that a report can draw them."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ratecheck.inference.limits import CLOSE
from ratecheck.inference.statistics import Z_95
from ratecheck.naming import printable
from ratecheck.reports.comparison_tables import HEADINGS, UNITS

try:
    from matplotlib import style
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullLocator
except ImportError:
    raise ImportError("plots need matplotlib: pip install 'ratecheck[plot]'") from None

# Okabe and Ito's colours. Markers and dashes tell the lines apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS, _DASHES = "os^Dv<>P", ("-", "--", "-.", ":")
_LOGARITHMIC = ("sd", "model_se", "rmse", "mse", "width", "seconds")
_PANELS_A_ROW = 3
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}

Data = TypeVar("Data")


def draw_comparison(figure: Figure, curves: Mapping[str, Any]) -> Figure:
    """Draw a panel for each model, from points [model, estimator, n, value, standard error]."""
    measure, points = curves["measure"], curves["points"]
    if not points:
        raise ValueError("there is nothing to plot: no estimator has two replications that worked")
    models, estimators = (list(dict.fromkeys(point[i] for point in points)) for i in (0, 1))
    rows = math.ceil(len(models) / _PANELS_A_ROW)
    columns = math.ceil(len(models) / rows)
    figure.set_size_inches(max(2.9 * columns, 4.4), 2.5 * rows + 0.7)
    figure.set_layout_engine("constrained")
    handles: dict[str, Any] = {}
    for index, model in enumerate(models):
        panel = figure.add_subplot(rows, columns, index + 1)
        own = [point[1:] for point in points if point[0] == model]
        sizes = sorted({n for _, n, *_ in own if n is not None})
        is_curve = len(sizes) > 1
        for position, name in enumerate(estimators):
            shown = [
                (n if is_curve else position, value, error)
                for estimator, n, value, error in own
                if estimator == name and (n is not None or not is_curve)
            ]
            if shown:
                x, y, error = np.array(sorted(shown)).T
                unit = UNITS.get(measure, 1)
                colour, marker, dash = (s[position % len(s)] for s in (COLOURS, _MARKERS, _DASHES))
                form = marker + dash * is_curve
                handles[name] = panel.errorbar(
                    x, unit * y, unit * Z_95 * error, fmt=form, color=colour, ms=4, lw=1.2
                )
        if is_curve:
            _log_n(panel, sizes)
        else:
            panel.set(xticks=[], xlim=(-0.5, len(estimators) - 0.5))
            panel.set_xlabel("".join(f"$n$ = {n:.7g}" for n in sizes))
        if is_curve and measure in _LOGARITHMIC and all(value > 0 for *_, value, _ in own):
            _log_y(panel)
        if index % columns == 0:
            panel.set_ylabel(HEADINGS[measure])
        title = textwrap.wrap(model or "", 40, max_lines=3, placeholder=" …")
        _finish(panel, "\n".join(title))
    legend = figure.legend(
        handles.values(),
        [" "] * len(handles),
        loc="outside lower center",
        ncols=min(len(handles), 2 + columns),
        frameon=False,
        fontsize=9,
    )
    for entry, name in zip(legend.get_texts(), handles, strict=True):
        entry.set(text=printable(name), **_LITERAL)
    return figure


def draw_limit(figure: Figure, record: Mapping[str, Any]) -> Figure:
    """Draw a Q–Q plot, and beside it the distance to the law at each size."""
    if not (quantiles := record["quantiles"]):
        raise ValueError(f"there is nothing to plot: {record['reason']}")
    figure.set_size_inches(7.2, 3.3)
    figure.set_layout_engine("constrained")
    plot, trend = figure.subplots(1, 2)
    law, (first, *later) = quantiles["law"], quantiles["sizes"]
    plot.plot(law, law, "k--", linewidth=1, label="the law")
    plot.plot(
        law, first[1], "s", color=COLOURS[4], fillstyle="none", ms=3, label=f"$n$ = {first[0]}"
    )
    for n, values in later[-1:]:
        plot.plot(law, values, "o", color=COLOURS[0], ms=3, label=f"$n$ = {n}")
    plot.set(xlabel="quantiles of the law", ylabel="quantiles of error / rate")
    plot.legend(frameon=False, fontsize=8.5)
    _finish(plot, textwrap.shorten(record["law"], 48))

    rows = record["records"][: len(quantiles["sizes"])]
    n, distance, error = np.array([[r["n"], r["distance"], r["distance_se"]] for r in rows]).T
    trend.axhspan(0, CLOSE, color=COLOURS[2], alpha=0.15, linewidth=0, label="close to the law")
    trend.errorbar(n, distance, Z_95 * error, fmt="o-", color=COLOURS[0], ms=4, lw=1.2)
    trend.set(ylabel="distance to the law", ylim=(0, 1.25 * max(trend.get_ylim()[1], 1)))
    trend.legend(frameon=False, fontsize=8.5)
    _log_n(trend, n.tolist())
    _finish(trend, f"{record['estimator'][:36]}: {record['outcome']}")
    return figure


def as_svg(draw: Callable[[Figure, Data], Figure], data: Data) -> bytes:
    """Return a figure without pyplot, so that no window opens, and without the user's style."""
    image = io.BytesIO()
    missing_glyphs = warnings.catch_warnings(action="ignore", category=UserWarning)
    with style.context("default"), missing_glyphs:
        draw(Figure(), data).savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()


def _log_n(panel: Axes, sizes: Sequence[float]) -> None:
    panel.set_xscale("log")
    ticks = sizes[:: math.ceil(len(sizes) / 5)]
    panel.set_xticks(ticks, [f"{n:.7g}" for n in ticks])
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set_xlabel("sample size $n$")


def _log_y(panel: Axes) -> None:
    panel.set_yscale("log")
    decades = np.ptp(np.log10(panel.get_ylim()))
    if decades < 2.5:
        steps = (1, 1.5, 2, 3, 5, 7) if decades < 1 else (1, 2, 5)
        panel.yaxis.set_major_locator(LogLocator(subs=steps))
        panel.yaxis.set_major_formatter("{x:g}")
    panel.yaxis.set_minor_locator(NullLocator())


def _finish(panel: Axes, title: str) -> None:
    panel.set_title(printable(title), fontsize=9, **_LITERAL)
    panel.tick_params(labelsize=8.5)
    panel.spines[["top", "right"]].set_visible(False)
