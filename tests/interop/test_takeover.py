"""Our pair carries on in a file that the Python pair made.

takeover/ holds what pipelinewise-tap-mysql 1.6.0 and MeltanoLabs' target-sqlite 0.7.0 left after
one run. PyPI has that target only as 0.2.0, which is the one that runs here.
"""

import ast
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import (
    HERE,
    copied_tables,
    copy,
    discover,
    incremental,
    load,
    python_tap,
    python_target,
    records_in,
    run,
    saved,
    sdk_streams,
)

RECORDED = HERE / "takeover"
METHODS = {"OrderItems": incremental("updatedAt")}
ROWS = "SELECT order_id, ship_day, unit_price, is_gift, gr_e FROM shop_order_items ORDER BY 1, 2"
STAMPS = "SELECT __loaded_at FROM shop_order_items ORDER BY order_id, ship_day"
COLUMNS = "SELECT name, type, pk FROM pragma_table_info('shop_order_items')"


def restore_recorded_run():
    with closing(sqlite3.connect("warehouse.db")) as database:
        database.executescript((RECORDED / "warehouse.sql").read_text())
    shutil.copy(RECORDED / "catalog.json", ".")
    shutil.copy(RECORDED / "state.json", ".")


def run_python_target(messages):
    config = saved("target.json", {"database": "warehouse", "batch_size": 50})
    return run(*python_target(), "-c", config, stdin=messages).stdout


def run_python_pair():
    tap = [python_tap("pipelinewise-tap-mysql"), "-c", "tap.json"]
    messages = run(*tap, "--catalog", saved("catalog.json", discover(tap, METHODS))).stdout
    saved("state.json", json.loads(run_python_target(messages).splitlines()[-1]))


def run_our_pair():
    tap = ["tap-mysql", "-c", "tap.json", "--catalog", "catalog.json", "--state", "state.json"]
    messages = run(*tap).stdout
    run("target-sqlite", "-c", "target.json", "--state-out", "state.json", stdin=messages)
    return records_in(messages)


@pytest.mark.parametrize("catalog", ["old", "fresh"])
@pytest.mark.parametrize("first_run", [restore_recorded_run, run_python_pair])
def test_the_same_table_goes_on(server, first_run, catalog):
    server.execute(
        "DROP DATABASE IF EXISTS shop;" + (RECORDED / "source.sql").read_text(), database="mysql"
    )
    saved("tap.json", server.config)
    saved("target.json", {"database": "warehouse", "batch_size": 50})
    first_run()
    columns, stamps = copy(COLUMNS), copy(STAMPS)
    if catalog == "fresh":
        saved("catalog.json", discover(["tap-mysql", "-c", "tap.json"], METHODS))

    # The deleted row stays: the old pair kept such rows, and its user may rely on that.
    server.execute("""
        UPDATE OrderItems SET unitPrice = 19.99, `größe` = 'L', updatedAt = '2024-04-01'
          WHERE orderID = 1 AND shipDay = '2024-03-05';
        DELETE FROM OrderItems WHERE orderID = 2;
        INSERT INTO OrderItems VALUES (3, '2024-04-02', 1, 1, 'S', '2024-04-02')""")
    assert sorted(record["orderID"] for record in run_our_pair()) == [1, 3]
    server.execute("UPDATE OrderItems SET isGift = 0, updatedAt = '2024-04-03' WHERE orderID = 3")
    run_our_pair()

    assert copied_tables() == ["shop_order_items"]
    assert copy(COLUMNS) == columns
    assert copy(ROWS) == [
        (1, "2024-03-05T00:00:00+00:00", 19.99, 0, "L"),
        (1, "2024-03-06T00:00:00+00:00", 4.25, 1, None),
        (2, "2024-03-05T00:00:00+00:00", 80.0, 0, "XL"),
        (3, "2024-04-02T00:00:00+00:00", 1.0, 0, "S"),
    ]
    edited, untouched, deleted, added = copy(STAMPS)
    assert [untouched, deleted] == stamps[1:]
    assert edited != stamps[0]
    assert len(edited[0]) == len(added[0]) == len("2024-03-05 10:20:30.123456")


def contents():
    """Every table's rows without their stamps. Release 0.2.0 writes arrays as Python does."""

    def rows(table):
        names = [name for (name,) in copy(f"SELECT name FROM pragma_table_info('{table}')")]
        for row in copy(f"SELECT * FROM `{table}`"):
            yield {
                name: ast.literal_eval(value) if str(value).startswith("[") else value
                for name, value in zip(names, row, strict=True)
                if name != "__loaded_at"
            }

    return {table: sorted(rows(table), key=str) for table in copied_tables()}


@pytest.mark.parametrize(
    "name", ["array_data", "camelcase", "schema_updates", "special_chars_in_attributes"]
)
def test_names_and_flattening_are_those_of_the_python_target(name):
    messages = (sdk_streams() / f"{name}.singer").read_text()
    run_python_target(messages)
    theirs = contents()
    assert all(theirs.values())
    for table in theirs:
        run("sqlite3", "warehouse.db", f"DELETE FROM `{table}`")
    load(messages)
    assert contents() == theirs
