"""The benches of a study that ran on several: what each made, and how it differs from those like it."""

from collections import defaultdict
from statistics import fmean

from joulelab.analysis import amounts
from joulelab.analysis.stats import Sample, Sign
from joulelab.core.formatting import capital
from joulelab.core.schedule import KIND
from joulelab.report.blocks import Block, Table
from joulelab.report.hooks import Section
from joulelab.report.page import Page


def _shares(page: Page, metric: str) -> dict[str, list[float]]:
    """For each bench, each of its figures over the mean of the other benches' for that configuration."""
    shares = defaultdict(list)
    for item in page.loaded:
        values = defaultdict(list)
        for run in item.runs:
            values[run.bench].append(item.values[metric][run.repetition])
        for bench, own in values.items():
            others = [value for name in values if name != bench for value in values[name]]
            if others and (mean := fmean(others)) > 0:
                shares[bench].append(fmean(own) / mean)
    return shares


def build(page: Page) -> list[Block]:
    results = page.results
    if not results.manifest.benches:
        return []
    shares = {f"{side}_net": _shares(page, f"{side}_net") for side in results.sides}
    rows = [
        [
            *(
                name,
                bench.kind,
                bench.state,
                f"{sum(run.ok and run.bench == name for run in results.runs):,}",
            ),
            *(
                amounts.change(Sample.of(own[name], Sign.NET).estimate()) if name in own else ""
                for own in shares.values()
            ),
        ]
        for name, bench in results.manifest.benches.items()
    ]
    names = (page.labels.quantity(metric) for metric in shares)
    header = [
        "Bench",
        "Kind",
        "State",
        "Ok runs",
        *(f"{capital(name)}, against like benches" for name in names),
    ]
    about = (
        "The runs are dealt to like benches with each factor's values in proportion. A configuration's "
        "repetitions are on different benches, so its interval includes how they differ. If one stands out "
        "here, find out why, or set it apart with `lab_bench_kind`."
    )
    if KIND in results.factors:
        about += " Unlike benches are never pooled: each kind ran the whole study, and is a factor."
    return [about, Table("benches", "Each bench", header, rows)]


SECTION = Section("benches", "Benches", build, position=550)
