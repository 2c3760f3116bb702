import pytest

from joulelab.agent import strays

UNIT = "system.slice/joulelab-agent.service"


@pytest.mark.parametrize(
    ("own", "listed", "found"),
    [
        (f"0::/{UNIT}\n", UNIT, True),
        (
            f"2:cpu,cpuacct:/docker/a\n1:name=systemd:/docker/a/{UNIT}\n0::/docker/a/{UNIT}\n",
            f"systemd/docker/a/{UNIT}",
            True,
        ),
        ("0::/user.slice/session-1.scope\n", "user.slice/session-1.scope", False),
    ],
)
def test_only_the_agents_own_unit_is_ever_cleared(tmp_path, own, listed, found):
    (members := tmp_path / listed / "cgroup.procs").parent.mkdir(parents=True)
    members.touch()
    assert strays.members_file(own, tmp_path) == (members if found else None)
