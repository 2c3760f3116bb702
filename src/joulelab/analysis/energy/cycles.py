"""Reads a trace of any kind, and finds its wake cycles."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from joulelab.analysis import amounts
from joulelab.analysis.energy import ppk2_file
from joulelab.analysis.energy.choices import Choices
from joulelab.analysis.energy.reader import read_samples
from joulelab.analysis.energy.recording import Recording
from joulelab.analysis.energy.window import Energy, record
from joulelab.core import wake_doubts, wakes
from joulelab.core.charge_curve import ChargeCurve
from joulelab.core.errors import LabError
from joulelab.core.formatting import count
from joulelab.core.wake_columns import CycleReading
from joulelab.core.wakes import Cycle, Rules

NOMINAL_V = 3.3
"""To find the wakes in a trace of power alone, it is taken as a current at this voltage."""
FEWEST_STEPS = 20
"""A cycle needs this many of a long trace's steps, or its sleep cannot be told from its wake."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a trace is read, and how its cycles are found."""

    choices: Choices = field(default_factory=Choices)
    rules: Rules = field(default_factory=Rules)
    start_s: float | None = None
    end_s: float | None = None
    marker_low: bool = False
    longest_gap_s: float | None = None

    def __post_init__(self) -> None:
        if self.marker_low and not self.choices.marker:
            raise LabError("--marker-low needs --marker-pin.")
        if self.choices.marker and (self.rules.threshold_a or self.rules.shortest_wake_s):
            raise LabError(
                "--marker-pin decides what a wake is, so it excludes --threshold and --shortest-wake."
            )


@dataclass(frozen=True)
class Means:
    """Of some cycles. The last three are None without a current."""

    period_s: float
    awake_s: float
    mean_power_w: float
    wake_energy_j: float
    sleep_power_w: float
    mean_current_a: float | None
    wake_charge_c: float | None
    sleep_current_a: float | None

    def in_words(self) -> str:
        if self.wake_charge_c is None or self.sleep_current_a is None or self.mean_current_a is None:
            figures = (self.wake_energy_j, "J"), (self.sleep_power_w, "W"), (self.mean_power_w, "W")
        else:
            figures = (self.wake_charge_c, "C"), (self.sleep_current_a, "A"), (self.mean_current_a, "A")
        wake, sleep, mean = (with_prefix(*figure) for figure in figures)
        period, awake = with_prefix(self.period_s, "s"), with_prefix(self.awake_s, "s")
        return f"a wake every {period}, for {awake}, with {wake} above a sleep of {sleep}; a mean of {mean}"


def with_prefix(value: float, unit: str) -> str:
    scale, prefix = amounts.prefix(value)
    return f"{amounts.number(value * scale, 4)} {prefix}{unit}"


@dataclass(frozen=True)
class Capture:
    energy: Energy
    recording: Recording
    found: wakes.Found

    def has_lost_samples(self, cycle: Cycle) -> bool:
        """A loss just outside it counts too, since that may have moved one of its ends."""
        steps = self.recording.steps(cycle.start_s, cycle.end_s)
        return bool(self.recording.lost[max(steps.start - 1, 0) : steps.stop + 1].any())

    def reading(self, cycle: Cycle) -> CycleReading:
        recording, whole = self.recording, (cycle.start_s, cycle.end_s)
        asleep_s = cycle.sleep[1] - cycle.sleep[0]
        reading = CycleReading(
            cycle=cycle,
            energy_source=self.energy.energy_source,
            energy_j=recording.between(recording.joules, *whole),
            sleep_w=recording.between(recording.joules, *cycle.sleep) / asleep_s,
        )
        if recording.coulombs is None or (charge_c := recording.between(recording.coulombs, *whole)) <= 0:
            return reading
        return replace(
            reading,
            charge_c=charge_c,
            sleep_a=recording.between(recording.coulombs, *cycle.sleep) / asleep_s,
            peak_a=recording.peak_a(*whole),
            supply_v=reading.energy_j / charge_c,
        )

    def means(self) -> Means | None:
        """Of the cycles that lost no sample. None if there is none."""
        readings = [self.reading(cycle) for cycle in self.found.cycles if not self.has_lost_samples(cycle)]
        if not readings:
            return None
        period_s = fmean(reading.cycle.duration_s for reading in readings)
        energy_j, sleep_w = fmean(r.energy_j for r in readings), fmean(r.sleep_w for r in readings)
        awake_s = fmean(reading.cycle.awake_s for reading in readings)
        of_power = period_s, awake_s, energy_j / period_s, energy_j - sleep_w * period_s, sleep_w
        if any(reading.charge_c is None for reading in readings):
            return Means(*of_power, None, None, None)
        charge_c, sleep_a = fmean(r.charge_c or 0 for r in readings), fmean(r.sleep_a or 0 for r in readings)
        return Means(*of_power, charge_c / period_s, charge_c - sleep_a * period_s, sleep_a)

    @property
    def lost_cycles(self) -> int:
        return sum(map(self.has_lost_samples, self.found.cycles))

    def in_words(self) -> str:
        if not self.found.cycles:
            return f"no whole cycle. {self.found.problem}"
        text = count(len(self.found.cycles), "whole cycle")
        if self.lost_cycles:
            text += f", of which {self.lost_cycles:,} lost samples and are left out"
        return f"{text}: {means.in_words()}" if (means := self.means()) else text


def read_capture(path: Path, settings: Settings, skip_faults: bool = False) -> Capture:
    opener = ppk2_file.Ppk2File if path.suffix.lower() == ppk2_file.SUFFIX else read_samples
    source = opener(path, settings.choices)
    energy, recording = record(source, settings.start_s, settings.end_s, settings.longest_gap_s, skip_faults)
    return Capture(energy, recording, _find(recording, settings))


def _find(recording: Recording, settings: Settings) -> wakes.Found:
    if recording.coulombs is None and settings.rules.threshold_a:
        raise LabError(
            "--threshold is a current, and this trace has none. Use --shortest-wake or --marker-pin."
        )
    coulombs = recording.joules / NOMINAL_V if recording.coulombs is None else recording.coulombs
    curve = ChargeCurve(recording.times.tolist(), coulombs.tolist())
    if settings.choices.marker:
        found = wakes.from_marks(curve, recording.marks(0 if settings.marker_low else 1), settings.rules)
    else:
        found = wakes.in_current(curve, settings.rules)
    if not found.cycles:
        return found
    more = _too_coarse(recording, found.cycles), _odd_sleep(curve, found, settings, recording)
    return replace(found, doubts=[*found.doubts, *filter(None, more)])


def _too_coarse(recording: Recording, cycles: list[Cycle]) -> str:
    step_s = (recording.times[-1] - recording.times[0]) / (len(recording.times) - 1)
    if fmean(cycle.duration_s for cycle in cycles) < FEWEST_STEPS * step_s:
        advice = "Take a part with --start and --end." if recording.samples_per_step > 1 else "Sample faster."
        return (
            f"The trace is seen in steps of {with_prefix(step_s, 's')}, too coarse for these cycles. {advice}"
        )
    steps = (recording.steps(cycle.start_s, cycle.start_s + cycle.awake_s) for cycle in cycles)
    samples = fmean(part.stop - part.start for part in steps) * recording.samples_per_step
    return wake_doubts.few_samples(samples)


def _odd_sleep(curve: ChargeCurve, found: wakes.Found, settings: Settings, recording: Recording) -> str:
    def advice(bursts: wakes.SleepBursts) -> str:
        if settings.choices.marker:
            return "the marker pin misses them"
        if recording.coulombs is None:
            return "give --marker-pin"
        return (
            f"give --threshold {1000 * bursts.usual_current_a / 2:.2g}mA "
            f"--shortest-wake {bursts.usual_length_s / 2:.2g}"
        )

    if (doubt := wake_doubts.wrong_sleep_current(curve, found.cycles)) or found.doubts:
        return doubt
    return wake_doubts.wakes_in_sleep(curve, found.cycles, settings.rules, advice)
