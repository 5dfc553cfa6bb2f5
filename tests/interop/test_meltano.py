"""The example project in docs/examples/meltano, under the real Meltano."""

import json
import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from environments import bin_folder
from support import ROOT, copied_tables, copy, incremental, python_tap, python_target, run, saved

EXAMPLE = ROOT / "docs/examples/meltano"
PIPELINE = ("run", "tap-mysql", "target-sqlite")


@pytest.fixture
def project(shop, monkeypatch):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    monkeypatch.setenv("TAP_MYSQL_URL", shop.url)
    monkeypatch.setenv("TAP_MYSQL_KEY", "updated_at")
    return shop


def meltano(*arguments, exits=0):
    return run(bin_folder("meltano") / "meltano", *arguments, exits=exits)


def rows_read(log, table):
    """From the METRIC lines, which the tap prints by itself under Meltano."""
    texts = [line.split("METRIC: ")[1] for line in log.splitlines() if "METRIC: " in line]
    metrics = [json.JSONDecoder().raw_decode(text)[0] for text in texts]
    (count,) = (
        metric["value"]
        for metric in metrics
        if metric["metric"] == "record_count" and metric["tags"]["table"] == table
    )
    return count


def test_the_plugin_definitions_are_current():
    run(EXAMPLE / "define-plugins")
    written = sorted(Path("plugins").glob("*/*"))
    assert len(written) == 2
    for path in written:
        assert path.read_text() == (EXAMPLE / path).read_text(), "Run make docs."


def test_select_and_run_twice(project):
    meltano("select", "tap-mysql", "shop-customers", "*")
    meltano("select", "tap-mysql", "--exclude", "shop-customers", "email")
    assert rows_read(meltano(*PIPELINE).stderr, "customers") == 3
    assert copied_tables() == ["shop_customers"]

    project.execute("""UPDATE customers SET name = 'new' WHERE id = 3;
                       DELETE FROM customers WHERE id = 2""")
    assert rows_read(meltano(*PIPELINE).stderr, "customers") == 1
    assert [row[:-1] for row in copy("SELECT * FROM shop_customers")] == [
        (1, 'Zoë "Z" O\'Neil'),
        (3, "new"),
    ]


@pytest.mark.slow
def test_select_lists_the_columns(project):
    assert "shop-orders.total" in meltano("select", "tap-mysql", "--list").stdout


@pytest.mark.slow
def test_config_test(project, monkeypatch):
    done = meltano("config", "test", "tap-mysql")
    assert "configuration is valid" in done.stdout + done.stderr

    # Once it has passed a loader, any loader, Meltano signals the ended process, which may fail.
    command = [bin_folder("meltano") / "meltano", "config", "test", "target-sqlite"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 or "ProcessLookupError" in done.stderr
    assert "Test data was written to your target system" in done.stderr
    assert copy("SELECT id, name FROM meltano_test_stream") == [(1, "Meltano Test Record")]

    monkeypatch.setenv("TAP_MYSQL_URL", project.url.replace("secret", "wrong"))
    failed = meltano("config", "test", "tap-mysql", exits=1)
    assert "Access denied" in failed.stdout + failed.stderr


@pytest.mark.slow
def test_settings_for_one_table(project):
    meltano("config", "set", "tap-mysql", "tables", "shop-orders", "where", "id < 3")
    meltano("config", "set", "target-sqlite", "table_names", "shop-orders", "sales")
    meltano(*PIPELINE)
    assert copy("SELECT id FROM sales") == [(1,), (2,)]


def copied_events():
    with suppress(sqlite3.OperationalError):
        return copy("SELECT count(*) FROM shop_events")[0][0]
    return 0


@pytest.mark.slow
def test_a_run_after_a_kill(project):
    total = 400_000
    project.add_events(total)
    command = [bin_folder("meltano") / "meltano", *PIPELINE]
    with subprocess.Popen(command, start_new_session=True) as doomed:
        while copied_events() < total / 2 and doomed.poll() is None:
            time.sleep(0.05)
        os.killpg(doomed.pid, signal.SIGKILL)
    assert total / 2 <= copied_events() < total

    project.execute("UPDATE events SET note = 'new' WHERE id = 1; DELETE FROM events WHERE id = 2")
    # Meltano takes the killed run for alive until its heartbeat is five minutes old.
    log = meltano("run", "--force", "tap-mysql", "target-sqlite").stderr
    assert rows_read(log, "events") < total * 0.9
    for table in "customers", "events", "orders":
        project.assert_copied(table)


@pytest.mark.slow
def test_a_mapper_in_the_middle(project):
    # Where `meltano install` would put it. The pinned one is used instead.
    folder = Path(".meltano/mappers/meltano-map-transformer")
    folder.mkdir(parents=True)
    (folder / "venv").symlink_to(bin_folder("mapper").parent)
    pipeline = ("run", "--no-install", "tap-mysql", "hide-emails", "target-sqlite")
    meltano(*pipeline)
    project.execute("""UPDATE customers SET name = 'new' WHERE id = 3;
                       DELETE FROM orders WHERE id = 1""")
    assert rows_read(meltano(*pipeline).stderr, "customers") == 1
    assert copy("SELECT name FROM pragma_table_info('shop_customers')") == [
        ("id",),
        ("name",),
        ("updated_at",),
    ]
    assert copy("SELECT name FROM shop_customers WHERE id > 1") == [("山田, 太郎",), ("new",)]
    project.assert_copied("orders")


@pytest.mark.slow
def test_a_deleted_file_is_refilled_by_a_full_refresh(project):
    meltano(*PIPELINE)
    Path("warehouse.db").unlink()
    assert "--full-refresh" in meltano(*PIPELINE, exits=1).stderr
    meltano("run", "--full-refresh", "tap-mysql", "target-sqlite")
    project.execute("UPDATE customers SET name = 'new' WHERE id = 3")
    assert rows_read(meltano(*PIPELINE).stderr, "customers") == 1
    project.assert_copied("customers")


@pytest.mark.slow
def test_switching_a_project_from_the_python_pair(project, monkeypatch):
    def define(tap, target):
        metadata = {"shop-customers": incremental("updated_at")}
        tap = {"name": "tap-mysql", "config": project.config, "metadata": metadata, **tap}
        target = {"name": "target-sqlite", "config": {"database": "warehouse"}, **target}
        plugins = {"extractors": [{**tap, "select": ["shop-customers.*"]}], "loaders": [target]}
        environment = {"default_environment": "prod", "environments": [{"name": "prod"}]}
        saved("meltano.yml", {**environment, "plugins": plugins})

    monkeypatch.delenv("TAP_MYSQL_URL")
    monkeypatch.delenv("TAP_MYSQL_KEY")
    Path("old-target").write_text(f'#!/bin/sh\nexec {shlex.join(python_target())} "$@"\n')
    Path("old-target").chmod(0o755)
    old_tap = str(python_tap("pipelinewise-tap-mysql"))
    capabilities = ["catalog", "discover", "state"]
    define(
        {"namespace": "tap_mysql", "executable": old_tap, "capabilities": capabilities},
        {"namespace": "target_sqlite", "executable": "./old-target"},
    )
    meltano(*PIPELINE)

    define({"variant": "singer-mysql-sqlite"}, {"variant": "singer-mysql-sqlite"})
    project.execute("UPDATE customers SET name = 'new' WHERE id = 1")
    assert rows_read(meltano(*PIPELINE).stderr, "customers") == 2
    assert copied_tables() == ["shop_customers"]
    project.assert_copied("customers", where="__loaded_at IS NOT NULL")


@pytest.mark.slow
def test_batch_files(project):
    project.add_events(1000)
    meltano("run", "tap-mysql-batch", "target-sqlite")
    assert Path("batches").is_dir()
    project.execute("""UPDATE events SET note = 'new' WHERE id = 1; DELETE FROM events WHERE id = 2;
                       DELETE FROM orders WHERE id = 1""")
    assert rows_read(meltano("run", "tap-mysql-batch", "target-sqlite").stderr, "events") == 2
    for table in "customers", "events", "orders":
        project.assert_copied(table)
