"""`joulelab import`, and what `joulelab energy` says about current and cycles."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.ppk2_captures import Device, write_ppk2

from joulelab.analysis.energy import recording, text
from joulelab.analysis.energy.cycles import Settings, read_capture
from joulelab.api import load_results
from joulelab.core.errors import LabError

WAKE_MC = Device().wake_uc / 1000
SUPPLY = ("--supply-v", 3.3)


@pytest.fixture
def runs(joulelab):
    return lambda *arguments: load_results(joulelab("import", *arguments).strip()).runs


def rewritten(capture, change, header=None):
    first, *lines = capture.read_text().splitlines()
    path = Path("changed.csv")
    path.write_text("\n".join([header or first, *change(lines)]) + "\n")
    return path


def check(found, cycles=5):
    assert list(found.status) == ["ok"] * cycles
    assert found.each_wake_charge_mc.mean() == pytest.approx(WAKE_MC, rel=0.01)
    assert found.each_sleep_ua.mean() == pytest.approx(8, rel=0.01)
    assert found.each_awake_s.mean() == pytest.approx(0.98, abs=0.02)


@pytest.mark.parametrize(
    "options", [(), ("--marker-pin", "d2"), ("--threshold", "30 mA", "--shortest-sleep", "1s")]
)
@pytest.mark.parametrize("kind", ["csv", "ppk2"])
def test_both_formats_give_the_true_cycles(runs, capture, kind, options):
    path = capture if kind == "csv" else write_ppk2(Path("capture.PPK2"))
    found = runs(path, *SUPPLY, *options)
    check(found)
    assert found.supply_v.mean() == pytest.approx(3.3)
    assert 0.11 < found.peak_current_a.max() < 0.13


@pytest.mark.parametrize(
    ("title", "spell", "options"),
    [
        ("D0,D1,D2,D3,D4,D5,D6,D7", ",".join, ("--marker-pin", "2")),
        ("D0-D7", lambda pins: str(int(pins)), ("--marker-pin", "D2")),  # a spreadsheet drops the zeros
        ("D0-D7", lambda pins: "X" + pins[1:].replace("1", "X"), ("--marker-pin", "D2")),
        (
            "Sleep pin",
            lambda pins: "0.02" if "1" in pins else "3.28",
            ("--marker-pin", "sleep pin", "--marker-low"),
        ),
    ],
)
def test_a_pin_is_read_however_it_is_written(runs, capture, title, spell, options):
    path = rewritten(
        capture,
        lambda lines: [line[:-8] + spell(line[-8:]) for line in lines],
        f"Timestamp(ms),Current(uA),{title}",
    )
    check(runs(path, *SUPPLY, *options))


def test_a_long_trace_is_reduced_with_the_same_figures(runs, capture, monkeypatch):
    whole = runs(capture, *SUPPLY)
    monkeypatch.setattr(recording, "MAX_STEPS", 10_000)
    monkeypatch.setattr(text, "BLOCK", 30_011)
    reduced = runs(capture, *SUPPLY)
    check(reduced)
    assert reduced.device_energy_j.sum() == pytest.approx(whole.device_energy_j.sum(), rel=1e-3)
    assert list(reduced.peak_current_a) == list(whole.peak_current_a)


def test_a_trace_of_power_alone_gives_energy_and_no_charge(runs, capture):
    found = runs(rewritten(capture, lambda lines: [line[:-9] for line in lines], "time_ms,power_uw"))
    assert found.device_net_energy_j.mean() == pytest.approx(WAKE_MC / 1000, rel=0.01)
    assert "each_charge_mc" not in found
    (stored,) = Path().rglob("run-00001-device.csv.gz")
    assert read_capture(stored, Settings()).energy.warnings == []


def test_stored_traces_are_small_and_keep_the_energy(joulelab, capture):
    joulelab("import", capture, *SUPPLY, "-o", "out")
    for run in load_results("out").runs.itertuples():
        path = Path("out/traces", f"{run.trace}-device.csv.gz")
        found = json.loads(joulelab("energy", path, "--json"))
        assert found["samples"] <= 400
        assert found["warnings"] == []
        assert found["peak_current_a"] == pytest.approx(run.peak_current_a, rel=1e-5)
        assert (found["energy_j"], 1000 * found["charge_c"], found["duration_s"]) == pytest.approx(
            (run.device_energy_j, run.each_charge_mc, run.duration_s), rel=1e-6
        )


LOSSES = {
    "one row": lambda lines: lines[:25_000] + lines[25_001:],
    "a blank cell": lambda lines: [*lines[:25_000], "25000.00,,00000000", *lines[25_001:]],
    "fillers": lambda lines: [
        *lines[:25_000],
        *(f"{25_000 + n}.00,0.200,00000000" for n in range(5)),
        *lines[25_005:],
    ],
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_cycle_that_lost_samples_is_not_ok(runs, capture, loss):
    found = runs(rewritten(capture, LOSSES[loss]), *SUPPLY)
    assert list(found.status) == ["ok", "sample_gap", "ok", "ok", "ok"]
    assert np.isnan(found.device_energy_j[1])


def test_a_lost_wake_makes_no_long_cycle_ok(runs, capture):
    found = runs(rewritten(capture, lambda lines: lines[:28_000] + lines[32_000:]), *SUPPLY)
    check(found[found.status == "ok"], cycles=3)


@pytest.mark.parametrize("lost", [0.2, np.nan])
def test_a_ppk2_file_shows_its_losses(runs, lost):
    path = write_ppk2(Path("a.ppk2"), change=lambda microamps: microamps[25_000:25_010].fill(lost))
    assert list(runs(path, *SUPPLY).status) == ["ok", "sample_gap", "ok", "ok", "ok"]


def test_the_manifest_says_where_the_runs_are_from(joulelab, capture, tmp_path):
    joulelab(
        "import", capture, *SUPPLY, "--factor", "Firmware=1.10", "--shortest-sleep", "900ms", "-o", "out"
    )
    written = Path("out/manifest.json").read_text()
    manifest = json.loads(written)
    assert manifest["files"] == {"capture.csv": hashlib.sha256(capture.read_bytes()).hexdigest()}
    assert manifest["captures"]["1"]["settings"] == {"supply_v": 3.3, "shortest_sleep_s": 0.9}
    assert (manifest["proven"], manifest["study"]["factors"]) == (False, {"firmware": ["1.10"]})
    assert str(tmp_path.parent) not in written
    assert "No server proved" in joulelab("choose", "out")


def test_a_doubt_is_shown_with_the_figures(joulelab, capture):
    joulelab("import", capture, *SUPPLY, "--shortest-sleep", "10ms", "-o", "out")
    assert (
        "some wakes were split or missed"
        in json.loads(joulelab("choose", "out", "--json", "--every", "1min"))["warnings"][0]
    )


def test_modelled_captures_give_no_battery_life(joulelab, capture):
    joulelab("import", capture, *SUPPLY, "--modelled", "-o", "out")
    assert json.loads(joulelab("choose", "out", "--json"))["ranking"][0]["battery_life_months"] is None
    shown = joulelab("choose", "out")
    assert "was imported as modelled" in shown and "CPU time" not in shown and "emulated" not in shown
    joulelab("import", capture, *SUPPLY, "-o", "real")
    with pytest.raises(LabError, match="Modelled energy rests on assumptions"):
        joulelab("compare", "out", "real")
    assert "(modelled)" in joulelab("energy", "out/traces/run-00001-device.csv.gz")


def test_a_table_gives_factors_settings_and_repeats(runs, capture):
    Path("in").mkdir()
    shutil.copy(capture, "in/a.csv")
    write_ppk2(Path("in/b.ppk2"))
    Path("in/table.csv").write_text(
        "\ufeffMy captures\r\nFile name;TLS version;Supply (V);start_s;end_s\r\n\r\n"
        "a.csv;1.2;3,3;;35s\r\na.csv;=1.3;3,3 V;35;\r\nb.ppk2;1.2;3;;\r\n"
    )
    found = runs("--table", "in/table.csv", "--factor", "board=7")
    assert list(found.tls_version) == ["1.2"] * 2 + ["=1.3"] * 2 + ["1.2"] * 5
    assert list(found.repetition) == [1, 2, 1, 2, 3, 4, 5, 6, 7]
    assert list(found.supply_v) == pytest.approx([3.3] * 4 + [3] * 5)
    assert set(found.board) == {7}


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        ("", ["a.csv", "--end", "15"], "the first may be cut"),
        ("", ["a.csv", "--start", "2", "--end", "8"], "No wake was found"),
        ("", ["a.csv", "--marker-pin", "D5"], "No wake was marked"),
        ("", ["a.csv", "--marker-pin", "D8"], "no single column"),
        ("", ["a.csv", "--threshold", "2"], "with its unit, such as 2mA"),
        ("", ["a.csv", "--longest-gap", "1us"], "every cycle has lost samples"),
        ("", ["a.csv", "a.csv", "--pool"], "counted twice"),
        ("", ["a.csv", "b.csv"], "b.csv does not exist"),
        ("", ["a.csv", "--factor", "status=new"], "already means something"),
        ("", ["a.csv", "--factor", "v2"], "NAME=VALUE"),
        ("", ["a.csv", "--name", "../up"], "--name takes"),
        ("", ["a.csv", "-o", "a.csv"], "never overwrites"),
        ("", ["old.ppk2"], "Only format 2"),
        ("", ["table.ppk2"], "is damaged"),
        ("", [], "Name the captures"),
        ("name,x\na.csv,1\n", ["--table", "table.ppk2"], "a column `file`"),
        ("file,Voltage (V)\na.csv,1.8\n", ["--table", "table.ppk2"], "in a column supply_v"),
        ("file,supply_v\na.csv,3300 mV\n", ["--table", "table.ppk2"], "'3300 mV' is not a finite number"),
        ("file,x\na.csv,\n", ["--table", "table.ppk2"], "line 2: x needs a value"),
        ("file,x\na.csv,v1\nold.ppk2,V1\n", ["--table", "table.ppk2"], "line 3: x is 'V1' here"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(joulelab, capture, table, arguments, message):
    Path("a.csv").symlink_to(capture)
    Path("table.ppk2").write_text(table)
    write_ppk2(Path("old.ppk2"), seconds=1, version=1)
    before = sorted(Path().iterdir())
    with pytest.raises(LabError, match=message):
        joulelab("import", *arguments, *SUPPLY)
    assert sorted(Path().iterdir()) == before


@pytest.mark.slow
def test_importing_needs_none_of_the_labs_libraries(capture, tmp_path):
    program = (
        "import sys\n"
        "absent = 'ansible docker platformio unicorn cryptography faker'.split()\n"
        "sys.modules.update(dict.fromkeys(absent))\n"
        "from joulelab.cli import main\nmain()"
    )
    for arguments in (["import", capture, "--supply-v", "3.3", "-o", "out"], ["choose", "out"]):
        subprocess.run([sys.executable, "-c", program, *arguments], cwd=tmp_path, check=True)


def test_energy_gives_charge_current_and_cycles(joulelab, capture):
    found = json.loads(joulelab("energy", capture, *SUPPLY, "--start", 5, "--end", 55, "--json"))
    assert found["charge_c"] == pytest.approx(5 * WAKE_MC / 1000 + 50 * 8e-6, rel=0.01)
    assert found["mean_current_a"] == pytest.approx(found["mean_power_w"] / 3.3)
    assert (found["cycles"]["count"], found["cycles"]["wakes"]) == (4, 5)
    assert found["cycles"]["means"]["wake_charge_c"] == pytest.approx(WAKE_MC / 1000, rel=0.01)
    assert "Cycles: 5 whole cycles" in joulelab("energy", capture, *SUPPLY)


@pytest.mark.parametrize(
    ("trace", "figures"),
    [
        ("time_s,voltage_v,current_ma\n0,5,0\n2,4,1000\n4,5,200\n", [1.55, 0.775, 1.0]),
        ("time_s,power_w,current_a\n0,0,0\n2,4,1\n4,1,0.2\n", [1.55, 0.775, 1.0]),
        ("time_s,power_w,current_a\n0,0,0\n2,4,?\n4,1,0.2\n", [None] * 3),
        ("time_s,power_w\n0,0\n2,4\n4,1\n", [None] * 3),
    ],
)
def test_charge_comes_from_the_current_with_both_edges_interpolated(joulelab, trace, figures):
    Path("trace.csv").write_text(trace)
    found = json.loads(joulelab("energy", "trace.csv", "--start", 1, "--end", 3, "--json"))
    assert [found["charge_c"], found["mean_current_a"], found["peak_current_a"]] == pytest.approx(figures)


def test_no_study_can_name_the_workload_of_imports(joulelab):
    Path("mine.yml").write_text("workload: imported")
    for command in (["plan", "mine.yml"], ["new", "other", "--workload", "imported"]):
        with pytest.raises(LabError, match="`joulelab import` makes its results"):
            joulelab(*command)


def made_up(amps_at, seconds=95, rate_hz=500, pin_at=None):
    """A capture of any shape. The functions get the times, which begin in mid-cycle."""
    times = np.arange(1.5 * rate_hz, seconds * rate_hz) / rate_hz
    amps = amps_at(times) + np.random.default_rng(1).normal(0, 3e-7, len(times))
    rows = np.column_stack((times, amps, pin_at(times) if pin_at else 0 * times))
    np.savetxt("made.csv", rows, "%.9g", ",", header="Time (s),Current (A),Pin", comments="")
    return "made.csv"


def doubts(joulelab, *arguments):
    return json.loads(joulelab("energy", *arguments, *SUPPLY, "--json"))["cycles"]["doubts"]


def test_wakes_below_the_threshold_raise_a_doubt_that_the_named_options_settle(joulelab, runs):
    path = made_up(lambda at: 5e-6 + 0.004 * (at % 5 < 0.05) + 0.1 * (at % 30 < 1))
    (doubt,) = doubts(joulelab, path)
    found = runs(path, *SUPPLY, *doubt.partition("give ")[2].removesuffix(".").split())
    assert found.each_period_s.mean() == pytest.approx(5, abs=0.01)
    assert found.each_sleep_ua.mean() == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize(
    ("amps_at", "options", "message"),
    [
        (lambda at: 5e-6 + 0.05 * (at % 10 < 0.5), ("--marker-pin", "Pin"), "the marker pin misses them"),
        (lambda at: -2e-6 + 0.05 * (at % 10 < 0.5), (), "hides the sleep current"),
        (lambda at: 5e-6 + 0.1 * (at % 20 < 1) + 0.003 * (at % 20 < 19), (), "taken to be 3 mA"),
        (lambda at: 5e-6 + 0.05 * (at % 10 < 0.005), (), "fewer than 10 samples"),
    ],
)
def test_a_figure_that_may_be_far_from_the_truth_raises_a_doubt(joulelab, amps_at, options, message):
    (doubt,) = doubts(joulelab, made_up(amps_at, pin_at=lambda at: at % 20 < 0.5), *options)
    assert message in doubt


def test_beacons_in_the_sleep_raise_no_doubt(joulelab):
    path = made_up(lambda at: 8e-4 + 0.002 * (at % 0.3 < 0.05) + 0.1 * (at % 10 < 0.5))
    assert doubts(joulelab, path) == []


def test_a_marker_that_is_high_in_the_sleep_is_refused(joulelab, runs):
    path = made_up(lambda at: 5e-6 + 0.05 * (at % 10 < 0.5), pin_at=lambda at: at % 10 >= 0.5)
    with pytest.raises(LabError, match="--marker-low"):
        joulelab("import", path, *SUPPLY, "--marker-pin", "Pin")
    found = runs(path, *SUPPLY, "--marker-pin", "Pin", "--marker-low")
    assert found.each_wake_charge_mc.mean() == pytest.approx(25, rel=0.01)


def test_a_power_profiler_export_without_timestamps_shows_its_losses(runs):
    microamps = np.where(np.arange(45_000) % 10_000 // 500 == 3, 50_000, 5.0)
    microamps[15_000:15_020] = 0.2
    np.savetxt("bare.csv", microamps, "%.3f", header="Current(uA)", comments="")
    found = runs("bare.csv", *SUPPLY, "--sample-period", 0.001)
    assert list(found.status) == ["ok", "sample_gap", "ok", "ok"]
