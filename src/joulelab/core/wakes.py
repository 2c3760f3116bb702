"""Finds the whole wake cycles of a device, in its current or from marks. docs/captures.md has the rules.

A cycle lasts from the start of one wake to the start of the next, so all charge between the first wake and
the last belongs to one cycle. What lies before and after is left out. core/wake_columns.py has the columns
of a run that is one cycle.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import median

from joulelab.core.charge_curve import ChargeCurve, Span

SMALLEST_WAKE_C = 1e-6
"""A burst with less charge is never taken for a wake. It is 1 mA for 1 ms: too little to send a packet."""
NOISE_WIDTHS = 7
"""How many standard deviations of its noise the threshold is above the sleep current, at least."""
ACTIVE_SHARE = 0.05
"""The threshold is also at least this share of the way from the sleep current to that of the bursts."""
CLEAR_STEP = 3
"""Sorted sizes, or sorted gaps, are of two kinds if one is this many times the one before it."""
PULSE_SHARE, SURE_PULSE_SHARE = 1 / 8, 1 / 20
"""A burst below the first share of the largest is a pulse if a clear step parts them, and else the second."""
UNEVEN_PERIODS, UNEVEN_CHARGES = 2.2, 4
"""There is a doubt if the largest is this many times the smallest. One skipped wake raises none."""
NEGLIGIBLE_SHARE = 0.001
"""A tail with less than this share of a cycle's charge does not count as time awake."""
PROBES, GOLDEN_RATIO = 4000, (1 + math.sqrt(5)) / 2
"""The floor comes from this many moments. Steps of this ratio never keep time with a regular pulse."""
PULSE_PERIOD_S = 0.9
"""WiFi beacons, advertising and a regulator's refresh are usually more frequent than this."""
SLEEPS_SEARCHED, HIDDEN_SHARE = 12, 0.1
"""So many sleeps are searched for rare bursts, which are named if they draw this share of the charge."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What the user has decided. Whatever is None is worked out from the current."""

    threshold_a: float | None = None
    """The device is active above this current."""
    shortest_sleep_s: float | None = None
    """Bursts or marks with a shorter gap between them are one wake."""
    shortest_wake_s: float | None = None
    """A shorter burst is part of the sleep, and a longer one is a wake however little charge it has."""


@dataclass(frozen=True, kw_only=True)
class OptionNames:
    """What the caller's user types to set each rule, for messages."""

    threshold: str = "--threshold"
    shortest_sleep: str = "--shortest-sleep"
    shortest_wake: str = "--shortest-wake"
    marker: str = "--marker-pin"


@dataclass(frozen=True)
class Cycle:
    start_s: float
    end_s: float
    """The start of the next wake."""
    awake_s: float
    """All the time in which it drew more than asleep, including a tail, and a boot before the next mark."""
    sleep: Span
    """A span whose mean current is the sleep current."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True, kw_only=True)
class Found:
    cycles: list[Cycle] = field(default_factory=list)
    wakes: int = 0
    """Including any that the start or the end of the samples cuts."""
    problem: str = ""
    """Why there is no whole cycle, and what would help. Empty if there is one."""
    doubts: list[str] = field(default_factory=list)
    """Why the cycles may not be those that the user means, each with the option that decides."""
    threshold_a: float | None = None
    """The one that was used. None for marks."""


@dataclass(frozen=True)
class SleepBursts:
    share: float
    """Of the sleep's charge."""
    usual_length_s: float
    usual_current_a: float


@dataclass(frozen=True, slots=True)
class _Burst:
    start_s: float
    end_s: float
    coulombs: float
    """Above the sleep current."""


def in_current(curve: ChargeCurve, rules: Rules = Rules(), names: OptionNames = OptionNames()) -> Found:
    """The cycles that the current itself shows."""
    whole = curve.times[0], curve.times[-1]
    amps = _currents(curve)
    floor_a, threshold_a = _levels(curve.times, amps)
    if rules.threshold_a is not None:
        threshold_a = rules.threshold_a
    bursts = _bursts(curve, amps, floor_a, threshold_a)
    if rules.shortest_wake_s is None:
        bursts = [burst for burst in bursts if burst.coulombs >= SMALLEST_WAKE_C]
    wakes, join_s = _wakes(bursts, whole, rules)
    cycles = _cycles(curve, wakes, join_s)
    pulses = _pulses_hint(bursts, wakes, cycles, names) if rules.shortest_wake_s is None else ""
    if cycles:
        doubts = _doubts(curve, cycles, rules, names) + ([pulses] if pulses else [])
        return Found(cycles=cycles, wakes=len(wakes), doubts=doubts, threshold_a=threshold_a)
    if not wakes:
        problem = (
            f"No wake was found: nothing that could be one rises above {1000 * threshold_a:.3g} mA. If the "
            f"device did wake, give {names.threshold} or {names.marker}."
        )
    else:
        problem = f"{_too_few(len(wakes))} {pulses}".strip()
        if join_s and rules.shortest_sleep_s is None:
            problem += (
                f" Bursts less than {join_s:.3g} s apart were taken as one wake. If each is a wake, give a "
                f"lower {names.shortest_sleep}."
            )
    return Found(wakes=len(wakes), problem=problem, threshold_a=threshold_a)


def from_marks(
    curve: ChargeCurve,
    marks: Iterable[Span],
    rules: Rules = Rules(),
    names: OptionNames = OptionNames(),
) -> Found:
    """The cycles between marks, which are in the order of time.

    A mark is the span for which a pin was active. For a serial line, its start and its end are the same.
    A mark that was already active at the curve's first time starts at that time. The current tells where
    the sleep is, so a mark may come late in its wake.
    """
    first_s, last_s = curve.times[0], curve.times[-1]
    inside = [_Burst(start, end, 0.0) for start, end in marks if end >= first_s and start <= last_s]
    wakes = _joined(inside, rules.shortest_sleep_s or 0.0)
    if not (cycles := _cycles(curve, wakes, rules.shortest_sleep_s or 0.0)):
        problem = _too_few(len(wakes)) if wakes else f"No wake was marked. Check {names.marker}."
        return Found(wakes=len(wakes), problem=problem)
    doubts = _uneven_periods(cycles, names.shortest_sleep) if rules.shortest_sleep_s is None else []
    if unclear := sum(wake_charge(curve, cycle) <= 0 for cycle in cycles):
        doubts.append(
            f"In {unclear} of {len(cycles)} cycles the device draws no more while it is marked as awake than "
            f"otherwise. Check {names.marker}."
        )
    return Found(cycles=cycles, wakes=len(wakes), doubts=doubts)


def wake_charge(curve: ChargeCurve, cycle: Cycle) -> float:
    """What the cycle draws beyond sleeping for all of its time."""
    return curve.charge(cycle.start_s, cycle.end_s) - curve.mean(*cycle.sleep) * cycle.duration_s


def to_search(cycles: Sequence[Cycle]) -> Sequence[Cycle]:
    """The cycles whose sleeps are looked at closely. They are evenly spread."""
    return cycles[:: len(cycles) // SLEEPS_SEARCHED + 1]


def hidden_in_sleep(curve: ChargeCurve, cycles: Sequence[Cycle]) -> SleepBursts | None:
    """Rare bursts in the sleep, which no pin marks or which are below the threshold. They may be wakes."""
    sleeps = [cycle.sleep for cycle in to_search(cycles)]
    bursts: list[_Burst] = []
    for start_s, end_s in sleeps:
        part = slice(bisect_left(curve.times, start_s), bisect_right(curve.times, end_s))
        if len((asleep := ChargeCurve(curve.times[part], curve.coulombs[part])).times) > 1:
            amps = _currents(asleep)
            bursts += _bursts(asleep, amps, *_levels(asleep.times, amps))
    bursts = [burst for burst in bursts if burst.coulombs >= SMALLEST_WAKE_C]
    total_c, drawn_c = sum(curve.charge(*sleep) for sleep in sleeps), sum(burst.coulombs for burst in bursts)
    are_rare = len(bursts) * PULSE_PERIOD_S <= sum(end_s - start_s for start_s, end_s in sleeps)
    if not are_rare or not 0 < HIDDEN_SHARE * total_c < drawn_c:
        return None
    length_s = median(burst.end_s - burst.start_s for burst in bursts)
    return SleepBursts(drawn_c / total_c, length_s, median(curve.mean(b.start_s, b.end_s) for b in bursts))


def _currents(curve: ChargeCurve) -> list[float]:
    points = zip(curve.times, curve.coulombs, strict=True)
    return [(b - a) / (end - start) for (start, a), (end, b) in pairwise(points)]


def _too_few(wakes: int) -> str:
    seen = "Only one wake was found" if wakes == 1 else "Two wakes were found, but the first may be cut"
    return f"{seen}. A whole cycle lasts from the start of one wake to the start of the next: record longer."


def _levels(times: Sequence[float], amps: Sequence[float]) -> tuple[float, float]:
    """The sleep current between any pulses, and a threshold above it."""
    moments = (times[0] + (times[-1] - times[0]) * (number * GOLDEN_RATIO % 1) for number in range(PROBES))
    probed = sorted(amps[bisect_right(times, moment, hi=len(amps)) - 1] for moment in moments)
    # A quarter of the time is below the floor, so it is found even in a device that is mostly awake.
    # In normal noise, these two quantiles are one standard deviation apart.
    low_a, floor_a = probed[PROBES // 20], probed[PROBES // 4]
    threshold_a = floor_a + max(NOISE_WIDTHS * (floor_a - low_a), abs(floor_a) / 2)
    active = sorted(
        (level, (level - floor_a) * (times[index + 1] - times[index]))
        for index, level in enumerate(amps)
        if level > threshold_a
    )
    if active:
        # The current of the bursts is that below which half of their charge flows.
        charges = list(accumulate(charge for _, charge in active))
        active_a = active[bisect_left(charges, charges[-1] / 2)][0]
        threshold_a = max(threshold_a, floor_a + ACTIVE_SHARE * (active_a - floor_a))
    return floor_a, threshold_a


def _bursts(curve: ChargeCurve, amps: Sequence[float], floor_a: float, threshold_a: float) -> list[_Burst]:
    bursts, first = [], None
    for index, level in enumerate((*amps, -math.inf)):
        if level > threshold_a:
            first = index if first is None else first
        elif first is not None:
            start_s, end_s = curve.times[first], curve.times[index]
            drawn = curve.coulombs[index] - curve.coulombs[first]
            bursts.append(_Burst(start_s, end_s, drawn - floor_a * (end_s - start_s)))
            first = None
    return bursts


def _wakes(bursts: list[_Burst], whole: Span, rules: Rules) -> tuple[list[_Burst], float]:
    """The wakes, and the gap below which two bursts were taken as one wake."""
    if rules.shortest_wake_s is not None:
        bursts = [burst for burst in bursts if burst.end_s - burst.start_s >= rules.shortest_wake_s]
    join_s = 0.0
    # Once its bursts are joined, a wake may stand out from pulses that are as large as each of them.
    while True:
        before = len(bursts)
        if rules.shortest_wake_s is None:
            bursts = _without_pulses(bursts, whole)
        gap_s = _gap_within_wakes(bursts, whole) if rules.shortest_sleep_s is None else rules.shortest_sleep_s
        join_s = max(join_s, gap_s)
        bursts = _joined(bursts, join_s)
        if len(bursts) == before:
            return bursts, join_s


def _without_pulses(bursts: list[_Burst], whole: Span) -> list[_Burst]:
    # A burst that the samples cut may have any size, so it says nothing about the sizes of the others.
    sizes = sorted((b.coulombs for b in bursts if whole[0] < b.start_s and b.end_s < whole[1]), reverse=True)
    if not sizes:
        return bursts
    steps = (
        math.sqrt(larger * smaller)
        for larger, smaller in pairwise(sizes)
        if larger >= CLEAR_STEP * smaller and smaller <= PULSE_SHARE * sizes[0]
    )
    limit = max(next(steps, 0.0), SURE_PULSE_SHARE * sizes[0])
    return [burst for burst in bursts if burst.coulombs >= limit]


def _gap_within_wakes(bursts: list[_Burst], whole: Span) -> float:
    """A gap that is longer than those within a wake and shorter than a sleep. 0 if all gaps are alike."""
    if len(bursts) < 2:
        return 0.0
    gaps = sorted((later.start_s - earlier.end_s for earlier, later in pairwise(bursts)), reverse=True)
    # The samples may hold a single wake. The only sleep is then before it or after it.
    if (outer_s := max(bursts[0].start_s - whole[0], whole[1] - bursts[-1].end_s)) >= CLEAR_STEP * gaps[0]:
        gaps.insert(0, outer_s)
    for sleeps, (longer, shorter) in enumerate(pairwise(gaps), 1):
        if longer >= CLEAR_STEP * shorter:
            gap_s = shorter * math.sqrt(CLEAR_STEP)
            awake_s = median(wake.end_s - wake.start_s for wake in _joined(bursts, gap_s))
            # A pause in a long row of regular wakes is no sleep between two very long wakes.
            if longer >= (awake_s if sleeps <= 2 else awake_s / 4):
                return gap_s
    return 0.0


def _joined(bursts: Iterable[_Burst], gap_s: float) -> list[_Burst]:
    wakes: list[_Burst] = []
    for burst in bursts:
        if wakes and ((apart_s := burst.start_s - wakes[-1].end_s) < gap_s or apart_s <= 0):
            wakes[-1] = _Burst(wakes[-1].start_s, burst.end_s, wakes[-1].coulombs + burst.coulombs)
        else:
            wakes.append(burst)
    return wakes


def _cycles(curve: ChargeCurve, wakes: list[_Burst], join_s: float) -> list[Cycle]:
    # A wake that is this near the first sample may have begun before it.
    begun = [wake for wake in wakes if wake.start_s - curve.times[0] > join_s]
    cycles = []
    for wake, following in pairwise(begun):
        start_s, end_s = wake.start_s, following.start_s
        negligible = NEGLIGIBLE_SHARE * abs(curve.charge(start_s, end_s))
        asleep = curve.sleep_within((wake.end_s, end_s), negligible, least_share=0.1)
        # What is negligible beside a wake may still be more than all the charge of the sleep.
        settled = curve.sleep_within(asleep, NEGLIGIBLE_SHARE * abs(curve.charge(*asleep)), least_share=0.5)
        awake_s = end_s - start_s - (asleep[1] - asleep[0])
        cycles.append(Cycle(start_s, end_s, awake_s, curve.whole_pulses(settled)))
    return cycles


def _pulses_hint(bursts: list[_Burst], wakes: list[_Burst], cycles: list[Cycle], names: OptionNames) -> str:
    """Says so if bursts that were counted as sleep are long or rare enough to be wakes themselves."""
    if not wakes:
        return ""
    sleeps = [cycle.sleep for cycle in cycles] or [
        (-math.inf, wakes[0].start_s),
        (wakes[-1].end_s, math.inf),
    ]
    pulses, index = [], 0
    for burst in bursts:
        while index < len(sleeps) - 1 and burst.start_s >= sleeps[index][1]:
            index += 1
        if sleeps[index][0] <= burst.start_s < sleeps[index][1]:
            pulses.append(burst)
    if len(pulses) < 2:
        return ""
    apart_s = median(later.start_s - earlier.start_s for earlier, later in pairwise(pulses))
    if cycles and apart_s < PULSE_PERIOD_S:
        return ""
    length_s = median(pulse.end_s - pulse.start_s for pulse in pulses)
    return (
        f"{len(pulses):,} much smaller bursts, about {apart_s:.3g} s apart, were counted as sleep. "
        f"If they are wakes, give {names.shortest_wake} {length_s / 2:.2g}."
    )


def _uneven_periods(cycles: list[Cycle], options: str) -> list[str]:
    lengths = [cycle.duration_s for cycle in cycles]
    if max(lengths) <= UNEVEN_PERIODS * min(lengths):
        return []
    return [
        f"The cycles last from {min(lengths):.3g} s to {max(lengths):.3g} s. If the device wakes at a steady "
        f"pace, some wakes were split or missed: give {options}."
    ]


def _doubts(curve: ChargeCurve, cycles: list[Cycle], rules: Rules, names: OptionNames) -> list[str]:
    doubts = _uneven_periods(cycles, f"{names.shortest_sleep}, {names.threshold} or {names.marker}")
    charges = [wake_charge(curve, cycle) for cycle in cycles]
    if rules.shortest_wake_s is None and max(charges) > UNEVEN_CHARGES * min(charges):
        doubts.append(
            f"The wakes draw from {1000 * min(charges):.3g} mC to {1000 * max(charges):.3g} mC. If the small "
            f"ones are no wakes, give {names.shortest_wake}, {names.threshold} or {names.marker}."
        )
    longest_s = max(cycle.duration_s for cycle in cycles)
    if rules == Rules() and longest_s < PULSE_PERIOD_S:
        doubts.append(
            f"The wakes are at most {longest_s:.3g} s apart. If they are only pulses of a sleeping radio "
            f"or of a regulator, no real wake was found: record longer, or give {names.marker}."
        )
    outside_s = max(cycles[0].start_s - curve.times[0], curve.times[-1] - cycles[-1].end_s)
    if outside_s > UNEVEN_PERIODS * longest_s:
        doubts.append(
            f"No wake was found in {outside_s:.3g} s at one end of the samples, and that time is in no "
            f"cycle. If it is the device's real sleep, record longer, or give {names.shortest_sleep}."
        )
    return doubts
