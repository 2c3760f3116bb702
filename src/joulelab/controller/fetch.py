"""Bringing a study's record from the bench. It can be cut off at any point, and taken up again."""

import base64
import fcntl
import json
import re
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from joulelab import journal
from joulelab.controller import tables
from joulelab.errors import LabError
from joulelab.files import write_atomic, write_json
from joulelab.versions import lock, record

Ask = Callable[..., Any]
"""Calls an operation of joulelab.runner.control on the meter."""


def store_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, data in files.items():
        if not re.fullmatch(r"\w+/\w[\w.-]*", name):
            raise LabError(f"The bench sent a file named '{name}'.")
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomic(folder / name, base64.b64decode(data))


def _copy(ask: Ask, study_id: str, folder: Path) -> int:
    """The copy of the journal grows only after the files that it names are here. Returns its size."""
    with closing(journal.Journal(folder / journal.NAME)) as copy:
        while True:
            chunk = ask("read", study_id=study_id, offset=copy.size)
            if not (records := json.loads(chunk["records"])):
                return copy.size
            store_files(folder, chunk["files"])
            copy.append(*records)


def write_manifest(
    folder: Path, job: Mapping[str, Any], status: Mapping[str, Any], more: Mapping[str, Any]
) -> None:
    """With the study and the lock beside it."""
    lab = dict(job["lab"])
    if locked := lab.pop("lock", None):
        lock.write(folder / lock.NAME, lock.Lock.model_validate(locked))
    record.write_study(folder, job["study"], job["defaults"])
    manifest = {
        **job["about"],
        "state": status["state"],
        "reason": status.get("reason"),
        "study": job["study"],
        "seed": job["study"]["seed"],
        "defaults": job["defaults"],
        **lab,
        **more,
    }
    write_json(folder / "manifest.json", manifest)


def fetch(ask: Ask, status: Mapping[str, Any], results: Path) -> tuple[Path, tables.Summary, int]:
    """Returns the results folder, what is in it, and how many bytes of the journal it has."""
    job = ask("job", study_id=status["id"])
    folder = results / str(status["id"])
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / journal.NAME).open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # playbooks/fetch.yml may run beside site.yml
        size = _copy(ask, status["id"], folder)
        summary = tables.write(folder, job)
        write_manifest(folder, job, status, {"sensors": summary.sensors.get(None, {})})
    return folder, summary, size
