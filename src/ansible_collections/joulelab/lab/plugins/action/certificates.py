"""Issue a board's certificates on the controller, and install them on it with their CAs."""

import functools
from pathlib import Path

from ansible_collections.joulelab.lab.plugins.plugin_utils.action import Result
from ansible_collections.joulelab.lab.plugins.plugin_utils.remote import RemoteAction
from joulelab import tls, values
from joulelab.controller import certificates
from joulelab.errors import LabError


def _kinds(names: list[str]) -> list[tls.Kind]:
    parse = values.choice("certificate", {kind.name: kind.aliases for kind in tls.KINDS.values()})
    try:
        return [tls.KINDS[str(name)] for name in dict.fromkeys(map(parse, names))]
    except ValueError as error:
        raise LabError(f"certificates_kinds: {error}") from None


class ActionModule(RemoteAction):
    def act(
        self,
        dest: str,
        directory: str,
        kinds: list[str],
        server: str,
        names: list[str],
        days: int,
        chains: dict[str, list[int]],
        client_kinds: list[str],
    ) -> Result:
        store, host = Path(directory), self.variable("inventory_hostname")
        is_server, own = server == host, _kinds(client_kinds)
        # Each file's name on the board, with its kind, the length of its chain, and whether it is a client's.
        wanted = {f"{kind.name}/client": (kind, 1, True) for kind in own}
        if is_server:
            wanted |= {f"{kind.name}/server": (kind, 1, False) for kind in _kinds(kinds)}
            wanted |= {
                f"{kind.name}/server-{length}": (kind, int(length), False)
                for name, lengths in chains.items()
                for kind in _kinds([name])
                for length in lengths
                if int(length) != 1
            }
        ensure = functools.partial(certificates.ensure, store, days=int(days), dry_run=self.check_mode)
        trusted = dict.fromkeys([*_kinds(kinds), *own])
        issued = [path for kind in trusted if not is_server for path in ensure(kind, None, [])]
        for kind, length, client in wanted.values():
            issued += ensure(kind, host, [] if client else names, length=length, client=client)
        if self.check_mode and issued:
            return {"changed": True}
        files: dict[str, Path | bytes] = {
            f"{kind.name}/ca.crt": store / kind.name / "ca.crt" for kind in trusted
        }
        for name, (kind, length, client) in wanted.items():
            sent = certificates.chain(store, kind, host, length, client)
            files[f"{name}.crt"] = b"".join(path.read_bytes() for path in sent)
            files[f"{name}.key"] = sent[0].with_suffix(".key")
        # A client's key is for the agent, which is not root.
        group, mode = ("root", 0o600) if is_server else ("joulelab", 0o640) if own else ("root", 0o644)
        changed, _ = self.sync_tree(dest, files, group, mode)
        return {"changed": changed or bool(issued), "issued": [str(path) for path in issued]}
