"""The PPK2's driver and ppk2-api, over the emulated device. Time is simulated, except on the terminal."""

import random
import sys
import time
from importlib.metadata import version
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from ppk2_api.ppk2_api import PPK2_API
from support.ppk2 import Wakes, on_terminal

from ansible_collections.joulelab.lab.plugins.filter.meter import channels_need
from joulelab.core.errors import LabError
from joulelab.core.instrument import SensorError
from joulelab.emulators.simulation import LateClock, SimulatedClock
from joulelab.instruments._sample_clock import SampleClock, SamplesLost
from joulelab.instruments.ppk2.connection import connect, find
from joulelab.instruments.ppk2.decoding import Decoder
from joulelab.instruments.ppk2.emulator import CALIBRATION, EmulatedPpk2
from joulelab.meter import sampler
from joulelab.meter.__main__ import main
from joulelab.meter.calibration import Calibration
from joulelab.meter.config import parse_channels, parse_config
from joulelab.meter.service import Meter, create_devices

CHANNEL = {"name": "a", "sensor": "ppk2", "mode": "source", "supply_v": 3.3}
TOLERANCE_S = parse_channels([CHANNEL])[0].settings.clock_tolerance_s


class Desk:
    def __init__(self, folder, load=None, rate_hz=100_030, jitter_s=0.001, **settings):
        self.clock, self.fault, self.load = SimulatedClock(), folder / "fault", load or Wakes()
        channel = CHANNEL | {"emulate": {"load": "tcp://127.0.0.1:1"}} | settings
        config = parse_config({"state_dir": str(folder), "buffer_s": 30, "channels": [channel]})
        (device,) = create_devices(config.channels, self.clock)
        self.kit = device.emulator = EmulatedPpk2(self.load, self.clock, self.fault)
        self.kit.rate_hz = rate_hz
        self.meter, self.late = Meter(config, [device], self.clock), LateClock(self.clock, jitter_s, 1)
        self.reader = self.meter.readers["a"]
        self.reader.select(["a"])

    def until(self, time_s):
        while self.clock.now < time_s:
            sampler.step([self.reader], self.late)
        return self

    def trace(self):
        return self.meter.buffered("a", 0, 1e9)

    def marks(self, start, end):
        return [name for name, _ in self.trace().marks(start, end, 10)]


@pytest.mark.parametrize(("mode", "rate_hz"), [("source", 100_100), ("ampere", 99_900)])
def test_energy_sleep_peak_and_edges_are_right_although_the_clock_drifts(tmp_path, mode, rate_hz):
    desk = Desk(tmp_path, rate_hz=rate_hz, mode=mode).until(12)
    trace = desk.trace()
    assert (desk.kit.mode, desk.kit.millivolts) == ({"ampere": 1, "source": 2}[mode], 3300)
    assert (trace.energy_source, desk.marks(1.2, 11.2)) == ("modelled", [])
    assert trace.energy(1.2, 11.2) == pytest.approx(3.3 * desk.load.mean_a * 10, rel=0.001)
    assert trace.charge(10.06, 10.49) / 0.43 == pytest.approx(8e-6, rel=0.002)
    assert max(trace.peak_amps) == pytest.approx(0.12, rel=0.03)
    rises = [time for time, rose in trace.pin_edges(0, 1.2, 11.2) if rose]
    assert rises == pytest.approx(np.arange(1.5, 11.2, 0.5), abs=0.002)
    assert rises[-1] == pytest.approx(11, abs=0.0003)


@pytest.mark.parametrize(
    ("lost", "at_s", "tolerance_s"),
    [
        (1, 2, TOLERANCE_S),
        (63, 2, TOLERANCE_S),
        (64, 12, 3e-4),
        (192, 12, TOLERANCE_S),
        (512, 2, TOLERANCE_S),
        (64_000, 2, TOLERANCE_S),
    ],
)
def test_lost_samples_mark_their_window_and_later_times_are_right(tmp_path, lost, at_s, tolerance_s):
    desk = Desk(tmp_path, clock_tolerance_s=tolerance_s).until(at_s)
    desk.kit.lose(lost)
    desk.until(at_s + 0.3)
    assert desk.trace().times[-1] < at_s + 0.01, "no later sample is given out before the loss is known"
    desk.until(at_s + 3.5)
    windows = (1.2, at_s - 0.5), (at_s - 0.1, at_s + 0.1), (at_s + 2.5, at_s + 3.2)
    assert [desk.marks(*window) for window in windows] == [[], ["sample_gap"], []]
    rise = pytest.approx(at_s + 3, abs=0.001), True
    assert desk.trace().pin_edges(0, at_s + 2.9, at_s + 3.01) == [rise]


@pytest.mark.parametrize(
    "delay_s",
    [
        lambda chance, number: chance.gammavariate(2, 0.002),
        lambda chance, number: chance.uniform(0, 0.003) + 0.0007 * (number // 700 % 2),
    ],
    ids=["long and uneven", "the least delay changes every few seconds"],
)
def test_a_pcs_delay_is_not_taken_for_a_loss_and_does_not_hide_a_lost_packet(delay_s):
    clock, chance, now = SampleClock(1e-5, TOLERANCE_S), random.Random(2), 0.0

    def packets(numbers, lost=0):
        nonlocal now
        for number in numbers:
            now = max(now, (number + lost) * 512 / 100_030 + delay_s(chance, number))
            clock.arrived(512, now)

    packets(range(12_000))
    with pytest.raises(SamplesLost, match="fewer samples"):
        packets(range(12_000, 12_400), lost=1)


def test_a_meter_that_is_held_up_loses_nothing(tmp_path):
    desk = Desk(tmp_path, jitter_s=0.02).until(3)
    desk.clock.sleep(2)
    assert desk.until(8).marks(2.2, 7.2) == []
    assert desk.trace().charge(2.2, 7.2) == pytest.approx(5 * desk.load.mean_a, rel=0.002)


def test_unplugging_marks_the_window_and_replugging_powers_the_board_again(tmp_path):
    desk = Desk(tmp_path).until(2)
    desk.fault.write_text("unplugged")
    desk.until(3)
    assert "Input/output error" in desk.meter.error("a") and not desk.kit.powered
    assert desk.trace().times[-1] < 2.1
    desk.fault.unlink()
    desk.until(5)
    assert (desk.meter.error("a"), desk.kit.powered) == (None, True)
    assert (desk.marks(1.5, 4.5), desk.marks(4, 4.5)) == (["sensor_reset", "sample_gap"], [])


@pytest.mark.parametrize(("word", "mark"), [("overload", "clipped"), ("loss", "sample_gap")])
def test_the_other_faults_are_marked(tmp_path, word, mark):
    desk = Desk(tmp_path).until(2)
    desk.fault.write_text(word)
    assert desk.until(3.9).marks(1.5, 3.5) == [mark]


def test_the_board_is_powered_at_its_voltage_only_and_stays_powered_between_studies(tmp_path, monkeypatch):
    states, write = [], EmulatedPpk2.write
    monkeypatch.setattr(
        EmulatedPpk2,
        "write",
        lambda kit, data: (write(kit, data), states.append((kit.powered, kit.millivolts))),
    )
    desk = Desk(tmp_path).until(1)
    desk.reader.select([])
    desk.reader.select(["a"])
    assert desk.until(2.5).marks(1.8, 2.2) == []
    assert set(states[[powered for powered, _ in states].index(True) :]) == {(True, 3300)}


def test_replugging_between_studies_is_noticed(tmp_path):
    desk = Desk(tmp_path).until(1)
    desk.reader.select([])
    desk.kit.close()
    desk.reader.select(["a"])
    assert desk.until(3).trace().charge(2.2, 2.7) == pytest.approx(desk.load.mean_a / 2, rel=0.002)


def stream(count):
    """Random readings, whose range changes after 1 to 9 samples."""
    chance = np.random.default_rng(3)
    ranges = np.repeat(chance.integers(0, 5, count), chance.integers(1, 10, count))[:count]
    words = chance.integers(0, 1200, count) | ranges << 14 | (np.arange(count) + 9) % 64 << 18
    return (words | chance.integers(0, 256, count) << 24).astype("<u4").tobytes()


def test_decoding_in_bulk_gives_what_the_library_gives_however_the_bytes_are_split():
    library, data = PPK2_API(None), stream(5000)
    library.modifiers |= {key: dict(zip("01234", values, strict=True)) for key, values in CALIBRATION.items()}
    library.current_vdd = 3300
    microamps, pins = library.get_samples(data)
    cuts = [0, *sorted(random.Random(1).sample(range(100, len(data)), 900)), len(data)]
    decoder = Decoder(CALIBRATION, 3.3)
    parts = [decoder.decode(data[start:end]) for start, end in pairwise(cuts)]
    assert 1e6 * np.concatenate([part.amps for part in parts]) == pytest.approx(microamps, rel=1e-9, abs=1e-6)
    assert b"".join(part.pins for part in parts) == bytes(pins)


@pytest.mark.parametrize("missing", [1, 2, 3, 4])
def test_missing_bytes_are_noticed_and_the_start_of_a_sample_is_found_again(missing):
    data, decoder = stream(300), Decoder(CALIBRATION, 3.3)
    decoder.decode(data[:400])
    with pytest.raises(SamplesLost):
        decoder.decode(data[400 + missing :])
    assert Decoder(CALIBRATION, 3.3).decode(data[400 + missing :]).pins == data[407::4]


@pytest.mark.parametrize("cut", [99, 100, 101, 103, 104, 110])
def test_a_few_wrong_counters_are_no_loss_if_the_count_goes_on(cut):
    def decoded(wrong):
        words, decoder = np.frombuffer(stream(300), "<u4").copy(), Decoder(CALIBRATION, 3.3)
        words[100 : 100 + wrong] ^= 1 << 20
        return np.concatenate([decoder.decode(part.tobytes()).amps for part in (words[:cut], words[cut:])])

    for wrong in (1, 4):
        assert decoded(wrong) == pytest.approx(decoded(0), rel=1e-9)
    with pytest.raises(SamplesLost):
        decoded(5)


def test_blank_calibration_values_take_nordics_defaults():
    clock, (channel,) = SimulatedClock(), parse_channels([CHANNEL])
    kit = EmulatedPpk2(Wakes(), clock)
    kit.calibration |= {"R": (0, float("nan"), 10, 1, 0.05), "GI": (0,) * 5, "UG": (1, 1, 1, 1.05, 7)}
    modifiers = connect(channel.settings, clock, kit.open).modifiers
    assert (modifiers["R"], modifiers["GI"], modifiers["UG"]) == (
        [1031.64, 101.65, 10, 1, 0.05],
        [1] * 5,
        [1] * 5,
    )


def usb(monkeypatch, *ports):
    listed = [
        SimpleNamespace(device=device, serial_number=serial, location=location, vid=0x1915, pid=0xC00A)
        for device, serial, location in ports
    ]
    other = SimpleNamespace(device="/dev/ttyS0", serial_number=None, location=None, vid=None, pid=None)
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [other, *listed])


def test_the_port_is_found_by_its_usb_ids_or_serial_number(monkeypatch):
    usb(monkeypatch)
    with pytest.raises(SensorError, match="no PPK2 is on USB"):
        find(None)
    one = [("shell", "AB12", "1-1:1.3"), ("data", "AB12", "1-1:1.1")]
    usb(monkeypatch, *one)
    assert find(None) == (["data", "shell"], "AB12")
    usb(monkeypatch, *one, ("second", "CD34", "1-2:1.1"))
    assert find("cd34") == (["second"], "CD34")
    for serial_number, cause in ((None, "give serial_number: AB12, CD34"), ("EF", "only AB12, CD34")):
        with pytest.raises(SensorError, match=cause):
            find(serial_number)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"supply_v": None}, "supply_v is missing"),
        ({"supply_v": 3300}, "from 0.8 to 5"),
        ({"mode": None}, "mode is missing"),
        ({"port": "/dev/ttyACM0", "serial_number": "AB"}, "not both"),
        ({"emulate": {}}, "either load or cpu_counter"),
    ],
)
def test_wrong_settings_are_named(change, cause):
    with pytest.raises(LabError, match=cause):
        parse_channels([CHANNEL | change])


def test_a_missing_library_or_port_is_named(tmp_path, monkeypatch):
    config = parse_config({"state_dir": str(tmp_path), "channels": [CHANNEL | {"port": f"{tmp_path}/gone"}]})
    assert "cannot use the PPK2 at" in Meter(config).error("a")
    monkeypatch.setitem(sys.modules, "ppk2_api.ppk2_api", None)
    assert 'pip install ".[ppk2]"' in Meter(config).error("a")


def test_a_meter_gets_the_tested_version_of_the_library_and_the_udev_rules(capsys):
    needs = channels_need([CHANNEL])
    assert needs["wheels"] == [f"ppk2-api=={version('ppk2-api')}"]
    assert 'ATTRS{idVendor}=="1915", ATTRS{idProduct}=="c00a", GROUP="dialout"' in needs["usb_rules"]
    assert (main(["usb-rules", "ppk2"]), capsys.readouterr().out) == (0, needs["usb_rules"])
    assert [main(["usb-rules", name]) for name in ("ina219", "ppk3")] == [2, 2]


def test_an_offset_cannot_be_calibrated(tmp_path):
    desk = Desk(tmp_path)
    desk.reader.select([])
    with pytest.raises(LabError, match="switches its range"):
        desk.meter.calibrate("a", Calibration(1.02, 1e-4))
    desk.meter.calibrate("a", Calibration(1.02, 0, 0.99))
    desk.reader.select(["a"])
    joules = desk.until(2).trace().energy(1.2, 1.7)
    assert joules == pytest.approx(1.02 * 0.99 * 3.3 * desk.load.mean_a / 2, rel=0.002)


@pytest.mark.slow
def test_it_works_through_pyserial_on_a_terminal_that_was_left_streaming(tmp_path, monkeypatch):
    with on_terminal(Wakes(awake_a=0.02, asleep_a=0.02)) as (port, kit):
        kit.write(b"\x06")
        usb(monkeypatch, (port, "AB12", "1-1:1.1"))
        channel = CHANNEL | {"clock_tolerance_s": 0.005}
        meter = Meter(parse_config({"state_dir": str(tmp_path), "channels": [channel]}))
        meter.start(["a"])
        start = time.monotonic()
        trace = meter.trace("a", start, start + 0.5)
        assert trace.energy(start, start + 0.5) == pytest.approx(0.033, rel=0.001)
        assert meter.status()["channels"]["a"]["settings"]["serial_number"] == "AB12"
    with pytest.raises(LabError, match="PPK2"):
        meter.trace("a", start, time.monotonic() + 0.5)
    meter.stop()
