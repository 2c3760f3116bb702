"""Follows a window's samples as they come, and finds the wake cycles in them."""

import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from joulelab.core import wake_doubts, wakes
from joulelab.core.charge_curve import ChargeCurve, Span
from joulelab.core.composition import Supply
from joulelab.core.observing import SerialLines
from joulelab.core.study import Configuration
from joulelab.workloads.device.energy import RAIL_V
from joulelab.workloads.firmware.factors import AUTO, NONE

MOST_POINTS = 300_000
"""A longer window is searched at every few samples. Its charge stays exact, and its edges are less sharp."""


def _given(configuration: Configuration, name: str, scale: float = 1) -> float | None:
    return None if configuration[name] == AUTO else scale * float(configuration[name])


class CycleFinder:
    def __init__(self, configuration: Configuration, began_s: float, lines: SerialLines | None) -> None:
        self._pin = None if configuration["wake_pin"] == NONE else int(configuration["wake_pin"])
        self._began_s = self._until_s = began_s
        self._lines = lines
        self._rules = wakes.Rules(
            threshold_a=_given(configuration, "wake_above_ma", 1e-3),
            shortest_sleep_s=_given(configuration, "shortest_sleep_s"),
            shortest_wake_s=_given(configuration, "shortest_wake_s"),
        )
        self._names = wakes.OptionNames(
            threshold="wake_above_ma",
            shortest_sleep="shortest_sleep_s",
            shortest_wake="shortest_wake_s",
            marker="wake_line and serial_baud" if lines else "wake_pin",
        )
        self._times, self._coulombs = array("d"), array("d")
        self.is_marked = bool(lines) or self._pin is not None

    def find(self, supply: Supply, until_s: float) -> wakes.Found:
        """The cycles from the window's start until this time."""
        self._extend(supply, until_s)
        curve = self._curve()
        if self._lines:
            marks = [(time, time) for time in self._lines.times()]
        elif self._pin is not None:
            marks = list(self._high_spans(supply, self._pin, (curve.times[0], until_s)))
        else:
            return wakes.in_current(curve, self._rules, self._names)
        return wakes.from_marks(curve, marks, self._rules, self._names)

    def doubts(self, cycles: Sequence[wakes.Cycle], sample_period_s: float) -> list[str]:
        """Why the figures of these cycles may be wrong, even if a server has proven each wake."""
        curve, advice = self._curve(), "the sleep current is too high, and a wake's charge leaves them out"
        found = (
            wake_doubts.few_samples(fmean(cycle.awake_s for cycle in cycles) / sample_period_s),
            wake_doubts.wrong_sleep_current(curve, cycles)
            or wake_doubts.wakes_in_sleep(curve, cycles, self._rules, lambda bursts: advice),
        )
        return list(filter(None, found))

    def _curve(self) -> ChargeCurve:
        step = math.ceil(len(self._times) / MOST_POINTS)
        return ChargeCurve(self._times[::step], self._coulombs[::step])

    def _extend(self, supply: Supply, until_s: float) -> None:
        times, amps = supply.samples(self._until_s, until_s)
        scale = 1 if supply.mean_v(self._until_s, until_s) is not None else 1 / RAIL_V
        if not self._times:
            self._times.append(times[0])
            self._coulombs.append(0.0)
        for (start, first), (end, second) in pairwise(zip(times, amps, strict=True)):
            if end > self._times[-1]:
                self._times.append(end)
                self._coulombs.append(self._coulombs[-1] + scale * (end - start) * (first + second) / 2)
        self._until_s = until_s

    def _high_spans(self, supply: Supply, pin: int, whole: Span) -> Iterator[Span]:
        rose_s = whole[0] if supply.pin_level(pin, self._began_s) else None
        for time, rose in supply.pin_edges(pin, self._began_s, whole[1]):
            if not rose and rose_s is not None:
                yield rose_s, time
            rose_s = time if rose else None
        if rose_s is not None:
            yield rose_s, whole[1]
