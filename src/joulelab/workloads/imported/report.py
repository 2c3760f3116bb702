"""The sections of a report whose runs are wake cycles."""

from joulelab.analysis import amounts
from joulelab.analysis.battery import output
from joulelab.analysis.battery.forecast import NOT_FROM_MODELLED
from joulelab.core.formatting import capital
from joulelab.core.wake_columns import METRICS
from joulelab.report.blocks import Block, Table
from joulelab.report.hooks import Section, WorkloadReport
from joulelab.report.page import Cell, Page

PERIODS_S = (1, 3, 10, 30, 60, 180, 600, 1800, 3600, 10_800, 21_600, 86_400)
TICKS_S = (1, 10, 60, 600, 3600, 86_400)
MONTHS_INTERVAL = "The interval of the months also covers the battery's uncertain inputs."


def _life(page: Page) -> list[Block]:
    if not (designs := page.designs):
        return []
    scale, unit = page.unit("power", "W")
    shown = [name for name in METRICS if any(name in item.samples for item in designs.items)]
    for name in shown:
        page.metric(f"mean_{name}", METRICS[name].label, METRICS[name].unit)
    page.metric(
        "months", f"battery life from {page.results.source} energy", "months", interval=MONTHS_INTERVAL
    )
    page.metric("cycle_power", page.labels.with_source("mean power"), unit)
    page.metric("cycles", "cycles", exact=True)
    for item in designs.items:
        cells: dict[str, Cell] = {
            "cycles": round(sum(run.values["requests"] for run in item.runs)),
            "cycle_power": designs.power(item).scaled(scale),
        }
        cells |= {f"mean_{name}": item.samples[name].estimate() for name in shown if name in item.samples}
        page.row(
            "designs", item.factors, cells | ({"months": life.months} if (life := designs.life(item)) else {})
        )
    columns = ["months", "cycle_power", *(f"mean_{name}" for name in shown), "cycles"]
    table = page.view("designs", "table", "Each configuration, at its own period", "designs", columns)
    if not (forecast := designs.forecast):
        return [NOT_FROM_MODELLED, table]
    inputs = [
        [
            capital(given.label),
            output.amount(given),
            given.figure.basis_in_words,
            given.option,
            given.figure.source,
        ]
        for given in forecast.supply.inputs
    ]
    return [
        f"On {output.title(forecast.supply)}. For another battery, run `joulelab report` with `--battery`.",
        table,
        " ".join(forecast.notes(designs.items, designs.lives)),
        Table(
            "battery-inputs",
            "What the months depend on",
            ["Input", "Value", "Basis", "Set it with", "Source"],
            inputs,
            cards=True,
        ),
    ]


def _periods(page: Page) -> list[Block]:
    if not (page.designs and page.designs.forecast):
        return []
    designs = page.designs
    page.metric("curve_period", "period")
    page.metric(
        "curve", f"battery life from {page.results.source} energy", "months", interval=MONTHS_INTERVAL
    )
    for item in designs.items:
        for period_s in sorted({*PERIODS_S, designs.period_s(item)}):
            if (composed := designs.at([item], period_s)) and (life := designs.life(composed)):
                page.row("periods", item.factors, {"curve_period": period_s, "curve": life.months})
    ticks = [(period_s, amounts.period(period_s)) for period_s in TICKS_S]
    return [
        "Each point has the wake that was recorded, with a longer or a shorter sleep. A real device may also "
        "do more at a longer period, such as a new handshake once its session has expired.",
        page.view(
            "periods", "curves", "Each configuration", "periods", ["curve"], x="curve_period", ticks=ticks
        ),
    ]


REPORT = WorkloadReport(
    sections=[
        Section("battery", "Battery life", _life, position=100),
        Section("periods", "Life against the period", _periods, position=120),
    ],
    shown_metrics=METRICS,
    has_planned_count=False,
)
