"""The real runner and the workload `firmware`, with a scripted device in simulated time."""

import itertools
import math
from array import array
from dataclasses import dataclass, replace

from joulelab.meter.trace import MeterError, Source, Trace
from joulelab.testing import FakeLab, SimulatedClock
from joulelab.testing.meter import AHEAD_S

STEP_S, VOLTS = 0.01, 3.3
GATEWAY_AHEAD_S = 777.0
BOOT_S = 0.1
"""The start of each wake, before the firmware can set a pin."""


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """Its wakes are numbered from 0, which is the first boot. That takes longer, and so costs more."""

    period_s: float = 10
    awake_s: float = 0.5
    first_boot_s: float = 1.5
    boots_after_s: float = 3
    """From the flashing. The window is open by then."""
    awake_a: float = 0.08
    sleep_a: float = 20e-6
    wakes: float = math.inf
    silent: tuple = ()
    """The wakes that send no report."""
    stray_s: tuple = ()
    """When other reports arrive, from the first boot."""
    reading_a: float = 0
    """More current for 0.2 s in the middle of each cycle, with no mark and no report."""
    tail_s: float = 0
    """For so long after each wake, it draws 3 mA more."""
    pin_is_inverted: bool = False

    def spans(self, since_s, until_s):
        for number in itertools.count():
            start_s = since_s + self.boots_after_s + number * self.period_s
            if start_s > until_s or number >= self.wakes:
                return
            yield number, start_s, start_s + (self.awake_s if number else self.first_boot_s)


class WakingLab(FakeLab):
    def __init__(self, folder, study, behaviours, energy_source="measured", error_bound=None):
        """`behaviours` has one for each value of the factor `firmware`."""
        folder.mkdir(exist_ok=True)
        for name in behaviours:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        (folder / "study.yml").write_text(study)
        handlers = {"firmware.watch": self._watch, "firmware.reports": self._reports}
        super().__init__(folder / "study.yml", folder, handlers, SimulatedClock(exact=True))
        self.job = replace(self.job, lab=replace(self.job.lab, energy_source=energy_source))
        self._source = Source("node", "fake", energy_source, False, 0.5, 0.0, error_bound, True, 8)
        self.behaviours, self.node = behaviours, self.nodes["node"]
        self._behaviour, self._since_s, self._watched_s = next(iter(behaviours.values())), 0.0, 0.0
        self.meter.trace, self.node.load, self.node.times = self._trace, self._load, self._lines
        self.is_unplugged = lambda: False

    def _load(self, image):
        self.node.flashed.append(image)
        self._behaviour, self._since_s = self.behaviours[image], self.clock.monotonic()

    def _spans(self, until_s):
        return list(self._behaviour.spans(self._since_s, until_s))

    def _watch(self):
        self._watched_s = self.clock.monotonic()

    def _reports(self):
        now, chosen = self.clock.monotonic(), self._behaviour
        times = [end - 0.1 for number, _, end in self._spans(now) if number not in chosen.silent]
        times += [self._since_s + chosen.boots_after_s + after_s for after_s in chosen.stray_s]
        reports = [
            {"time_s": time + GATEWAY_AHEAD_S, "listener": "mqtts"}
            for time in sorted(times)
            if self._watched_s <= time <= now
        ]
        return {"now_s": now + GATEWAY_AHEAD_S, "reports": reports}

    def _lines(self):
        """Each wake prints its line in its middle."""
        now = self.clock.monotonic()
        return [time for _, start, end in self._spans(now) if (time := (start + end) / 2) <= now]

    def _trace(self, channel, start, end):
        if self.is_unplugged():
            raise MeterError("The instrument is gone.")
        times = [step * STEP_S for step in range(math.floor(start / STEP_S) - 1, math.ceil(end / STEP_S) + 2)]
        spans = [(began + AHEAD_S, ended + AHEAD_S) for _, began, ended in self._spans(end - AHEAD_S + 1)]
        spans = [span for span in spans if span[1] + self._behaviour.tail_s > start - 1]
        chosen = self._behaviour
        sleep_a, awake_a = chosen.sleep_a, chosen.awake_a
        middle_s = AHEAD_S + self._since_s + chosen.boots_after_s + chosen.period_s / 2
        amps, pins = array("f"), array("B")
        for time in times:
            awake_s = sum(max(0, min(b, time + STEP_S / 2) - max(a, time - STEP_S / 2)) for a, b in spans)
            reads = 0 <= (time - middle_s) % chosen.period_s < 0.2
            more_a = chosen.reading_a * reads + 0.003 * any(b <= time < b + chosen.tail_s for _, b in spans)
            amps.append(sleep_a + (awake_a - sleep_a) * awake_s / STEP_S + more_a)
            pins.append(4 * (any(a + BOOT_S <= time < b for a, b in spans) != chosen.pin_is_inverted))
        volts, watts = array("f", [VOLTS]) * len(times), array("f", (VOLTS * value for value in amps))
        flags = array("B", bytes(len(times)))
        return Trace(self._source, array("d", times), volts, amps, flags, watts, amps[:], volts[:], pins)
