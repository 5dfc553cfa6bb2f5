"""How long a committed row takes to show in the copy under --follow."""

import sqlite3
import statistics
import subprocess
import threading
import time
from contextlib import closing

import ours
from datasets import Dataset
from processes import FailedError, Meter, Running, measure
from task import COPY, Action, Copy, Task
from trial import Bench

CHANGES_A_SECOND = 5000
TRANSACTION_ROWS = 10
# The first second lets the programs start, and does not count.
SECONDS = 6
POLL_SECONDS = 0.002


def _write(task: Task) -> None:
    with subprocess.Popen(task.server.client(), stdin=subprocess.PIPE, text=True) as client:
        assert client.stdin
        start = time.monotonic()
        for first in range(0, SECONDS * CHANGES_A_SECOND, TRANSACTION_ROWS):
            time.sleep(max(0, start + first / CHANGES_A_SECOND - time.monotonic()))
            keys = range(first + 1, first + TRANSACTION_ROWS + 1)
            rows = ",".join(f"({key}, UNIX_TIMESTAMP(NOW(6)))" for key in keys)
            insert = f"INSERT INTO {task.dataset.database}.pulse VALUES {rows};"
            print(insert, file=client.stdin, flush=True)


def _watch(task: Task, running: Running, limit: float) -> list[float]:
    delays: list[float] = []
    deadline = time.monotonic() + limit
    with closing(sqlite3.connect(task.folder / COPY)) as copy:
        while len(delays) < SECONDS * CHANGES_A_SECOND:
            if time.monotonic() > deadline:
                raise FailedError(f"only {len(delays):,} rows arrived. {running.last_words()}")
            rows = copy.execute("SELECT written FROM pulse WHERE id > ?", [len(delays)]).fetchall()
            now = time.time()
            delays += [now - written for (written,) in rows]
            time.sleep(POLL_SECONDS)
    return delays[CHANGES_A_SECOND:]


def delays(bench: Bench, dataset: Dataset) -> dict[str, float]:
    name, server = dataset.database, bench.server
    server.query(
        f"DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name};"
        f"CREATE TABLE {name}.pulse (id INT PRIMARY KEY, written DOUBLE NOT NULL)"
    )
    folder = bench.empty_folder()
    load, task = (
        Task(server, server.port, dataset, folder, action, Copy.KEPT_BY_LOG)
        for action in (Action.LOAD, Action.FOLLOW)
    )
    measure(ours.pair()(load), folder, bench.limit)
    running = Running(ours.pair()(task)[0], folder, Meter.ALL)
    writer = threading.Thread(target=_write, args=(task,))
    writer.start()
    try:
        percentiles = statistics.quantiles(_watch(task, running, 3 * SECONDS), n=100)
    finally:
        running.kill()
        running.wait()
        writer.join()
    return {"median": percentiles[49], "p99": percentiles[98]}
