"""The published cases that the firmware can repeat, on an emulated chip against real servers."""

from dataclasses import replace

import pytest
from support import emulated
from support.device_servers import Servers, listener
from support.marks import on_request

from joulelab.core.link import Link
from joulelab.prediction.figure import Figure
from joulelab.prediction.radio import cases, files, trace
from joulelab.provision.doctor import programs

NEEDS = programs.ARM | programs.RISC_V | programs.C_COMPILER | {"nginx": "nginx", "mosquitto": "mosquitto"}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.needs(NEEDS),
    on_request,
]
REPORTS = {
    "ESP32 sends by MQTT with a fixed address": ("mqtt", "none", {"payload_bytes": 16, "qos": 0}),
    "ESP32 sends by HTTP with DHCP": ("https", "none", {"payload_bytes": 16}),
}
for title, assisted in (("LTE-M", ""), ("NB-IoT", " with release assistance")):
    REPORTS[f"nRF9160 exchanges 400 B and 40 B on {title}{assisted}"] = (
        "coap",
        "connection-id",
        {"payload_bytes": 350},
    )
    REPORTS[f"nRF9160 sends 720 B by CoAP on {title}"] = ("coap", "none", {"payload_bytes": 720})
    for size in (256, 4096):
        kept = {"payload_bytes": size, "between": "stay-connected"}
        REPORTS[f"nRF9160 sends {size:,} B by MQTT on {title}, without the tail"] = ("mqtt", "none", kept)


def as_classic_esp32(whole, case, device):
    """The classic ESP32 cannot be emulated. So the C3 runs, and its trace gets the case's currents."""
    waiting_ma = device.processor_ma[case.awake_in]
    changed = {f"radio {name}": value for name, value in device.radio_figures.items()} | {
        "processor waking current": case.boot_ma,
        "processor waiting current": waiting_ma,
        "processor running current": device.processor_ma[trace.RUNNING],
    }
    values = {name: figure.value for name, figure in whole.inputs.items()} | changed
    steps = (
        replace(
            step, current_a=(case.board_ma + sum(values[name] * share for name, share in step.draw)) / 1000
        )
        for step in whole.steps
    )
    return replace(whole, steps=tuple(steps))


@pytest.mark.parametrize("name", REPORTS)
def test_the_firmware_costs_about_what_the_cases_frames_do(tmp_path, name):
    case = next(case for case in cases.published().cases if case.name == name)
    device, servers = cases.published().devices[case.device], Servers(tmp_path)
    protocol, handshake, plans = REPORTS[name]
    built = emulated.firmware("esp32c3" if case.radio == "wifi" else "nrf9160")
    if case.boot_s:
        boot = Figure(case.boot_s, case.boot_s, case.boot_s, "read", "The case's source")
        built = replace(built, chip=built.chip.model_copy(update={"wake_s": boot}))
    chosen = {"built": built, "radio": case.radio, "radio_settings": case.settings, "link": Link(case.rtt_ms)}
    with (
        servers.running(port := listener(protocol, handshake)),
        emulated.planned(servers, port, plans, **chosen) as chip,
    ):
        _, cycle = (chip.cycle("report", 600, sequence) for sequence in (1, 2))
    assert (cycle.outcome.fault, cycle.outcome.handshakes) == ("", 0)
    whole = as_classic_esp32(cycle.trace, case, device) if case.radio == "wifi" else cycle.trace
    energy_j = whole.energy_j(cycle.outcome.wake_s, cycle.outcome.end_s)
    predicted = {"mC": 1000 * energy_j / whole.supply_v, "µWh": energy_j / 0.0036}[case.unit] - case.less
    from_frames = cases.predict(case, device, files.load(case.radio))
    if (case.radio, plans["payload_bytes"]) == ("nb-iot", 4096):
        # The upload outlasts lwIP's timer, so two segments are sent again. The case's frames have no timer.
        assert cycle.outcome.retransmissions == 2
        assert predicted / from_frames == pytest.approx(1.32, abs=0.05)
    else:
        assert predicted == pytest.approx(from_frames, rel=0.02 if case.whole_report else 0.1)
