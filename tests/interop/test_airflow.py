"""The example in docs/examples/airflow: its jobs alone, and its DAG under the real Airflow."""

import importlib
import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from environments import bin_folder
from support import ROOT, run

EXAMPLE = ROOT / "docs/examples/airflow"
TABLES = ["customers", "events", "orders"]


@pytest.fixture
def source(shop, monkeypatch):
    shop.add_events(3000)
    monkeypatch.setenv("TAP_MYSQL_URL", shop.url)
    monkeypatch.setenv("TAP_MYSQL_KEY", "updated_at")
    monkeypatch.setenv("SINGER_TARGET", "target-sqlite -d warehouse.db")
    return shop


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module("singer_jobs")


def test_a_backfill_of_a_table_that_is_being_written(source, jobs, capfd):
    tables = jobs.plan(rows_per_range=800)
    (events,) = (table for table in tables if table["ranges"])
    first, *others = events["ranges"]
    assert len(others) >= 2

    jobs.backfill(first)
    source.execute("""
        UPDATE events SET note = 'loaded before' WHERE id = 1;
        UPDATE events SET note = 'in a zone behind UTC', updated_at = NOW() - INTERVAL 12 HOUR
          WHERE id = 2;
        DELETE FROM events WHERE id IN (3, 2999);
        UPDATE events SET id = 3 WHERE id = 2998;
        UPDATE events SET note = 'loaded after' WHERE id = 3000;
        INSERT INTO events (id) VALUES (0), (3001)""")
    with ThreadPoolExecutor() as workers:
        list(workers.map(jobs.backfill, others))
        source.execute("DELETE FROM events WHERE id = 1500")
        capfd.readouterr()
        jobs.sync(events)
        assert "Sent 6 rows" in capfd.readouterr().err
        source.assert_copied("events", "events")
        list(workers.map(jobs.sync, tables))

    assert [table["ranges"] for table in jobs.plan(rows_per_range=800)] == [[], [], []]
    for table in TABLES:
        source.assert_copied(table, table)


def test_a_retry_brings_a_row_that_was_back_dated_during_the_backfill(source, jobs):
    (events,) = (table for table in jobs.plan(rows_per_range=800) if table["ranges"])
    for key_range in events["ranges"]:
        jobs.backfill(key_range)
    source.execute("INSERT INTO events VALUES (5000, 'imported', '2020-01-01')")
    with pytest.raises(subprocess.CalledProcessError, match="exit status 75"):
        jobs.sync(events)
    jobs.sync(events)
    source.assert_copied("events", "events")


def test_without_a_key_the_jobs_send_only_what_changed(source, jobs, monkeypatch, capfd):
    monkeypatch.delenv("TAP_MYSQL_KEY")
    (events,) = (table for table in jobs.plan(rows_per_range=800) if table["id"] == "events")
    jobs.sync(events)
    source.execute("UPDATE events SET note = 'new', updated_at = updated_at WHERE id = 100")
    capfd.readouterr()
    jobs.sync(events)
    assert "Sent 16 rows" in capfd.readouterr().err
    source.assert_copied("events", "events")


def test_the_jobs_keep_the_workers_settings_for_a_table(source, jobs, monkeypatch):
    monkeypatch.setenv("TAP_MYSQL_TABLES", json.dumps({"events": {"columns": ["!note"]}}))
    (events,) = (table for table in jobs.plan(rows_per_range=800) if table["ranges"])
    for key_range in events["ranges"]:
        jobs.backfill(key_range)
    jobs.sync(events)
    with closing(sqlite3.connect("warehouse.db")) as copy:
        columns = copy.execute("SELECT name FROM pragma_table_info('events')").fetchall()
    assert columns == [("id",), ("updated_at",)]


def attempts(home):
    """Of the last run: the task, outcome and number of each try."""
    with closing(sqlite3.connect(home / "airflow.db")) as database:
        return database.execute("""
            SELECT task_id, state, try_number FROM task_instance
            WHERE run_id = (SELECT run_id FROM dag_run ORDER BY id DESC LIMIT 1)""").fetchall()


@pytest.mark.slow
def test_the_dag(source, monkeypatch, tmp_path):
    home = tmp_path / "airflow"
    monkeypatch.setenv("AIRFLOW_HOME", str(home))
    monkeypatch.setenv("AIRFLOW__CORE__DAGS_FOLDER", str(EXAMPLE))
    monkeypatch.setenv("AIRFLOW__CORE__LOAD_EXAMPLES", "false")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    monkeypatch.setenv("TARGET_SQLITE_BUSY_TIMEOUT", "1 s")
    airflow = bin_folder("airflow") / "airflow"
    command = [airflow, "dags", "test", "mysql_to_sqlite"]
    command += ["--conf", json.dumps({"rows_per_range": 800})]
    run(airflow, "db", "migrate")

    # Another writer holds the file until a task has met it.
    writer = sqlite3.connect("warehouse.db")
    writer.executescript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout:
            print(line.decode(), end="")
            if b"exit status 75" in line:
                writer.close()
    assert process.returncode == 0
    tasks = attempts(home)
    assert [each for each in tasks if each[1] != "success"] == [("backfill", "up_for_retry", 1)]
    assert ("backfill", "success", 2) in tasks
    assert tasks.count(("backfill", "success", 1)) >= 2
    for table in TABLES:
        source.assert_copied(table, table)

    source.execute("UPDATE events SET note = 'new' WHERE id = 1; DELETE FROM events WHERE id = 2")
    run(*command)
    assert ("backfill", "skipped", 0) in attempts(home)
    assert attempts(home).count(("sync", "success", 1)) == len(TABLES)
    source.assert_copied("events", "events")

    monkeypatch.setenv("TAP_MYSQL_URL", source.url.replace("secret", "wrong"))
    run(*command, exits=1)
    assert ("plan", "failed", 1) in attempts(home)
