"""What a reader must know about the wake cycles of their own firmware."""

import re
from collections import defaultdict
from dataclasses import replace

from joulelab.analysis.results import Results
from joulelab.core.formatting import count
from joulelab.workloads.firmware.factors import UNPROVEN
from joulelab.workloads.imported.analysis import CYCLES

UNRESOLVED_SHARE = 0.5
"""An error of gain is far less, even the 20 % of a PPK2. So an error above this share is an offset."""


def caveats(results: Results) -> list[str]:
    runs, notes = [run for run in results.runs if run.ok], []
    if any(run.texts.get("proof") == UNPROVEN for run in runs):
        notes.append(
            f"The study has reports_by: {UNPROVEN}. No server has proven that a wake did its work, so a "
            "wake that failed to report counts like any other."
        )
    cells = [run.values for run in runs if "sleep_bound_w" in run.values]
    if any(values["sleep_bound_w"] > UNRESOLVED_SHARE * values["sleep_w"] for values in cells):
        notes.append(
            "The instrument cannot resolve the sleep current: its worst-case error is more than "
            f"{100 * UNRESOLVED_SHARE:g} % of the reading. That offset is in the battery life, and not in "
            "the net energy of a wake."
        )
    alike = defaultdict(list)  # one doubt has other figures in each run
    for doubts in filter(None, (run.texts.get("doubts") for run in runs)):
        alike[re.sub(r"\d+", "", doubts)].append(doubts)
    return notes + [
        f"In {len(texts)} of {count(len(runs), 'ok run')}: {texts[0]}" for texts in alike.values()
    ]


ANALYSIS = replace(
    CYCLES,
    number_columns=[*CYCLES.number_columns, "sleep_w", "sleep_bound_w"],
    text_columns=[*CYCLES.text_columns, "proof"],
    sentence_columns=["doubts"],
    caveats=caveats,
)
