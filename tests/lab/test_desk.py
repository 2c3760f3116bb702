"""The desk bench, from site.yml to the report, over the emulated PPK2 and the emulated node."""

import ipaddress
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import docker
import pytest
from cryptography import x509
from support import network
from support.desk import Desk
from support.lab import CHECKOUT, table, wait_for
from support.marks import on_request

from joulelab.core import journal
from joulelab.provision import background

pytestmark = pytest.mark.xdist_group("desk")
BUSY_PC = {"attempts": 8, "min_window_ratio": 0}
BUSY_LINK = BUSY_PC | {"link_slack_ms": 50}
RESOURCE = "TCPIP::127.0.0.1::1::SOCKET"
"""An emulated instrument takes its place."""
LISTENS_S = {"v1.bin": 0.2, "v2.bin": 0.3}
RADIO_MA, AWAKE_MA = 100, 20
"""The example's sensor listens for so long in each wake. The emulated node draws these currents."""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    made = Desk(tmp_path_factory.mktemp("a desk"))
    yield made
    made.remove()


def device_study(desk, name, repetitions=1, **method):
    settings = {"workload": "device", "requests_per_client": 2, "repetitions": repetitions}
    return desk.study(
        name, factors={"protocol": ["https", "mqtt", "coap"]}, method=BUSY_PC | method, **settings
    )


def wait_while_running(playbook, condition, what):
    wait_for(lambda: condition() or playbook.poll() is not None, what, 1500)
    assert playbook.poll() is None, playbook.log.read_text()[-4000:]


def server_addresses(desk):
    leaf = x509.load_pem_x509_certificate((desk.folder / "certs/secp256r1/hosts/gateway.crt").read_bytes())
    names = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return set(map(str, names.get_values_for_type(x509.IPAddress)))


def build_images(desk, tmp_path):
    desk.up("gateway")  # the images dial the PC's address, as they would on a real desk
    address = json.loads((desk.state / "boards.json").read_text())["gateway"]["pc_address"]
    settings = [f"OUT={tmp_path}", f"SERVER={address}"]
    subprocess.run(
        ["make", "-C", CHECKOUT / "examples/firmware", *settings, f"PYTHON={sys.executable}"], check=True
    )
    for image in tmp_path.iterdir():
        image.rename(desk.folder / image.name)
    return address


def check_charges(folder):
    runs = {row["firmware"]: row for row in table(folder / "runs.csv")}
    for name, radio_s in LISTENS_S.items():
        true_mc = RADIO_MA * radio_s + AWAKE_MA * (float(runs[name]["each_awake_s"]) - radio_s)
        assert float(runs[name]["each_wake_charge_mc"]) == pytest.approx(true_mc, rel=0.01)
    assert {row["energy_source"] for row in runs.values()} == {"modelled"}


def test_two_own_images_are_compared_although_the_meter_is_unplugged_in_mid_run(desk, tmp_path):
    address = build_images(desk, tmp_path)
    factors = {"firmware": ["v1.bin", "v2.bin"], "wake_pin": 0, "reports_by": "http", "longest_period_s": 60}
    playbook = desk.start(
        "site", study=desk.study("own", factors=factors, requests_per_client=2, method=BUSY_PC)
    )
    try:
        wait_while_running(playbook, lambda: "ok" in desk.statuses("own"), "the first run")
        before, ended = desk.journal("own"), len(desk.statuses("own"))
        wait_while_running(playbook, lambda: len(desk.journal("own", "begin")) > ended, "the second run")
        # A short gap is the one that could pass unseen. The gaps are closer together than a run is long.
        while len(desk.statuses("own")) == ended and playbook.poll() is None:
            time.sleep(1.5)
            desk.fault_file.write_text("unplugged")
            time.sleep(0.7)
            desk.fault_file.unlink()
        assert playbook.wait(900) == 0, playbook.log.read_text()[-4000:]
    finally:
        playbook.kill()

    assert "2 of 2 runs are ok. Energy is modelled." in playbook.log.read_text()
    folder = desk.newest("own")
    assert [record for record, _ in journal.read(folder / "journal.jsonl")][: len(before)] == before
    hit = desk.attempts("own")[ended]
    assert hit["status"] in ("sample_gap", "sensor_reset", "meter_failed"), hit
    check_charges(folder)
    assert "v2" in (folder / "report.html").read_text()
    assert desk.published() == {"8080/tcp": [address], "8443/tcp": [address]}
    assert address in server_addresses(desk)
    assert not background.is_alive(desk.store)
    assert not desk.container("gateway").attrs["HostConfig"]["Privileged"]


@on_request
@pytest.mark.parametrize(
    ("meter", "found_by"),
    [
        ({"sensor": "joulescope", "pins": "3v3"}, {"wake_pin": 0}),
        ({"sensor": "scpi", "model": "dmm6500", "resource": RESOURCE, "max_current_a": 0.5}, {}),
    ],
    ids=["joulescope", "scpi"],
)
def test_the_other_instruments_compare_the_same_images(desk, tmp_path, monkeypatch, meter, found_by):
    build_images(desk, tmp_path)
    monkeypatch.setitem(desk.inventory, "desk_meter", meter | {"supply_v": 3.3})
    factors = {"firmware": ["v1.bin", "v2.bin"], "reports_by": "http", "longest_period_s": 60} | found_by
    study = desk.study(meter["sensor"], factors=factors, requests_per_client=2, method=BUSY_PC)
    assert "2 of 2 runs are ok. Energy is modelled." in desk.play("site", study=study)
    check_charges(desk.newest(study.stem))


@on_request
def test_a_study_is_taken_up_after_a_stop_a_kill_and_a_meter_that_stays_unplugged(desk):
    study = device_study(desk, "long", repetitions=4, recover_s=20)

    def start_and_make_a_run():
        done, playbook = desk.statuses("long").count("ok"), desk.start("site", study=study)
        wait_while_running(playbook, lambda: desk.statuses("long").count("ok") > done, "a run")
        return playbook

    playbook = start_and_make_a_run()
    desk.fault_file.write_text("unplugged")
    assert playbook.wait(900) != 0 and "PPK2" in playbook.log.read_text()
    desk.fault_file.unlink()
    assert "unfinished or not fetched: long/" in desk.play("virtual_down", succeeds=False)

    playbook = start_and_make_a_run()
    desk.kill_runner()
    playbook.wait(900)
    assert ": stopped" in desk.play("status")

    playbook = start_and_make_a_run()
    desk.play("stop", stop_now=True)
    playbook.wait(900)
    assert not background.is_alive(desk.store)
    assert "Report:" in desk.play("fetch")

    assert "12 of 12 runs are ok" in desk.play("site", study=study)
    assert len(list((desk.results / "long").iterdir())) == 1
    made = [row["run"] for row in desk.attempts("long") if row["status"] == "ok"]
    assert sorted(map(int, made)) == list(range(1, 13))
    assert desk.published().keys() == {"8700/tcp", "8800/tcp", "8900/udp"}


@on_request
@pytest.mark.parametrize(("server", "client"), [("nginx", "node"), ("node", "siege")])
def test_the_node_as_an_https_client_and_as_a_server(desk, server, client):
    factors = {"server": server, "client": client}
    study = desk.study(server, workload="node-https", factors=factors, requests_per_client=20, method=BUSY_PC)
    assert "1 of 1 runs are ok" in desk.play("site", study=study)
    (row,) = table(desk.newest(server) / "runs.csv")
    metered, other = ("server", "client") if server == "node" else ("client", "server")
    assert float(row[f"{metered}_energy_j"]) > 0 and not row.get(f"{other}_energy_j")
    assert len(desk.published()) == (server == "nginx")


@pytest.fixture
def lan():
    """A network namespace on a cable to this PC, with addresses that RFC 2544 keeps for tests."""
    if not network.AS_ROOT:
        pytest.skip("a cable to this PC needs root")
    host, cable = network.Host(), f"desk{os.getpid()}"
    pc, other, node = (f"198.18.{os.getpid() % 256}.{number}" for number in (1, 2, 21))
    commands = [f"link add name {cable} up type veth peer name eth0 netns {host.process.pid}"]
    commands += [f"address add {address}/24 dev {cable}" for address in (pc, other)]
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
    host.ip(f"address add {node}/24 dev eth0", "link set eth0 up", "link set lo up")
    yield host, pc, other, node
    host.ip("link del eth0")  # the namespace would take the cable with it, but too late for the next test
    host.close()


@pytest.fixture
def node_in_lan(desk, lan, monkeypatch):
    """The inventory is a real desk's. Only its meter's load and its serial port are the emulator's."""
    host, pc, _, address = lan
    real = {"desk_emulated": False, "desk_address": pc, "node_address": address, "node_model": "linux"}
    real["desk_meter"] = desk.inventory["desk_meter"] | {"emulate": {"load": f"tcp://{address}:5556"}}
    monkeypatch.setattr(
        desk, "inventory", desk.inventory | real | {"lab_serial_ports": [f"socket://{address}:5555"]}
    )
    arguments = [desk.folder / "flash.bin", desk.inventory["node_mac"], address, "5555", "eth0"]
    command = [*host.enter, sys.executable, "-m", "joulelab.emulators.node", *arguments]
    with subprocess.Popen(command, start_new_session=True) as node:
        yield
        os.killpg(node.pid, 9)


@on_request
@pytest.mark.parametrize("where", ["docker", "lan"])
def test_the_study_of_a_new_lab_takes_longer_by_its_round_trips_times_the_delay(desk, where, request):
    if where == "lan":
        request.getfixturevalue("node_in_lan")
    study = desk.folder / f"new-{where}.yml"
    subprocess.run([Path(sys.executable).with_name("joulelab"), "new", study], check=True)
    changes = {"repetitions": 1, "handshake": "full,resumed", "certificate": "secp256r1", "rtt_ms": [0, 400]}
    changes |= {"idle_s": 0.3, "settle_s": 0.05, "warmup_s": 0, **BUSY_LINK}
    given = {f"study_{name}": value for name, value in changes.items()}
    assert "4 of 4 runs are ok" in desk.play("site", study=study, **given)
    runs = {
        (row["handshake"], float(row["rtt_ms"])): row for row in table(desk.newest(study.stem) / "runs.csv")
    }
    for handshake in ("full", "resumed"):
        near, far = runs[handshake, 0], runs[handshake, 400]
        added_s = float(far["each_awake_s"]) - float(near["each_awake_s"])
        assert round(added_s / 0.4) == round(float(far["each_round_trips"])) >= 3
        assert float(far["observed_rtt_ms"]) >= 400 and int(far["link_frames"]) > 0
    assert not desk.published() and desk.published("relay").keys() == {"8800/tcp", "8801/tcp"}
    assert not desk.container("relay").attrs["HostConfig"]["Privileged"]


@on_request
def test_all_five_link_conditions_hold_for_a_node_in_the_lan(desk, node_in_lan):
    """The NAT forgets the silent device, so it must make a new handshake unless it has a connection ID."""
    link = {"rtt_ms": 40, "loss_percent": 2, "link_kbit": 500, "mtu": 576, "nat_timeout_s": 120}
    factors = {"protocol": "coap", "handshake": ["full", "connection-id"], "certificate": "rsa2048"}
    factors |= {"between": "stay-connected", "keepalive_s": "off", "period_s": 600}
    settings = {"workload": "device", "requests_per_client": 1, "method": BUSY_LINK}
    assert "2 of 2 runs are ok" in desk.play(
        "site", study=desk.study("five", factors=factors | link, **settings)
    )
    runs = {row["handshake"]: row for row in table(desk.newest("five") / "runs.csv")}
    assert all(row[f"observed_{name}"] for name in link for row in runs.values())
    assert float(runs["full"]["each_round_trips"]) > float(runs["connection-id"]["each_round_trips"])


@on_request
@pytest.mark.parametrize(("server", "client"), [("nginx", "node"), ("node", "siege")])
def test_https_with_a_node_in_the_lan_goes_through_the_relay(desk, node_in_lan, server, client):
    factors, name = {"server": server, "client": client, "rtt_ms": 40}, f"far-{server}"
    study = desk.study(name, workload="node-https", factors=factors, requests_per_client=5, method=BUSY_LINK)
    assert "1 of 1 runs are ok" in desk.play("site", study=study)
    (row,) = table(desk.newest(name) / "runs.csv")
    assert float(row["duration_s"]) > 5 * 0.04 and int(row["link_frames"]) >= 5 * 2


@on_request
def test_a_node_in_the_lan_reaches_the_servers_at_the_pcs_address_alone(desk, lan, node_in_lan):
    host, pc, other, address = lan
    assert "3 of 3 runs are ok" in desk.play("site", study=device_study(desk, "lan"))
    assert desk.published() == {port: [pc] for port in ("8700/tcp", "8800/tcp", "8900/udp")}
    assert pc in server_addresses(desk)
    # The gateway saw the node's own address, so the kernel carried the packets, and no proxy.
    captures = list((desk.newest("lan") / "packets").iterdir())
    assert len(captures) == 3
    assert all(ipaddress.ip_address(address).packed in path.read_bytes() for path in captures)
    desk.shell("gateway", "systemctl start joulelab-device-https")
    wait_for(lambda: host.socket().connect_ex((pc, 8700)) == 0, "nginx")
    with pytest.raises(ConnectionRefusedError):
        host.socket(socket.SOCK_STREAM).connect((other, 8700))


def test_down_leaves_no_container_no_image_and_no_key(desk):
    desk.up("gateway")
    label = {"label": f"joulelab.lab={desk.container('gateway').labels['joulelab.lab']}"}
    desk.play("virtual_down")
    engine = docker.from_env()
    assert not (engine.containers.list(True, filters=label) or engine.images.list(all=True, filters=label))
    assert not engine.networks.list(filters=label)
    assert {path.name for path in desk.state.glob("*")} <= {"packages"}  # they belong to the lock
