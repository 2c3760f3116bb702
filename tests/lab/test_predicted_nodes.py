"""The studies with nodes on the emulated chip, through site.yml. They take minutes, so they are opt-in."""

import json

import pytest
from support.lab import table
from support.marks import on_request

pytestmark = [
    pytest.mark.xdist_group("predicted nodes"),
    on_request,
]


def seconds(runs, **factors):
    (row,) = (row for row in runs if factors.items() <= row.items())
    return float(row["duration_s"])


def test_the_clock_the_accelerator_and_the_nist_optimisation_have_their_effect(lab):
    assert "18 of 18 runs are ok. Energy is predicted." in lab.play(
        "site", study="clock-2019", study_chip="esp32c3"
    )
    folder = lab.newest("clock-2019")
    runs, manifest = table(folder / "runs.csv"), json.loads((folder / "manifest.json").read_text())
    assert {row["requests"] for row in runs} == {str(manifest["study"]["requests_per_client"])}
    assert all(row["server_firmware"] in manifest["firmware"] for row in runs)
    usual = {"certificate": "secp256r1", "cpu_mhz": "160", "nist_optimisation": "true"}
    assert seconds(runs, **usual | {"cpu_mhz": "80"}) > 1.8 * seconds(runs, **usual)
    assert seconds(runs, **usual | {"nist_optimisation": "false"}) > 2 * seconds(runs, **usual)
    large = {"certificate": "rsa3072", "cpu_mhz": "160"}
    assert seconds(runs, **large, server_mpi="rsa1024+rsa2048") > 2 * seconds(runs, **large, server_mpi="rsa")
    report = (folder / "report.html").read_text()
    assert "The ESP32-C3 has no clock of 240 MHz." in report and "That chip differs from the ESP32" in report


def test_mist_2018_has_every_certificate_and_two_chips(lab):
    output = lab.play("site", study="mist-2018", study_chip="esp32c3", study_payload_bytes=512, limit_s=1800)
    assert "27 of 27 runs are ok" in output
    for row in table(lab.newest("mist-2018") / "runs.csv"):
        assert row["cpu_mhz"] == "160" and bool(row["client_energy_j"]) == (row["client"] == "node")


def test_a_chip_is_a_client_of_both_web_servers(lab):
    factors = {
        "chip": "esp32c3",
        "server": ["nginx", "apache"],
        "client": "node",
        "tls_version": ["1.2", "1.3"],
    }
    factors |= {"certificate": ["none", "rsa2048"], "payload_bytes": "60 KiB"}
    study = lab.study("gateways", workload="node-https", factors=factors, requests_per_client=2)
    assert "8 of 8 runs are ok" in lab.play("site", study=study)
    assert {row["server_connections"] for row in table(lab.newest("gateways") / "runs.csv")} == {"2"}
