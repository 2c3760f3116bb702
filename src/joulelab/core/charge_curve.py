"""The charge that a device has drawn up to each moment, and the search for its sleep between two wakes."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

Span = tuple[float, float]
"""A start and an end, in seconds."""

POINTS = 48
"""A long stretch is searched at about this many points, and then more closely around the best of them."""
MOST_CUTS = 8
CLEARLY = 2
"""What is cut from a sleep must exceed what chance gives by this many of the pulses that remain."""
NOISE_WIDTHS = 5
"""It must also exceed this many standard deviations of the noise. The search picks the deepest dip of all."""
NOISE_PROBES, NOISE_STEPS = 150, 4
"""The noise is found at so many places, from the means of two neighbouring rows of so many steps."""
LOWER_THIRD = 0.43
"""In normal noise, a third of all values are within this many standard deviations of the mean."""


@dataclass(frozen=True)
class ChargeCurve:
    """Between two of its points the current is taken as steady. So it stays exact however few they are."""

    times: Sequence[float]
    """Seconds. They rise strictly."""
    coulombs: Sequence[float]
    """The charge drawn up to each time."""

    @classmethod
    def of_samples(cls, times: Sequence[float], amps: Sequence[float]) -> "ChargeCurve":
        """Straight lines join the samples, as in every trace of the lab. They need not be evenly spaced."""
        steps = (
            (end - start) * (first + second) / 2
            for (start, first), (end, second) in pairwise(zip(times, amps, strict=True))
        )
        return cls(times, list(accumulate(steps, initial=0.0)))

    def at(self, time: float) -> float:
        after = min(max(bisect_right(self.times, time), 1), len(self.times) - 1)
        start, end = self.times[after - 1], self.times[after]
        before = self.coulombs[after - 1]
        return before + (self.coulombs[after] - before) * (time - start) / (end - start)

    def charge(self, start: float, end: float) -> float:
        return self.at(end) - self.at(start)

    def mean(self, start: float, end: float) -> float:
        return self.charge(start, end) / (end - start)

    def sleep_within(self, quiet: Span, negligible: float, least_share: float) -> Span:
        """The part of a stretch between two wakes in which the device draws its usual sleep current.

        A modem's tail after a wake, and a boot before the next, draw more and are cut off. Pulses that go on
        through the whole stretch, such as those for WiFi beacons, are part of the sleep. So is any charge up
        to `negligible`. The sleep is at least `least_share` of the stretch, since noise has short dips.
        """
        sleep = piece = quiet
        turns, unevenness = self._turns(piece)
        for _ in range(MOST_CUTS):
            if unevenness <= negligible:
                break
            mean = self.mean(*piece)
            parts = pairwise(sorted({*piece, *turns}))
            if not (lower := [part for part in parts if self.mean(*part) < mean]):
                break
            piece = max(lower, key=lambda part: part[1] - part[0])
            if piece[1] - piece[0] < least_share * (quiet[1] - quiet[0]):
                break
            turns, unevenness = self._turns(piece)
            extra = self.charge(*sleep) - self.mean(*piece) * (sleep[1] - sleep[0])
            # A short piece may hold one pulse too few, and its mean then says less about the whole.
            by_chance = unevenness * (CLEARLY + (sleep[1] - sleep[0]) / (piece[1] - piece[0]))
            if (
                extra > max(by_chance, negligible)
                and extra > NOISE_WIDTHS * self._extra_by_noise(piece, sleep)
                and self._is_only_rest(piece, sleep, extra)
            ):
                sleep = piece
        return sleep

    def whole_pulses(self, sleep: Span) -> Span:
        """From the end of an early pulse to the end of a late one, if the sleep has regular pulses.

        A sleep that begins after one pulse and ends before another has too few for its length. Its first
        and its last fifth are left out too, since the pulses may hide a weak tail there.
        """
        start, end = sleep
        outer, inner = 0.2 * (end - start), 0.45 * (end - start)
        (early, _), early_pulse = self._turns((start + outer, start + inner))
        (late, _), late_pulse = self._turns((end - inner, end - outer))
        has_pulses = min(early_pulse, late_pulse) > self._turns((start + outer, end - outer))[1] / 3
        return (early, late) if has_pulses else sleep

    def _turns(self, span: Span) -> tuple[Span, float]:
        """When the charge is furthest above and below that of a steady current, and the charge between."""
        first, last = bisect_right(self.times, span[0]), bisect_left(self.times, span[1]) - 1
        if first > last:
            return span, 0.0
        base, mean = self.at(span[0]), self.mean(*span)

        def ahead(index: int) -> float:
            return self.coulombs[index] - base - mean * (self.times[index] - span[0])

        high, low = _best(ahead, first, last), _best(lambda index: -ahead(index), first, last)
        turns = (
            self.times[high] if ahead(high) > 0 else span[0],
            self.times[low] if ahead(low) < 0 else span[1],
        )
        return turns, max(ahead(high), 0) - min(ahead(low), 0)

    def _extra_by_noise(self, piece: Span, whole: Span) -> float:
        """The standard deviation of what the whole draws beyond the piece's mean, if both hold only noise."""
        times, coulombs, found = self.times, self.coulombs, []
        places = range(bisect_left(times, piece[0]), bisect_right(times, piece[1]) - 2 * NOISE_STEPS)
        for first in places[:: len(places) // NOISE_PROBES + 1]:
            middle, last = first + NOISE_STEPS, first + 2 * NOISE_STEPS
            early_s, late_s = times[middle] - times[first], times[last] - times[middle]
            early_c, late_c = coulombs[middle] - coulombs[first], coulombs[last] - coulombs[middle]
            found.append(abs(early_c / early_s - late_c / late_s) / math.sqrt(1 / early_s + 1 / late_s))
        if not found:
            return 0.0
        # Pulses are no noise, and they change only the larger differences.
        density = sorted(found)[len(found) // 3] / LOWER_THIRD
        piece_s, whole_s = piece[1] - piece[0], whole[1] - whole[0]
        return density * whole_s * math.sqrt(max(1 / piece_s - 1 / whole_s, 0))

    def _is_only_rest(self, piece: Span, whole: Span, extra: float) -> bool:
        """False if the whole has another pause half as long: the piece then only lies between two pulses."""
        length, mean = (piece[1] - piece[0]) / 2, self.mean(*piece)
        usual_extra = extra * length / (whole[1] - whole[0])
        for start, end in ((whole[0], piece[0]), (piece[1], whole[1])):
            while start + length <= end:
                if self.charge(start, start + length) - mean * length < usual_extra / 10:
                    return False
                start += length / 4
        return True


def _best(score: Callable[[int], float], first: int, last: int) -> int:
    while True:
        step = (last - first) // POINTS + 1
        best = max((*range(first, last, step), last), key=score)
        if step == 1:
            return best
        first, last = max(first, best - step), min(last, best + step)
