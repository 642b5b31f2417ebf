"""The figures of comparisons, drawn from JSON's types so that a report can draw them too."""

import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ratecheck.inference.statistics import Z_95
from ratecheck.reports.comparison_tables import HEADINGS, UNITS

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullLocator
except ImportError:
    raise ImportError("plots need matplotlib: pip install 'ratecheck[plot]'") from None

# Okabe and Ito's colours. Markers and dashes tell the lines apart in greyscale.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS, _DASHES = "os^Dv<>P", ("-", "--", "-.", ":")
_LOGARITHMIC = ("sd", "model_se", "rmse", "mse", "width", "seconds")
_PANELS_A_ROW = 3
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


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
        for place, name in enumerate(estimators):
            shown = [
                (n if is_curve else place, value, error)
                for estimator, n, value, error in own
                if estimator == name and (n is not None or not is_curve)
            ]
            if shown:
                x, y, error = np.array(sorted(shown)).T
                unit = UNITS.get(measure, 1)
                colour, marker, dash = (s[place % len(s)] for s in (_COLOURS, _MARKERS, _DASHES))
                style = marker + dash * is_curve
                handles[name] = panel.errorbar(
                    x, unit * y, unit * Z_95 * error, fmt=style, color=colour, ms=4, lw=1.2
                )
        if is_curve:
            panel.set_xscale("log")
            ticks = sizes[:: math.ceil(len(sizes) / 5)]
            panel.set_xticks(ticks, [f"{n:.7g}" for n in ticks])
            panel.xaxis.set_minor_locator(NullLocator())
            panel.set_xlabel("sample size $n$")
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
        entry.set(text=name, **_LITERAL)
    return figure


def _log_y(panel: Axes) -> None:
    panel.set_yscale("log")
    decades = np.ptp(np.log10(panel.get_ylim()))
    if decades < 2.5:
        steps = (1, 1.5, 2, 3, 5, 7) if decades < 1 else (1, 2, 5)
        panel.yaxis.set_major_locator(LogLocator(subs=steps))
        panel.yaxis.set_major_formatter("{x:g}")
    panel.yaxis.set_minor_locator(NullLocator())


def _finish(panel: Axes, title: str) -> None:
    panel.set_title(title, fontsize=9, **_LITERAL)
    panel.tick_params(labelsize=8.5)
    panel.spines[["top", "right"]].set_visible(False)
