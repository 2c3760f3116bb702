"""Gives the collection's playbooks the group_vars and host_vars of the lab: those beside its ansible.cfg.

Ansible itself looks only beside the playbook that holds a play, where it finds the collection's defaults.
"""

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.loader import vars_loader
from ansible.plugins.vars import BaseVarsPlugin

PLAYBOOKS = (Path(__file__).parents[2] / "playbooks").resolve()


class VarsModule(BaseVarsPlugin):
    is_stateless = True

    def get_vars(self, loader: Any, path: str, entities: Any, cache: bool = True) -> Any:
        if Path(path).resolve() != PLAYBOOKS:
            return {}
        return vars_loader.get("ansible.builtin.host_group_vars").get_vars(
            loader, str(Path(constants.CONFIG_FILE).parent), entities, cache
        )
