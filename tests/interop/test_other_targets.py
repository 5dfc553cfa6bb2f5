"""tap-mysql feeds third parties' targets."""

import csv
import json
import os
import shutil
import socket
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest
from environments import bin_folder
from support import discover, parse_lines, records_in, run, saved

EVERY_TYPE = {
    "id": 1,
    "flag": 2,
    "big": 18446744073709551615,
    "bits": 257,
    "born": 2024,
    "price": Decimal("1234567890123456789012345678.0123456789"),
    "single": Decimal("0.1"),
    "twice": Decimal("0.30000000000000004"),
    "day": "2024-03-05",
    "moment": "2024-03-05T10:20:30.000001+00:00",
    "stamp": "2024-03-05T10:20:30+00:00",
    "span": "-838:59:59",
    "words": 'a "b",\n\\ 😀',
    "size": "M",
    "tags": "a,b",
    "document": '{"k": [1, 2]}',
    "bytes": "00FF",
    "place": "000000000101000000000000000000F03F0000000000000040",
}


def sync(source, target, config, state=None, flags=(), **settings):
    """Returns the tap's messages, and the last state that the target printed."""
    settings["key"] = "updated_at"
    tap = ["tap-mysql", "--url", source.url, "-c", saved("tap.json", settings), "--state", "-"]
    messages = run(*tap, *flags, stdin=json.dumps(state or {})).stdout
    command = [bin_folder(target) / target, "--config", saved("target.json", config)]
    return messages, json.loads(run(*command, stdin=messages).stdout.splitlines()[-1])


def test_target_jsonl(every_type):
    def stored(stream):
        return parse_lines(Path(f"{stream}.jsonl").read_text())

    config = {"do_timestamp_file": False}
    _, state = sync(every_type, "target-jsonl", config)
    empty = dict.fromkeys(EVERY_TYPE)
    assert stored("every_type") == [EVERY_TYPE, {**empty, "id": 2}, {**empty, "id": 3}]

    every_type.execute("UPDATE customers SET name = 'new' WHERE id = 1")
    sync(every_type, "target-jsonl", config, state)
    assert [row["id"] for row in stored("customers")[:3]] == [1, 2, 3]
    assert {row["id"]: row["name"] for row in stored("customers")[3:]} == {
        1: "new",
        3: "back\\slash",
    }


@pytest.mark.parametrize("settings", [{}, {"batch_config": {"storage": {"root": "batches"}}}])
def test_target_csv(every_type, settings):
    def stored(stream):
        with open(f"{stream}.csv", newline="") as file:
            return sorted(csv.DictReader(file), key=lambda row: row["id"])

    config = {"file_naming_scheme": "{stream_name}.csv"}
    _, state = sync(every_type, "target-csv", config, **settings)
    row = stored("every_type")[0]
    for time in "moment", "stamp":
        row[time] = row[time].replace(" ", "T")
    assert row == {name: str(value) for name, value in EVERY_TYPE.items()}
    assert [row["total"] for row in stored("orders")] == ["19.99", "-0.01", "1234567890.12"]
    bookmark = state["bookmarks"]["customers"]
    assert bookmark["replication_key_value"] == "2024-03-05T12:00:00.500000+00:00"


@pytest.fixture
def postgres():
    """The settings of a new PostgreSQL server, which refuses to run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or os.geteuid())
        owner = {"user": user, "cwd": folder}
        control = [programs / "pg_ctl", "--pgdata=data", "--log=log"]
        run(*control, "initdb", "-o", "--no-sync --username=loader --encoding=UTF8", **owner)
        run(*control, "start", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c timezone=UTC", **owner)
        yield {"host": "127.0.0.1", "port": port, "user": "loader", "database": "postgres"}
        run(*control, "stop", "--mode=immediate", **owner)


@pytest.mark.slow
def test_target_postgres(every_type, postgres):
    def stored(table):
        url = "postgresql://{user}@{host}:{port}/{database}".format(**postgres)
        sql = f"SELECT row_to_json(t) FROM public.{table} t ORDER BY id"
        return parse_lines(run("psql", "-XAtc", sql, url).stdout)

    config = {**postgres, "password": "unused", "default_target_schema": "public"}
    # This target makes every integer a signed BIGINT, so a larger one must be declared a number.
    tables = {"customers": {}, "every_type": {}, "orders": {}}
    catalog = discover(["tap-mysql", "--url", every_type.url], tables)
    catalog["streams"][1]["schema"]["properties"]["big"]["type"] = ["null", "number"]
    flags = ["--catalog", saved("catalog.json", catalog)]
    _, state = sync(every_type, "target-postgres", config, flags=flags)
    row = stored("every_type")[0]
    for time in "moment", "stamp":
        row[time] += "+00:00"
    assert {name: row[name] for name in EVERY_TYPE} == EVERY_TYPE
    assert [row["id"] for row in stored("orders")] == [1, 2, 9007199254740993]

    every_type.execute("UPDATE customers SET name = 'new' WHERE id = 1")
    every_type.execute("DELETE FROM orders WHERE id = 2")
    messages, _ = sync(every_type, "target-postgres", config, state, flags)
    assert {row["id"] for row in records_in(messages) if "email" in row} == {1, 3}
    assert [row["id"] for row in stored("orders") if row["_sdc_deleted_at"]] == [2]
    assert [row["name"] for row in stored("customers")] == ["new", "山田, 太郎", "back\\slash"]
