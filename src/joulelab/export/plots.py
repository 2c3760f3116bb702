"""Draw each kind of the report's figures on matplotlib's axes, as the page's figures.js does in Plotly."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from joulelab.analysis.stats import Estimate
from joulelab.core.formatting import capital
from joulelab.export.selection import DataRow, Filter, ReportData, Selection, grouped, levels_in
from joulelab.export.styles import DASHES, FILLS, GREY, HATCHES, INK, MARKERS, Style, series_styles

SMALL_PT = 7
LETTER_PT = 0.56 * SMALL_PT
"""The mean width of a letter of that size."""
LINE_PT = 1.2 * SMALL_PT
MOST_HEIGHT_PT = 470
"""For the axes. It leaves room on a page for a legend and a caption."""
MAX_LEGEND_LINES = 36
HANDLE_PT = 30
"""The room in a legend for one marker, with the gaps beside it."""
MAX_SERIES = len(MARKERS) * len(FILLS)

T = TypeVar("T")


@dataclass
class Plot:
    """One figure while it is drawn."""

    axes: Axes
    selection: Selection
    data: ReportData
    width_pt: float
    scale: str
    """`auto`, `linear` or `log`."""
    height_pt: float = 150
    """That of the axes with their labels."""
    legend: list[tuple[str, Artist]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Notes on data that the figure lacks. The command prints them too."""

    def wrap(self, text: str, points: float) -> str:
        return textwrap.fill(text, max(8, int(points / LETTER_PT)), break_on_hyphens=False)

    def titles(self, x: str, y: str = "") -> None:
        self.axes.set_xlabel(self.wrap(x, 0.75 * self.width_pt))
        self.axes.set_ylabel(self.wrap(y, 0.75 * self.height_pt))

    def capped(self, things: Sequence[T], most: int, noun: str) -> Sequence[T]:
        if len(things) > most:
            self.left_out.append(f"Only the first {most} of {len(things)} {noun} are drawn.")
        return things[:most]

    def styled(
        self, groups: Sequence[list[DataRow]], factors: Sequence[Filter], joined: bool
    ) -> list[tuple[list[DataRow], Style]]:
        """As many of the series as have a marker of their own, and room in the legend."""
        for most in range(min(len(groups), MAX_SERIES), 0, -1):
            styles, legend = series_styles(groups[:most], factors, self.data, joined)
            lines = sum(self.wrap(name, self.width_pt - HANDLE_PT).count("\n") + 1 for name, _ in legend)
            if lines <= MAX_LEGEND_LINES:
                break
        self.legend += [(name, Line2D([], [], **style.options())) for name, style in legend]
        return list(zip(self.capped(groups, most, "series"), styles, strict=True))

    def value_axis(self, log: bool) -> None:
        if not log:
            low, high = self.axes.get_ylim()
            least = self.axes.dataLim.y0
            self.axes.set_ylim(0 if least >= 0 else low, max(high, 0))
            return
        self.axes.set_yscale("log")
        low, high = self.axes.get_ylim()
        self.axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        self.axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        self.axes.yaxis.set_minor_formatter(NullFormatter())

    def x_ticks(self, ticks: Sequence[tuple[float, str]]) -> None:
        """A label that would touch the one before it is left out."""
        scaled = self.axes.xaxis.get_transform().transform
        start, end = scaled(np.array(self.axes.get_xlim()))
        labels, taken = [], -math.inf
        for value, label in ticks:
            middle = (scaled(np.array([value]))[0] - start) / (end - start) * (self.width_pt - 50)
            half = 0.55 * LETTER_PT * max(map(len, label.split("\n"))) + 1
            labels.append(label if middle - half >= taken else "")
            taken = middle + half if labels[-1] else taken
        self.axes.set_xticks([value for value, _ in ticks], labels)
        self.axes.set_xticks([], minor=True)


@dataclass(frozen=True)
class _Point:
    at: float
    estimate: Estimate
    colour: str


def _intervals(plot: Plot, points: Sequence[_Point], upright: bool, log: bool = False) -> None:
    """An end with no bound is an arrow that goes past every other end."""
    ends = [
        end for point in points for end in (point.estimate.value, point.estimate.low, point.estimate.high)
    ]
    ends = [end for end in ends if math.isfinite(end) and (end > 0 or not log)] or [1.0]
    beyond = 0.15 * (max(*ends, 0) - min(*ends, 0))
    tips = (min(ends) / 2, max(ends) * 2) if log else (min(*ends, 0) - beyond, max(ends) + beyond)
    lines = plot.axes.vlines if upright else plot.axes.hlines
    found = [point for point in points if point.estimate.has_interval]
    lows, highs = [], []
    for point in found:
        low, high = point.estimate.low, point.estimate.high
        is_open = (math.isinf(low) or (log and low <= 0), math.isinf(high))
        lows.append(tips[0] if is_open[0] else low)
        highs.append(tips[1] if is_open[1] else high)
        for has_arrow, tip, head in zip(is_open, tips, (7, 6) if upright else (4, 5), strict=True):
            if has_arrow:  # these four numbers are matplotlib's open arrow heads
                x, y = (point.at, tip) if upright else (tip, point.at)
                plot.axes.plot(x, y, marker=head, color=point.colour)
                plot.notes.append("An arrow is an interval that goes past the axis.")
    if found:
        lines(
            [point.at for point in found],
            lows,
            highs,
            colors=[point.colour for point in found],
            linewidth=0.6,
        )


def _is_log(plot: Plot) -> bool:
    """Left to itself, the scale is logarithmic where the largest values would flatten most of the others."""
    key = plot.selection.metrics[0].key
    values = sorted(found.value for row in plot.selection.rows if (found := row.estimate(key)))
    if plot.scale != "auto" or not values:
        return plot.scale == "log"
    return values[0] > 0 and values[-1] > 8 * values[len(values) // 2]


def _series(
    plot: Plot,
    factors: Sequence[Filter],
    place: Callable[[DataRow, float], float],
    *,
    joined: bool,
    log: bool,
) -> None:
    """`place` gives a row's x. Its second argument, from −0.5 to 0.5, sets the series side by side."""
    metric, rows = plot.selection.metrics[0], plot.selection.rows
    groups = plot.styled(grouped(rows, factors), factors, joined)
    dense = plot.selection.view.kind == "curves"
    points, missing = [], 0
    for number, (group, style) in enumerate(groups):
        shift, xs, ys = (number + 0.5) / len(groups) - 0.5, [], []
        for row in sorted(group, key=lambda row: place(row, 0)):
            found = row.estimate(metric.key)
            found = found if found and (found.value > 0 or not log) else None
            xs.append(place(row, shift))
            ys.append(found.value if found else math.nan)
            missing += found is None
            if found:
                points.append(_Point(xs[-1], found, style.color))
        plot.axes.plot(xs, ys, **style.options(markersize=2.5 if dense else 3.5, zorder=3))
    if missing:
        plot.left_out.append(f"{missing} of the {len(rows)} points have no value that this axis can show.")
    if dense:
        plot.notes.append("Intervals are not drawn.")
    else:
        _intervals(plot, points, upright=True, log=log)
        plot.notes.append(plot.data.interval_note(rows, [metric]))
    plot.value_axis(log and bool(points))


def lines(plot: Plot) -> None:
    selection = plot.selection
    across = selection.across
    assert across
    levels = levels_in(selection.rows, across)
    numeric = not any(isinstance(level.value, str) for level in levels)
    values = {level: float(level.value if numeric else level.position) for level in levels}
    least, most = min(values.values()), max(values.values())
    log = least > 0 and most / least >= 16
    places = sorted(math.log10(value) if log else value for value in values.values())
    gap = min((after - before for before, after in pairwise(places)), default=1)
    series = len(grouped(selection.rows, selection.varying))
    room = min(0.5 * gap, series * 4 * (places[-1] - places[0] or 1) / plot.width_pt)

    def place(row: DataRow, shift: float) -> float:
        value = values[row.levels[across.name]]
        return value * 10 ** (shift * room) if log else value + shift * room

    if log:
        plot.axes.set_xscale("log")
    _series(plot, selection.varying, place, joined=True, log=_is_log(plot))
    if series > 1:
        plot.notes.append(f"Points of one {across.title} value are set side by side.")
    plot.x_ticks(sorted((value, level.label) for level, value in values.items()))
    plot.titles(capital(across.title), selection.metrics[0].heading)


def curves(plot: Plot) -> None:
    selection = plot.selection
    x = plot.data.metric(selection.option("x"))
    plot.axes.set_xscale("log")
    _series(
        plot, selection.varying, lambda row, _: row.values[x.key], joined=True, log=plot.scale != "linear"
    )
    low, high = plot.axes.get_xlim()
    plot.x_ticks([(value, label) for value, label in selection.option("ticks") if low <= value <= high])
    plot.titles(x.heading, selection.metrics[0].heading)


def security(plot: Plot) -> None:
    selection = plot.selection
    by = plot.data.filters[selection.option("by")]
    key = "key_bits" if "key_bits" in selection.rows[0].values else "security_bits"

    def label(row: DataRow) -> str:
        return f"{row.values[key]:g} bits\n{row.describe([by])}"

    labels = list(dict.fromkeys(map(label, sorted(selection.rows, key=lambda row: row.values[key]))))
    others = [factor for factor in selection.varying if factor is not by]
    room = min(0.7, 0.12 * len(grouped(selection.rows, others)))
    _series(
        plot,
        others,
        lambda row, shift: labels.index(label(row)) + shift * room,
        joined=False,
        log=_is_log(plot),
    )
    plot.axes.set_xlim(-0.5, len(labels) - 0.5)
    plot.titles(
        "Security level of the key" if key == "key_bits" else "Security level", selection.metrics[0].heading
    )
    each_pt = (plot.width_pt - 50) / len(labels)
    if max(len(word) for text in labels for word in text.split()) * LETTER_PT <= each_pt:
        shown = ["\n".join(plot.wrap(line, each_pt) for line in text.split("\n")) for text in labels]
        plot.axes.set_xticks(range(len(labels)), shown)
    else:
        shown = [plot.wrap(text.replace("\n", ", "), 110) for text in labels]
        plot.axes.set_xticks(range(len(labels)), shown, rotation=90)
        plot.height_pt += min(110, LETTER_PT * max(map(len, shown)))


def bars(plot: Plot) -> None:
    """A long name goes above its bar, since a column has no room for it at the side."""
    selection, axes = plot.selection, plot.axes
    names = [row.describe(selection.varying) for row in selection.rows]
    above = max(map(len, names)) * LETTER_PT > 0.45 * plot.width_pt
    names = [plot.wrap(name, plot.width_pt - 16) for name in names]
    step = 11 + above * (LINE_PT * max(name.count("\n") + 1 for name in names) + 1)
    rows = plot.capped(selection.rows, max(1, int((MOST_HEIGHT_PT - 40) // step)), "bars")
    places = [step * number for number in range(len(rows))]
    right, left = np.zeros(len(rows)), np.zeros(len(rows))
    for number, metric in enumerate(selection.metrics):
        values = np.array([found.value if (found := row.estimate(metric.key)) else math.nan for row in rows])
        if np.isnan(values).all():
            continue
        values, stacked = np.nan_to_num(values), len(selection.metrics) > 1
        colours = [
            (plot.data.colour_of_part(metric) if stacked else plot.data.colour_of_row(r)) or GREY
            for r in rows
        ]
        drawn = axes.barh(
            places,
            values,
            height=8,
            left=np.where(values < 0, left, right),
            color=[f"{colour}b0" for colour in colours],
            edgecolor=INK,
            linewidth=0.3,
            hatch=HATCHES[number % len(HATCHES)],
        )
        right, left = right + values.clip(min=0), left + values.clip(max=0)
        if stacked:
            plot.legend.append((metric.short or metric.label, drawn[0]))
    whole = plot.data.metric(selection.option("total") or selection.option("axis"))
    if selection.option("total"):
        found_at = zip(places, (row.estimate(whole.key) for row in rows), strict=True)
        points = [_Point(at, found, INK) for at, found in found_at if found]
        axes.plot([p.estimate.value for p in points], [p.at for p in points], "o", color=INK, markersize=1.5)
        _intervals(plot, points, upright=False)
        plot.notes.append(plot.data.interval_note(rows, [whole]))
    axes.use_sticky_edges = False
    axes.set_xlim(left=0 if axes.dataLim.x0 >= 0 else None)
    axes.set_ylim(places[-1] + 7, 4 - step)
    axes.grid(False, axis="y")
    axes.set_yticks([] if above else places, [] if above else names[: len(rows)])
    for at, name in zip(places, names if above else (), strict=False):
        axes.text(0.01, at - 4.5, name, transform=axes.get_yaxis_transform(), va="bottom", size=SMALL_PT)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    plot.height_pt = 40 + step * len(rows)
    axes.set_xlabel(plot.wrap(whole.heading, (0.8 if above else 0.5) * plot.width_pt))


def scatter(plot: Plot) -> None:
    rows, metrics = plot.selection.rows, plot.selection.metrics
    for number, metric in enumerate(metrics):
        style = Style(plot.data.colour_of_part(metric) or GREY, MARKERS[number % len(MARKERS)], linestyle="")
        values = [found.value if (found := row.estimate(metric.key)) else math.nan for row in rows]
        options = style.options(markersize=1.2 if len(rows) > 200 else 2.5)
        (drawn,) = plot.axes.plot([row.values["time"] for row in rows], values, **options)
        if len(metrics) > 1:
            plot.legend.append((metric.short or metric.label, drawn))
    # The axis spans at least 1 % either way, or a steady bench would look wild.
    low, high = plot.axes.get_ylim()
    middle = (low + high) / 2
    least = (-1, 1) if metrics[0].signed else (0.99 * middle, 1.01 * middle)
    plot.axes.set_ylim(min(low, *least), max(high, *least))
    plot.titles(plot.data.metric("time").heading, metrics[0].heading)


_TIME = "Time from the window's start (s)"


def _marked(points: int, share: float) -> slice:
    """A few points of a trace get a marker. `share` moves them, so that two traces' markers stay apart."""
    step = max(1, points // 4)
    return slice(int(share * step), None, step)


def trace(plot: Plot) -> None:
    """The selection has one row."""
    axes, cells = plot.axes, plot.selection.rows[0].values
    axes.axvspan(0, cells["duration_s"], color="#ebebeb", linewidth=0, zorder=0)
    for number, metric in enumerate(plot.selection.metrics):
        side, colour = metric.key.removesuffix("_mean_w"), plot.data.colour_of_part(metric) or GREY
        times = cells[f"{side}_time_s"]
        axes.fill_between(
            times, cells[f"{side}_low_w"], cells[f"{side}_high_w"], color=colour, alpha=0.2, lw=0
        )
        style = Style(colour, MARKERS[number % len(MARKERS)], FILLS[number % len(FILLS)])
        (line,) = axes.plot(
            times, cells[metric.key], **style.options(markevery=_marked(len(times), 0.5), linewidth=0.6)
        )
        idle = axes.axhline(cells[f"{side}_idle_w"], color=colour, linestyle=DASHES[1 + number % 3])
        plot.legend += [(metric.short, line), (f"{metric.short} idle", idle)]
    plot.notes.append(f"Run {cells['run']}. The shaded part is the window.")
    plot.titles(_TIME, plot.selection.option("heading") or capital(f"{plot.data.source} power (W)".strip()))


def overlay(plot: Plot) -> None:
    selection = plot.selection
    metric = selection.metrics[0]
    # Traces are named by what varies among all that match the filters, since some of them may be missing.
    expected = plot.data.select(selection.view, selection.option("among") or "")
    held = grouped(selection.rows, expected.varying)
    groups = plot.styled(held, expected.varying, joined=True)
    for number, ([row, *_], style) in enumerate(groups):
        times = row.values[metric.key.removesuffix("mean_w") + "time_s"]
        options = style.options(linewidth=0.5, markevery=_marked(len(times), number / len(groups)))
        plot.axes.plot(times, row.values[metric.key], **options)
    plot.notes.append("One run of each configuration.")
    if len(held) < len(expected.rows):
        plot.left_out.append(f"It has a trace for {len(held)} of {len(expected.rows)} configurations.")
    plot.titles(_TIME, metric.heading)


KINDS = {draw.__name__: draw for draw in (lines, curves, security, bars, scatter, trace, overlay)}
