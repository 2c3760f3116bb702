"""A device on the Linux node and on an emulated chip, against the gateway's real servers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.lab import table, wait_for
from support.marks import on_request

from joulelab.workloads.device.costs import PHASES

pytestmark = pytest.mark.xdist_group("shared")
JOULELAB = Path(sys.executable).with_name("joulelab")
BUSY_PC = {"link_slack_ms": 50, "attempts": 5, "min_window_ratio": 0}
DESIGNS = {
    "protocol": ["https", "mqtt", "coap"],
    "handshake": ["resumed", "connection-id"],
    "between": ["deep-sleep", "stay-connected"],
    "keepalive_s": "off",
    "nat_timeout_s": 30,
    "chain_length": 2,
    "client_certificate": True,
    "rtt_ms": 40,
}
# Without a connection ID, this design waits 14 s for an answer in each report.
WAITS = {"protocol": "coap", "handshake": "resumed", "between": "stay-connected"}


def by_design(folder):
    return {(row["protocol"], row["handshake"], row["between"]): row for row in table(folder / "runs.csv")}


def check_period(row):
    phases = sum(float(row[f"each_{phase}_energy_j"]) for phase in PHASES)
    assert phases == pytest.approx(float(row["device_energy_j"]) / int(row["requests"]))
    assert float(row["duration_s"]) == 600 * int(row["requests"]) > 10 * float(row["window_s"])


def study(lab, name, **factors):
    settings = {"workload": "device", "requests_per_client": 2, "exclude": [WAITS], "method": BUSY_PC}
    return lab.study(name, factors=DESIGNS | factors, **settings)


@pytest.fixture(scope="module")
def on_node(shared_lab):
    said = shared_lab.play("site", study=study(shared_lab, "node"))
    assert "7 of 7 runs are ok. Energy is modelled." in said
    return shared_lab.newest("node")


@pytest.fixture(scope="module")
def on_chip(shared_lab):
    """The playbook is killed once, and the same command then finds the prediction that went on."""
    file = study(shared_lab, "chip", chip="esp32c3")
    first = shared_lab.start("site", study=file)
    wait_for(lambda: "running," in first.log.read_text() or first.poll(), "the prediction", 900)
    first.kill()
    first.wait()
    said = shared_lab.play("site", study=file)
    assert "7 of 7 runs are ok. Energy is predicted." in said and "[gateway]" not in said
    return shared_lab.newest("chip")


def test_the_node_resumes_after_deep_sleep_and_after_the_nat_has_forgotten_it(on_node):
    rows = by_design(on_node)
    for row in rows.values():
        check_period(row)
        assert row["sleep_source"] == "data sheet" and int(row["session_bytes"]) >= 0
    sleeping, connected = (rows["mqtt", "resumed", between] for between in DESIGNS["between"])
    assert sleeping["negotiated_handshake"] == connected["negotiated_handshake"] == "resumed"
    assert int(sleeping["session_bytes"]) > 100
    assert float(sleeping["usual_received_bytes"]) < float(sleeping["renewal_received_bytes"]) / 3
    # TCP, TLS, CONNECT and the report; then the goodbye, or the attempt on the forgotten connection.
    assert float(sleeping["usual_round_trips"]) == float(connected["usual_round_trips"]) == 5
    for between in DESIGNS["between"]:
        assert float(rows["coap", "connection-id", between]["each_round_trips"]) == 1


def test_modelled_energy_gives_no_months(on_node):
    choice = json.loads(subprocess.check_output([JOULELAB, "choose", on_node, "--json"]))
    assert {row["battery_life_months"] for row in choice["ranking"]} == {None}


def test_the_chip_sends_what_the_node_sends_and_gives_months(on_node, on_chip):
    real, emulated = by_design(on_node), by_design(on_chip)
    assert real.keys() == emulated.keys()
    for design, row in emulated.items():
        check_period(row)
        assert row["sleep_source"] == "predicted" and float(row["each_cycles"]) > 0
        for column in ("usual_sent_bytes", "usual_received_bytes", "usual_round_trips"):
            assert float(row[column]) == pytest.approx(float(real[design][column]), rel=0.05), (
                design,
                column,
            )
    choice = json.loads(subprocess.check_output([JOULELAB, "choose", on_chip, "--json"]))
    best = choice["ranking"][0]
    assert (best["factors"]["handshake"], best["factors"]["between"]) == ("connection-id", "deep-sleep")
    assert 0 < best["battery_life_months"]["low"] < best["battery_life_months"]["high"]


def test_a_predicted_trace_has_the_energy_of_its_reports(on_chip):
    row = by_design(on_chip)["coap", "connection-id", "deep-sleep"]
    trace = on_chip / f"traces/{row['trace']}-device.csv.gz"
    read = json.loads(subprocess.check_output([JOULELAB, "energy", trace, "--json"]))
    awake_j = float(row["device_energy_j"]) - 2 * float(row["each_sleep_energy_j"])
    assert (read["energy_source"], read["energy_j"]) == ("predicted", pytest.approx(awake_j, rel=0.01))


@on_request
@pytest.mark.parametrize("chip", ["esp32c3", "none"])
def test_the_study_battery(shared_lab, chip):
    settings = {f"study_{name}": value for name, value in BUSY_PC.items()}
    said = shared_lab.play(
        "site", study="battery", study_chip=chip, study_repetitions=1, limit_s=2400, **settings
    )
    assert "39 of 39 runs are ok" in said
