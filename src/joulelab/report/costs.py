"""The views of energy, throughput and work per mWh. They share one dataset, so they are made together."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from joulelab.analysis import amounts
from joulelab.analysis.configurations import security_bits
from joulelab.analysis.metrics import RATE
from joulelab.core.formatting import capital
from joulelab.report.blocks import View
from joulelab.report.page import Cell, Page

JOULES_PER_MWH = 3.6
DATASET = "configurations"
TIME = "request_time"


@dataclass(frozen=True)
class CostViews:
    throughput: Sequence[View] = ()
    listing: Sequence[View] = ()
    energy: Sequence[View] = ()
    efficiency: Sequence[View] = ()


def cost_views(page: Page) -> CostViews:
    """Call it through `page.once`."""
    if not page.loaded:
        return CostViews()
    _fill(page)
    labels = page.labels
    composed = page.results.composed
    throughput = [] if composed else _against(page, "rate", f"{capital(labels.units)} a second", RATE)
    if throughput and not page.results.traffic_factor("load"):
        # Units of work are done one at a time, so the inverse of their rate is the time that one takes.
        throughput += _against(page, "time", f"Time per {labels.unit}", TIME)
    # A composed run's rate is a setting, and its CPU time includes work that is not part of a period.
    timing = [] if composed else [RATE, *(f"{board}_cpu" for board in page.results.boards)]
    columns = [*page.energy_metrics, *timing]
    columns += ["security_bits", "runs"]
    listing = [page.view("configurations", "table", "Every figure of each configuration", DATASET, columns)]
    if not page.sides:
        return CostViews(throughput, listing)
    energy = _against(page, "energy", f"Energy per {labels.unit}", "{side}_{basis}")
    if page.workload_report.has_planned_count:
        energy += _stacked(page)
    efficiency = _against(page, "yield", efficiency_title(page), "{side}_{basis}_yield")
    return CostViews(throughput, listing, energy, efficiency)


def efficiency_title(page: Page) -> str:
    return f"{capital(page.labels.units)} per mWh"


def _fill(page: Page) -> None:
    results, labels = page.results, page.labels
    joules, energy_unit = page.unit("net", "J")
    seconds, cpu_unit = page.unit("cpu", "s")
    for metric in page.energy_metrics:
        page.metric(metric, labels.metric(metric), energy_unit, short=labels.side(metric.rpartition("_")[0]))
        page.metric(f"{metric}_yield", f"{labels.units} per mWh of {labels.quantity(metric)}")
        page.metric(f"{metric}_run", labels.quantity(metric), "mWh")
    for board in results.boards:
        page.metric(f"{board}_cpu", labels.metric(f"{board}_cpu"), cpu_unit)
    page.metric(RATE, labels.metric(RATE))
    per_second, prefix = amounts.prefix(1 / median(item.samples[RATE].mean for item in page.loaded))
    page.metric(TIME, labels.if_predicted(f"time per {labels.unit}"), f"{prefix}s")
    page.metric("security_bits", "security", "bits", exact=True)
    page.metric("runs", "ok runs", exact=True)
    page.metric("requests", labels.units, exact=True)

    per_client, load = results.manifest.study.requests_per_client, results.traffic_factor("load")
    key_bits = page.workload_report.key_bits.get(_security_factor(page) or "")
    for item in page.loaded:
        planned = (int(item.factors[load]) if load else 1) * per_client
        requests = planned or item.recorded("requests") or 0
        cells: dict[str, Cell] = {
            RATE: item.samples[RATE].estimate(),
            TIME: item.samples[RATE].estimate().reciprocal().scaled(per_second),
            "runs": len(item.runs),
            "requests": requests,
        }
        if (bits := security_bits(item, results)) is not None:
            cells["security_bits"] = bits
        if key_bits and (bits := key_bits(item)) is not None:
            cells["key_bits"] = bits
        for metric in page.energy_metrics:
            energy = item.samples[metric].estimate()
            cells[metric] = energy.scaled(joules)
            cells[f"{metric}_yield"] = energy.reciprocal().scaled(JOULES_PER_MWH)
            cells[f"{metric}_run"] = energy.scaled(requests / JOULES_PER_MWH)
        for board in results.boards:
            if cpu := item.samples.get(f"{board}_cpu"):
                cells[f"{board}_cpu"] = cpu.estimate().scaled(seconds)
        page.row(DATASET, item.factors, cells)


def _security_factor(page: Page) -> str | None:
    """The factor whose values the figures against the security level show, if there are such figures."""
    if any(security_bits(item, page.results) is None for item in page.loaded):
        return None
    return next((name for name in page.workload_report.security_factors if name in page.results.varied), None)


def _against(page: Page, name: str, title: str, metric: str) -> list[View]:
    """A figure against each factor that is a number, and against the security level. Otherwise, bars."""
    views = []
    for factor in page.results.varied:
        if (
            page.results.numeric(factor)
            and len({item.relevant.get(factor) for item in page.loaded} - {None}) > 1
        ):
            heading = f"{title} against {page.labels.title(factor)}"
            views.append(page.view(f"{name}-{factor}", "lines", heading, DATASET, [metric], across=factor))
    if by := _security_factor(page):
        heading = f"{title} against security level"
        views.append(page.view(f"{name}-security", "security", heading, DATASET, [metric], by=by))
    return views or [page.view(f"{name}-bars", "bars", title, DATASET, [metric], total=metric)]


def _stacked(page: Page) -> list[View]:
    parts = [f"{side}_{{basis}}" for side in page.results.sides]
    whole = f"{page.sides[-1]}_{{basis}}"
    in_mwh = ["requests", *(f"{side}_{{basis}}_run" for side in page.sides)]
    by_side = f"Energy per {page.labels.unit}, stacked by side"
    for_count = f"Energy for the study's count of {page.labels.units}"
    return [
        page.view("energy-stacked", "bars", by_side, DATASET, parts, total=whole),
        page.view("energy-run", "table", for_count, DATASET, in_mwh),
    ]
