"""Which captures to import, and the factor values of each: from the command line, or from a table."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from joulelab.analysis.energy.cycles import Settings
from joulelab.analysis.tabular import read_table
from joulelab.core import cells, columns
from joulelab.core.errors import LabError
from joulelab.core.values import Value
from joulelab.core.wake_columns import SIDE

FILE, CAPTURE = "file", "capture"
FILE_TITLES = (FILE, "files", "file_name", "filename", "path")
SUPPLY, START, END = SETTING_TITLES = ("supply_v", "start_s", "end_s")
MAX_CAPTURES, MAX_FACTORS, MAX_VALUE_CHARACTERS = 1000, 20, 200
_VOLTAGE = r"(supply|supply_voltage|voltage|volts|vdd|vcc|vbat)(_m?v)?"
_TAKEN = {
    *columns.of_lab([SIDE]),
    *(*FILE_TITLES, *SETTING_TITLES, columns.REQUESTS, "peak_current_a", "sleep_source", "security_bits"),
}


@dataclass(frozen=True)
class Source:
    path: Path
    settings: Settings
    factors: dict[str, Value] = field(default_factory=dict)
    name: str = ""
    """As much of its path as tells it from the others. Results hold no absolute path."""


def listed(
    paths: Sequence[Path], table: Path | None, given: Sequence[str], pool: bool, settings: Settings
) -> list[Source]:
    """`given` has the values of `--factor`. Every file is checked here, before the first is read."""
    if bool(paths) == bool(table):
        raise LabError("Name the captures, or give --table with a row for each, but not both.")
    if pool and table:
        raise LabError("--pool excludes --table. In a table, rows with the same factor values are pooled.")
    shared = _given_factors(given)
    sources = _from_table(table, settings) if table else [Source(path, settings) for path in paths]
    if len(sources) > MAX_CAPTURES:
        raise LabError(f"One import takes at most {MAX_CAPTURES:,} captures.")
    for source in sources:
        if not source.path.is_file():
            raise LabError(f"{source.path} {'is not a file' if source.path.exists() else 'does not exist'}.")
    whole = [os.path.normpath(source.path.absolute()) for source in sources]
    root = os.path.commonpath([Path(path).parent for path in whole])
    sources = [replace(s, name=os.path.relpath(path, root)) for s, path in zip(sources, whole, strict=True)]
    if len(paths) > 1 and not pool:
        sources = [replace(source, factors={CAPTURE: source.name}) for source in sources]
    if both := shared.keys() & sources[0].factors.keys():
        raise LabError(f"--factor {min(both)}: each capture already has its own value of that factor.")
    if len(shared) + len(sources[0].factors) > MAX_FACTORS:
        raise LabError(f"One import takes at most {MAX_FACTORS} factors.")
    return [replace(source, factors=source.factors | shared) for source in sources]


def _title(text: str) -> str:
    return "_".join(re.findall(r"[^\s()\[\]_-]+", text.lower()))


def _factor_name(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name := _title(text)):
        raise LabError(f"{text!r:.60} cannot name a factor. Use up to 32 letters, digits and underscores.")
    if name in _TAKEN or name.startswith((columns.METRIC_PREFIX, f"{SIDE}_step_")):
        raise LabError(f"'{name}' already means something in results. Give the factor another name.")
    return name


def _value(name: str, text: str) -> Value:
    """Only a plain whole number becomes a number, so that the versions 1.1 and 1.10 stay different."""
    if not 0 < len(text := " ".join(text.split())) <= MAX_VALUE_CHARACTERS or not text.isprintable():
        raise LabError(f"{name} needs a value: one line of 1 to {MAX_VALUE_CHARACTERS} characters.")
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,8}", text) else text


def _without_unit(text: str, title: str) -> str:
    """A cell may repeat the unit in which its column's title ends, as `3.3 V` does under supply_v."""
    return re.sub(rf"(?i)(?<=\d)\s?{title.rpartition('_')[2]}$", "", text)


def _given_factors(given: Sequence[str]) -> dict[str, Value]:
    factors: dict[str, Value] = {}
    for text in given:
        left, equals, right = text.partition("=")
        if not equals:
            raise LabError(f"--factor takes NAME=VALUE, such as firmware=v2, not {text!r:.60}.")
        if (name := _factor_name(left)) in factors:
            raise LabError(f"--factor {name} is given twice. For a value for each capture, use --table.")
        factors[name] = _value(name, right)
    return factors


def _from_table(path: Path, settings: Settings) -> list[Source]:
    try:
        table = read_table(path, lambda row: any(_title(cell) in FILE_TITLES for cell in row))
    except LabError as error:
        raise LabError(f"{error} A table of captures has a column `{FILE}`.") from None
    titles = [FILE if _title(cell) in FILE_TITLES else _title(cell) for cell in table.header]
    if twice := [title for title in titles if title and titles.count(title) > 1]:
        raise LabError(f"{path} has the column {twice[0]} twice.")
    volts = [title for title in titles if re.fullmatch(_VOLTAGE, title)]
    if volts and settings.choices.supply_v and SUPPLY not in titles:
        raise LabError(
            f"{path}: the column {volts[0]} would only be a factor, and --supply-v would hold for every row. "
            f"Give each row's volts in a column {SUPPLY}."
        )
    sources, spellings = [], dict[tuple[str, str], Value]()
    for line, texts in table.rows:
        row = {title: cells.read(text) for title, text in zip(titles, texts, strict=True)}
        numbers = {
            title: table.number(_without_unit(row[title], title), line, title)
            for title in SETTING_TITLES
            if row.get(title)
        }
        try:
            if any(text for title, text in zip(titles, texts, strict=True) if not title):
                raise LabError("a value is in a column that has no title.")
            if not row[FILE]:
                raise LabError("the file is not named.")
            names = [_factor_name(title) for title in titles if title not in ("", FILE, *SETTING_TITLES)]
            factors = {name: _value(name, row[name]) for name in names}
            for name, value in factors.items():
                if (first := spellings.setdefault((name, str(value).casefold()), value)) != value:
                    raise LabError(f"{name} is '{value}' here and '{first}' above. Spell it in one way.")
            own = replace(
                settings,
                choices=replace(settings.choices, supply_v=numbers.get(SUPPLY, settings.choices.supply_v)),
                start_s=numbers.get(START, settings.start_s),
                end_s=numbers.get(END, settings.end_s),
            )
        except LabError as error:
            raise LabError(f"{path}, line {line}: {error}") from None
        sources.append(Source(path.parent / row[FILE].replace("\\", "/"), own, factors))
    if not sources:
        raise LabError(f"{path} has a header, but names no capture.")
    return sources
