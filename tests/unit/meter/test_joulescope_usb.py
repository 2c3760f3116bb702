"""The meter's service and the real pyjoulescope_driver, over an emulated USB device."""

import contextlib
import inspect
import json
import os
import subprocess
import sys

import pytest
from support import joulescope_usb as usb
from support.bench_meters import eventually, marks_across, start, status, wait_for_error, window
from support.marks import on_request
from support.meter import TOKEN
from support.ports import free_port

from joulelab.instruments.joulescope.emulation import EmulatedDriver
from joulelab.meter.client import MeterClient, MeterError
from joulelab.provision.doctor.programs import C_COMPILER

pytestmark = [pytest.mark.slow, pytest.mark.needs(C_COMPILER)]
DEVICES = {"js220": usb.Js220, "js110": usb.Js110}
# The library converts a JS110's samples one by one, and takes no command while it is behind.
NEEDS_QUIET_PC = on_request

SHOW_MESSAGES = """
import json, sys, time
from pyjoulescope_driver import Driver
from joulelab.emulators.stepped_load import Emulation
from joulelab.instruments.joulescope.emulation import EmulatedDriver
from joulelab.instruments.joulescope.settings import JoulescopeSettings

settings = JoulescopeSettings(model=sys.argv[1], serial_number="001234", supply_v=3.3)
for driver in Driver(timeout=60), EmulatedDriver(settings, Emulation(cpu_counter=sys.argv[2]), print):
    (path,), seen = driver.device_paths(timeout=60), {}
    driver.open(path, mode="restore", timeout=60)
    for name in "s/i", "s/v", "s/gpi/1":
        driver.subscribe(f"{path}/{name}/!data", "pub_retain", seen.setdefault, timeout=60)
        driver.publish(f"{path}/{name}/ctrl", 1, timeout=60)
    while len(seen) < 3:
        time.sleep(0.01)
    driver.close(path, timeout=60)
    driver.finalize()
    print(json.dumps({
        topic: [str(type(got["sample_id"])), got["sample_rate"], got["decimate_factor"]]
        + [got["data"].dtype.name]
        for topic, got in seen.items()
    }))
"""


@pytest.fixture(scope="module")
def libusb(tmp_path_factory):
    return usb.build_libusb(tmp_path_factory.mktemp("libusb"))


@pytest.fixture(params=["js220", pytest.param("js110", marks=NEEDS_QUIET_PC)])
def model(request):
    return request.param


@pytest.fixture
def device(model, libusb, tmp_path_factory):
    device = DEVICES[model](tmp_path_factory.mktemp("usb") / "s")
    device.environment = os.environ | {"LD_PRELOAD": str(libusb), "FAKE_USB_SOCKET": str(device.path)}
    device.plug()
    yield device
    device.unplug()


@contextlib.contextmanager
def meter(folder, device, others=(), **settings):
    (folder / "token").write_text(TOKEN)
    channel = {"name": "node", "sensor": "joulescope", "supply_v": 3.3, **settings}
    config = {"port": free_port(), "token_file": str(folder / "token"), "state_dir": str(folder)}
    (folder / "meter.json").write_text(
        json.dumps(config | {"channels": [channel, *(channel | other for other in others)]})
    )
    command = [sys.executable, "-m", "joulelab.meter", "serve", folder / "meter.json"]
    with subprocess.Popen(command, env=device.environment) as process:
        try:
            with contextlib.closing(MeterClient(f"http://127.0.0.1:{config['port']}", TOKEN)) as client:
                eventually(client.status)
                yield client
        finally:
            process.kill()


def test_energy_peak_and_pins_are_right_and_every_loss_is_marked(tmp_path, model, device):
    with meter(tmp_path, device, model=model, pins="3v3") as client:
        start(client)
        trace, begin, end = window(client)
        rises = [time for time, rose in trace.pin_edges(0, begin, end) if rose]
        seconds = rises[-1] - rises[0]
        # The product of the mean voltage and the mean current is 5.7 % more.
        assert trace.energy(rises[0], rises[-1]) / seconds == pytest.approx(usb.MEAN_W, rel=1e-3)
        assert trace.charge(rises[0], rises[-1]) / seconds == pytest.approx(usb.MEAN_A, rel=1e-3)
        assert seconds / (len(rises) - 1) == pytest.approx(usb.CYCLE / usb.RATE_HZ, rel=3e-4)
        assert max(trace.peak_amps) == pytest.approx(usb.HIGH_A, rel=1e-3)
        assert not trace.pin_level(1, begin)
        assert (trace.energy_source, status(client)["settings"]["serial_number"]) == ("measured", "001234")

        def drop_packets():
            device.frames_to_drop = 3
            eventually(lambda: not device.frames_to_drop)
            window(client, 0.1)

        def unplug():
            assert not device.path_was_cut
            device.unplug()
            wait_for_error(client, f"no {model} 001234 is plugged in")
            device.plug()

        assert marks_across(client, drop_packets) == ["sample_gap"]
        assert marks_across(client, unplug) == ["sample_gap"]
        client.stop()
        start(client)
        trace, begin, end = window(client, 0.1)
        assert trace.energy(begin, end) == pytest.approx(0.1 * usb.MEAN_W, rel=0.02)
        assert not device.path_was_cut


@pytest.mark.parametrize("model", ["js220"])
def test_a_fuse_that_cuts_the_power_stops_the_samples(tmp_path, device):
    with meter(tmp_path, device) as client:
        start(client)
        device.values["s/fuse/0/engaged"] = 1
        device.publish("s/fuse/0/engaged", 1)
        wait_for_error(client, "its fuse 0 has cut the board's power")
        client.stop()
        assert "its fuse 0" in status(client)["error"]


@pytest.mark.parametrize("model", ["js110"])
def test_another_model_is_named(tmp_path, device):
    with meter(tmp_path, device) as client:
        assert status(client)["error"] == "no js220 is plugged in; there is js110/001234"


@pytest.mark.parametrize("model", ["js220"])
def test_one_device_is_not_counted_twice(tmp_path, device):
    with (
        meter(tmp_path, device, [{"name": "second", "serial_number": "1234"}]) as client,
        pytest.raises(MeterError, match="another channel reads u/js220/001234"),
    ):
        client.start(["second", "node"])


def test_the_emulated_driver_sends_what_the_library_sends(tmp_path, model, device):
    (tmp_path / "counter").write_text("0")
    command = [sys.executable, "-c", SHOW_MESSAGES, model, tmp_path / "counter"]
    output = subprocess.run(
        command, env=device.environment, stdout=subprocess.PIPE, check=True, timeout=120
    ).stdout
    real, emulated = map(json.loads, output.splitlines())
    assert emulated == real
    assert len(real) == 3


def test_the_emulated_driver_has_the_signatures_of_the_library():
    from pyjoulescope_driver import Driver

    methods = {name: method for name, method in vars(EmulatedDriver).items() if not name.startswith("_")}
    assert len(methods) == 7
    for name, method in methods.items():
        ours, theirs = (list(inspect.signature(one).parameters) for one in (method, getattr(Driver, name)))
        # Later versions add optional parameters before the timeout, which is always passed by its name.
        assert ours[:-1] == theirs[: len(ours) - 1]
        assert ours[-1] == theirs[-1] == "timeout"
