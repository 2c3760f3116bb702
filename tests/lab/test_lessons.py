"""The manual's lessons, with their commands as they are printed, and the output that they promise."""

import json

import pytest
from support import columns
from support.lab import FIRMWARE, OWNER, SUITE, table
from support.lessons import Reader, blocks
from support.marks import on_request
from support.ports import free_port

from joulelab.provision.virtual.lab import VirtualLab

pytestmark = pytest.mark.xdist_group("shared")
BUSY_PC = {"study_attempts": 6, "study_link_slack_ms": 50}
SHARED_BUILDS = {
    "lab_firmware_dir": str(FIRMWARE),
    "virtual_lab_owner_dir": str(OWNER),
    "virtual_lab_suite": SUITE,
}
NEW_LAB = blocks("battery.md")[0]


def reader_in_a_new_lab(home):
    reader = Reader(home)
    reader.type(NEW_LAB.text)
    with (reader.folder / "group_vars/all.yml").open("a") as choices:
        choices.writelines(
            f"{name}: {json.dumps(value)}\n" for name, value in (SHARED_BUILDS | BUSY_PC).items()
        )
    return reader


def after_the_new_lab(lesson, before=None):
    first, *rest = blocks(lesson, before)
    assert first == NEW_LAB
    return rest


@pytest.fixture(scope="module")
def reader(shared_lab, tmp_path_factory):
    """To save minutes, the reader's lab takes the containers that other modules have provisioned."""
    made = reader_in_a_new_lab(tmp_path_factory.mktemp("a home"))
    inventory = json.loads(json.dumps(shared_lab.inventory))
    del inventory["all"]["vars"]["lab_results_dir"]
    (made.folder / "inventory/virtual.yml").write_text(json.dumps(inventory))
    return made


def test_predicting_a_batterys_life(reader):
    reader.follow(after_the_new_lab("battery.md"), tolerance=0.1)
    for name in ("my-sensor", "my-sensor-lte"):
        (results,) = reader.folder.glob(f"results/{name}/*")
        assert not columns.undocumented(results)
        assert "Where the energy goes" in (results / "report.html").read_text()


def test_rerunning_a_paper(reader):
    reader.follow(after_the_new_lab("paper.md", before="## Run the whole paper"), tolerance=0.1)
    (results,) = reader.folder.glob("results/gateway-2017/*")
    assert {row["certificate"] for row in table(results / "runs.csv")} == {"none", "rsa2048", "secp256r1"}


@on_request
def test_rehearsing_a_bench(tmp_path):
    reader = reader_in_a_new_lab(tmp_path)
    with (reader.folder / "inventory/virtual-desk.yml").open("a") as inventory:
        inventory.write(f"lab_meter_port: {free_port()}\n")
    try:
        reader.follow(after_the_new_lab("bench.md", before="## 4. Wire it"), tolerance=0)
    finally:
        VirtualLab(reader.folder / ".lab/virtual", OWNER).down(force=True)
