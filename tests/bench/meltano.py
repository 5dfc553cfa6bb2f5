"""Pairs under `meltano run`."""

import shutil

import python_pair
from paths import ROOT, bin_folder
from processes import Job, measure
from task import COPY, Task, Tool

SETUP_LIMIT = 120


def _run(task: Task, extractor: str) -> Job:
    meltano = bin_folder("meltano") / "meltano"
    # A project's first command makes its system database, which is no part of a run.
    measure([[[meltano, "state", "list"]]], task.folder, SETUP_LIMIT)
    return [[[meltano, "run", "--no-install", extractor, "target-sqlite"]]]


def ours(extractor: str) -> Tool:
    """The project in docs/examples/meltano."""

    def job(task: Task) -> Job:
        shutil.copytree(ROOT / "docs/examples/meltano", task.folder, dirs_exist_ok=True)
        measure([[["./define-plugins"]]], task.folder, SETUP_LIMIT)
        task.write(
            ".env",
            f"TAP_MYSQL_URL={task.url()}\nTARGET_SQLITE_DATABASE={COPY}\n"
            "TARGET_SQLITE_INDEXES=false\n",
        )
        return _run(task, extractor)

    return job


def python(task: Task) -> Job:
    extractor = {
        "name": "tap-mysql",
        "namespace": "tap_mysql",
        "executable": python_pair.tap_program(),
        "capabilities": ["properties", "discover", "state"],
        "config": python_pair.tap_settings(task),
        "catalog": python_pair.write_catalog(task),
    }
    loader = {
        "name": "target-sqlite",
        "namespace": "target_sqlite",
        "executable": python_pair.target_program(task),
        "config": python_pair.TARGET_SETTINGS,
    }
    project = {
        "default_environment": "prod",
        "environments": [{"name": "prod"}],
        "send_anonymous_usage_stats": False,
        "plugins": {"extractors": [extractor], "loaders": [loader]},
    }
    task.write("meltano.yml", project)
    return _run(task, "tap-mysql")
