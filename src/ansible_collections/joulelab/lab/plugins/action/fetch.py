"""Fetch studies from the bench, and write their reports. One that has finished is then closed."""

import hashlib
from pathlib import Path
from typing import Any

from ansible.utils.display import Display

from ansible_collections.joulelab.lab.plugins.plugin_utils.action import Result
from ansible_collections.joulelab.lab.plugins.plugin_utils.remote import BenchAction
from joulelab.controller import gather, status
from joulelab.controller.fetch import fetch
from joulelab.controller.pool import LOST, RUNNING, Pool
from joulelab.controller.tables import Summary
from joulelab.errors import LabError
from joulelab.workloads import UNSUPPORTED


def _report(folder: Path, seen: dict[str, Any], summary: Summary) -> list[str]:
    """Returns the study's problems."""
    from joulelab.report import write_report  # slow to import

    report = write_report(folder)
    sources = {sensor["energy_source"] for own in summary.sensors.values() for sensor in own.values()}
    energy = f" Energy is {sources.pop()}." if sources else ""
    lacking = f", and {n:,} unsupported" if (n := summary.statuses[UNSUPPORTED]) else ""
    Display().display(
        f"{summary.statuses['ok']:,} of {summary.statuses.total():,} runs are ok{lacking}.{energy}\n"
        f"Results: {folder}\nReport:  {report}"
    )
    return status.problems(seen, summary)


class ActionModule(BenchAction):
    def act(
        self,
        results: str,
        study_id: str | None = None,
        name: str = "",
        abandon: bool = False,
        bench: str | None = None,
    ) -> Result:
        """Every open study, unless `study_id` or `name` picks one. `bench` names this one among several."""
        if bench and study_id:  # it has been watched, and its meter may be gone
            pool = Pool(Path(results), study_id)
            return {
                "changed": True,
                "folders": [str(pool.folder)],
                "problems": self._among(pool, bench, abandon),
            }
        chosen = [each for each in self.open_studies(name) if study_id in (None, each["id"])]
        if study_id and not chosen:
            raise LabError(f"{study_id} has been fetched and closed by another command.")
        if abandon and len(chosen) > 1:
            raise LabError(f"{len(chosen)} studies are open. Choose one with -e abandon=NAME.")
        if not chosen:
            Display().display("No study is open on the bench.")
        problems = []
        for each in [] if self.check_mode else chosen:
            if each.get("bench"):
                problems += self._among(Pool(Path(results), each["id"]), each["bench"], abandon)
                continue
            folder, summary, size = fetch(self.ask, each, Path(results))
            problems += _report(folder, each, summary)
            if each["state"] == "finished" or abandon:
                self.ask("close", study_id=each["id"], fetched_bytes=size)
        folders = [str(Path(results, each["id"])) for each in chosen if not self.check_mode]
        return {"changed": bool(chosen), "folders": folders, "problems": problems}

    def _among(self, pool: Pool, bench: str, abandon: bool) -> list[str]:
        """The records of all benches are here by now, so the first to come writes the tables."""
        problems, task = [], hashlib.sha256(self._task._uuid.encode()).hexdigest()[:16]
        with pool.locked():
            for each in pool.benches.values() if abandon else ():
                if each["state"] == RUNNING:  # the playbook has seen that none which answers is
                    each.update(state=LOST, reason="Its meter does not answer.")
            if pool.state.get("gathered_by") != task:
                seen, summary = gather.write(pool)
                problems = _report(pool.folder, seen, summary)
                closed = pool.state["closed"] or abandon or seen["state"] == "finished"
                pool.state |= {"gathered_by": task, "closed": closed}
        if pool.state["closed"] and bench in pool.benches:
            try:
                self.close_share(pool, bench)
            except LabError as error:  # all runs are here, so that is no failure of the study
                if pool.benches[bench]["state"] != LOST:
                    Display().warning(f"Bench {bench} will be closed when it next gets a study. {error}")
        return problems
