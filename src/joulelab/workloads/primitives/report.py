"""Primitives: the cost of each operation, its fit against size, and the base costs."""

from collections import defaultdict
from statistics import fmean

from joulelab.analysis import amounts
from joulelab.analysis.configurations import ConfigurationRuns, group_by
from joulelab.analysis.line import fit
from joulelab.analysis.stats import Sample, Sign
from joulelab.core.formatting import capital
from joulelab.core.journal_entries import UNSUPPORTED
from joulelab.core.schedule import KIND
from joulelab.core.tls import MIN_SAFE_BITS
from joulelab.report.blocks import Block, Table
from joulelab.report.hooks import Section, WorkloadReport
from joulelab.report.page import Cell, Page
from joulelab.workloads.primitives.catalogue import SIZED

SIZE, TIME = "payload_bytes", "each_operation_s"
MICRO, MEGA, KIB = 1e6, 1e6, 1024
EVERY = ["operation"]


def _operations(page: Page) -> list[Block]:
    if not page.loaded:
        return []
    energy = page.energy_metrics
    page.metric("op_time", "time per operation", "µs")
    page.metric("op_speed", "speed", "MB/s")
    page.metric("op_safety", "security")
    for metric in energy:
        page.metric(f"{metric}_op", f"{page.labels.quantity(metric)} per operation", "µJ")
        page.metric(f"{metric}_reach", f"data per {page.labels.quantity(metric)}", "MB/J")
    for item in page.loaded:
        time, megabytes = item.samples[TIME].estimate(), int(item.factors[SIZE]) / MEGA
        cells: dict[str, Cell] = {"op_time": time.scaled(MICRO)}
        cells |= {f"{metric}_op": item.samples[metric].estimate().scaled(MICRO) for metric in energy}
        if (bits := item.recorded("security_bits")) is not None:
            cells["op_safety"] = f"{bits:.0f} bits, unsafe" if bits < MIN_SAFE_BITS else f"{bits:.0f} bits"
        sized = item.factors["operation"] in SIZED
        if sized:
            cells["op_speed"] = time.reciprocal().scaled(megabytes)
            cells |= {f"{m}_reach": item.samples[m].estimate().reciprocal().scaled(megabytes) for m in energy}
        page.row(
            "sized" if sized else "unsized",
            {k: v for k, v in item.factors.items() if sized or k != SIZE},
            cells,
        )
    own = ["{side}_{basis}_op"] if energy else []
    reach = ["{side}_{basis}_reach"] if energy else []
    views: list[Block] = ["The time is that of the timed loop itself. A megabyte is 10⁶ bytes."]
    if any(item.factors["operation"] in SIZED for item in page.loaded):
        columns = ["op_time", *own, "op_speed", *reach, "op_safety"]
        views.append(
            page.view(
                "ops-sized", "table", "Operations on a message", "sized", columns, unfiltered=[*EVERY, SIZE]
            )
        )
        views += [
            page.view(f"ops-{n}", "bars", title, "sized", [name], total=name)
            for n, (title, name) in enumerate(
                zip(("Data a second", "Data per joule"), ["op_speed", *reach], strict=False)
            )
        ]
    if any(item.factors["operation"] not in SIZED for item in page.loaded):
        title = "Making, agreeing and encapsulating keys"
        views.append(
            page.view("ops-keys", "table", title, "unsized", ["op_time", *own, "op_safety"], unfiltered=EVERY)
        )
    return [*views, *_unsupported(page)]


def _unsupported(page: Page) -> list[Table]:
    lacking: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for run in page.results.runs:
        if run.status == UNSUPPORTED:
            factors = page.results.named(run.key)
            lacking[str(factors["board"]), run.detail][str(factors["primitive"])] = None
    rows = [[board, ", ".join(sorted(names)), why] for (board, why), names in lacking.items()]
    return (
        [Table("unsupported", "Unsupported", ["Board", "Primitives", "Why"], rows, cards=True)]
        if rows
        else []
    )


def _fits(page: Page) -> list[Block]:
    energy = page.energy_metrics
    metrics = {TIME: ("time", "µs")} | {metric: (page.labels.quantity(metric), "µJ") for metric in energy}
    fitted = False
    for group in group_by(
        [item for item in page.loaded if item.factors["primitive"] != "tcp"], without=[SIZE]
    ):
        cells: dict[str, Cell] = {}
        for metric in metrics:
            if line := fit(group, SIZE, metric):
                cells |= {
                    f"{metric}_a": line.slope.scaled(MICRO * KIB),
                    f"{metric}_b": line.intercept.scaled(MICRO),
                }
                cells[f"{metric}_r2"] = line.r_squared
        if cells:
            page.row("fits", {name: value for name, value in group[0].factors.items() if name != SIZE}, cells)
            fitted = True
    for metric, (name, unit) in metrics.items():
        page.metric(f"{metric}_a", f"{name}: a", f"{unit}/KiB")
        page.metric(f"{metric}_b", f"{name}: b", unit)
        page.metric(f"{metric}_r2", f"{name}: r²", digits=5)
    shown = [TIME, "{side}_{basis}"] if energy else [TIME]
    columns = [f"{metric}_{part}" for metric in shown for part in ("a", "b", "r2")]
    about = "Cost as a·x + b, for x in KiB. The fit is of relative errors, so that small sizes settle b."
    return (
        [about, page.view("fits", "table", "The fit a·x + b", "fits", columns, unfiltered=EVERY)]
        if fitted
        else []
    )


def _idle(items: list[ConfigurationRuns], metric: str) -> str:
    readings = defaultdict(list)
    for item in items:
        for repetition, watts in item.values[metric].items():
            readings[repetition].append(watts)
    idle = Sample.of([fmean(watts) for watts in readings.values()], Sign.POSITIVE)
    return amounts.with_interval(idle.estimate(), 4)


def _base(page: Page) -> list[Block]:
    energy = page.energy_metrics
    if not (energy and page.loaded):
        return []
    metric, states = f"{page.sides[0]}_idle", defaultdict(list)
    for item in page.loaded:
        names = [name for name in ("cpu_mhz", "power_save") if item.factors["board"] == "node"]
        states[page.labels.describe(item.factors, ["board", KIND, *names])].append(item)
    header = ["Board", f"{capital(page.labels.metric(metric))} (W)"]
    blocks: list[Block] = [
        Table("idle", "Idle power", header, [[name, _idle(items, metric)] for name, items in states.items()])
    ]
    if moved := [item for item in page.loaded if item.factors["primitive"] == "tcp"]:
        for name in energy:
            page.metric(f"{name}_byte", f"{page.labels.quantity(name)} per byte", "µJ")
        for item in moved:
            size = int(item.factors[SIZE])
            cells: dict[str, Cell] = {
                f"{m}_byte": item.samples[m].estimate().scaled(MICRO / size) for m in energy
            }
            page.row(
                "tcp",
                item.factors,
                cells | {"op_speed": item.samples[TIME].estimate().reciprocal().scaled(size / MEGA)},
            )
        title, shown = (
            "Sending and receiving over TCP, by the size of each call",
            ["{side}_{basis}_byte", "op_speed"],
        )
        blocks.append(
            page.view(
                "tcp", "table", title, "tcp", shown, unfiltered=["board", "primitive", "operation", SIZE]
            )
        )
    return blocks


REPORT = WorkloadReport(
    sections=[
        Section("operations", "Operations", _operations, position=120),
        Section("fits", "Cost against size", _fits, position=130),
        Section("base", "Base costs", _base, position=140),
    ],
    shown_metrics=[TIME],
    study_with_findings="primitives-2011",
    has_planned_count=False,
)
