"""Open a results folder: its manifest and its runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from joulelab.analysis.installed import InstalledWorkload, find_installed
from joulelab.analysis.labels import Labels
from joulelab.analysis.manifest import SOURCES, Claims, read_manifest, results_folder
from joulelab.analysis.metrics import EACH
from joulelab.analysis.prediction_details import NO_DETAILS, Details, read_details
from joulelab.analysis.run_checks import PER_SIDE, check_cells
from joulelab.analysis.sheet import Row, Sheet
from joulelab.core.descriptions import Descriptions, FactorDescription, Traffic
from joulelab.core.errors import LabError
from joulelab.core.manifest import Manifest
from joulelab.core.prediction import PREDICTED
from joulelab.core.schedule import KIND
from joulelab.core.study import Configuration
from joulelab.core.uncertainty import HIGH, LOW
from joulelab.core.values import Value
from joulelab.study.findings import is_number

Key = tuple[Value, ...]
"""A configuration's factor values, in the order of `Results.factors`."""

_REQUIRED = ("run", "repetition", "status", "requests", "duration_s", "energy_source")
OF_SUPPLY = ("supply_v", "peak_current_a")
"""Columns that battery life uses, if a run has them. docs/battery.md explains each."""
OF_CHIP = ("*_cpu_hz", "*peak_heap_bytes", "*peak_stack_bytes", "*ram_bytes", "*flash_bytes")
"""Columns of a prediction that the analysis uses."""


@dataclass(frozen=True, slots=True)
class RunResult:
    """One row of runs.csv."""

    number: int
    repetition: int
    configuration: int | None
    key: Key
    status: str
    detail: str
    bench: str
    trace: str
    values: dict[str, float]
    """The numeric cells that the analysis uses, by column. Empty unless the run is ok."""
    texts: dict[str, str]
    """The cells of the workload's `text_columns`, in small letters, and of its `sentence_columns`."""
    details: Details = NO_DETAILS
    """Only a predicted run has them."""

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def window_s(self) -> float:
        """The length of its window and its trace. In a composed run, `duration_s` is that of its periods."""
        return self.values.get("window_s", self.values["duration_s"])


@dataclass(frozen=True)
class Results:
    folder: Path
    manifest: Manifest
    factors: dict[str, list[Value]]
    """The study's factors, and with one value each those that it leaves to the lab."""
    runs: list[RunResult]
    sides: list[str]
    """The sides that have a channel of their own."""
    boards: list[str]
    """The sides that have a CPU time."""
    source: str
    settings: dict[str, str]
    """Every setting of the manifest as text, under a dotted name."""
    claims: Claims
    installed: InstalledWorkload

    @cached_property
    def labels(self) -> Labels:
        """Results of the first release hold no descriptions, so the installed workload's are used."""
        stored = self.manifest.descriptions
        factors = {name: factor.description for name, factor in self.installed.factors.items()}
        factors[KIND] = FactorDescription(affects_idle=True, always_shown=True)
        descriptions = Descriptions(factors | stored.factors, {**self.installed.metrics, **stored.metrics})
        return Labels(descriptions, self.manifest.unit, self.sides, self.boards, self.source, self.relevant)

    @property
    def modelled(self) -> bool:
        return self.source == "modelled"

    @property
    def predicted(self) -> bool:
        return self.source == PREDICTED

    @cached_property
    def composed(self) -> bool:
        """Whether the runs were composed from parts. Their rate is then a setting, and not a result."""
        return any("window_s" in run.values for run in self.runs)

    def relevant(self, factors: Configuration) -> Configuration:
        """A configuration without the factors that have no effect on it. A part of one is left as it is."""
        if not self.installed.irrelevant or any(name not in factors for name in self.varied):
            return factors
        fixed = {name: levels[0] for name, levels in self.factors.items()}
        ignored = self.installed.irrelevant({**self.installed.defaults, **fixed, **factors})
        return {name: value for name, value in factors.items() if name not in ignored}

    @property
    def varied(self) -> list[str]:
        return [name for name, levels in self.factors.items() if len(levels) > 1]

    @property
    def naming(self) -> list[str] | None:
        """The factors that name a configuration. None stands for all, where they are few and none varies."""
        shown = [name for name in self.factors if self.labels.of_factor(name).always_shown]
        return self.varied or (shown if self.composed else None) or None

    def numeric(self, factor: str) -> bool:
        return all(map(is_number, self.factors[factor]))

    def traffic_factor(self, kind: Traffic) -> str | None:
        """The factor that sets this property of the traffic, if the study has one."""
        for name in self.factors:
            described = self.labels.of_factor(name)
            if (described.role, described.traffic) == ("traffic", kind) and (
                kind == "rate" or self.numeric(name)
            ):
                return name
        return None

    def named(self, key: Key) -> dict[str, Value]:
        return dict(zip(self.factors, key, strict=True))


def load(folder: Path) -> Results:
    folder = results_folder(folder)
    stored = read_manifest(folder)
    manifest = stored.manifest
    installed = find_installed(manifest.study)
    factors = dict(manifest.study.factors)
    factors |= {name: [value] for name, value in manifest.defaults.items() if name not in factors}
    if len(manifest.bench_kinds) > 1:
        factors[KIND] = list(manifest.bench_kinds)
    path = folder / "runs.csv"
    if not path.is_file():
        raise LabError(f"{folder} has no runs.csv. Fetch the results again, or copy the whole folder.")
    required = [*_REQUIRED, *(name for name, levels in factors.items() if len(levels) > 1)]
    sheet = Sheet(path, [*required, "bench"] if manifest.benches else required)
    measured = [c for c in sheet.columns if not c.startswith(EACH) and c not in factors]
    sides = _sides(sheet, measured, manifest.sides or installed.sides)
    boards = [c.removesuffix("_cpu_s") for c in measured if c.endswith("_cpu_s") and "_foreign_" not in c]
    numbers = ["elapsed_s", "window_s", "security_bits", "attempt", *OF_SUPPLY]
    numbers += [f"{board}_{name}" for board in boards for name in ("cpu_s", "temperature_c")]
    numbers += _matching(sheet.columns, [f"{EACH}*", *installed.analysis.number_columns])
    if manifest.energy_source == PREDICTED:
        # The analysis works out each interval again from its causes, so these columns are no metrics.
        numbers = [name for name in numbers if not name.endswith((LOW, HIGH))]
        numbers += _matching(measured, OF_CHIP)
    numbers += [f"{side}_{name}" for side in sides for name in (*PER_SIDE, "energy_bound_j")]
    texts = _matching(sheet.columns, ["sleep_source", *installed.analysis.text_columns])
    sentences = _matching(sheet.columns, installed.analysis.sentence_columns)

    runs: dict[int, RunResult] = {}
    lines: dict[tuple[Key, int] | int, int] = {}
    source: str | None = manifest.energy_source or None
    for row in sheet:
        run = _run(row, factors, numbers, texts, sentences, list(manifest.benches))
        for identity in (run.number, (run.key, run.repetition)):
            if (first := lines.setdefault(identity, row.line)) != row.line:
                raise row.error(
                    f"this run is also on line {first}. Counted twice, it would narrow intervals."
                )
        if run.ok:
            source = _source(row, source)
            if source == PREDICTED:
                run = replace(run, details=read_details(folder, run.trace))
        runs[run.number] = run
    ordered = [runs[number] for number in sorted(runs)]
    if any(run.ok for run in ordered):
        sides = [side for side in sides if any(f"{side}_energy_j" in run.values for run in ordered)]
        if source == PREDICTED:
            # Only a chip has energy. A side that is not a chip in every run cannot be summed or ranked.
            ok = [run.values for run in ordered if run.ok]
            partial = {side for side in sides if any(f"{side}_energy_j" not in cells for cells in ok)}
            sides, boards = ([side for side in found if side not in partial] for found in (sides, boards))
    check_cells({lines[run.number]: run.values for run in ordered if run.ok}, sides, path)
    return Results(
        folder,
        manifest,
        factors,
        ordered,
        sides,
        boards,
        source or "unknown",
        stored.settings,
        stored.claims,
        installed,
    )


def _matching(columns: Sequence[str], patterns: Sequence[str]) -> list[str]:
    return [column for column in columns if any(fnmatchcase(column, pattern) for pattern in patterns)]


def _sides(sheet: Sheet, columns: Sequence[str], order: Sequence[str]) -> list[str]:
    """Those that have energy columns, in the workload's order. The first is the one that is usually meant."""
    gross = [c for c in columns if c.endswith("_energy_j") and not c.endswith("_net_energy_j")]
    found = sorted(column.removesuffix("_energy_j") for column in gross)
    if "window_s" in sheet.columns:  # a composed run also has the energy of each part, which is no side
        found = [side for side in found if side in order or f"{side}_idle_w" in sheet.columns]
    sides = [side for side in dict.fromkeys([*order, *found]) if side in found]
    if missing := [f"{s}_{n}" for s in sides for n in PER_SIDE if f"{s}_{n}" not in sheet.columns]:
        raise LabError(f"{sheet.path} has no column {', '.join(missing)}.")
    return sides


def _run(
    row: Row,
    factors: dict[str, list[Value]],
    numbers: list[str],
    texts: list[str],
    sentences: list[str],
    benches: list[str],
) -> RunResult:
    if not (status := row.text("status").lower()):
        raise row.error("status is empty. Is the file cut short, or is this row a note or a sum?")
    values = {}
    if status == "ok":
        values = {"requests": row.whole("requests"), "duration_s": row.number("duration_s")}
        if values["duration_s"] <= 0:
            raise row.error("duration_s must be above 0. Did a spreadsheet round it?")
        values |= {column: row.number(column) for column in numbers if row.text(column)}
        if values.get("window_s", 1) <= 0:
            raise row.error("window_s must be above 0. Did a spreadsheet round it?")
    return RunResult(
        number=row.whole("run"),
        repetition=row.whole("repetition"),
        configuration=row.whole("configuration") if row.text("configuration") else None,
        key=tuple(
            row.level(name, levels) if name in row.cells else levels[0] for name, levels in factors.items()
        ),
        status=status,
        detail=row.text("detail"),
        bench=str(row.level("bench", benches)) if benches else "",
        trace=row.text("trace"),
        values=values,
        texts={column: row.text(column).lower() for column in texts}
        | {column: row.text(column) for column in sentences},
    )


def _source(row: Row, known: str | None) -> str:
    source = row.text("energy_source").lower()
    if source not in SOURCES:
        raise row.error(f"energy_source is '{source}', but must be {' or '.join(SOURCES)}.")
    if known not in (None, source):
        raise row.error(f"this energy is {source}, but the study's is {known}. The two are never pooled.")
    return source
