"""Runs in DuckDB's environment: ACTION SOURCE FILE TABLE..."""

import sqlite3
import sys
from contextlib import closing
from importlib.resources import files

import duckdb


def main(action: str, source: str, path: str, *tables: str) -> None:
    conditions = dict.fromkeys(tables, "true")
    if action == "UPDATE":
        with closing(sqlite3.connect(path)) as copy:
            for table in tables:
                (newest,) = copy.execute(f"SELECT max(updated_at) FROM {table}").fetchone()
                conditions[table] = f"updated_at >= TIMESTAMP '{newest}'"
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name in ("mysql_scanner", "sqlite_scanner"):
        folder = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        database.execute(f"LOAD '{folder}/{name}.duckdb_extension'")
    database.execute(
        "SET mysql_tinyint1_as_boolean = false; SET mysql_enable_filter_pushdown = true;"
        f"ATTACH '{source}' AS source (TYPE mysql, READ_ONLY);"
        f"ATTACH '{path}' AS copy (TYPE sqlite); BEGIN"
    )
    for table, condition in conditions.items():
        database.execute(f"INSERT INTO copy.{table} FROM source.{table} WHERE {condition}")
    database.execute("COMMIT")


if __name__ == "__main__":
    main(*sys.argv[1:])
