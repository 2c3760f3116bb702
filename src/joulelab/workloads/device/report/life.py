"""The months that each design lasts, and the inputs that they depend on."""

import re

from joulelab.analysis import amounts
from joulelab.analysis.battery import output
from joulelab.analysis.battery.forecast import NOT_FROM_MODELLED
from joulelab.analysis.configurations import ConfigurationRuns, security_bits
from joulelab.analysis.designs import Designs
from joulelab.analysis.sleep_floor import sleep_current_line, sleep_notes, sleep_source, sleep_sources
from joulelab.core.formatting import capital
from joulelab.report.blocks import Block, Table
from joulelab.report.page import Cell, Page
from joulelab.workloads.device import pattern
from joulelab.workloads.device.analysis import ANALYSIS, RENEWALS, TRAFFIC

DATASET = "designs"
MONTHS = "months"


def name_months(page: Page, key: str) -> None:
    interval = "The interval of the months also covers the battery's uncertain inputs."
    if page.results.predicted:
        interval = "The interval of the months covers the prediction's error and the battery's inputs."
    page.metric(key, f"battery life from {page.results.source} energy", "months", interval=interval)


def build(page: Page) -> list[Block]:
    if not (designs := page.designs):
        return []
    columns = _fill(page, designs)
    table = page.view("designs", "table", "Each design, with the least costly first", DATASET, columns)
    remarks = sleep_notes(designs.items)
    if fixed := [name for name in ("payload_bytes", designs.period) if name not in page.results.varied]:
        remarks.insert(0, f"Reports: {page.labels.describe(designs.items[0].factors, fixed)}.")
    if any(ANALYSIS.is_baseline(item.factors) for item in designs.items):
        remarks.append("A design with no encryption is a baseline for comparison, and is never recommended.")
    if not (forecast := designs.forecast):
        return [
            " ".join([NOT_FROM_MODELLED, "The bytes and round trips below are real.", *remarks]),
            table,
            *_below_table(designs),
        ]
    supply = forecast.supply
    inputs = [
        [
            capital(item.label),
            output.amount(item),
            item.figure.basis_in_words,
            item.option,
            item.figure.source,
        ]
        for item in supply.inputs
    ]
    header = ["Input", "Value", "Basis", "Set it with", "Source"]
    about = f"On {output.title(supply)}. For another battery, run `joulelab report` with `--battery`."
    return [
        " ".join([about, *remarks]),
        page.view("months", "bars", f"Months on {supply.battery.name}", DATASET, [MONTHS], total=MONTHS),
        re.sub(r"--[a-z-]+", r"`\g<0>`", " ".join(forecast.notes(designs.items, designs.lives))),
        table,
        *_below_table(designs),
        Table("battery-inputs", "What the months depend on", header, inputs, cards=True),
    ]


def _below_table(designs: Designs) -> list[str]:
    notes = []
    if any(pattern.Pattern.of(item.factors).renewal_share for item in designs.items):
        notes.append(RENEWALS)
    if any(item.recorded("session_bytes") for item in designs.items):
        notes.append(
            "“Kept session” is the bytes of memory in which the device keeps its session while it sleeps."
        )
    if any(item.factors["handshake"] == pattern.CONNECTION_ID for item in designs.items):
        notes.append(
            "A design with a connection ID makes no handshake. "
            "It assumes that the server keeps an idle connection for the whole period."
        )
    return [" ".join(notes)] if notes else []


def _fill(page: Page, designs: Designs) -> list[str]:
    """Returns the keys of the table's columns."""
    labels = page.labels
    energy = {id(item): designs.power(item).scaled(designs.period_s(item)) for item in designs.items}
    scale, prefix = amounts.prefix(min(found.value for found in energy.values()))
    name_months(page, MONTHS)
    page.metric("battery_ma", labels.with_source("mean current at the battery"), "mA")
    page.metric("period_energy", labels.with_source("energy of a period"), f"{prefix}J")
    page.metric("design_bits", "security", "bits", exact=True)
    page.metric("session_bytes", "kept session", "B", exact=True)
    page.metric("floor_source", "sleep floor")
    page.metric("peak_verdict", "peak current")
    for name in TRAFFIC:
        described = labels.of_metric(name)
        page.metric(f"mean_{name}", described.label, described.unit, exact=described.unit == "B")
    for item in sorted(designs.items, key=lambda item: _cost(designs, item)):
        cells: dict[str, Cell] = {
            "period_energy": energy[id(item)].scaled(scale),
            "floor_source": sleep_source(item, page.results.source),
            **{
                f"mean_{name}": round(item.samples[name].mean, 0 if labels.of_metric(name).unit == "B" else 2)
                for name in TRAFFIC
                if name in item.samples
            },
        }
        if (bits := security_bits(item, page.results)) is not None:
            cells["design_bits"] = bits
        if kept := item.recorded("session_bytes"):
            cells["session_bytes"] = kept
        if life := designs.life(item):
            cells |= {MONTHS: life.months, "battery_ma": 1000 * life.mean_a}
            if designs.forecast and page.results.predicted:
                per_watt, power = designs.forecast.amps_per_watt(item), life.load.power_w
                cells["battery_ma"] = power.scaled(per_watt, life.mean_a - per_watt * power.value).scaled(
                    1000
                )
            if life.too_much_current:
                cells["peak_verdict"] = "too high"
        page.row(DATASET, item.factors, cells)
    traffic = [f"mean_{name}" for name in TRAFFIC]
    return [
        MONTHS,
        "floor_source",
        "peak_verdict",
        "battery_ma",
        "period_energy",
        *traffic,
        "session_bytes",
        "design_bits",
    ]


def _cost(designs: Designs, item: ConfigurationRuns) -> float:
    life = designs.life(item)
    return life.mean_a if life else designs.power(item).value


def headlines(page: Page) -> list[tuple[str, str]]:
    designs, reference = page.designs, page.reference
    if not (designs and reference):
        return []
    if not designs.forecast:
        return [("Battery life", NOT_FROM_MODELLED)]
    return [(f"Battery life on {designs.forecast.supply.battery.name}", _in_words(page, designs, reference))]


def _in_words(page: Page, designs: Designs, item: ConfigurationRuns) -> str:
    life = designs.life(item)
    assert life
    text = f"{amounts.with_interval(life.months)} months, from {page.results.source} energy."
    if sources := sleep_sources(item):
        text += f" {sleep_current_line([item], ' and '.join(sources), ANALYSIS.chip_v)}"
    return text
