"""Copies a MySQL database to a SQLite file, table by table. See docs/schedulers.md."""

import os
from collections.abc import Callable
from datetime import timedelta
from subprocess import CalledProcessError
from typing import Any, TypeVar

import singer_jobs
from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowFailException

Result = TypeVar("Result")


def retrying_75(job: Callable[..., Result], *arguments: object) -> Result:
    """Leaves a failure to Airflow's retries only if the programs say that it is worth retrying."""
    try:
        return job(*arguments)
    except CalledProcessError as failure:
        if failure.returncode == os.EX_TEMPFAIL:
            raise
        raise AirflowFailException(str(failure)) from failure


@dag(
    schedule="@hourly",
    catchup=False,
    max_active_runs=1,
    max_active_tasks=4,
    default_args={"retries": 5, "retry_delay": timedelta(seconds=10)},
    params={"rows_per_range": 1_000_000},
)
def mysql_to_sqlite() -> None:
    @task
    def plan(params: dict[str, Any]) -> list[singer_jobs.Table]:
        return retrying_75(singer_jobs.plan, params["rows_per_range"])

    @task
    def list_ranges(tables: list[singer_jobs.Table]) -> list[singer_jobs.Range]:
        return [key_range for table in tables for key_range in table["ranges"]]

    @task(map_index_template="{{ task.op_kwargs.key_range.state_id }}")
    def backfill(key_range: singer_jobs.Range) -> None:
        retrying_75(singer_jobs.backfill, key_range)

    # On most runs there is no range, and backfill counts as skipped.
    @task(trigger_rule="none_failed", map_index_template="{{ task.op_kwargs.table.id }}")
    def sync(table: singer_jobs.Table) -> None:
        retrying_75(singer_jobs.sync, table)

    tables = plan()
    backfill.expand(key_range=list_ranges(tables)) >> sync.expand(table=tables)


mysql_to_sqlite()
