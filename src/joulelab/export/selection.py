"""The rows that the filters leave in a view. It reads the report's own data, as filters.js does."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from joulelab.analysis.stats import Estimate
from joulelab.core.records import Json
from joulelab.core.values import Value
from joulelab.report.blocks import View


@dataclass(frozen=True)
class Level:
    """One value of a factor."""

    position: int
    value: Value
    label: str
    """For a place where its factor is named beside it."""
    setting: str
    """For a place where it must be understood alone."""


@dataclass(frozen=True, eq=False)
class Filter:
    """A factor that the study varies, and the positions of the values to show."""

    name: str
    title: str
    levels: list[Level]
    selected: set[int]


@dataclass(frozen=True)
class ShownMetric:
    key: str
    label: str
    unit: str = ""
    short: str = ""
    signed: bool = False
    exact: bool = False
    digits: int = 0
    interval: str = ""
    """These are the settings of `Page.metric`."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True)
class DataRow:
    levels: Mapping[str, Level]
    """By factor. It lacks a factor that has no effect on the row."""
    values: Json

    def estimate(self, key: str) -> Estimate | None:
        """None for a cell that is missing, or is text."""
        cell = self.values.get(key)
        if cell is None or isinstance(cell, str):
            return None
        value, *ends = cell if isinstance(cell, list) else [cell]
        if not ends:
            return Estimate(value)
        return Estimate(
            value, -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
        )

    def describe(self, filters: Iterable[Filter]) -> str:
        return ", ".join(self.levels[one.name].setting for one in filters if one.name in self.levels)


@dataclass(frozen=True)
class Selection:
    view: View
    rows: list[DataRow]
    metrics: list[ShownMetric]
    across: Filter | None
    """The factor along the x axis, or down a pivot table. It is never filtered."""
    varying: list[Filter]
    fixed: str
    """In words: the values of the factors that do not vary among the rows."""

    def option(self, name: str) -> Json:
        return self.view.options.get(name)


def levels_in(rows: Iterable[DataRow], factor: Filter) -> list[Level]:
    found = {row.levels[factor.name].position for row in rows if factor.name in row.levels}
    return [factor.levels[position] for position in sorted(found)]


def grouped(rows: Iterable[DataRow], filters: Sequence[Filter]) -> list[list[DataRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row.levels.get(one.name) for one in filters)].append(row)
    return list(groups.values())


class ReportData:
    """`Page.data()`, with a choice of the side and of net or gross energy."""

    def __init__(self, data: Json, side: str, basis: str) -> None:
        self._data, self._side, self._basis = data, side, basis
        self.filters = {
            factor["name"]: Filter(
                factor["name"],
                factor["title"],
                [Level(position, **level) for position, level in enumerate(factor["levels"])],
                set(factor["selected"]),
            )
            for factor in data["factors"]
        }
        self.source: str = data["source"]
        """`modelled` or `predicted`, and empty for any other."""
        self.coloured = self.filters.get(data["colours"]["factor"])
        """The one factor whose values have colours."""

    def colour_of_row(self, row: DataRow) -> str | None:
        level = row.levels.get(self.coloured.name) if self.coloured else None
        return self._data["colours"]["values"][level.position] if level else None

    def colour_of_part(self, metric: ShownMetric) -> str | None:
        colours: dict[str, str] = self._data["colours"]["parts"]
        return colours.get(metric.short or metric.label)

    def metric(self, template: str) -> ShownMetric:
        key = template.replace("{side}", self._side).replace("{basis}", self._basis)
        known = ShownMetric.__dataclass_fields__.keys() - {"key"}
        return ShownMetric(
            key, **{name: part for name, part in self._data["metrics"][key].items() if name in known}
        )

    def rows(self, dataset: str) -> list[DataRow]:
        return [
            DataRow(
                {
                    factor.name: factor.levels[position]
                    for factor, position in zip(self.filters.values(), row["at"], strict=True)
                    if position is not None
                },
                row["values"],
            )
            for row in self._data["datasets"][dataset]
        ]

    def select(self, view: View, dataset: str = "") -> Selection:
        options: Json = view.options
        across = self.filters.get(options.get("across"))
        filters = [factor for factor in self.filters.values() if factor is not across]
        acting = [factor for factor in filters if factor.name not in options.get("unfiltered", ())]
        rows = [
            row
            for row in self.rows(dataset or view.dataset)
            if not across or across.name in row.levels
            if all(row.levels[one.name].position in one.selected for one in acting if one.name in row.levels)
        ]
        varying = [factor for factor in filters if len(levels_in(rows, factor)) > 1]
        fixed = [level.setting for one in filters if one not in varying for level in levels_in(rows, one)]
        return Selection(view, rows, list(map(self.metric, view.metrics)), across, varying, ", ".join(fixed))

    def interval_note(self, rows: Sequence[DataRow], metrics: Sequence[ShownMetric]) -> str:
        cells = [row.values.get(metric.key) for row in rows for metric in metrics]
        if not (estimates := [cell for cell in cells if isinstance(cell, list)]):
            return ""
        single, predicted = sum(len(cell) == 1 for cell in estimates), self.source == "predicted"
        if single == len(estimates):
            return "" if predicted else "One repetition gives no interval."
        own = [metric.interval for metric in metrics if metric.interval]
        usual = "Intervals are 95 %; one repetition gives none." if single else "Intervals are 95 %."
        if predicted:
            usual = "Intervals are the prediction's error."
        return " ".join([usual, *own] if len(own) < len(metrics) or single else own)


def sentences(fixed: str, notes: Iterable[str]) -> str:
    return " ".join(filter(None, [fixed and f"{fixed}.", *notes]))
