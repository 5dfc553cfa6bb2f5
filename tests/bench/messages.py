"""Files of Singer messages, for timing a target alone."""

import json
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

from paths import TAP
from processes import Command, Job
from task import Task, Tool

NESTED = {"carrier": {"name": "Müller & Söhne", "tracked": True}, "parcels": [1, 2]}


def ours(task: Task) -> Path:
    path = task.folder.parent / "messages.jsonl"
    with open(path, "wb") as file:
        subprocess.run([TAP, "--quiet", "--url", task.url()], stdout=file, check=True)
    return path


def foreign(task: Task) -> Path:
    """As a Python tap writes: spaces, \\u escapes, members in any order, and a nested value."""
    path = task.server.folder / "loaded" / f"{task.dataset.database}.jsonl"
    if path.exists():
        return path
    shuffle = random.Random(0).shuffle
    with open(ours(task), encoding="utf-8") as lines, open(f"{path}.new", "w") as file:
        for message in map(json.loads, lines):
            if message["type"] == "SCHEMA":
                del message["schema"]["x-sync"]
                message["schema"]["properties"]["shipping"] = {"type": ["null", "object"]}
            elif message["type"] == "RECORD":
                members = [*message["record"].items(), ("shipping", NESTED)]
                shuffle(members)
                message |= {
                    "record": dict(members),
                    "time_extracted": "2026-01-01T00:00:00.123456Z",
                }
            else:
                message = {"type": "STATE", "value": {"bookmarks": {}}}
            print(json.dumps(message), file=file)
    return Path(f"{path}.new").rename(path)


def stored(messages: Callable[[Task], Path], target: Callable[[Task], Command]) -> Tool:
    def job(task: Task) -> Job:
        (task.folder / "input").symlink_to(messages(task))
        return [[["cat", "input"], target(task)]]

    return job
