"""`lookup('joulelab.lab.hosts', JOB...)`: the hosts with these jobs in the study's plan, as a play's pattern.

A bench has none before preflight, while the study is running on it, once it has finished, or if it is lost.
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from joulelab.controller.benches import why_lost


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any], **options: Any) -> list[str]:
        hosts = variables.get("hostvars", {})
        plan = (hosts and hosts["localhost"].get("__plan")) or {}
        wanted = [
            host
            for each in plan.get("benches", [])
            if hosts[each["bench"]["meter"]].get("__claim", {}).get("next") in ("start", "resume")
            if not why_lost(each, hosts)
            for job in terms
            for host in each["jobs"].get(job, [])
        ]
        return [",".join(wanted) or "!all"]
