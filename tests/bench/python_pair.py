"""pipelinewise-tap-mysql piped to Meltano's target-sqlite."""

import json
import shlex

from paths import HERE, bin_folder
from processes import Command, Job, measure
from server import PASSWORD
from task import COPY, Action, Copy, Task

METHODS = {
    Copy.PLAIN: {"replication-method": "FULL_TABLE"},
    Copy.INDEXED: {"replication-method": "FULL_TABLE"},
    Copy.KEPT_BY_KEY: {"replication-method": "INCREMENTAL", "replication-key": "updated_at"},
    Copy.KEPT_BY_LOG: {"replication-method": "LOG_BASED"},
}
TARGET_SETTINGS = {"database": COPY, "batch_size": 10_000}
LAUNCHER = HERE / "store_with_python.py"
CATALOG = "catalog.json"
DISCOVERY_LIMIT = 120


def tap_program() -> str:
    return str(bin_folder("pipelinewise-tap-mysql") / "tap-mysql")


def target_program(task: Task) -> str:
    command = shlex.join([str(bin_folder("meltano-target-sqlite") / "python"), str(LAUNCHER)])
    path = task.folder / task.write("target-sqlite", f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)
    return str(path)


def tap_settings(task: Task) -> dict[str, object]:
    return {
        "host": "127.0.0.1",
        "port": task.port,
        "user": task.user,
        "password": PASSWORD,
        "filter_dbs": task.dataset.database,
        "engine": task.server.name,
    }


def target(task: Task) -> Command:
    return [target_program(task), "--config", task.write("target.json", TARGET_SETTINGS)]


def _tap(task: Task) -> Command:
    return [tap_program(), "--config", task.write("tap.json", tap_settings(task))]


def write_catalog(task: Task) -> str:
    measure([[[*_tap(task), "--discover"]]], task.folder, DISCOVERY_LIMIT)
    catalog = json.loads((task.folder / "stdout").read_text())
    for stream in catalog["streams"]:
        for entry in stream["metadata"]:
            if not entry["breadcrumb"]:
                entry["metadata"] |= {"selected": True, **METHODS[task.copy]}
    return task.write(CATALOG, catalog)


def pair(task: Task) -> Job:
    tap = [*_tap(task), "--properties", CATALOG]
    printed = task.folder / "stdout"
    if printed.exists():
        state = printed.read_text().splitlines()[-1]
        tap += ["--state", task.write("state.json", state)]
    else:
        write_catalog(task)
    return [[tap, ["wc", "--lines"] if task.action is Action.READ else target(task)]]
