"""Running programs, and reading what they leave behind. Paths are relative to the test's folder."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import pymysql
from environments import bin_folder

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command, stdin="", exits=0, **options):
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == exits, f"{command}\n{done.stderr[-4000:]}\n{done.stdout[-2000:]}"
    return done


def saved(name, value):
    Path(name).write_text(json.dumps(value))
    return name


def parse_lines(text):
    return [json.loads(line, parse_float=Decimal) for line in text.split("\n") if line]


def records_in(messages):
    return [each["record"] for each in parse_lines(messages) if each["type"] == "RECORD"]


def last_state(messages):
    lines = [json.loads(line) for line in messages.split("\n") if line]
    return [each["value"] for each in lines if each["type"] == "STATE"][-1]


def load(messages, *flags):
    """Feeds target-sqlite, and returns the last state that it printed."""
    states = run("target-sqlite", "-d", "warehouse.db", *flags, stdin=messages).stdout.splitlines()
    return json.loads(states[-1]) if states else None


def copy(sql):
    with closing(sqlite3.connect("file:warehouse.db?mode=rw", uri=True)) as database:
        return database.execute(sql).fetchall()


def copied_tables():
    listed = copy("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
    return [name for (name,) in listed if not name.startswith(("_singer_", "sqlite_"))]


def _like(source_value, copied):
    """Taps spell times differently, and a decimal is stored as the REAL that prints as it."""
    if copied is not None and isinstance(source_value, datetime):
        time = datetime.fromisoformat(copied.replace("Z", "+00:00"))
        return time.astimezone(timezone.utc).replace(tzinfo=None) if time.tzinfo else time
    if isinstance(copied, int | float) and isinstance(source_value, Decimal):
        return Decimal(repr(copied))
    return copied


class Source:
    """The database `shop`, which the user `reader` may read."""

    def __init__(self, folder, port):
        self.folder = folder
        self.config = {"host": "127.0.0.1", "port": port, "user": "reader", "password": "secret"}
        self.url = f"mysql://reader:secret@127.0.0.1:{port}/shop"

    def execute(self, script, database="shop"):
        run(ROOT / "scripts/server", "sql", self.folder, database, stdin=script)

    def add_events(self, count):
        """Adds a table of that many old rows, which the server stamps."""
        self.execute(f"""
            CREATE TABLE events (id INT PRIMARY KEY, note VARCHAR(200), updated_at TIMESTAMP(6)
              NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
              KEY (updated_at));
            INSERT INTO events SELECT seq, REPEAT(MD5(seq), 5), '2024-01-01' + INTERVAL seq SECOND
              FROM seq_1_to_{count};
            ANALYZE TABLE events""")

    def assert_copied(self, table, copied_as=None, where="1"):
        with pymysql.connect(**self.config, database="shop") as mysql, mysql.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {table} ORDER BY 1")
            wanted = list(cursor.fetchall())
            columns = ", ".join(column[0] for column in cursor.description)
        found = copy(
            f"SELECT {columns} FROM {copied_as or 'shop_' + table} WHERE {where} ORDER BY 1"
        )
        assert wanted
        assert len(found) == len(wanted)
        for source_row, row in zip(wanted, found, strict=True):
            assert tuple(map(_like, source_row, row)) == source_row


def python_tap(name):
    return bin_folder(name) / "tap-mysql"


def python_target():
    python = bin_folder("meltano-target-sqlite") / "python"
    return [str(python), str(HERE / "meltano_target_sqlite.py")]


def sdk_streams():
    """The folder of the streams with which singer-sdk tests targets."""
    return next(
        bin_folder("singer-sdk").parent.glob("lib/*/*/singer_sdk/testing/target_test_streams")
    )


def discover(tap, methods):
    """The catalog of a tap, given as a command, with these tables selected and given metadata."""
    catalog = json.loads(run(*tap, "--discover").stdout)
    for stream in catalog["streams"]:
        about = next(each["metadata"] for each in stream["metadata"] if not each["breadcrumb"])
        table = stream["tap_stream_id"].removeprefix("shop-")
        about.update(methods.get(table, {}), selected=table in methods)
        # As Meltano does. Older releases of singer-sdk look only here.
        stream.update({k.replace("-", "_"): v for k, v in methods.get(table, {}).items()})
    return catalog


FULL_TABLE = {"replication-method": "FULL_TABLE"}
LOG_BASED = {"replication-method": "LOG_BASED"}


def incremental(key):
    return {"replication-method": "INCREMENTAL", "replication-key": key}
