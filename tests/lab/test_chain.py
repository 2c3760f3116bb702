"""A user's own chain through site.yml: it is served and proven, and its key is left nowhere."""

import json
import shutil
import subprocess

import pytest
from support import chains
from support.lab import CHECKOUT, table, wait_for
from support.marks import on_request

pytestmark = pytest.mark.xdist_group("shared")
(LEAF, _), _ = chains.shaped("mixed")
BRIEF = {"min_window_ratio": 0, "min_samples": 2, "link_slack_ms": 50, "attempts": 5}
RECENT_FILES = (
    "find /etc /run /tmp /var /home /root /opt /srv -type f -newer /etc/machine-id -size -20M -print0 "
    "| tar --null -T - -cf - 2>/dev/null; journalctl -o cat"
)


def entry(lab):
    """The key is in the same file as the certificates, where it is easiest to pass on by mistake."""
    chains.write(own := lab.folder / "own")
    (own / "all.pem").write_bytes(LEAF.key_bytes() + (own / "fullchain.pem").read_bytes())
    return {"name": "mine", "chain": "own/all.pem", "root": "own/root.pem"}


def hosts_with_key(lab, hosts=("gateway", "client", "meter")):
    found = {host: lab.container(host).exec_run(["sh", "-c", RECENT_FILES]).output for host in hosts}
    return [host for host, data in found.items() if chains.leaks(LEAF, data)]


def files_with_key(lab):
    paths = (path for path in lab.folder.rglob("*") if path.is_file() and path.suffix != ".deb")
    return sorted(
        str(path.relative_to(lab.folder)) for path in paths if chains.leaks(LEAF, path.read_bytes())
    )


def test_it_is_served_and_proven_and_its_key_is_left_nowhere(shared_lab):
    lab = shared_lab
    factors = {"certificate": [entry(lab), "own/fullchain.pem"], "clients": 2, "load_client": "lean"}
    factors |= {"client_certificate": True, "tls_version": "1.3"}
    study = lab.study("own-chain", factors=factors, requests_per_client=20, method=BRIEF)
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in (lab.folder / "own").iterdir()}
    loudest = {"ANSIBLE_LOG_PATH": str(lab.folder / "ansible.log")}
    assert "2 of 2 runs are ok" in lab.play("site", "-vvv", "--diff", study=study, environment=loudest)

    folder = lab.newest("own-chain")
    rows = table(folder / "runs.csv")
    assert sorted(row["certificate"] for row in rows) == ["mine", "own-stand-in"]
    assert {(row["chain_length"], row["negotiated_chain_length"], row["security_bits"]) for row in rows} == {
        ("2", "2", "128")
    }
    manifest = json.loads((folder / "manifest.json").read_text())
    given, served = manifest["study"]["chains"], manifest["chains"]
    assert served["mine"] == given["mine"] and served["own-stand-in"]["sent"] != given["own-stand-in"]["sent"]
    assert "is a stand-in" in (folder / "report.html").read_text()

    assert files_with_key(lab) == ["own/all.pem", "own/privkey.pem"]
    assert hosts_with_key(lab) == []
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in before}


@on_request
def test_only_the_gateway_has_the_key_while_it_is_staged(shared_lab):
    lab = shared_lab
    factors = {"certificate": [entry(lab)], "server": ["nginx", "apache"], "clients": 2}
    study = lab.study("staged-chain", factors=factors, requests_per_client=20, method=BRIEF)
    lab.play("provision", "-vvv", study=study, environment={"JOULELAB_MITOGEN": "0"})
    assert hosts_with_key(lab) == ["gateway"]
    assert lab.shell("gateway", "stat -c '%U %a' /etc/joulelab/certs/mine/server-2.key") == "root 600"
    assert "2 of 2 runs are ok" in lab.play("site", study=study)
    assert (hosts_with_key(lab), files_with_key(lab)) == ([], ["own/all.pem", "own/privkey.pem"])


@on_request
@pytest.mark.parametrize("closing", ["fetch", "abandon", "site"])
def test_the_key_is_removed_when_a_study_is_closed_after_its_controller_has_gone(shared_lab, closing):
    lab, name = shared_lab, f"left-to-{closing}"
    factors = {"certificate": [entry(lab)], "clients": 2}
    settings = {"requests_per_client": 20, "repetitions": 4, "method": BRIEF | {"idle_s": 2}}
    controller = lab.start("site", study=(study := lab.study(name, factors=factors, **settings)))
    try:
        wait_for(lambda: ": running" in controller.log.read_text() or controller.poll(), "the study", 900)
    finally:
        controller.kill()
    if closing == "abandon":
        lab.control("stop", now=True)
    wait_for(lambda: lab.status(name)["state"] != "running", "the end of the study")
    assert hosts_with_key(lab) == ["gateway"]
    lab.play(closing, study=study)
    assert hosts_with_key(lab) == []


@on_request
@pytest.mark.parametrize(
    ("workload", "factors", "runs"),
    [
        ("device", {"protocol": ["https", "mqtt"], "tls_version": ["1.2", "1.3"]}, 8),
        ("node-https", {"server": "nginx", "client": "node"}, 2),
    ],
)
def test_a_node_verifies_it(shared_lab, workload, factors, runs):
    lab = shared_lab
    factors = factors | {"certificate": [entry(lab), "own/fullchain.pem"]}
    study = lab.study(
        f"{workload}-chain", workload=workload, factors=factors, requests_per_client=2, method=BRIEF
    )
    assert f"{runs} of {runs} runs are ok" in lab.play("site", study=study, limit_s=1800)
    assert hosts_with_key(lab, ("gateway", "meter", "node1")) == []


@on_request
def test_a_node_serves_a_stand_in(shared_lab):
    chains.write(shared_lab.folder / "own")
    settings = {"workload": "node-https", "requests_per_client": 2, "method": BRIEF}
    study = shared_lab.study("served-chain", factors={"certificate": "own/fullchain.pem"}, **settings)
    assert "1 of 1 runs are ok" in shared_lab.play("site", study=study, limit_s=1800)


@on_request
def test_the_example_is_predicted(shared_lab):
    lab = shared_lab
    example = shutil.copytree(
        CHECKOUT / "examples/chain", lab.folder / "example", ignore=shutil.ignore_patterns("made")
    )
    subprocess.run([example / "make-chain.sh"], check=True, capture_output=True)
    said = lab.play(
        "site", study=example / "cloud-chain.yml", study_repetitions=1, study_requests_per_client=1
    )
    assert "3 of 3 runs are ok. Energy is predicted." in said
    rows = table(lab.newest("cloud-chain") / "runs.csv")
    joules = {row["certificate"]: float(row["each_report_energy_j"]) for row in rows}
    assert joules["cloud-stand-in"] == pytest.approx(joules["real"], rel=0.02)
    assert joules["real"] > 1.2 * joules["secp256r1"]
