"""The report's tables and the summary table, as CSV and as LaTeX."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal

from joulelab.analysis import amounts
from joulelab.analysis.battery import output
from joulelab.analysis.conclusion import trust
from joulelab.analysis.configurations import ConfigurationRuns
from joulelab.analysis.metrics import RATE
from joulelab.analysis.results import Results
from joulelab.analysis.stats import Estimate
from joulelab.analysis.summary_table import summary_rows
from joulelab.core import cells
from joulelab.core.formatting import capital
from joulelab.core.values import Value
from joulelab.export.selection import (
    DataRow,
    Filter,
    ReportData,
    Selection,
    ShownMetric,
    grouped,
    levels_in,
    sentences,
)
from joulelab.report import latex
from joulelab.report.blocks import Table
from joulelab.report.page import Page
from joulelab.report.quantities import number_columns

Cell = Estimate | str
_WHOLE = Context(prec=400, rounding=ROUND_HALF_UP)
"""It has room for every digit of a float, and rounds as a browser does."""


@dataclass(frozen=True)
class Column:
    heading: str
    texts: list[str]
    """Its cells as the report shows them."""
    values: list[Cell]
    """Its cells for a spreadsheet."""
    unit: str = ""
    """That of the values, where the texts have it in each cell."""


@dataclass(frozen=True)
class ExportedTable:
    name: str
    title: str
    columns: list[Column]
    labels: int
    """How many of the first columns name a row."""
    fixed: str = ""
    """What the filters hold fixed."""
    notes: Sequence[str] = ()
    """Sentences, such as on what the intervals are."""

    def as_latex(self, results: Results) -> bytes:
        caption = " ".join(
            filter(None, [f"{self.title}.", sentences(self.fixed, self.notes), trust.source(results)])
        )
        header = [latex.short_heading(c.heading, results.source, results.labels.unit) for c in self.columns]
        rows = list(zip(*(column.texts for column in self.columns), strict=True))
        return latex.table(self.name, caption, header, rows, self.labels).encode()

    def as_csv(self, results: Results, of_study: Sequence[tuple[str, str]] = ()) -> bytes:
        """It starts with a byte order mark, without which Excel misreads a sign such as µ.

        `of_study` has the heading and the text of more columns that are the same in every row.
        """
        kind = "predicted" if results.predicted else "95 %"
        columns: list[list[object]] = []
        for column in self.columns:
            heading = f"{column.heading} ({column.unit})" if column.unit else column.heading
            columns.append(
                [heading, *(cell if isinstance(cell, str) else cell.value for cell in column.values)]
            )
            if any(isinstance(cell, Estimate) and cell.has_interval for cell in column.values):
                columns += [
                    [f"{heading}, {kind} {end}", *(getattr(cell, end, None) for cell in column.values)]
                    for end in ("low", "high")
                ]
        # A CSV has no caption, so these go in columns.
        shared = [("Setting", self.fixed), *of_study, ("Energy source", results.source)]
        for heading, text in (*shared, ("Notes", sentences("", self.notes))):
            if text:
                columns.append([heading, *[text] * len(self.columns[0].values)])
        return _csv(zip(*columns, strict=True)).encode("utf-8-sig", errors="replace")


def _csv(rows: Iterable[Iterable[object]]) -> str:
    def written(value: object) -> str:
        return "" if isinstance(value, float) and not math.isfinite(value) else cells.write(value)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(written, row) for row in rows)
    return text.getvalue()


def _number(value: float, metric: ShownMetric) -> str:
    """As `numberText` in the page's tables.js."""
    if math.isinf(value):
        return amounts.number(value)
    exact = Decimal(repr(value))
    if metric.digits:
        rounded = Context(metric.digits, ROUND_HALF_UP).normalize(exact)
    elif metric.exact or abs(value) >= 1000:
        rounded = _WHOLE.quantize(exact, Decimal(1))
    elif metric.signed:
        rounded = _WHOLE.quantize(exact, Decimal("0.1"))
    else:
        rounded = Context(3, ROUND_HALF_UP).plus(exact)
        rounded = _WHOLE.quantize(rounded, Decimal(1).scaleb((rounded.adjusted() if value else 0) - 2))
    sign = "−" if rounded < 0 else "+" if metric.signed and rounded else ""
    return f"{sign}{rounded.copy_abs():,f}"


def _metric_column(heading: str, metric: ShownMetric, values: list[Cell]) -> Column:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return cell
        ends = f" ({_number(cell.low, metric)} to {_number(cell.high, metric)})" if cell.has_interval else ""
        return _number(cell.value, metric) + ends

    return Column(heading, list(map(text, values)), values)


def _cell(row: DataRow | None, metric: ShownMetric) -> Cell:
    return (row.estimate(metric.key) or row.values.get(metric.key, "")) if row else ""


def _factor_column(name: str, values: Sequence[Value | None], results: Results) -> Column:
    """A value is None where the factor has no effect."""
    labels, numeric = results.labels, results.numeric(name)
    texts = ["–" if value is None else labels.level(name, value) for value in values]
    plain: list[Cell] = [
        "" if value is None else Estimate(float(value)) if numeric else text
        for value, text in zip(values, texts, strict=True)
    ]
    return Column(capital(labels.title(name)), texts, plain, labels.of_factor(name).unit if numeric else "")


def _of_filter(factor: Filter, rows: Sequence[DataRow], results: Results) -> Column:
    values = [row.levels[factor.name].value if factor.name in row.levels else None for row in rows]
    return _factor_column(factor.name, values, results)


def of_view(selection: Selection, data: ReportData, results: Results) -> ExportedTable:
    view, rows = selection.view, selection.rows
    if view.kind == "pivot":
        assert selection.across
        across, metric = selection.across, selection.metrics[0]
        levels = sorted(
            levels_in(rows, across), key=lambda level: level.value if results.numeric(across.name) else 0
        )
        columns = [_factor_column(across.name, [level.value for level in levels], results)]
        for group in grouped(rows, selection.varying):
            by_level = {row.levels[across.name]: row for row in reversed(group)}
            heading = (
                f"{group[0].describe(selection.varying) or 'Change'} (%{data.source and f', {data.source}'})"
            )
            columns.append(
                _metric_column(heading, metric, [_cell(by_level.get(at), metric) for at in levels])
            )
        labels, notes = 1, [f"{metric.heading}.", data.interval_note(rows, [metric])]
    else:
        metrics = [metric for metric in selection.metrics if any(metric.key in row.values for row in rows)]
        columns = [_of_filter(factor, rows, results) for factor in selection.varying]
        columns += [_metric_column(one.heading, one, [_cell(row, one) for row in rows]) for one in metrics]
        labels, notes = len(selection.varying), [data.interval_note(rows, metrics)]
    return ExportedTable(view.name, view.title, columns, labels, selection.fixed, notes)


def of_figure(selection: Selection, data: ReportData, results: Results) -> ExportedTable:
    """The points that a figure draws."""
    view = selection.view
    of_x = {"scatter": ["time"], "curves": [selection.option("x")]}.get(view.kind, [])
    metrics = [*map(data.metric, of_x), *selection.metrics]
    if (total := selection.option("total")) and data.metric(total) not in metrics:
        metrics.append(data.metric(total))
    varying = [*selection.varying, *filter(None, [selection.across])]
    return of_view(replace(selection, metrics=metrics, varying=varying), data, results)


def of_text(table: Table) -> ExportedTable:
    columns = []
    for index, (heading, numbers) in enumerate(zip(table.header, number_columns(table), strict=True)):
        texts = [row[index] for row in table.rows]
        values: list[Cell] = [(numbers and numbers.cells[row]) or text for row, text in enumerate(texts)]
        columns.append(Column(heading, texts, values, numbers.unit if numbers else ""))
    return ExportedTable(table.name, table.title, columns, 1)


def device_columns(page: Page) -> list[tuple[str, str]]:
    """What a battery device's figures rest on, so that a table can be passed on alone."""
    if not page.designs:
        return []
    results, forecast = page.results, page.designs.forecast
    fixed = [name for name in results.factors if name not in results.varied]
    return [
        ("Whole study", ", ".join(page.labels.setting(name, results.factors[name][0]) for name in fixed)),
        ("Battery", output.title(forecast.supply) if forecast else ""),
    ]


def summary_csv(page: Page, items: Sequence[ConfigurationRuns]) -> bytes:
    rows = summary_rows(page.results, items, page.designs)
    return _csv([rows[0], *(row.values() for row in rows)]).encode(errors="replace")


def summary(page: Page, items: Sequence[ConfigurationRuns], side: str, basis: str) -> ExportedTable:
    """The summary table with only the columns that most papers need."""
    results, labels, designs = page.results, page.labels, page.designs

    def column(heading: str, found: Iterable[Estimate | None], exact: bool = False) -> Column:
        values: list[Cell] = [cell if cell and math.isfinite(cell.value) else "" for cell in found]
        return _metric_column(capital(heading), ShownMetric("", "", exact=exact), values)

    def estimates(metric: str, scale: float = 1) -> list[Estimate | None]:
        return [i.samples[metric].estimate().scaled(scale) if metric in i.samples else None for i in items]

    found = {name: [item.relevant.get(name) for item in items] for name in results.varied}
    varying = [name for name, values in found.items() if len(set(values)) > 1]
    fixed = labels.describe(items[0].factors, [name for name in results.varied if name not in varying])
    columns = [_factor_column(name, found[name], results) for name in varying]
    notes = (
        []
        if results.predicted
        else [
            "Intervals are 95 %."
            if any(len(item.runs) > 1 for item in items)
            else "One repetition gives no interval."
        ]
    )
    if side:
        scale, unit = page.unit("net", "J")
        columns.append(
            column(f"{labels.metric(f'{side}_{basis}')} ({unit})", estimates(f"{side}_{basis}", scale))
        )
    if not results.composed:
        columns.append(column(labels.metric(RATE), estimates(RATE)))
    if designs and designs.forecast:
        lives = [designs.life(item) if item.runs else None for item in items]
        columns.append(column("battery life (months)", [life.months if life else None for life in lives]))
        battery = designs.forecast.supply.battery.name
        notes.append(f"Life is on {battery}, and its interval also covers the battery's uncertain inputs.")
    if results.predicted:
        notes.insert(0, "Intervals are the prediction's error.")
    if len(counts := {len(item.runs) for item in items}) > 1:
        columns.append(column("ok runs", [Estimate(len(item.runs)) for item in items], exact=True))
    else:
        notes.append(f"Ok runs of each: {counts.pop()}.")
    title = f"Each configuration of the study {results.manifest.study.name}"
    return ExportedTable("summary", title, columns, len(varying), fixed, notes)
