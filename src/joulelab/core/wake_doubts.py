"""Why the figures of wake cycles may be far from the truth, although the cycles themselves were found.

Each function returns sentences for the user, or nothing. Imported and watched cycles get the same checks.
"""

from collections.abc import Callable, Sequence
from statistics import fmean, median

from joulelab.core.charge_curve import ChargeCurve
from joulelab.core.wakes import Cycle, Rules, SleepBursts, hidden_in_sleep, to_search

FEWEST_WAKE_SAMPLES = 10
"""With fewer, where the samples happen to fall can change a wake's charge by more than a tenth."""
SHORTEST_SHARE, LOWER_BY = 0.002, 2
"""A stretch of at least this share of a sleep may be the real sleep, if it draws this many times less."""


def few_samples(samples_per_wake: float) -> str:
    if samples_per_wake >= FEWEST_WAKE_SAMPLES:
        return ""
    return (
        f"A wake has fewer than {FEWEST_WAKE_SAMPLES} samples. Unless each is the mean of its whole "
        "step, the wake's charge may be far from the truth. Sample faster."
    )


def wrong_sleep_current(curve: ChargeCurve, cycles: Sequence[Cycle]) -> str:
    if fmean(curve.mean(*cycle.sleep) for cycle in cycles) > 0:
        return tail_as_sleep(curve, cycles)
    return (
        "The device seems to draw nothing while asleep, or less. The instrument's offset or noise hides "
        "the sleep current, so battery life comes out too long."
    )


def tail_as_sleep(curve: ChargeCurve, cycles: Sequence[Cycle]) -> str:
    """A modem's tail can fill nearly all of a short period, and is then taken for the sleep."""
    searched = to_search(cycles)
    lower = []
    for cycle in searched:
        sleep_a = curve.mean(*cycle.sleep)
        start_s, end_s = curve.sleep_within((cycle.sleep[0], cycle.end_s), 0, SHORTEST_SHARE)
        if LOWER_BY * (lowest_a := curve.mean(start_s, end_s)) < sleep_a:
            lower.append((end_s - start_s, lowest_a, sleep_a))
    if 2 * len(lower) <= len(searched):
        return ""
    length_s, lowest_a, sleep_a = map(median, zip(*lower, strict=True))
    return (
        f"The sleep current was taken to be {1000 * sleep_a:.3g} mA, but for {length_s:.2g} s of a cycle the "
        f"device draws only {1000 * lowest_a:.3g} mA. If that is its real sleep, battery life at a longer "
        "period comes out far too short. Let the device sleep longer, and measure again."
    )


def wakes_in_sleep(
    curve: ChargeCurve, cycles: Sequence[Cycle], rules: Rules, advice: Callable[[SleepBursts], str]
) -> str:
    """There is no doubt if the user's rules have decided what a wake is."""
    if rules.threshold_a or rules.shortest_wake_s or not (bursts := hidden_in_sleep(curve, cycles)):
        return ""
    return (
        f"Rare bursts were counted as sleep, and draw {100 * min(bursts.share, 1):.0f} % of its charge. "
        f"If they are wakes, {advice(bursts)}."
    )
