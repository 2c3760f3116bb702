"""Choose the runs whose power traces the report holds, and read those traces."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from joulelab.analysis.results import RunResult
from joulelab.analysis.traces import Outline, current_outline, outline
from joulelab.core.errors import LabError
from joulelab.core.formatting import capital, count
from joulelab.report.blocks import Block
from joulelab.report.page import Cell, Page
from joulelab.study.findings import TOTAL

DATASET = "traces"
EXPECTED = "traceable"
"""A row for each configuration with an ok run, so that a figure can say which traces it lacks."""
MAX_TRACES = 36
_COMPOSED = (
    "A trace shows the real window, in which the device sleeps only briefly and also talks to the runner. "
    "The figures above use parts of it, so they are not the area under this curve."
)
_VIRTUAL = (
    "Time is virtual, and each input is at its usual value. Where a radio listens once in a cycle, the trace "
    "has the mean current and not each peak."
)
_PARTS = (
    "The device sleeps only briefly here. The figures above are composed from parts of the trace, so they "
    "are not the area under this curve."
)

T = TypeVar("T")


def spread(things: list[T], most: int) -> list[T]:
    """At most this many of them, at even steps."""
    return things if len(things) <= most else [things[i * len(things) // most] for i in range(most)]


def trace_blocks(page: Page) -> list[Block]:
    """Call it through `page.once`. It raises LabError if a run that was asked for has no trace."""
    results = page.results
    problems, chosen = [], _traced(page, page.traced_runs)
    for run in chosen:
        cells: dict[str, Cell] = {"run": run.number, "duration_s": run.window_s}
        outlines = []
        try:
            for side in results.sides:
                name = f"{run.trace}-{side}.csv.gz"
                if "/" in name or "\\" in name:
                    raise LabError(f"the trace of run {run.number} is not in traces/")
                path, idle = results.folder / "traces" / name, run.values[f"{side}_idle_w"]
                if results.predicted:
                    found, volts = current_outline(path, run.window_s)
                    idle *= 1000 / volts
                else:
                    found = outline(path, run.window_s)
                cells |= {f"{side}_{part}": series for part, series in vars(found).items()}
                cells[f"{side}_idle_w"] = idle
                outlines.append(found)
        except LabError as problem:
            problems.append(str(problem))
            continue
        if len(page.sides) > len(results.sides):
            cells[f"{TOTAL}_time_s"], cells[f"{TOTAL}_mean_w"] = outlines[0].time_s, _sum(outlines)
        page.row(DATASET, results.named(run.key), cells)
    if problems:
        page.notes.append(f"Left out the traces of {count(len(problems), 'run')}: {problems[0]}.")
    if not (shown := len(chosen) - len(problems)):
        return []
    quantity, unit = ("current", "mA") if results.predicted else ("power", "W")
    for side in page.sides:
        name = page.labels.side(side)
        page.metric(f"{side}_mean_w", page.labels.with_source(f"{name} {quantity}"), unit, short=name)
    for item in page.items:
        if item.runs:
            page.row(EXPECTED, item.factors, {})
    axis = f"{capital(page.labels.with_source(quantity))} ({unit})"
    from_parts = results.composed and not results.installed.analysis.measures_period
    metrics = [f"{side}_mean_w" for side in results.sides]
    return [
        f"This page holds the traces of {count(shown, 'run')}. To see any other, run `joulelab "
        "report` with `--trace RUN`. A long trace is drawn as the mean of each short stretch, in a band "
        "from its least to its greatest sample.",
        *([_VIRTUAL] if results.predicted else []),
        *([_PARTS if results.predicted else _COMPOSED] if from_parts else []),
        page.view(
            "trace", "trace", "One run, with its window and idle level", DATASET, metrics, heading=axis
        ),
        page.view(
            "traces-together",
            "overlay",
            "Configurations together",
            DATASET,
            ["{side}_mean_w"],
            among=EXPECTED,
        ),
    ]


def _sum(outlines: list[Outline]) -> list[float]:
    """At the times of the first. Each side's instrument takes its samples at times of its own."""
    total = np.sum([np.interp(outlines[0].time_s, side.time_s, side.mean_w) for side in outlines], axis=0)
    return [round(float(value), 5) for value in total]


def _traced(page: Page, asked: Sequence[int]) -> list[RunResult]:
    """Those asked for, one of each configuration that the filters start with, one of each other, any."""
    usable = {run.number: run for run in page.results.runs if run.ok and run.trace and page.results.sides}
    if missing := [number for number in asked if number not in usable]:
        raise LabError(f"Run {missing[0]} is not an ok run with a trace in runs.csv.")
    firsts = [item for item in page.items if item.runs and item.runs[0].number in usable]
    chosen = [item.runs[0].number for item in firsts if item.allows(page.selected)][:MAX_TRACES]
    for numbers in ([item.runs[0].number for item in firsts], list(usable)):
        chosen += spread([number for number in numbers if number not in chosen], MAX_TRACES - len(chosen))
    return [usable[number] for number in dict.fromkeys([*asked, *chosen])]
