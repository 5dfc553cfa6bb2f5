"""Runs in dlt's environment: ACTION COPY URL FILE"""

import sys

import dlt
from dlt.sources.sql_database import sql_database


def main(action: str, copy: str, url: str, path: str) -> None:
    source = sql_database(url, backend="connectorx", chunk_size=100_000)
    if copy == "KEPT_BY_KEY":
        for table in source.resources.values():
            table.apply_hints(incremental=dlt.sources.incremental("updated_at"))
    destination = dlt.destinations.sqlalchemy(f"sqlite:///{path}", create_primary_keys=True)
    pipeline = dlt.pipeline("bench", destination=destination, dataset_name="main")
    disposition = "merge" if action == "UPDATE" else "append"
    pipeline.run(source, write_disposition=disposition, loader_file_format="parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])
