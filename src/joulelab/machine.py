"""`python -m joulelab.machine JOB COMMAND...`: install and start what a job needs, then run the command."""

import getpass
import grp
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from joulelab.cards.tools import PACKAGES as CARDS
from joulelab.errors import LabError

# Each program that a job needs, and its Debian package.
BENCH = {"ssh": "openssh-client", "openssl": "openssl", "tshark": "tshark"}
VIRTUAL = BENCH | {
    "dockerd": "docker.io",
    "gcc": "gcc",  # with the next two, for the virtual node's firmware
    "/usr/include/stdio.h": "libc6-dev",
    "bzip2": "bzip2",
    "iptables": "iptables",
    "mmdebstrap": "mmdebstrap",
    "newuidmap": "uidmap",
    "/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
}
RISC_V = {
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf",
    "/usr/lib/picolibc/riscv64-unknown-elf/include/stdio.h": "picolibc-riscv64-unknown-elf",
}
TESTS = VIRTUAL | CARDS | RISC_V | {"chromium": "chromium", "git": "git", "mosquitto": "mosquitto"}
TESTS |= {"/usr/include/openssl/ssl.h": "libssl-dev"}
JOBS = {"bench": BENCH, "virtual": VIRTUAL, "tests": TESTS}
APPARMOR = Path("/sys/module/apparmor/parameters/enabled")
DOCKER_SOCKET = Path("/var/run/docker.sock")
DOCKER_LOG = "/var/log/dockerd.log"
DOCKER_START_S = 60


def _as_root(*command: str) -> None:
    if os.geteuid():
        if not shutil.which("sudo"):
            raise LabError(f"There is no sudo here. Run this as root, then try again: {shlex.join(command)}")
        command = ("sudo", *command)
    print(f"+ {shlex.join(command)}", flush=True)
    if subprocess.run(command).returncode:
        raise LabError(f"`{shlex.join(command)}` failed.")


def missing(needs: dict[str, str]) -> list[str]:
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    return sorted(
        {
            package
            for name, package in needs.items()
            if not (shutil.which(name, path=path) or Path("/", name).is_file())
        }
    )


def install(needs: dict[str, str]) -> None:
    if "dockerd" in needs and APPARMOR.exists() and APPARMOR.read_text().startswith("Y"):
        needs = needs | {"apparmor_parser": "apparmor"}
    if not (packages := missing(needs)):
        return
    if not shutil.which("apt-get"):
        raise LabError(f"Install these, as your system calls them, and try again: {', '.join(packages)}.")
    _as_root("apt-get", "update")
    _as_root(
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "install",
        "-y",
        "--no-install-recommends",
        *packages,
    )


def _docker_answers() -> bool:
    """An engine that refuses this user is running all the same."""
    import docker

    try:
        return bool(docker.from_env().ping())
    except docker.errors.DockerException:
        return _docker_refuses()


def _docker_refuses() -> bool:
    return (
        "DOCKER_HOST" not in os.environ and DOCKER_SOCKET.exists() and not os.access(DOCKER_SOCKET, os.W_OK)
    )


def start_docker() -> None:
    if _docker_answers():
        return
    if Path("/run/systemd/system").exists():
        _as_root("systemctl", "start", "docker")
    else:
        _as_root("sh", "-c", f'PATH="$PATH:/usr/sbin:/sbin" setsid -f dockerd </dev/null >>{DOCKER_LOG} 2>&1')
    deadline = time.monotonic() + DOCKER_START_S
    while not _docker_answers():
        if time.monotonic() > deadline:
            raise LabError(f"Docker did not start. See `journalctl -u docker`, or {DOCKER_LOG}.")
        time.sleep(0.5)


def with_docker_access(command: list[str]) -> list[str]:
    """A new group applies from the next login, so until then the command runs under sg."""
    if not _docker_refuses():
        return command
    user = getpass.getuser()
    if user not in grp.getgrnam("docker").gr_mem:
        print(f"Adding {user} to the group docker, whose members have root's power on this machine.")
        _as_root("usermod", "--append", "--groups", "docker", user)
    # Then back to the user's own group, keeping the new one: mmdebstrap's newuidmap refuses any other.
    own = grp.getgrgid(os.getgid()).gr_name
    return ["sg", "docker", "-c", shlex.join(["sg", own, "-c", shlex.join(command)])]


def is_ready(job: str) -> bool:
    return not missing(JOBS[job]) and (
        "dockerd" not in JOBS[job] or (_docker_answers() and not _docker_refuses())
    )


def prepare(job: str, command: list[str]) -> list[str]:
    """Returns the command as it must be run until the next login."""
    install(JOBS[job])
    if "dockerd" not in JOBS[job]:
        return command
    start_docker()
    return with_docker_access(command)


def main(job: str, *arguments: str) -> None:
    command = prepare(job, list(arguments))
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin:/sbin"
    os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except LabError as error:
        sys.exit(f"joulelab: {error}")
