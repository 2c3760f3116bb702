"""What each single change to the reference design would gain."""

from dataclasses import dataclass

from joulelab.analysis import amounts
from joulelab.analysis.configurations import ConfigurationRuns
from joulelab.analysis.designs import Designs
from joulelab.analysis.sleep_floor import sleep_source
from joulelab.core.formatting import capital
from joulelab.report import summary
from joulelab.report.blocks import Block, Table
from joulelab.report.page import Page
from joulelab.workloads.device.analysis import TRAFFIC


@dataclass(frozen=True)
class Change:
    name: str
    before: ConfigurationRuns
    after: ConfigurationRuns


def build(page: Page) -> list[Block]:
    designs, reference = page.designs, page.reference
    if not (designs and reference):
        return []
    direct = [
        _change(page, reference, item) for item in designs.items if len(item.differences(reference)) == 1
    ]
    indirect = _from_other_designs(page, designs, reference, direct)
    blocks: list[Block] = []
    if direct := direct + _half_as_often(designs, reference):
        start = page.labels.describe(reference.factors, dict.fromkeys([*page.results.varied, designs.period]))
        about = f"Each row changes one thing in this design: {start}."
        if life := designs.life(reference):
            months = (
                amounts.with_interval(life.months)
                if page.results.predicted
                else amounts.number(life.months.value)
            )
            about += (
                f" It lasts {months} months. The intervals leave out the "
                "battery's inputs, which are the same before and after a change."
            )
        about += " The greatest gain is first. Gains do not add up."
        blocks += [about, _table(page, designs, "changes", "One change at a time", direct)]
    if indirect:
        about = "No single change of that design reaches these values, so each starts from the nearest other."
        blocks += [about, _table(page, designs, "changes-other", "Changes from another design", indirect)]
    return blocks


def _change(page: Page, before: ConfigurationRuns, after: ConfigurationRuns) -> Change:
    (factor,) = after.differences(before)
    name = summary.change(page, factor, after, before)
    inert = factor in page.results.manifest.inert_factors
    return Change(f"{name} (no effect on a virtual node)" if inert else name, before, after)


def _half_as_often(designs: Designs, reference: ConfigurationRuns) -> list[Change]:
    """Nothing if the study has measured that period, or if it cannot be composed."""
    (group,) = (group for group in designs.groups if any(item is reference for item in group))
    longer_s = 2 * designs.period_s(reference)
    if longer_s in map(designs.period_s, group) or not (slower := designs.at(group, longer_s)):
        return []
    name = f"every {amounts.period(longer_s)} in place of every {amounts.period(longer_s / 2)}"
    return [Change(name, reference, slower)]


def _from_other_designs(
    page: Page, designs: Designs, reference: ConfigurationRuns, direct: list[Change]
) -> list[Change]:
    """One for each value that no single change of the reference reaches, such as ML-KEM from TLS 1.2."""
    reached = {
        setting for item in (reference, *(c.after for c in direct)) for setting in item.relevant.items()
    }
    starts = sorted(designs.items, key=lambda item: len(item.differences(reference)))
    found = []
    for factor in page.results.varied:
        for value in (value for value in page.results.factors[factor] if (factor, value) not in reached):
            ends = [item for item in designs.items if item.relevant.get(factor) == value]
            pairs = ((start, end) for start in starts for end in ends if end.differences(start) == [factor])
            if pair := next(pairs, None):
                found.append(_change(page, *pair))
    return found


def _table(page: Page, designs: Designs, name: str, title: str, changes: list[Change]) -> Table:
    ordered = sorted(changes, key=lambda change: designs.extra_power(change.after, change.before).value)
    rows = [_row(page, designs, change) for change in ordered]
    return Table(name, title, list(rows[0]), [list(row.values()) for row in rows], cards=True)


def _row(page: Page, designs: Designs, change: Change) -> dict[str, str]:
    """Its cells, by their headings."""
    labels, before, after = page.labels, change.before, change.after
    row = {"Change": change.name}
    if before is not page.reference:
        row["Starting from"] = labels.describe(before.factors, page.results.varied)
    if gained := designs.months_gained(after, before):
        row[f"Months gained, from {page.results.source} energy"] = amounts.signed(gained)
    row[capital(labels.with_source("mean power"))] = amounts.change(designs.power_ratio(after, before))
    for metric in TRAFFIC:
        means = (
            amounts.counted(item.samples[metric].mean) for item in (before, after) if metric in item.samples
        )
        row[capital(labels.of_metric(metric).label)] = " → ".join(dict.fromkeys(means))
    row["Sleep floor"] = sleep_source(after, page.results.source)
    return row
