"""The runner's side of a user's command."""

import re
from collections.abc import Mapping
from typing import Any

from joulelab.agent.channel import AgentClient, AgentRefused
from joulelab.schedule import KIND
from joulelab.workloads import Columns, Configuration, Counters, RunFailed, Task


class CommandSession:
    def __init__(self, agents: Mapping[str, AgentClient], job: Mapping[str, Any]) -> None:
        self._agents, self._study, self._command = agents, job["study"], job["study"]["command"]
        self._board = "gateway"

    def begin_block(self, configuration: Configuration) -> None:
        self._board = str(configuration["board"])

    def warm_up(self, configuration: Configuration) -> None:
        """Each run has a trial before it."""

    def capture(self, configuration: Configuration) -> bytes | None:
        return None

    def prepare(self, task: Task) -> Columns:
        variables = {name: str(value) for name, value in task.configuration.items() if name != KIND}
        self._call("prepare", 1, variables=variables)
        self._try("Before")
        return {}

    def run(self, task: Task) -> Any:
        return self._call("repeat", self._times(task), times=self._times(task))

    def run_empty(self) -> None:
        self._call("repeat", 1, times=0)

    def prove(self, task: Task, outcome: Any, counters: Counters) -> Columns:
        columns = {"requests": outcome, "planned_requests": self._times(task)}
        if outcome != self._times(task):
            raise RunFailed("command_failed", f"It ran {outcome} of {self._times(task)} times.", columns)
        if self._command["expect"]:  # the first trial may have left no work for the window, as with make
            self._try("After")
        return columns

    def end(self) -> None:
        """Nothing outlives an execution."""

    def _try(self, when: str) -> None:
        if not re.search(self._command["expect"], printed := self._call("trial", 1), re.MULTILINE):
            said = " ".join(printed.split())[:200]
            raise RunFailed(
                "wrong_output", f"{when} the window it printed '{said}', which `expect` does not match."
            )

    def _times(self, task: Task) -> int:
        return int(self._study["requests_per_client"]) * task.multiple

    def _call(self, operation: str, executions: int, **arguments: Any) -> Any:
        wait_s = 60 + min(self._command["timeout_s"] * executions, 10**6)
        try:
            return self._agents[self._board].call(f"command.{operation}", wait_s=wait_s, **arguments)
        except AgentRefused as error:
            raise RunFailed("command_failed", str(error)) from error
