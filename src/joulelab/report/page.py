"""What the sections of a report read, and the data that they add to it.

Python computes every figure; the page's script only filters and draws.

A *dataset* is rows, each with factor values and metrics. A *view* is a figure or a table of one dataset.
In a view's metric names, `{side}` and `{basis}` stand for what the reader has chosen.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from statistics import median
from typing import Any, TypeVar, cast, get_args

from joulelab.analysis import amounts
from joulelab.analysis.battery.supply import BatteryOptions
from joulelab.analysis.conclusion import conclusion_of
from joulelab.analysis.conclusion.figures import meaning_of
from joulelab.analysis.configurations import all_sides, configurations
from joulelab.analysis.designs import Designs
from joulelab.analysis.metrics import BASES, RATE
from joulelab.analysis.packets import read_captures
from joulelab.analysis.results import Results
from joulelab.analysis.stats import Estimate
from joulelab.core.errors import suggest
from joulelab.core.formatting import capital
from joulelab.core.records import Json
from joulelab.core.study import Configuration
from joulelab.report.blocks import View, ViewKind
from joulelab.report.colours import Colours, choose_colours
from joulelab.report.hooks import WorkloadReport
from joulelab.report.reference import first_filters, reference_configuration

T = TypeVar("T")
Cell = Estimate | float | str | list[float]


@dataclass
class _Contents:
    metrics: dict[str, dict[str, object]] = field(default_factory=dict)
    datasets: dict[str, list[dict[str, object]]] = field(default_factory=dict)
    views: dict[str, View] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    shared: dict[object, Any] = field(default_factory=dict)

    def copy(self) -> "_Contents":
        return _Contents(**{name: part.copy() for name, part in vars(self).items()})


class Page:
    def __init__(
        self,
        results: Results,
        report: WorkloadReport | None = None,
        traced_runs: Sequence[int] = (),
        battery: BatteryOptions | None = None,
    ) -> None:
        self.traced_runs = traced_runs
        """The runs whose traces the user has asked for."""
        self.results = results
        self.labels = results.labels
        self.workload_report = report or WorkloadReport()
        self.items = configurations(results)
        """Every configuration that has a run."""
        self.loaded = [item for item in self.items if RATE in item.samples]
        """Those with an ok run that did some work. An idle baseline is not among them."""
        self.sides = all_sides(results)
        self.energy_metrics = [f"{side}_{basis}" for side in self.sides for basis in BASES]
        self.designs = Designs.of(results, self.items, battery or BatteryOptions())
        """Mean power and battery life at any period. None unless the workload composes its runs."""
        self.battery_warnings = self.designs.warnings if self.designs else []
        self.basis = "gross" if results.composed else "net"
        """The energy that the page starts with. Net energy would hide what a device draws while it sleeps."""
        self.captures, self.capture_notes = read_captures(results.folder, any_traffic=results.composed)
        self.reference = reference_configuration(results, self.loaded)
        """The usual configuration, from which the effect of each factor is given."""
        self.conclusion = conclusion_of(results, self.items, battery or BatteryOptions())
        self.featured = self.conclusion.best.source or self.reference
        """The configuration for a table that has room for one alone: the best design, if there is one."""
        self.selected = first_filters(results, self.reference, self.featured)
        self._contents, self._finished = _Contents(), _Contents()
        self._positions = {
            name: {value: index for index, value in enumerate(results.factors[name])}
            for name in results.varied
        }

    @property
    def notes(self) -> list[str]:
        """Sentences for the summary's list of what failed or was left out. A section may append to it."""
        return self._contents.notes

    def once(self, compute: Callable[["Page"], T]) -> T:
        """The result of `compute(page)`, which is worked out only once however many sections ask for it."""
        if compute not in self._contents.shared:
            self._contents.shared[compute] = compute(self)
        return cast(T, self._contents.shared[compute])

    def unit(self, name: str, base: str) -> tuple[float, str]:
        """A multiplier and a unit that suit the metric `name` of every side."""
        found = [abs(s.mean) for i in self.items for key, s in i.samples.items() if key.endswith(f"_{name}")]
        scale, prefix = amounts.prefix(median(found or [1]))
        return scale, prefix + base

    def metric(self, key: str, label: str, unit: str = "", **style: object) -> None:
        """Name a key of the rows' cells. `style` may set `short`, `signed`, `exact` or `digits`.

        It may also set `interval`: a sentence for a metric whose interval is not the usual 95 % one.
        """
        described = {"label": capital(label), "unit": unit, **style}
        if self._finished.metrics.get(key, described) != described:
            raise ValueError(f"another section has the metric '{key}'")
        self._contents.metrics[key] = described

    def row(self, dataset: str, factors: Configuration, cells: Mapping[str, Cell]) -> None:
        """Add a row. It passes the filter of any factor that it does not name, or that does not affect it."""
        factors = self.results.relevant(factors)
        if dataset in self._finished.datasets:
            raise ValueError(f"another section has the dataset '{dataset}'")
        positions = [
            own.get(factors[name]) if name in factors else None for name, own in self._positions.items()
        ]
        values = {key: encoded for key, cell in cells.items() if (encoded := encode(cell)) is not None}
        self._contents.datasets.setdefault(dataset, []).append({"at": positions, "values": values})

    def view(
        self, name: str, kind: ViewKind, title: str, dataset: str, metrics: Sequence[str], **options: object
    ) -> View:
        """A figure or table of these metrics. The option `unfiltered` lists factors to show in full."""
        if name in self._contents.views:
            raise ValueError(f"the view '{name}' exists already")
        if kind not in get_args(ViewKind):
            raise ValueError(f"unknown kind of view '{kind}'. {suggest(kind, get_args(ViewKind))}")
        if kind in ("lines", "pivot") and options.get("across") not in self.results.varied:
            raise ValueError(f"the view '{name}' needs `across`: a factor that the study varies")
        if kind == "curves" and not options.keys() >= {"x", "ticks"}:
            raise ValueError(f"the view '{name}' needs `x`, a metric, and `ticks`: pairs of value and label")
        if kind == "bars" and not options.keys() & {"total", "axis"}:
            raise ValueError(f"the view '{name}' needs `total` or `axis`: the metric that names its axis")
        self._contents.views[name] = View(name, kind, title, dataset, metrics, options)
        return self._contents.views[name]

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Keep what is added in this block only if the block ends well, and the script can draw all of it."""
        self._finished = self._contents.copy()
        try:
            yield
            self._check_additions()
        except Exception:
            self._contents = self._finished.copy()
            raise

    def _check_additions(self) -> None:
        now, before = self._contents, self._finished
        views = [view for name, view in now.views.items() if name not in before.views]
        for view in views:
            if view.dataset not in now.datasets:
                raise ValueError(f"the view '{view.name}' needs rows in the dataset '{view.dataset}'")
            for template, side, basis in product(view.metrics, self.sides or [""], BASES):
                if (key := template.replace("{side}", side).replace("{basis}", basis)) not in now.metrics:
                    raise ValueError(f"the view '{view.name}' needs a call of page.metric for '{key}'")
        datasets = [rows for name, rows in now.datasets.items() if name not in before.datasets]
        json.dumps([now.metrics, datasets, [vars(view) for view in views]], allow_nan=False)

    def colours(self) -> Colours:
        """Call it after the sections are built, since they name the parts of their bars."""
        metrics = self._contents.metrics
        stacked = [view for view in self._contents.views.values() if view.kind in ("bars", "scatter")]
        keys = [key for view in stacked if len(view.metrics) > 1 for key in view.metrics if key in metrics]
        names = [str(metrics[key].get("short", metrics[key]["label"])) for key in keys]
        return choose_colours(self.results, [self.labels.side(side) for side in self.sides], names)

    def data(self) -> Json:
        """All that the page's script reads."""
        results, labels = self.results, self.labels
        factors = [
            {
                "name": name,
                "title": labels.title(name),
                "levels": [
                    {
                        "value": value,
                        "label": labels.level(name, value),
                        "setting": labels.setting(name, value),
                    }
                    for value in results.factors[name]
                ],
                "selected": [positions[value] for value in self.selected[name]],
            }
            for name, positions in self._positions.items()
        ]
        return {
            "study": results.manifest.study.name,
            "source": labels.with_source("").strip(),
            "basis": self.basis,
            "bases": " ".join(meaning_of(basis, results) for basis in ("net", "gross")),
            "factors": factors,
            "colours": vars(self.colours()),
            "sides": [{"name": side, "label": labels.side(side)} for side in self.sides],
            "metrics": self._contents.metrics,
            "datasets": self._contents.datasets,
            "views": {name: vars(view) for name, view in self._contents.views.items()},
        }


def encode(cell: Cell) -> object:
    """An estimate becomes [value] or [value, low, high], with null for an open end."""
    if not isinstance(cell, Estimate):
        return _short(cell) if isinstance(cell, float) else cell
    if not math.isfinite(cell.value):
        return None
    return [_short(x) for x in ((cell.value, cell.low, cell.high) if cell.has_interval else (cell.value,))]


def _short(value: float) -> float | None:
    return float(f"{value:.6g}") if math.isfinite(value) else None
