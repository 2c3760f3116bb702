"""From ten minutes of a made-up PPK2 capture to months of battery life, and to the gate."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.marks import on_request
from support.ppk2_captures import Device, write_csv

EXAMPLE = Path(__file__).parents[3] / "examples" / "captures"
BEACON = Device(sleep_ua=400.0, wake=((0.0, 0.02, 5000),), first_s=4.0)
"""Its sleep takes 98 % of the charge."""


def true_months(device, period_s):
    """By the formula of docs/battery.md, for two AA cells and a device at 3.3 V."""
    at_battery_ua = (device.sleep_ua + device.wake_uc / period_s) * 3.3 / 0.85 / 2.5
    self_discharge_ua = 2_900_000 * 0.03 / 8766
    return 2_900_000 * 0.75 / (at_battery_ua + 10 + self_discharge_ua) / 730.5


def imported(joulelab, name, device, seconds=600, rate_hz=1000):
    path = write_csv(Path(f"{name}.csv"), device, seconds, rate_hz)
    joulelab("import", path, "--supply-v", 3.3, "--output", name)
    path.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("rate_hz", [1000, pytest.param(100_000, marks=on_request)])
def test_ten_minutes_give_the_true_months_and_a_working_gate(joulelab, rate_hz):
    device = Device()
    imported(joulelab, "before", device, rate_hz=rate_hz)
    for options, period_s in (((), 10), (("--every", "10min"), 600), (("--every", "1d"), 86_400)):
        (row,) = json.loads(joulelab("choose", "before", "--json", *options))["ranking"]
        assert row["battery_life_months"]["value"] == pytest.approx(true_months(device, period_s), rel=0.01)
    imported(joulelab, "worse", replace(device, scale=1.05, seed=2, first_s=3.3), rate_hz=rate_hz)
    assert "regression" in joulelab("compare", "before", "worse", "--threshold", 2, status=1)
    imported(joulelab, "twin", replace(device, seed=3, first_s=-0.55), rate_hz=rate_hz)
    assert "Regressions beyond 2 %: 0." in joulelab("compare", "before", "twin", "--threshold", 2)


@pytest.mark.parametrize(
    ("change", "worse"),
    [
        ({"scale": 1.1}, ["device_net"]),
        ({"sleep_ua": 420.0}, ["device_power"]),
        ({"period_s": 1.0}, ["device_power"]),
        ({"period_s": 20.0}, []),
    ],
    ids=str,
)
def test_the_gate_sees_the_wake_the_sleep_and_the_period(joulelab, change, worse):
    imported(joulelab, "a", BEACON, seconds=120)
    imported(joulelab, "b", replace(BEACON, seed=2, **change), seconds=120)
    found = json.loads(joulelab("compare", "a", "b", "--threshold", 2, "--json", status=1 if worse else 0))
    assert [change["metric"] for change in found["changes"] if change["verdict"] == "regression"] == worse


def test_each_configuration_keeps_its_own_sleep_and_period(joulelab):
    devices = {"slow.csv": Device(sleep_ua=50.0), "fast.csv": Device(period_s=5.0, scale=1.5)}
    for name, device in devices.items():
        write_csv(Path(name), device)
    joulelab("import", *devices, "--supply-v", 3.3, "-o", "both")
    for every, period_s, order in (
        ("10s", 10, ["slow.csv", "fast.csv"]),
        ("1h", 3600, ["fast.csv", "slow.csv"]),
    ):
        ranking = json.loads(joulelab("choose", "both", "--every", every, "--json"))["ranking"]
        assert [row["factors"]["capture"] for row in ranking] == order
        months = [true_months(devices[name], period_s) for name in order]
        assert [row["battery_life_months"]["value"] for row in ranking] == pytest.approx(months, rel=0.01)
    assert "a wake takes longer than this period" in joulelab("choose", "both", "--every", "0.5s", status=1)


@pytest.mark.slow
def test_the_example_runs_as_it_is_printed(joulelab, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("v?*", "designs"))
    printed = {}
    for line in (EXAMPLE / "README.md").read_text().splitlines():
        if line.startswith("python3 "):
            subprocess.run([sys.executable, *shlex.split(line)[1:]], check=True)
        elif line.startswith("joulelab "):
            _, command, *arguments = shlex.split(line)
            printed[command] = joulelab(command, *arguments, status=int(command == "compare"))
    assert printed["choose"].index("handshake resumed") < printed["choose"].index("handshake full")
    page = Path("designs/report.html").read_text()
    assert "Life against the period" in page and "Left out" not in page
    assert all("made up, not measured" in text for text in (printed["choose"], printed["compare"], page))
