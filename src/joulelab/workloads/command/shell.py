"""Running the staged command on its board. The runner can choose only among the staged values."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from joulelab.agent import strays
from joulelab.agent.board import Board, Done
from joulelab.errors import LabError

FILES = Path("/opt/joulelab/command")
KEPT = "variables"
OUTPUT_BYTES = 64 * 1024
DISCARD = "/dev/zero"
"""Not /dev/null: grep and tar recognise that, and skip their work."""
# The command is parsed apart from the loop, and in a subshell, where its `exit` ends only itself.
LOOP = """
cd "$FOLDER"
for ((COUNT = 0; COUNT < TIMES; COUNT++)); do
    (set -euo pipefail; eval "$COMMAND") </dev/null >"$OUTPUT" 2>../command.errors
    STATUS=$?
    if ((STATUS)); then exit "$STATUS"; fi
done
echo "$COUNT"
"""


def _folder() -> Path:
    return Path(tempfile.gettempdir(), "command")


def _staged(board: Board) -> dict[str, Any]:
    if "command" not in board.staged:
        raise LabError("This board was not staged for a command.")
    return dict(board.staged["command"])


def _loop(board: Board, key: str, times: int, output: str = DISCARD) -> Done:
    staged = _staged(board)
    own = {"FOLDER": str(_folder()), "COMMAND": staged[key], "TIMES": str(int(times)), "OUTPUT": output}
    limit_s = min(staged["timeout_s"] * max(times, 1), 10**6)
    done = board.execute(["bash", "-c", LOOP], environment=board.kept.get(KEPT, {}) | own, patience_s=limit_s)
    strays.end()
    if done.stalled:
        raise LabError(f"`{key}` took more than timeout_s, {staged['timeout_s']:g} s, and was ended.")
    if done.status:
        said = _folder().with_suffix(".errors").read_bytes()[-300:].decode(errors="replace")
        raise LabError(f"`{key}` ended with status {done.status}. {' '.join(said.split())}".strip())
    return done


def prepare(board: Board, variables: dict[str, str]) -> None:
    """The set-up, in a new folder."""
    staged, folder = _staged(board), _folder()
    for name, value in variables.items():
        if value not in staged["levels"].get(name, ()):
            raise LabError(f"{name} {value} was not staged.")
    board.kept[KEPT] = variables
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for name in staged["files"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(FILES / name)
    _loop(board, "setup", 1)


def trial(board: Board) -> str:
    """One execution. Returns the start of what it printed, if anything is expected of that."""
    with tempfile.NamedTemporaryFile() as output:
        _loop(board, "run", 1, output.name if _staged(board)["expect"] else DISCARD)
        return output.read(OUTPUT_BYTES).decode(errors="replace")


def repeat(board: Board, times: int) -> int:
    """Returns how many times it succeeded. With 0 only the shell starts, which is the empty run."""
    _folder().mkdir(exist_ok=True)
    return int(_loop(board, "run", times).stdout)
