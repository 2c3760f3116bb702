"""The finder of wake cycles, on made-up currents whose wakes are known."""

import re

import numpy as np
import pytest

from joulelab.core import wake_doubts, wakes
from joulelab.core.charge_curve import ChargeCurve
from joulelab.core.wakes import Rules

STEP_S = 0.002
FLOOR_A = 20e-6
# A shape is a list of (seconds after the wake's start, seconds, amperes above the floor).
PLAIN = [(0, 0.4, 0.08)]
BURSTS = [(0, 0.1, 0.04), (0.4, 0.2, 0.1), (1.0, 0.06, 0.12), (1.3, 0.01, 0.03)]
PULSED_TAIL = [(0, 1.0, 0.05), *((1 + 0.32 * n, 0.02, 0.02) for n in range(1, 19))]
STEADY_TAIL = [(0, 0.5, 0.1), (0.5, 2.0, 0.003), (2.5, 3.0, 0.0006)]
WARM_UP = [(0, 1.0, 0.001), (1.0, 0.3, 0.1)]
PACKETS = [(0.02 * n, 0.004, 0.08) for n in range(30)]
SHAPES = {name: globals()[name] for name in ("PLAIN", "BURSTS", "PULSED_TAIL", "STEADY_TAIL", "WARM_UP")}
# Pulses are (seconds apart, seconds, amperes).
REFRESH, DTIM, ADVERTISING = (0.03, 0.002, 1e-4), (0.306, 0.004, 0.07), (0.5, 0.002, 0.006)


def curve(starts, shape=PLAIN, *, seconds=65.0, pulses=None, noise_a=2e-6, more=()):
    amps = np.random.default_rng(1).normal(FLOOR_A, noise_a, round(seconds / STEP_S))
    steps = [(start + after, length, level) for start in starts for after, length, level in shape]
    if pulses:
        steps += [(start, *pulses[1:]) for start in np.arange(0.01, seconds, pulses[0])]
    for start, length, level in [*steps, *more]:
        first = round(start / STEP_S)
        amps[max(first, 0) : max(first + round(length / STEP_S), 0)] += level
    return ChargeCurve((np.arange(len(amps) + 1) * STEP_S).tolist(), [0, *np.cumsum(amps * STEP_S).tolist()])


def check(found, made, starts, shape, pulses=None):
    assert [cycle.duration_s for cycle in found.cycles] == pytest.approx(np.diff(starts), abs=0.01)
    assert all(one.end_s == other.start_s for one, other in zip(found.cycles, found.cycles[1:], strict=False))
    charge = np.mean([wakes.wake_charge(made, cycle) for cycle in found.cycles])
    assert charge == pytest.approx(sum(length * level for _, length, level in shape), rel=0.01)
    sleep_a = FLOOR_A + (pulses[1] * pulses[2] / pulses[0] if pulses else 0)
    assert np.mean([made.mean(*cycle.sleep) for cycle in found.cycles]) == pytest.approx(sleep_a, rel=0.05)


STARTS = [3, 13.4, 22.8, 33.1, 43.9, 53.0, 62.5]


@pytest.mark.parametrize("pulses", [None, REFRESH, DTIM, ADVERTISING], ids=str)
@pytest.mark.parametrize("name", SHAPES)
def test_wakes_are_told_from_sleep(name, pulses):
    made = curve(STARTS, SHAPES[name], pulses=pulses)
    found = wakes.in_current(made)
    check(found, made, STARTS, SHAPES[name], pulses)
    assert not found.doubts and not found.problem and not wake_doubts.tail_as_sleep(made, found.cycles)


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("pulses", [None, REFRESH], ids=str)
@pytest.mark.parametrize("asleep_s", [2, 1, 0.2])
def test_a_tail_that_fills_nearly_all_of_the_period_raises_a_doubt(asleep_s, pulses, marked):
    starts = np.arange(0.1, 100, 21 + asleep_s)
    made = curve(starts, [(0, 1, 0.1), (1, 20, 0.003)], seconds=100, pulses=pulses)
    marks = [(start + 0.1, start + 1) for start in starts]
    found = wakes.from_marks(made, marks) if marked else wakes.in_current(made)
    doubt = wake_doubts.tail_as_sleep(made, found.cycles)
    assert list(map(float, re.findall(r"([\d.]+) mA", doubt))) == pytest.approx([3.02, 0.025], abs=0.01)


@pytest.mark.parametrize("pulses", [None, REFRESH, DTIM, (2.56, 0.02, 0.02)], ids=str)
@pytest.mark.parametrize("noise_a", [0, FLOOR_A / 2, 3e-4])
def test_noise_and_the_gaps_between_pulses_are_not_taken_for_a_deeper_sleep(noise_a, pulses):
    made = curve(np.arange(0.5, 100, 10), seconds=100, noise_a=noise_a, pulses=pulses)
    assert wake_doubts.tail_as_sleep(made, wakes.in_current(made).cycles) == ""


def test_a_wake_of_many_packets_is_one_wake():
    made = curve(STARTS, PACKETS)
    check(wakes.in_current(made), made, STARTS, PACKETS)


def test_a_noisy_instrument_hides_the_floor_but_no_wake():
    found = wakes.in_current(curve(STARTS, BURSTS, noise_a=3e-4))
    assert [cycle.start_s for cycle in found.cycles] == pytest.approx(STARTS[:-1], abs=0.01)


@pytest.mark.parametrize("into_s", [0, 0.05, 0.2, 0.5, 0.8, 1.02, 1.2, 1.305])
def test_a_wake_that_either_end_cuts_is_in_no_cycle(into_s):
    starts = [10 * n - into_s for n in range(5)]
    made = curve(starts, BURSTS, seconds=starts[-1] + into_s + 0.1)
    check(wakes.in_current(made), made, starts[1:], BURSTS)


@pytest.mark.parametrize("pulses", [None, DTIM])
@pytest.mark.parametrize("shape", [PLAIN, BURSTS, PACKETS[:1] + PLAIN])
def test_one_wake_is_no_cycle(shape, pulses):
    found = wakes.in_current(curve([20], shape, pulses=pulses))
    assert (found.cycles, found.wakes) == ([], 1)
    assert "Only one wake" in found.problem


@pytest.mark.parametrize(("pulses", "noise_a"), [(None, 0), (None, 2e-6), (None, 3e-4), (REFRESH, 2e-6)])
def test_sleep_alone_has_no_wake(pulses, noise_a):
    found = wakes.in_current(curve([], pulses=pulses, noise_a=noise_a))
    assert not found.cycles
    assert "No wake" in found.problem and "--threshold" in found.problem


def test_beacons_alone_raise_a_doubt():
    (doubt,) = wakes.in_current(curve([], pulses=DTIM)).doubts
    assert "pulses of a sleeping radio" in doubt


def test_a_huge_first_wake_leaves_a_choice_that_the_named_option_makes():
    made = curve(STARTS, [(0, 0.04, 0.02)], more=[(0.5, 1, 0.1)])
    assert "--shortest-wake 0.02" in wakes.in_current(made).problem
    assert len(wakes.in_current(made, Rules(shortest_wake_s=0.02, shortest_sleep_s=0.2)).cycles) == 7


def test_bursts_far_apart_raise_a_doubt_that_the_shortest_sleep_settles():
    shape = [(0, 0.2, 0.05), (2.8, 0.2, 0.05)]
    made = curve(STARTS, shape, seconds=67)
    assert "--shortest-sleep" in wakes.in_current(made).doubts[0]
    made = curve([start + 2 for start in STARTS], shape, seconds=69)
    check(wakes.in_current(made, Rules(shortest_sleep_s=4)), made, STARTS, shape)


def test_a_pause_does_not_join_the_wakes_around_it():
    starts = [*range(1, 25, 2), *range(35, 64, 2)]
    found = wakes.in_current(curve(starts))
    assert len(found.cycles) == len(starts) - 1
    assert "from 2 s to 12 s" in found.doubts[0]


@pytest.mark.parametrize("pulses", [None, DTIM])
@pytest.mark.parametrize("mark", [(0.05, 0.55), (0.45, 0.45)], ids=["pin", "serial line"])
def test_what_a_wake_draws_outside_its_mark_is_not_sleep(mark, pulses):
    made = curve(STARTS, BURSTS, pulses=pulses)
    found = wakes.from_marks(made, [(start + mark[0], start + mark[1]) for start in STARTS])
    check(found, made, STARTS, BURSTS, pulses)
    assert not found.doubts


def test_marks_that_miss_the_wakes_raise_a_doubt():
    found = wakes.from_marks(curve(STARTS), [(start - 4.5, start - 4) for start in STARTS[1:]])
    assert "--marker-pin" in found.doubts[0]


def test_samples_are_joined_by_straight_lines():
    assert ChargeCurve.of_samples([0, 1, 3], [0, 2, 4]).charge(0, 3) == 7


def test_a_dip_in_the_noise_is_not_taken_for_the_sleep():
    made = curve(np.arange(0.5, 300, 2), seconds=300, noise_a=FLOOR_A / 2)
    sleeps_a = [made.mean(*cycle.sleep) for cycle in wakes.in_current(made).cycles]
    assert len(sleeps_a) == 149 and min(sleeps_a) > 0.85 * FLOOR_A
    assert np.mean(sleeps_a) == pytest.approx(FLOOR_A, rel=0.01)


def test_noise_far_above_the_sleep_current_does_not_lower_it():
    # Each sleep's mean has a standard deviation of 4.3 µA, and the mean of all has 0.8 µA.
    made = curve(np.arange(0.5, 300, 10), seconds=300, noise_a=3e-4)
    cycles = wakes.in_current(made).cycles
    assert np.mean([made.mean(*cycle.sleep) for cycle in cycles]) == pytest.approx(FLOOR_A, abs=3e-6)
    assert np.mean([cycle.awake_s for cycle in cycles]) == pytest.approx(0.4, abs=0.02)


def test_a_tail_is_still_found_in_noise():
    made = curve(STARTS, STEADY_TAIL, noise_a=3e-4)
    sleeps_a = [made.mean(*cycle.sleep) for cycle in wakes.in_current(made).cycles]
    assert np.mean(sleeps_a) == pytest.approx(FLOOR_A, abs=8e-6)
