"""Compares a copy with the source: sums over every row, then every value of a sample of rows.

Any faithful form passes: a number as text, a time with or without its zone, bytes as hex.
"""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import Decimal, InvalidOperation
from pathlib import Path

from columns import Column, columns
from datasets import Dataset
from server import Server

SAMPLE_VALUES = 30_000
MOST_SAMPLE_ROWS = 2000
EPOCH_2024 = 1_704_067_200
# What is summed for a family of columns, in MySQL and in SQLite.
SUMS = {
    "integer": ("{0}", "CAST({0} AS INTEGER)"),
    "real": ("CAST(ROUND({0} * 1000) AS SIGNED)", "CAST(round({0} * 1000) AS INTEGER)"),
    "time": (
        f"FLOOR(UNIX_TIMESTAMP({{0}})) - {EPOCH_2024}",
        f"unixepoch(substr({{0}}, 1, 19)) - {EPOCH_2024}",
    ),
    "text": ("1 + CHAR_LENGTH({0})", "1 + length({0})"),
    "json": ("{0} IS NOT NULL", "{0} IS NOT NULL"),
    "blob": ("{0} IS NOT NULL", "{0} IS NOT NULL"),
}


@dataclass
class Expected:
    columns: list[Column]
    # For each table, the number of rows and a sum for each column.
    sums: list[list[str]]
    # Rows of the first table, each value as hex or "NULL".
    sample: list[list[str]]


def expect(server: Server, dataset: Dataset, version: int | None) -> Expected:
    """What a copy must hold. The answer is kept under `version`, unless that is None."""
    shape = columns(server, dataset)
    kept = server.folder / "loaded" / f"{dataset.database}-{version}.json"
    if version is not None and kept.exists():
        return Expected(shape, *json.loads(kept.read_text()))
    use = f"USE {dataset.database};"
    terms = ", ".join(f"SUM({SUMS[family][0].format(name)})" for name, family in shape)
    sums = server.query(
        use + "".join(f"SELECT COUNT(*), {terms} FROM {t};" for t in dataset.tables)
    )
    values = ", ".join(f"HEX(CONCAT({name}))" for name, _ in shape)
    every = max(1, int(sums[0][0]) // min(MOST_SAMPLE_ROWS, SAMPLE_VALUES // len(shape)))
    sample = server.query(
        f"{use} SELECT {values} FROM {dataset.tables[0]} WHERE CRC32(id) % {every} = 0"
    )
    if version is not None:
        kept.write_text(json.dumps([sums, sample]))
    return Expected(shape, sums, sample)


def _meaning(family: str, value: object) -> object:
    """A value without its form. One that does not parse stands for itself."""
    if value is None:
        return None
    try:
        if family == "blob":
            return value if isinstance(value, bytes) else bytes.fromhex(str(value))
        text = value.decode() if isinstance(value, bytes) else str(value)
        if family in ("integer", "real"):
            return Decimal({"true": "1", "false": "0"}.get(text, text))
        if family == "time":
            time = datetime.fromisoformat(text.removesuffix(" +0000 UTC"))
            return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
        return json.loads(text) if family == "json" else text
    except (ValueError, InvalidOperation):
        return value


def _source_value(family: str, cell: str) -> str | bytes | None:
    if cell == "NULL":
        return None
    return bytes.fromhex(cell) if family == "blob" else bytes.fromhex(cell).decode()


def _contrast(source: object, copy: object) -> str:
    """Both values, from just before the first difference."""
    left, right = ("NULL" if each is None else repr(each) for each in (source, copy))
    same = next((i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), 0)
    start = max(0, same - 8) if same > 28 else 0
    return f"`{left[start : start + 32]}` became `{right[start : start + 32]}`"


def _wrong_values(copy: sqlite3.Connection, rows: str, expected: Expected) -> dict[str, str]:
    sample = [
        [
            _source_value(column.family, cell)
            for column, cell in zip(expected.columns, row, strict=True)
        ]
        for row in expected.sample
    ]
    names = ", ".join(name for name, _ in expected.columns)
    keys = [row[0] for row in sample]
    query = f"SELECT {names} FROM {rows} AND id IN ({', '.join('?' * len(keys))})"
    found = {str(row[0]): row for row in copy.execute(query, keys)}
    wrong: dict[str, str] = {}
    for row in sample:
        if row[0] not in found:
            return {"id": f"`{row[0]}` is missing"}
        for (name, family), source, value in zip(expected.columns, row, found[row[0]], strict=True):
            if _meaning(family, source) != _meaning(family, value):
                wrong.setdefault(name, _contrast(source, value))
    return wrong


def _live_rows(copy: sqlite3.Connection, table: str) -> str:
    """A FROM clause and condition that leave out rows which are marked as deleted."""
    marks = any(row[1] == "_sdc_deleted_at" for row in copy.execute(f"PRAGMA table_info({table})"))
    return f"{table} WHERE {'_sdc_deleted_at IS NULL' if marks else 'true'}"


def _difference(copy: sqlite3.Connection, tables: list[str], expected: Expected) -> str | None:
    terms = ", ".join(f"sum({SUMS[family][1].format(name)})" for name, family in expected.columns)
    wrong = _wrong_values(copy, _live_rows(copy, tables[0]), expected)
    for table, (count, *sums) in zip(tables, expected.sums, strict=True):
        if wrong:
            break
        query = f"SELECT count(*), {terms} FROM {_live_rows(copy, table)}"
        found_count, *found_sums = copy.execute(query).fetchone()
        if found_count != int(count):
            return f"{found_count:,} rows in place of {int(count):,}"
        for (name, _), source, value in zip(expected.columns, sums, found_sums, strict=True):
            if source != ("NULL" if value is None else str(value)):
                wrong[name] = "the sum over all rows differs"
    if not wrong:
        return None
    name, how = next(iter(wrong.items()))
    return f"`{name}`: {how}" + (f" ({len(wrong)} columns are wrong)" if len(wrong) > 1 else "")


def difference(path: Path, dataset: Dataset, expected: Expected) -> str | None:
    """How the copy is wrong, or None if it is right."""
    with closing(sqlite3.connect(path)) as copy:
        copy.text_factory = lambda raw: raw.decode(errors="backslashreplace")
        try:
            names = {row[0] for row in copy.execute("SELECT name FROM sqlite_master")}
            # A Singer stream may be named for its database as well.
            prefix = "" if dataset.tables[0] in names else f"{dataset.database}_"
            return _difference(copy, [prefix + table for table in dataset.tables], expected)
        except sqlite3.DatabaseError as error:
            return str(error)
