"""Put the files of a study's command on a board, and no others."""

from pathlib import Path

from ansible_collections.joulelab.lab.plugins.plugin_utils.action import Result
from ansible_collections.joulelab.lab.plugins.plugin_utils.remote import RemoteAction
from joulelab.study import files
from joulelab.workloads.command.shell import FILES


class ActionModule(RemoteAction):
    def act(self, folder: str, names: list[str]) -> Result:
        return {"changed": self.sync_tree(str(FILES), files.find(Path(folder), names), mode=0o755)[0]}
