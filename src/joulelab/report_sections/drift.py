"""Drift: energy, idle power and temperature across the whole study."""

from joulelab.analysis import amounts
from joulelab.analysis.drift import by_repetition, drift_metrics, shares
from joulelab.analysis.stats import Estimate
from joulelab.core.formatting import capital
from joulelab.report.blocks import Block, Table
from joulelab.report.hooks import Section
from joulelab.report.page import Cell, Page
from joulelab.report.traces import spread

MAX_POINTS = 1500


def build(page: Page) -> list[Block]:
    results = page.results
    timed = [run for run in results.runs if "elapsed_s" in run.values]
    if len(timed) < 2 or results.predicted:
        return []
    span = max(run.values["elapsed_s"] for run in timed)
    seconds, unit = (3600, "h") if span > 7200 else (60, "min") if span > 120 else (1, "s")
    page.metric("time", "study time", unit)
    energy = page.energy_metrics
    for metric in energy:
        name, side = page.labels.quantity(metric), page.labels.side(metric.rpartition("_")[0])
        page.metric(f"{metric}_drift", f"{name}, from its mean", "%", signed=True, short=side)
    watts, power_unit = page.unit("idle", "W") if results.composed else (1.0, "W")
    for side in page.sides:
        page.metric(
            f"{side}_idle", page.labels.metric(f"{side}_idle"), power_unit, short=page.labels.side(side)
        )
    warm = [b for b in results.boards if any(f"{b}_temperature_c" in run.values for run in timed)]
    for board in warm:
        page.metric(f"{board}_temperature_c", "temperature after the run", "°C", short=board)

    drawn = {run.number for run in spread(timed, MAX_POINTS)}
    for item in page.items:
        own = {metric: shares(item, metric) for metric in energy}
        for run in item.runs:
            if run.number in drawn:
                cells: dict[str, Cell] = {"run": run.number, "time": run.values["elapsed_s"] / seconds}
                cells |= {
                    f"{m}_drift": 100 * (found[run.repetition] - 1) for m, found in own.items() if found
                }
                cells |= {f"{s}_idle": watts * item.values[f"{s}_idle"][run.repetition] for s in page.sides}
                cells |= {key: value for key, value in run.values.items() if key.endswith("_temperature_c")}
                page.row("runs", {}, cells)

    blocks: list[Block] = []
    repetitions = by_repetition(results, page.items)
    if any(metric in energy for found in repetitions.values() for metric in found):
        title = "Each run against its configuration's mean"
        blocks += [page.view("drift-energy", "scatter", title, "runs", ["{side}_{basis}_drift"])]
    if repetitions:
        blocks.append(_repetitions(page, repetitions))
    if page.sides:
        blocks.append(
            page.view("drift-idle", "scatter", "Idle power over the study", "runs", ["{side}_idle"])
        )
    if warm:
        metrics = [f"{board}_temperature_c" for board in warm]
        blocks.append(
            page.view("drift-temperature", "scatter", "Temperature over the study", "runs", metrics)
        )
    about = "A steady bench shows no slope or step here. Filters by factor do not act on drift."
    if results.composed:
        about += (
            " Idle power is the sleep floor, which has one level for each state that the device rests in."
        )
    if len(drawn) < len(timed):
        about += f" The figures draw an even spread of {len(drawn):,} of the {len(timed):,} runs."
    return [about, *blocks] if blocks else []


def _repetitions(page: Page, repetitions: dict[int, dict[str, float]]) -> Table:
    metrics = drift_metrics(page.results)
    names = [page.labels.quantity(metric) for metric in metrics]
    rows = [
        [str(repetition), *(amounts.change(Estimate(found[m])) if m in found else "" for m in metrics)]
        for repetition, found in repetitions.items()
    ]
    header = ["Repetition", *(capital(name) for name in names)]
    return Table("drift-repetitions", "Each repetition against the mean of all", header, rows)


SECTION = Section("drift", "Drift", build, position=530)
