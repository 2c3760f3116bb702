"""A watched device whose figures may be wrong fails its run, or gets a warning, as a capture does."""

import pytest
from support.waking_device import Behaviour, WakingLab

from joulelab import api
from joulelab.analysis.results import load
from joulelab.runner.bench import Bench
from joulelab.workloads.firmware.analysis import caveats


def lab_of(folder, behaviour, more):
    study = f"factors: {{firmware: v1.bin, longest_period_s: 15, {more}}}\nrepetitions: 1\n"
    return WakingLab(folder, study + "method: {attempts: 1}", {"v1.bin": behaviour})


@pytest.mark.parametrize("more", ["", "wake_pin: 2", "wake_pin: 2, reports_by: unproven"])
@pytest.mark.parametrize(
    ("behaviour", "period_s", "said"),
    [
        (Behaviour(), 0.01, None),
        (Behaviour(reading_a=0.002), 0.01, "Rare bursts were counted as sleep"),
        (Behaviour(sleep_a=0), 0.01, "hides the sleep current"),
        (Behaviour(tail_s=9), 0.01, "the device draws only 0.02 mA"),
        (Behaviour(), 0.1, "fewer than 10 samples"),
    ],
    ids=["clear", "weak wakes", "no sleep current", "long tail", "slow instrument"],
)
def test_a_doubt_about_the_figures_is_shown_with_them(tmp_path, monkeypatch, more, behaviour, period_s, said):
    monkeypatch.setattr(Bench, "sample_period_s", period_s)
    folder = lab_of(tmp_path, behaviour, more).run()
    assert list(api.load_results(folder).runs["status"]) == ["ok"]
    notes = [note for note in caveats(load(folder)) if note.startswith("In 1 of 1 ok run: ")]
    assert [said in note for note in notes] == ([True] if said else []), notes


@pytest.mark.parametrize(("proof", "status"), [("mqtt", "no_current"), ("unproven", "unclear_cycles")])
def test_a_pin_that_is_high_in_the_sleep_gives_no_ok_run(tmp_path, proof, status):
    (lab := lab_of(tmp_path, Behaviour(pin_is_inverted=True), f"wake_pin: 2, reports_by: {proof}")).start()
    (attempt,) = lab.attempts()
    assert attempt.status == status
