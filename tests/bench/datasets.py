"""The source's data. Each dataset is a database of its own, which is loaded once and kept."""

import re
import sys
from dataclasses import dataclass

from paths import HERE
from server import Server

BENCHMARK_TABLES = ("orders", "events", "devices", "documents")
EDITS = (0, 1, 30)
WIDE_COLUMNS = 300
SMALL_TABLE_ROWS = 20
TRANSACTION_ROWS = 1000


@dataclass(frozen=True)
class Dataset:
    """`kind` is a table of tables.sql, or one of these:

    wide     300 columns, and a twentieth of `size` in rows
    tables   `size` small tables
    edited   orders, in versions with a percentage of the rows changed
    logged   orders, empty until `size` changes are made
    """

    kind: str
    size: int

    @property
    def database(self) -> str:
        return f"{self.kind}_{self.size}"

    @property
    def tables(self) -> list[str]:
        if self.kind == "tables":
            return [f"t{number:04}" for number in range(self.size)]
        return ["orders" if self.kind in ("edited", "logged") else self.kind]

    @property
    def orders(self) -> "Dataset":
        """The dataset that this one is derived from."""
        return Dataset("orders", SMALL_TABLE_ROWS if self.kind == "tables" else self.size)


def _from_script(dataset: Dataset) -> str:
    script = re.sub(r"(?m)^--.*\n", "", (HERE / "tables.sql").read_text())
    others = "|".join(table for table in BENCHMARK_TABLES if table != dataset.kind)
    kept = [each for each in script.split(";\n") if not re.search(rf"\b({others})\b", each)]
    return f"SET @rows = {dataset.size};" + re.sub(r"\bbench\b", dataset.database, ";".join(kept))


def _wide(dataset: Dataset) -> str:
    kinds = [
        ("INT", "CRC32(id + {n}) % 100000"),
        ("VARCHAR(20)", "IF((id + {n}) % 7 = 0, NULL, HEX(CRC32(id + {n})))"),
        ("DECIMAL(10,2)", "CRC32(id + {n}) % 1000000 / 100"),
        ("DOUBLE", "CRC32(id + {n}) % 50000 / 1000"),
        ("DATETIME", "created_at + INTERVAL {n} HOUR"),
    ]
    columns = [(n, *kinds[n % len(kinds)]) for n in range(1, WIDE_COLUMNS)]
    return (
        "CREATE TABLE wide (id INT PRIMARY KEY, "
        + ", ".join(f"c{n} {declared}" for n, declared, _ in columns)
        + "); INSERT INTO wide SELECT id, "
        + ", ".join(value.format(n=n) for n, _, value in columns)
        + f" FROM {dataset.orders.database}.orders WHERE id <= {dataset.size // 20};"
    )


def _copy(dataset: Dataset, table: str, values: str = "*") -> str:
    orders = f"{dataset.orders.database}.orders"
    return f"CREATE TABLE {table} LIKE {orders}; INSERT INTO {table} SELECT {values} FROM {orders};"


def _edited(dataset: Dataset) -> str:
    spare = f"{dataset.database}_spare"
    sql = f"DROP DATABASE IF EXISTS {spare}; CREATE DATABASE {spare};"
    for percent in EDITS:
        changed = f"CRC32(id + 7) % 100 < {percent}"
        sql += _copy(
            dataset,
            f"{spare}.v{percent}",
            f"id, customer_id, status, total + ({changed}), weight_kg, is_gift, email, note, "
            f"created_at, IF({changed}, TIMESTAMP '2025-12-01 00:00:00' "
            "+ INTERVAL CRC32(id) * 20 MICROSECOND, updated_at)",
        )
        sql += f"ANALYZE TABLE {spare}.v{percent};"
    return sql + f"RENAME TABLE {spare}.v0 TO orders;"


def _statements(dataset: Dataset) -> str:
    if dataset.kind in BENCHMARK_TABLES:
        return _from_script(dataset) + f"ANALYZE TABLE {dataset.kind};"
    name = dataset.database
    start = f"DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name}; USE {name};"
    if dataset.kind == "tables":
        return start + "".join(_copy(dataset, table) for table in dataset.tables)
    return start + {"wide": _wide, "edited": _edited, "logged": lambda _: ""}[dataset.kind](dataset)


def load(server: Server, dataset: Dataset) -> None:
    marker = server.folder / "loaded" / dataset.database
    if marker.exists():
        return
    if dataset.kind not in BENCHMARK_TABLES:
        load(server, dataset.orders)
    print(f"Loading {dataset.database} into {server.name}", file=sys.stderr)
    server.query("SET sql_log_bin = 0;" + _statements(dataset))
    marker.parent.mkdir(exist_ok=True)
    marker.touch()


def warm(server: Server, dataset: Dataset) -> None:
    """Brings the tables into the server's memory, so that no contender pays for being first."""
    server.query(
        "".join(
            f"SELECT COUNT(id) FROM {dataset.database}.{table} FORCE INDEX (PRIMARY) WHERE id > '';"
            for table in dataset.tables
        )
    )


def show_edits(server: Server, dataset: Dataset, percent: int) -> None:
    """Swaps a version of an `edited` table into place, which is far quicker than editing it."""
    live, spare = f"{dataset.database}.orders", f"{dataset.database}_spare"
    waiting = {row[0] for row in server.query(f"SHOW TABLES FROM {spare}")}
    (current,) = (each for each in EDITS if f"v{each}" not in waiting)
    if current != percent:
        server.query(
            f"SET sql_log_bin = 0; RENAME TABLE {live} TO {spare}.v{current}, "
            f"{spare}.v{percent} TO {live}"
        )


def reset_logged(server: Server, dataset: Dataset) -> None:
    server.query(
        f"USE {dataset.database}; DROP TABLE IF EXISTS orders;"
        f"CREATE TABLE orders LIKE {dataset.orders.database}.orders;"
        "ALTER TABLE orders DROP KEY updated_at; FLUSH BINARY LOGS"
    )


def log_changes(server: Server, dataset: Dataset) -> None:
    """Makes `size` changes: of every ten, six insert a row, three update one, one deletes one."""
    step = min(TRANSACTION_ROWS, dataset.size) * 6 // 10
    sql = f"USE {dataset.database};"
    for low in range(0, dataset.size * 6 // 10, step):
        rows = f"id > {low} AND id <= {low + step}"
        sql += (
            f"BEGIN; INSERT INTO orders SELECT * FROM {dataset.orders.database}.orders "
            f"WHERE {rows}; UPDATE orders SET total = total + 1 WHERE {rows} AND id % 2 = 0;"
            f"DELETE FROM orders WHERE {rows} AND id % 6 = 1; COMMIT;"
        )
    server.query(sql)
