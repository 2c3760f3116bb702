"""Take hold of the bench, or find that this study is already on it.

The result's `next` is `start`, `resume`, `watch` (it is running) or `fetch` (it has finished).
"""

from pathlib import Path
from typing import Any

from ansible_collections.joulelab.lab.plugins.plugin_utils.action import Result
from ansible_collections.joulelab.lab.plugins.plugin_utils.remote import BenchAction
from joulelab.controller import holder, job

NEXT = {"running": "watch", "finished": "fetch", "stopped": "resume", "failed": "resume"}


class ActionModule(BenchAction):
    def act(self, plan: dict[str, Any] | None = None, results: str = "", release: bool = False) -> Result:
        """Without a `plan`, the bench is wanted for something other than a study."""
        if release:
            if not self.check_mode and self.has_runner():
                self.ask("release", holder=self.me)
            return {}
        status = self.ask("status") if self.has_runner() else None
        found = self._find(plan, status["studies"], Path(results)) if plan and status else None
        step = NEXT[found["state"]] if found else "start"
        if found and found.get("bench") and step == "fetch":
            step = "resume"  # it may yet get another bench's runs
        if plan and step in ("start", "resume"):
            share = 1 - min(1, found["ended"] / max(1, found["planned_runs"])) if found else 1
            free = status["free_bytes"] if status else self._free_bytes()
            job.check_space("on the meter", free, plan["estimated_bytes"] * share)
            job.check_space(f"in {results}", job.free_bytes(Path(results)), plan["estimated_bytes"])
        if status and step in ("start", "resume"):
            lease = status["lease"]
            dead = lease["holder"] if lease and holder.is_dead(lease["holder"], self.me) else None
            self.ask("claim", holder=self.me, replacing=dead)
            if self.check_mode:
                self.ask("release", holder=self.me)
        return {"next": step, "id": found and found["id"], "closed": (status or {}).get("closed", [])}

    def _find(
        self, plan: dict[str, Any], studies: list[dict[str, Any]], results: Path
    ) -> dict[str, Any] | None:
        for each in studies:
            is_ours = each["id"].partition("/")[0] == plan["study"]["name"]
            shared_here = each.get("bench") and (is_ours or (results / each["id"]).exists())
            if shared_here and not self.check_mode and self._closes(each, results):
                continue
            if is_ours:
                began = self.ask("job", study_id=each["id"])
                what = f"{each['id']} ({each['state']}, started by {each['holder']})"
                names = [{"lab_bench": name} for name in (each.get("bench"), plan["bench"]["name"])]
                holder.refuse_if_changed(what, "inventory", *names)
                then, now = (holder.design(one["study"], one["defaults"]) for one in (began, plan))
                holder.refuse_if_changed(what, "study", then, now)
                return each
        return None

    def _closes(self, study: dict[str, Any], results: Path) -> bool:
        """A bench that was lost still has the study that the others finished."""
        pool = self.pool(results, study["id"])
        if pool.state["closed"]:
            self.close_share(pool, study["bench"])
        elif study["state"] != "running":  # all that it has, in case its boards turn out to be lost
            pool.copy(self.ask, study["bench"])
        return bool(pool.state["closed"])

    def _free_bytes(self) -> int:
        return int(self.shell("df --output=avail --block-size=1 /var/lib")["stdout"].split()[-1])
