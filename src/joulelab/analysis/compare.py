"""Compare two results folders, configuration by configuration."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from joulelab.analysis import words
from joulelab.analysis.caveats import caveats
from joulelab.analysis.configurations import BASES, RATE, Configuration, all_sides, configurations
from joulelab.analysis.results import Key, Results
from joulelab.analysis.stats import ALPHA, Estimate, Sample, ratio
from joulelab.errors import LabError, suggest
from joulelab.study.findings import Value
from joulelab.workloads.https import design as https

Pair = tuple[Configuration, Configuration]

_PROGRESS = ("state", "reason", "started_utc", "configurations", "planned_runs")


@dataclass(frozen=True)
class Change:
    factors: dict[str, Value] | None
    """None for all matched configurations together."""
    metric: str
    before: float | None
    after: float | None
    ratio: Estimate

    def worse_than(self, threshold: float) -> bool:
        """Whether the whole interval is worse by more than this fraction."""
        return self.ratio.high < 1 - threshold if self.metric == RATE else self.ratio.low > 1 + threshold

    @property
    def margin(self) -> float:
        """How much worse, as a fraction, the estimate must be for its whole interval to be worse."""
        if self.metric == RATE:
            return 1 - self.ratio.value / self.ratio.high
        return self.ratio.value / self.ratio.low - 1 if self.ratio.low > 0 else math.inf

    @property
    def better(self) -> bool:
        return self.ratio.low > 1 if self.metric == RATE else self.ratio.high < 1


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    matched: int
    broken: list[dict[str, Value]]
    """Configurations that are ok in A, and in B only ever failed."""
    differences: dict[str, tuple[str, str]]
    notes: list[str]
    absent_runs: int
    """Planned for B, and not in its runs.csv."""

    def regressions(self, threshold: float) -> list[Change]:
        """Refuses to find none where it could not have found one."""
        found = [change for change in self.changes if change.worse_than(threshold)]
        if found or self.broken:
            return found
        if blind := sum(
            not change.ratio.has_interval for change in self.changes if change.factors is not None
        ):
            raise LabError(
                f"A threshold needs intervals, and {words.count(blind, 'comparison')} cannot have one. Each "
                "needs two ok repetitions in both studies, and a figure above zero in A."
            )
        if self.absent_runs:
            raise LabError(
                f"B lacks {words.count(self.absent_runs, 'planned run')}, so it cannot pass a threshold."
            )
        return []


def compare(a: Results, b: Results, metrics: Sequence[str] = (), ignore: Sequence[str] = ()) -> Comparison:
    """B against A. The intervals hold all together with 95 % confidence."""
    if {a.source, b.source} == {"measured", "modelled"}:
        raise LabError(
            f"The energy in {a.folder} is {a.source}, and in {b.folder} it is {b.source}. "
            "Modelled energy is CPU time in other units, so the two cannot be compared."
        )
    if (first := a.manifest.study.workload) != (second := b.manifest.study.workload):
        raise LabError(f"The workloads differ: {first} and {second}.")
    names = _matched_factors(a, b, ignore)
    items = configurations(a), configurations(b)
    before, after = ({_key(item, names): item for item in each} for each in items)
    shared = [(old, after[key]) for key, old in before.items() if key in after and old.runs]
    found = [(old, new) for old, new in shared if new.runs]
    if not shared:
        raise LabError(_no_match(a, b, names))

    chosen = _metrics(a, b, metrics)
    each = [(m, old, new) for old, new in found for m in chosen if m in old.samples and m in new.samples]
    together = {m: both for m in chosen if (both := _together(found, m))}
    # Bonferroni's correction, which holds however the metrics are correlated. The few overall
    # changes get half of the risk to themselves, so that a large matrix does not blunt them.
    alpha = ALPHA / 2 if together else ALPHA
    changes = [
        Change(None, metric, None, None, ratio(new, old, alpha / len(together)))
        for metric, (old, new) in together.items()
    ]
    for metric, old_item, new_item in each:
        old, new = old_item.samples[metric], new_item.samples[metric]
        factors = {name: old_item.factors[name] for name in names}
        changes.append(Change(factors, metric, old.mean, new.mean, ratio(new, old, alpha / len(each))))

    notes = [f"A: {note}" for note in caveats(a, items[0])] + [f"B: {note}" for note in caveats(b, items[1])]
    for label, own, other in (("A", before, after), ("B", after, before)):
        if alone := len(own.keys() - other.keys()):
            notes.append(f"Not compared: {words.count(alone, 'configuration')} that only {label} has.")
    broken = [old.factors for old, new in shared if not new.runs]
    return Comparison(
        changes,
        len(found),
        broken,
        _differences(a, b),
        notes,
        max(0, (b.manifest.planned_runs or 0) - len(b.runs)),
    )


def _key(item: Configuration, names: list[str]) -> Key:
    return tuple(item.factors[name] for name in names)


def _matched_factors(a: Results, b: Results, ignore: Sequence[str]) -> list[str]:
    known = a.factors | b.factors
    for name in ignore:
        if name not in known:
            raise LabError(f"There is no factor '{name}' to ignore. {suggest(name, known)}")
    names = [name for name in a.factors if name in b.factors and name not in ignore]
    if a.manifest.study.workload == "https":
        # Results from before a factor was added ran with its default.
        for name in sorted((a.factors.keys() ^ b.factors.keys()) & https.DEFAULTS.keys() - {*ignore}):
            if known[name] != [https.DEFAULTS[name]]:
                raise LabError(
                    f"One study sets {name}, and the other is from before that factor, so it had "
                    f"{words.level(name, https.DEFAULTS[name])}. To compare across it, add --ignore {name}."
                )
    for results in (a, b):
        if loose := [name for name in results.varied if name not in names]:
            raise LabError(
                f"{results.folder} has several values of {loose[0]}, so its configurations "
                "cannot be matched without that factor."
            )
    return names


def _no_match(a: Results, b: Results, names: list[str]) -> str:
    for name in names:
        if not set(a.factors[name]) & set(b.factors[name]):
            ours, theirs = (", ".join(words.level(name, v) for v in r.factors[name]) for r in (a, b))
            single = len(a.factors[name]) == len(b.factors[name]) == 1
            hint = f" To compare across it, add --ignore {name}." if single else ""
            return f"No configuration is in both: {name} is {ours} in A, and {theirs} in B.{hint}"
    return "No configuration has an ok run in A and any run in B."


def _metrics(a: Results, b: Results, asked: Sequence[str]) -> list[str]:
    sides = [side for side in all_sides(a) if side in all_sides(b)]
    if not asked:
        if not sides and (a.sides or b.sides):
            raise LabError(f"The labs meter no side in common. To compare time alone, add --metric {RATE}.")
        own = [side for side in sides if side in a.sides or side in b.sides]
        return [*(f"{side}_{basis}" for side in own for basis in BASES), RATE]
    valid = [f"{side}_{name}" for side in sides for name in (*BASES, "power")]
    valid += [*(f"{board}_cpu" for board in a.boards if board in b.boards), RATE]
    for metric in asked:
        if metric not in valid:
            raise LabError(f"There is no metric '{metric}' in both folders. {suggest(metric, valid)}")
    return list(dict.fromkeys(asked))


def _together(found: list[Pair], metric: str) -> tuple[Sample, Sample] | None:
    """For A and B, one figure a repetition: the mean over configurations, each scaled to its own size.

    Runs of one repetition share their drift and idle readings, so it is repetitions that are the samples.
    """
    values = [
        (a.values[metric], b.values[metric]) for a, b in found if metric in a.values and metric in b.values
    ]
    seen = [Counter(repetition for pair in values for repetition in pair[i]) for i in (0, 1)]
    first, second = ({r for r, n in counter.items() if 2 * n > len(values)} for counter in seen)
    if not (first and second):
        return None
    scaled = [
        (old, new, scale)
        for old, new in values
        if first <= old.keys() and second <= new.keys()
        if (scale := fmean([*(old[r] for r in first), *(new[r] for r in second)])) > 0
    ]
    if len(scaled) < 2:
        return None
    return (
        Sample.of([fmean(old[r] / scale for old, _, scale in scaled) for r in first]),
        Sample.of([fmean(new[r] / scale for _, new, scale in scaled) for r in second]),
    )


def _differences(a: Results, b: Results) -> dict[str, tuple[str, str]]:
    ours, theirs = a.manifest.flat(), b.manifest.flat()
    both = {key: (ours.get(key, "absent"), theirs.get(key, "absent")) for key in ours | theirs}
    return {key: pair for key, pair in both.items() if pair[0] != pair[1] and key not in _PROGRESS}
