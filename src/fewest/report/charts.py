"""Charts as SVG text. Narrow enough to read on a phone, and told apart by more than colour."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fewest.validation.metrics import Estimate

WIDTH = 5.0  # inches
INK, BLUE, ORANGE = "#1c2430", "#0072b2", "#d55e00"
_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")  # Okabe and Ito's
_MARKERS = "s^vD<>P"
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.columnspacing": 1.0,
}


@dataclass(frozen=True)
class Chart:
    name: str  # of its SVG file
    svg: str


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[Estimate | float]
    lead: bool = False  # drawn in ink, on top
    band: bool = False  # with its interval


def line_chart(
    name: str,
    lines: Sequence[Line],
    x_label: str,
    levels: Sequence[tuple[str, float]] = (),
    chosen: tuple[str, float, Estimate] | None = None,
) -> Chart:
    """Accuracy along `lines`, with dashed `levels` to compare and one `chosen` point."""
    entries = len(lines) + len(levels) + bool(chosen)
    columns = 2 if levels or max(len(line.name) for line in lines) > 16 else 3
    with _canvas(name, 2.6, legend_rows=-(-entries // columns) if entries > 1 else 0) as axes:
        others = 0
        for line in lines:
            style = _lead_style() if line.lead else _other_style(others)
            others += not line.lead
            values = [y.value if isinstance(y, Estimate) else y for y in line.y]
            axes.plot(line.x, values, label=line.name, **style)
            if line.band:
                lows, highs = zip(
                    *((y.low, y.high) for y in line.y if isinstance(y, Estimate)), strict=True
                )
                axes.fill_between(line.x, lows, highs, color=style["color"], alpha=0.1, linewidth=0)
        for place, (label, level) in enumerate(levels):
            dashes = ("--", ":")[place % 2]
            axes.axhline(level, color=_COLOURS[others + place], linestyle=dashes, label=label)
        if chosen:
            label, x, estimate = chosen
            axes.plot(x, estimate.value, "*", color=INK, markersize=14, label=label, zorder=5)
        if all(float(x).is_integer() for line in lines for x in line.x):
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        _in_percent(axes.yaxis, axes.get_ylim(), axes.set_ylim)
        axes.set(xlabel=x_label, ylabel="Accuracy")
        return _finished(name, axes, columns if entries > 1 else 0)


def dot_chart(name: str, rows: Sequence[str], series: dict[str, list[Estimate | None]]) -> Chart:
    """A row for each classifier, with a dot and an interval for each series."""
    height = max(1.0, len(rows) * (0.12 + 0.11 * len(series)))
    with _canvas(name, height, legend_rows=1, left=1.35) as axes:
        for place, (label, estimates) in enumerate(series.items()):
            shift = (place - (len(series) - 1) / 2) * 0.7 / len(series)
            known = [(row + shift, e.value, e.low, e.high) for row, e in enumerate(estimates) if e]
            ys, values, lows, highs = zip(*known, strict=True)
            axes.hlines(ys, lows, highs, color=_COLOURS[place], alpha=0.5)
            axes.plot(values, ys, "os^"[place], color=_COLOURS[place], markersize=5, label=label)
        axes.set_yticks(range(len(rows)), [_short(row, 15) for row in rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Accuracy, with its 95% interval")
        axes.grid(axis="y", visible=False)
        _in_percent(axes.xaxis, axes.get_xlim(), axes.set_xlim)
        return _finished(name, axes, len(series))


@dataclass(frozen=True)
class Spectrum:
    positions: Sequence[float]
    mean: Sequence[float]
    deviation: Sequence[float]
    others: Sequence[float]  # the mean of the other classes
    marked: Sequence[float]


def spectrum_chart(name: str, spectrum: Spectrum, x_label: str, span: tuple[float, float]) -> Chart:
    order = np.argsort(spectrum.positions)
    x = np.asarray(spectrum.positions)[order]
    # A line must not bridge bands that were left out.
    steps = np.diff(x) if len(x) > 12 else np.zeros(1)
    gaps = np.flatnonzero(steps > 4 * np.median(steps)) + 1
    x, mean, spread, others = (
        np.insert(np.asarray(values, float)[order], gaps, np.nan)
        for values in (spectrum.positions, spectrum.mean, spectrum.deviation, spectrum.others)
    )
    with _canvas(name, 1.6, legend_rows=0, left=0.68, width=3.5) as axes:
        axes.plot(x, others, color="#8a919b", linewidth=0.9, linestyle=":")
        axes.fill_between(x, mean - spread, mean + spread, color=BLUE, alpha=0.22, linewidth=0)
        axes.plot(x, mean, color=BLUE, linewidth=1.2, marker="." if len(x) <= 12 else "")
        for position in spectrum.marked:
            axes.axvline(position, color=ORANGE, linewidth=1.2, linestyle="--")
        axes.set(xlabel=x_label, ylim=span)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        return _finished(name, axes, 0)


@contextmanager
def _canvas(
    name: str, height: float, legend_rows: int, left: float = 0.8, width: float = WIDTH
) -> Iterator[Axes]:
    """Margins are fixed, in inches: measuring the text would double the time."""
    bottom, top, right = 0.55 + 0.23 * legend_rows + 0.05 * bool(legend_rows), 0.18, 0.25
    whole = height + bottom + top
    with rc_context(_STYLE | {"svg.hashsalt": name}):
        box = (left / width, bottom / whole, 1 - (left + right) / width, height / whole)
        yield Figure((width, whole)).add_axes(box)


def _finished(name: str, axes: Axes, legend_columns: int) -> Chart:
    figure: Any = axes.figure
    if legend_columns:
        handles, labels = axes.get_legend_handles_labels()
        labels = [_short(label, 54 // legend_columns) for label in labels]
        figure.legend(handles, labels, loc="lower center", ncols=legend_columns, borderaxespad=0)
    page = StringIO()
    unset = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(page, format="svg", metadata=unset)
    svg = page.getvalue()
    # Matplotlib numbers the groups of every chart alike, and ids must be unique in a page.
    return Chart(name, re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))


def _in_percent(axis: Any, limits: tuple[float, float], set_limits: Any) -> None:
    low, high = min(limits[0], limits[1] - 0.04), min(limits[1], 1.005)
    set_limits(max(low, 0), high)
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def _lead_style() -> dict[str, Any]:
    return {"color": INK, "marker": "o", "markersize": 4.5, "linewidth": 2, "zorder": 4}


def _other_style(place: int) -> dict[str, Any]:
    colour, marker = _COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.2}


def _short(label: str, most: int) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"
