"""The DAG's jobs. Each may be repeated, and raises CalledProcessError if a program fails.

The tap's settings come from the worker's TAP_MYSQL_* variables. SINGER_TARGET is the command that
reaches the file, such as `ssh warehouse target-sqlite -d shop.db`.
"""

import glob
import json
import os
import shlex
import subprocess
import tempfile
from datetime import datetime, timedelta, timezone
from typing import Any, TypedDict
from urllib.parse import quote

# How far before the backfill a table's first sync starts. It covers a DATETIME in any time zone,
# and a transaction that had been open for up to 12 hours.
OVERLAP = timedelta(days=1)


class Range(TypedDict):
    table_id: str
    state_id: str
    settings: dict[str, Any]


class Table(TypedDict):
    id: str
    ranges: list[Range]
    first_state: dict[str, Any]


def _target(state_id: str) -> list[str]:
    # Quoted, an id is one word also to the shell behind ssh.
    return [*shlex.split(os.environ["SINGER_TARGET"]), f"--state-id={quote(state_id)}"]


def _saved_state(state_id: str) -> dict[str, Any]:
    return json.loads(subprocess.check_output([*_target(state_id), "--print-state"]))


def _copy(table_id: str, state_id: str, state: dict[str, Any], settings: dict[str, Any]) -> None:
    """Goes through a file: SQLite has one writer, and a pipe would make the taps take turns too."""
    tables = json.loads(os.environ.get("TAP_MYSQL_TABLES") or "{}")
    tables[table_id] = {**tables.get(table_id, {}), **settings}
    variables = {**os.environ, "TAP_MYSQL_TABLES": json.dumps(tables)}
    with tempfile.TemporaryFile() as messages:
        tap = subprocess.run(
            ["tap-mysql", f"--select={glob.escape(table_id)}", "--state=-"],
            input=json.dumps(state).encode(),
            stdout=messages,
            env=variables,
        )
        # What a failed tap sent is loaded too, so that the retry carries on from there.
        messages.seek(0)
        target = subprocess.run(_target(state_id), stdin=messages, stdout=subprocess.DEVNULL)
    tap.check_returncode()
    target.check_returncode()


def _split(table: dict[str, Any], rows_per_range: int) -> list[Range]:
    low, high = table["key_range"]
    count = -(-table["rows"] // rows_per_range)
    edges = sorted({low + (high - low) * i // count for i in range(count)} | {high + 1})
    return [
        {
            "table_id": table["id"],
            "state_id": f"{table['id']}.range{i}",
            "settings": {
                "replication_key": table["key_properties"],
                "start_date": str(edges[i]),
                "end_date": str(edges[i + 1]),
                "detect_deletes": False,
            },
        }
        for i in range(len(edges) - 1)
    ]


def plan(rows_per_range: int) -> list[Table]:
    """Every table, with key ranges for each large one that is read by time and never was."""
    since = (datetime.now(timezone.utc) - OVERLAP).isoformat(timespec="seconds")
    planned = json.loads(subprocess.check_output(["tap-mysql", "--plan", "--format=json"]))
    tables = []
    for table in planned["tables"]:
        job: Table = {"id": table["id"], "ranges": [], "first_state": {}}
        by_time = table["replication_key"] not in ([], table["key_properties"])
        can_split = by_time and table["key_range"]
        if can_split and table["rows"] > rows_per_range and not _saved_state(table["id"]):
            job["ranges"] = _split(table, rows_per_range)
            job["first_state"] = {"bookmarks": {table["id"]: {"replication_key_value": since}}}
        tables.append(job)
    return tables


def backfill(key_range: Range) -> None:
    _copy(key_range["table_id"], key_range["state_id"], {}, key_range["settings"])


def sync(table: Table) -> None:
    """REQUIRES: all of the table's ranges are loaded."""
    _copy(table["id"], table["id"], _saved_state(table["id"]) or table["first_state"], {})
