"""The other ways from MySQL to SQLite, each at its fastest settings.

A peer that does not copy indexes is followed by the sqlite3 shell, which builds them.
"""

import sqlite3
from collections.abc import Mapping
from contextlib import closing

from columns import create_indexes, create_tables
from paths import HERE, bin_folder
from processes import Job
from server import PASSWORD
from task import COPY, Action, Task, Tool


def _sqlite(task: Task, name: str, sql: str) -> Job:
    script = task.write(f"{name}.sql", f"BEGIN;\n{sql}COMMIT;\n")
    return [[["sqlite3", "-bail", COPY, f".read {script}"]]] if sql else []


def _with_indexes(task: Task, job: Job) -> Job:
    return [*job, *_sqlite(task, "indexes", create_indexes(task))]


def _with_tables(task: Task, job: Job) -> Job:
    return [*_sqlite(task, "tables", create_tables(task)), *_with_indexes(task, job)]


def stock_pipe(task: Task) -> Job:
    client = ["mariadb", "--no-defaults", "--batch", "--quick", "--skip-column-names", "--skip-ssl"]
    client += ["--default-character-set=utf8mb4", "-h127.0.0.1", f"-P{task.port}"]
    client += [f"-u{task.user}", f"-p{PASSWORD}", task.dataset.database]
    shell = [
        "sqlite3",
        "-bail",
        COPY,
        "PRAGMA synchronous = OFF",
        ".mode ascii",
        r".separator \t \n",
    ]
    job = []
    for table in task.dataset.tables:
        select = [*client, "-e", f"SELECT * FROM {table}"]
        if task.action is Action.UPDATE:
            newer = f"SELECT * FROM {table} WHERE updated_at >= "
            ask = ["sqlite3", COPY, f"SELECT '{newer}' || quote(max(updated_at)) FROM {table}"]
            job.append([ask, client, [*shell, f".import /dev/stdin {table}"]])
        else:
            job.append([select, [*shell, f".import /dev/stdin {table}"]])
    return _with_tables(task, job)


def duckdb(task: Task) -> Job:
    source = f"host=127.0.0.1 port={task.port} user={task.user} password={PASSWORD}"
    command = [bin_folder("duckdb") / "python", HERE / "copy_with_duckdb.py", task.action.name]
    command += [
        f"{source} ssl_mode=disabled database={task.dataset.database}",
        COPY,
        *task.dataset.tables,
    ]
    return _with_tables(task, [[command]])


def dlt(task: Task) -> Job:
    command = [bin_folder("dlt") / "python", HERE / "copy_with_dlt.py", task.action.name]
    command += [task.copy.name, task.url("mysql+pymysql"), COPY]
    return _with_indexes(task, [[command]])


def sling(options: Mapping[str, object]) -> Tool:
    def job(task: Task) -> Job:
        (program,) = bin_folder("sling").parent.glob("lib/*/site-packages/sling_*/bin/sling-*")
        defaults = {
            "object": "main.{stream_table}",
            "primary_key": ["id"],
            "update_key": "updated_at" if task.action is Action.UPDATE else None,
            "mode": "incremental" if task.action is Action.UPDATE else "full-refresh",
            "target_options": {"table_keys": {"primary": ["id"]}, **options},
        }
        replication = {
            "source": task.url(),
            "target": f"sqlite://{task.folder / COPY}",
            "defaults": defaults,
            "streams": {f"{task.dataset.database}.{table}": {} for table in task.dataset.tables},
            "env": {"SLING_DIRECT_INSERT": task.action is Action.LOAD},
        }
        command = [program, "run", "-r", task.write("replication.json", replication)]
        return _with_indexes(task, [[command]])

    return job


def ingestr(task: Task) -> Job:
    def command(table: str) -> list[str]:
        line = [str(bin_folder("ingestr") / "ingestr"), "ingest", "--yes", "--progress=log"]
        line += [f"--source-uri={task.url()}", f"--source-table={task.dataset.database}.{table}"]
        line += [f"--dest-uri=sqlite:///{COPY}", f"--dest-table={table}", "--primary-key=id"]
        if task.action is not Action.UPDATE:
            return [*line, "--incremental-strategy=append"]
        # It keeps no bookmark, so it is given one for nothing.
        with closing(sqlite3.connect(task.folder / COPY)) as copy:
            (newest,) = copy.execute(f"SELECT max(updated_at) FROM {table}").fetchone()
        line += ["--incremental-strategy=merge", "--incremental-key=updated_at"]
        return [*line, f"--interval-start={newest[:19].replace(' ', 'T')}"]

    return _with_indexes(task, [[command(table)] for table in task.dataset.tables])


def mysql_to_sqlite3(task: Task) -> Job:
    command = [bin_folder("mysql-to-sqlite3") / "mysql2sqlite", "--quiet", "--skip-ssl"]
    command += ["-f", COPY, "-d", task.dataset.database, "-h", "127.0.0.1", "-P", str(task.port)]
    command += ["-u", task.user, "--mysql-password", PASSWORD, "--without-tables", "--chunk=20000"]
    return _with_tables(task, [[command]])
