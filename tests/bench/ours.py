"""tap-mysql and target-sqlite, as the README runs them."""

from collections.abc import Mapping

from paths import TAP, TARGET
from processes import Command, Job
from task import COPY, Action, Copy, Task, Tool

TAP_FLAGS = {
    Action.REFRESH: ["--full-refresh"],
    Action.VERIFY: ["--full-refresh"],
    Action.FOLLOW: ["--follow"],
}


def tap_settings(task: Task) -> dict[str, object]:
    if task.copy is Copy.KEPT_BY_LOG:
        return {"replication_method": "LOG_BASED"}
    # These have no column that the server keeps current.
    key = {"events": "id", "devices": "updated_at", "documents": "updated_at"}.get(
        task.dataset.kind
    )
    return {"replication_key": key} if key else {}


def target(task: Task) -> Command:
    config = task.write("target.json", {} if task.indexed else {"indexes": False})
    return [TARGET, "-d", COPY, "-c", config]


def pair(settings: Mapping[str, object] | None = None, user: str | None = None) -> Tool:
    def job(task: Task) -> Job:
        config = task.write("tap.json", {**tap_settings(task), **(settings or {})})
        tap = [TAP, "--url", task.url(user=user), "-c", config, *TAP_FLAGS.get(task.action, [])]
        if task.action is Action.READ:
            return [[tap, ["wc", "--lines"]]]
        if task.action is Action.VERIFY:
            return [[tap, [*target(task), "--verify"]]]
        return [[[TARGET, "-d", COPY, "--print-state"], [*tap, "--state", "-"], target(task)]]

    return job
