"""The source's columns, and a SQLite table for the peers that do not make a good one themselves."""

from functools import cache
from typing import NamedTuple

from datasets import Dataset
from server import Server
from task import Action, Task

FAMILIES = {
    "integer": ("tinyint", "smallint", "int", "bigint"),
    "real": ("decimal", "double"),
    "time": ("datetime", "timestamp"),
    "text": ("char", "varchar", "text", "enum"),
    "json": ("json", "longtext"),  # MariaDB's JSON is LONGTEXT.
    "blob": ("blob",),
}
CACHE_PAGES = 16_000
AFFINITIES = {"integer": "INTEGER", "real": "REAL", "blob": "BLOB"}


class Column(NamedTuple):
    name: str
    family: str


@cache
def columns(server: Server, dataset: Dataset) -> list[Column]:
    """All tables of a dataset have the same columns, and `id` comes first."""
    families = {name: family for family, names in FAMILIES.items() for name in names}
    rows = server.query(f"SHOW COLUMNS FROM {dataset.database}.{dataset.tables[0]}")
    return [Column(name, families[declared.partition("(")[0]]) for name, declared, *_ in rows]


def create_tables(task: Task) -> str:
    """In these tables a plain INSERT replaces the row with the same key."""
    if task.action is not Action.LOAD:
        return ""
    key, *others = (
        f"{name} {AFFINITIES.get(family, 'TEXT')}"
        for name, family in columns(task.server, task.dataset)
    )
    body = ", ".join([f"{key} PRIMARY KEY ON CONFLICT REPLACE", *others])
    tables = "".join(f"CREATE TABLE {table} ({body});\n" for table in task.dataset.tables)
    # The file keeps this setting, so it reaches peers that offer no way to set their cache.
    return f"PRAGMA default_cache_size = {CACHE_PAGES};\n{tables}"


def create_indexes(task: Task) -> str:
    if task.action is not Action.LOAD or not task.indexed:
        return ""
    return "".join(
        f"CREATE INDEX {table}_updated_at ON {table} (updated_at);\n"
        for table in task.dataset.tables
    )
