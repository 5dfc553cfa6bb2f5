"""Runs in the reader's environment: READER SQL_OR_TABLE OPTIONS FILE

Reads warehouse.db, and pickles each column's type and values, by its name, to the file. The
options are JSON: settings for DuckDB, or keyword arguments for pandas.
"""

import json
import pickle
import sys
from importlib.resources import files
from pathlib import Path


def with_duckdb(sql, settings):
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    folder = files("duckdb_extension_sqlite_scanner") / "extensions" / f"v{duckdb.__version__}"
    database.execute(f"LOAD '{folder}/sqlite_scanner.duckdb_extension'")
    for name, value in settings.items():
        database.execute(f"SET {name} = {value}")
    database.execute("ATTACH 'warehouse.db' AS copy (TYPE sqlite, READ_ONLY); USE copy")
    result = database.sql(sql)
    rows = result.fetchall()
    return {
        name: (str(result.types[n]), [row[n] for row in rows])
        for n, name in enumerate(result.columns)
    }


def with_pandas(table_or_sql, arguments):
    import pandas

    def plain(value):
        if pandas.isna(value):
            return None
        if isinstance(value, pandas.Timedelta):
            return value.to_pytimedelta()
        return value.to_pydatetime() if isinstance(value, pandas.Timestamp) else value

    read = pandas.read_sql_query if " " in table_or_sql else pandas.read_sql_table
    frame = read(table_or_sql, "sqlite:///warehouse.db", **arguments)
    return {
        str(name): (str(frame[name].dtype), list(map(plain, frame[name].tolist())))
        for name in frame
    }


if __name__ == "__main__":
    reader, request, options, file = sys.argv[1:]
    read = {"duckdb": with_duckdb, "pandas": with_pandas}[reader]
    Path(file).write_bytes(pickle.dumps(read(request, json.loads(options))))
