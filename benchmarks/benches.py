"""One study at a fixed rate on one virtual bench, and then on four; and the plan for a hundred.

The time is that of playbooks/experiment.yml, from its start to the report. Provisioning is shown apart: the
benches share this machine's CPUs. Exits 1 unless four are 3.5 times as fast, and the plan is balanced.
"""

import sys
import time
from pathlib import Path

from support.lab import table, temporary_lab

from joulelab.study import document, shares
from joulelab.study.plan import Plan

TARGET, MOST_IMBALANCE = 3.5, 2
FACTORS = {
    "server": ["nginx", "apache"],
    "certificate": ["rsa2048", "secp256r1"],
    "tls_version": ["1.2", "1.3"],
    "handshake": ["full", "resumed"],
    **{"request_rate": 10, "clients": 2, "load_client": "lean"},
}


def study_s(benches: int) -> float:
    with temporary_lab() as lab:
        if benches > 1:
            lab.use_benches(benches)
        study = lab.study(
            "paced", factors=FACTORS, requests_per_client=75, repetitions=3, method={"idle_s": 2}
        )
        seconds = []
        for playbook in ("provision", "experiment"):
            began = time.monotonic()
            lab.play(playbook, study=study, limit_s=1800)
            seconds.append(time.monotonic() - began)
        runs, attempts = (len(table(lab.newest("paced") / name)) for name in ("runs.csv", "attempts.csv"))
    print(f"On {benches}: {seconds[1]:.0f} s for {runs} runs in {attempts} attempts")
    print(f"  after {seconds[0]:.0f} s of provisioning", flush=True)
    return seconds[1]


def imbalance(name: str) -> float:
    plan = Plan.from_file(document.find(name, Path.cwd()))
    runs, began = list(plan.runs()), time.process_time()
    used = [share for share in shares.deal(runs, 100, plan.study.seed) if share]
    cpu_s, worst = time.process_time() - began, shares.imbalance(used)
    seconds = [plan.estimated_s(share) for share in used]
    print(
        f"{name} on {len(used)} benches, dealt in {cpu_s:.2f} s: {min(map(len, used))} to "
        f"{max(map(len, used))} runs each, every value within {worst:.2f} runs of its due; "
        f"estimated {min(seconds):.0f} to {max(seconds):.0f} s"
    )
    return worst


def main() -> int:
    worst = max(map(imbalance, ("gateway-2017", "post-quantum", "tls13")))
    speed = study_s(1) / study_s(4)
    print(f"Four benches are {speed:.2f} times as fast. Target: {TARGET}")
    return speed < TARGET or worst > MOST_IMBALANCE


if __name__ == "__main__":
    sys.exit(main())
