"""tap-mysql and target-sqlite, as the README runs them."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing

from paths import TAP, TARGET
from processes import Command, Job
from task import COPY, Action, Copy, Task, Tool

TAP_FLAGS = {
    Action.REFRESH: ["--full-refresh"],
    Action.VERIFY: ["--full-refresh"],
    Action.FOLLOW: ["--follow"],
}


def tap_settings(task: Task) -> dict[str, object]:
    return {"replication_method": "LOG_BASED"} if task.copy is Copy.KEPT_BY_LOG else {}


def _overlook_the_swap(task: Task) -> None:
    """Edits are swapped into place by RENAME, which would rightly make a key read it all again."""
    if task.dataset.kind == "edited" and (task.folder / COPY).exists():
        with closing(sqlite3.connect(task.folder / COPY)) as copy, copy:
            copy.execute("UPDATE _singer_bookmarks SET value = json_remove(value, '$.created')")


def target(task: Task) -> Command:
    config = task.write("target.json", {} if task.indexed else {"indexes": False})
    return [TARGET, "-d", COPY, "-c", config]


def pair(settings: Mapping[str, object] | None = None) -> Tool:
    def job(task: Task) -> Job:
        _overlook_the_swap(task)
        config = task.write("tap.json", {**tap_settings(task), **(settings or {})})
        tap = [TAP, "--url", task.url(), "-c", config, *TAP_FLAGS.get(task.action, [])]
        if task.action is Action.READ:
            return [[tap, ["wc", "--lines"]]]
        if task.action is Action.VERIFY:
            return [[tap, [*target(task), "--verify"]]]
        return [[[TARGET, "-d", COPY, "--print-state"], [*tap, "--state", "-"], target(task)]]

    return job
