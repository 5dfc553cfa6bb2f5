"""How many bytes a later run moves with default settings, as a share of a whole read's."""

import shutil

import datasets
import ours
import proxy
from datasets import Dataset
from processes import measure
from task import COPY, Action, Copy, Task
from trial import Bench

# Each is made on top of the last. The ids of `devices` do not grow, so nothing is appended to it.
CHANGES = {
    "nothing changed": "DO 0",
    "0.1% edited or deleted": (
        "UPDATE {table} SET {edit} WHERE CRC32(CONCAT(id, 'e')) % 2000 = 0;"
        "DELETE FROM {table} WHERE CRC32(CONCAT(id, 'd')) % 2000 = 0"
    ),
    "1% appended": (
        "CREATE TEMPORARY TABLE more SELECT * FROM {table} WHERE id <= {size} DIV 100;"
        "UPDATE more SET id = id + {size}; INSERT INTO {table} SELECT * FROM more"
    ),
}
EDITS = {"orders": "total = total + 1", "events": "kind = kind + 1", "devices": "label = 'edited'"}
WAYS = ("pipe", "link")


def _bytes(bench: Bench, task: Task, link: proxy.Link, hash_on: str | None = None) -> list[int]:
    """Runs the README's line, and gives the bytes through the pipes and over the link."""
    state, tap, target = ours.pair({"hash_on": hash_on} if hash_on else {})(task)[0]
    before = link.carried.total()
    measure([[state, ["tee", "state"], tap, ["tee", "messages"], target]], task.folder, bench.limit)
    piped = sum((task.folder / name).stat().st_size for name in ("state", "messages"))
    return [piped, link.carried.total() - before]


def shares(bench: Bench, size: int) -> dict[str, float]:
    """By table, change and way. The pipe's are of a near server, and the link's a distant one."""
    server, link, figures = bench.server, proxy.Link(), {}
    for table, edit in EDITS.items():
        datasets.load(server, Dataset(table, size))
        scratch = Dataset("changing", size)
        name = scratch.database
        server.query(
            f"SET sql_log_bin = 0; DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name};"
            f"USE {name}; CREATE TABLE {table} LIKE {table}_{size}.{table};"
            f"INSERT INTO {table} SELECT * FROM {table}_{size}.{table}"
        )
        folder = bench.empty_folder()
        with proxy.distant(server.port, link) as far_port:
            tasks = []
            for way, port in zip(WAYS, (server.port, far_port), strict=True):
                (folder / way).mkdir()
                tasks.append(Task(server, port, scratch, folder / way, Action.UPDATE, Copy.PLAIN))
            whole = _bytes(bench, tasks[1], link, hash_on="tap")
            (tasks[1].folder / COPY).unlink()
            for task in tasks:
                _bytes(bench, task, link)
            for change, sql in CHANGES.items():
                if table == "devices" and "appended" in change:
                    continue
                statements = sql.format(table=table, edit=edit, size=size)
                server.query(f"SET sql_log_bin = 0; USE {name}; {statements}")
                for i, task in enumerate(tasks):
                    moved = _bytes(bench, task, link)[i]
                    figures[f"{table}, {change}, {WAYS[i]}"] = moved / whole[i]
        server.query(f"DROP DATABASE {name}")
        shutil.rmtree(folder)
    return figures
