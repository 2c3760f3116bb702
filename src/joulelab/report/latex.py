"""Text and tables as LaTeX, in ASCII. A table uses booktabs if the paper loads it, and fits a page.

The page's filters change a table in the browser, so assets/latex.js has the same steps. Both read their
limits and signs from assets/latex.json, and a browser test requires the same bytes from the two.
Widths are in points, for type of 8 points. `page_pt` is the width of the text in LaTeX's class `article`.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from joulelab.core.formatting import capital

RULES = json.loads((Path(__file__).parent / "assets/latex.json").read_bytes())
_WRAPPED_PT = range(300, 89, -10)
"""The widths at which to try wrapping text, before a table is split."""
_WRAPPED_WHEN_SPLIT_PT = 130
_FLOATS_IN_A_ROW = 10
"""LaTeX can hold back only so many tables for a later page."""


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: Sequence[str]
    key: str = ""
    """For a heading that is too long: the sentence of the caption that has it in full."""
    width: int = 0
    is_number: bool = False


def _sign(character: str) -> str:
    if character in RULES["signs"]:
        return str(RULES["signs"][character])
    if " " <= character <= "~":
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if "A" <= letter <= "z" and len(accents) == 1 and accents[0] in RULES["accents"]:
        return f"\\{RULES['accents'][accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it


def _one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n\u00a0]+", " ", unicodedata.normalize("NFC", text)).strip(" ")


def escape(text: str) -> str:
    """It prints as it was given. Two hyphens would become a dash."""
    return re.sub("-(?=-)", "-{}", "".join(map(_sign, _one_line(text))))


@cache
def _letter_width(character: str) -> float:
    if "U+" in _sign(character):
        return 42
    widths = (points for letters, points in RULES["other_letters_pt"].items() if character in letters)
    return float(next(widths, RULES["letter_pt"]))


def _width(text: str) -> float:
    return sum(map(_letter_width, text))


def short_heading(heading: str, source: str, unit: str) -> str:
    """Without the energy's source, which the caption gives, and with the unit of work in the brackets."""
    text = heading.replace(f" from {source} energy", "").replace(f", {source})", ")")
    text = re.sub(f"(^| of ){source} (?=[a-z])", r"\1", text[:1].lower() + text[1:])
    start, found, rest = text.partition(f" per {unit} (")
    text = f"{start} ({rest.replace(')', f'/{unit})', 1)}" if found else text
    return capital(text) if heading[:1].isupper() else text


def _column(heading: str, texts: Sequence[str], key: str = "") -> _Column:
    most = RULES["longest_cell"]
    cells = [text if len(text) <= most else f"{text[:most]}…" for text in map(_one_line, texts)]
    widest = max(map(_width, cells), default=0)
    is_number = widest <= RULES["number_pt"] and all(re.match("$|–$|[+−]?[0-9∞]", cell) for cell in cells)
    heading = _one_line(heading)
    longest_word = max(map(_width, heading.split(" ")))
    for_heading = max(min(_width(heading), RULES["heading_pt"]), min(longest_word, RULES["number_pt"]))
    return _Column(heading, cells, key, math.ceil(max(widest, for_heading)), is_number)


def _total(columns: Sequence[_Column]) -> int:
    return sum(column.width + RULES["gap_pt"] for column in columns)


def _fits(columns: Sequence[_Column]) -> bool:
    return bool(_total(columns) <= RULES["page_pt"] and len(columns) <= RULES["most_columns"])


def _wrapped(columns: Sequence[_Column], points: int) -> list[_Column]:
    """A very long text gets more room, or its row would be higher than the page."""
    return [
        column
        if column.is_number
        else replace(column, width=min(column.width, max(points, min(column.width // 20, 150))))
        for column in columns
    ]


def _column_groups(labels: list[_Column], values: list[_Column]) -> list[list[_Column]]:
    """Each fits the page's width, and starts with the columns that name a row."""
    labels_pt = _total(_wrapped(labels, _WRAPPED_WHEN_SPLIT_PT))
    if len(labels) > 1 and (labels_pt > RULES["labels_pt"] or len(labels) > RULES["most_columns"] - 3):
        joined = [" / ".join(cells) for cells in zip(*(label.cells for label in labels), strict=True)]
        labels = [_column(" / ".join(label.heading for label in labels), joined)]
    for points in _WRAPPED_PT:
        if _fits(whole := _wrapped([*labels, *values], points)):
            return [whole]
    names = list(zip(*(label.cells for label in labels), strict=True))
    if len(set(names)) < len(names):
        labels = [_column("No.", [str(number) for number in range(1, len(names) + 1)]), *labels]
    labels = _wrapped(labels, _WRAPPED_WHEN_SPLIT_PT)
    groups = [[*labels]]
    for column in _wrapped(values, _WRAPPED_WHEN_SPLIT_PT):
        if len(groups[-1]) > len(labels) and not _fits([*groups[-1], column]):
            groups.append([*labels])
        groups[-1].append(column)
    return groups


def _row_groups(columns: Sequence[_Column]) -> Iterator[list[int]]:
    """Each fits the page's height. A wrapped line is seldom full, so a cell is allowed a third more."""
    rows: list[int] = []
    used = 0
    for row in range(len(columns[0].cells)):
        shares = [_width(column.cells[row]) / max(column.width, 1) for column in columns]
        lines = max(math.ceil(4 * share / 3) if share > 1 else 1 for share in shares)
        if rows and used + lines > RULES["most_lines"]:
            yield rows
            rows, used = [], 0
        rows.append(row)
        used += lines
    yield rows


def _cell(text: str, column: _Column, place: str) -> str:
    if _width(text) <= column.width:
        return escape(text)
    words = [
        "\\allowbreak{}".join(map(_sign, word)) if _width(word) > column.width else escape(word)
        for word in text.split(" ")
    ]
    edge = "raggedleft" if column.is_number else "raggedright"
    return f"\\parbox[{place}]{{{column.width}pt}}{{\\{edge}\\strut {' '.join(words)}\\strut}}"


def _float(columns: Sequence[_Column], rows: Sequence[int], caption: str, label: str) -> str:
    def line(cells: Iterator[str]) -> str:
        return f"    {' & '.join(cells)} \\\\"

    kind = "table" if _total(columns) <= RULES["column_pt"] else "table*"
    lines = [
        f"\\begin{{{kind}}}[tp]",
        f"  \\caption{{{escape(' '.join([caption, *(column.key for column in columns)]))}}}",
        f"  \\label{{{label}}}",
        "  \\smallskip\\centering\\fontsize{8}{9.5}\\selectfont",
        f"  \\setlength{{\\tabcolsep}}{{{RULES['gap_pt'] // 2}pt}}",
        f"  \\begin{{tabular}}{{{''.join('r' if column.is_number else 'l' for column in columns)}}}",
        "    \\toprule",
        line(_cell(column.heading, column, "b") for column in columns),
        "    \\midrule",
        *(line(_cell(column.cells[row], column, "t") for column in columns) for row in rows),
        "    \\bottomrule",
        "  \\end{tabular}",
        f"\\end{{{kind}}}",
    ]
    return "".join(f"{text}\n" for text in lines)


def table(name: str, caption: str, header: Sequence[str], rows: Sequence[Sequence[str]], labels: int) -> str:
    """One float, or several if it is too wide or too long. The first `labels` columns name a row."""
    columns = []
    for index, heading in enumerate(header):
        cells = [row[index] for row in rows]
        if index >= labels and len(heading) > RULES["longest_heading"]:
            mark = f"({index - labels + 1})"
            columns.append(_column(mark, cells, f"{mark} {heading}."))
        else:
            columns.append(_column(heading, cells))
    groups = _column_groups(columns[:labels], columns[labels:])
    parts = [(group, own_rows) for group in groups for own_rows in _row_groups(group)]
    label = "tab:" + re.sub("[^A-Za-z0-9_-]+", "-", name)
    text = f"{RULES['without_booktabs']}\n"
    for index, (group, own_rows) in enumerate(parts):
        which = f" Part {index + 1} of {len(parts)}." if len(parts) > 1 else ""
        text += _float(group, own_rows, caption + which, f"{label}:{index + 1}" if index else label)
        if (index + 1) % _FLOATS_IN_A_ROW == 0:
            text += "\\clearpage\n"
    return text
