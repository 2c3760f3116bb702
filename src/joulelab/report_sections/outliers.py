"""The table of runs that are far from the other repetitions of their configuration."""

from joulelab.analysis import amounts
from joulelab.analysis.outliers import Outlier, outliers
from joulelab.analysis.results import Results
from joulelab.core.formatting import capital
from joulelab.report.blocks import Block, Table
from joulelab.report.hooks import Section
from joulelab.report.page import Page


def _row(outlier: Outlier, results: Results) -> list[str]:
    run = outlier.run
    return [
        str(run.number),
        results.labels.describe(outlier.configuration.factors, results.varied or None),
        results.labels.metric(outlier.metric),
        results.labels.amount(outlier.value, outlier.metric),
        outlier.others_in_words(results.labels),
        amounts.number(run.window_s),
        *(amounts.number(run.values[f"{side}_energy_j"]) for side in results.sides),
    ]


def build(page: Page) -> list[Block]:
    results = page.results
    if results.predicted or not (found := outliers(results, page.items)):
        return []
    header = ["Run", "Configuration", "Stands out in", "This run", "Its other repetitions", "Window (s)"]
    span = "the composed periods" if results.composed else "the window"
    header += [f"{capital(results.labels.quantity(f'{side}_gross'))} in {span} (J)" for side in results.sides]
    about = (
        "These runs are ok, and they count in every figure, so they move their configurations' means. "
        "To see what happened in one, run `joulelab report` with `--trace RUN`."
    )
    rows = [_row(outlier, results) for outlier in found]
    title = "Runs far from their other repetitions"
    return [about, Table("outliers", title, header, rows, cards=True)]


SECTION = Section("outliers", "Outliers", build, position=540)
