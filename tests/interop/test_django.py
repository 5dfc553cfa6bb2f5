"""A Django site gives the same answers on the copy as on the MariaDB database that it made."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
from environments import bin_folder
from support import HERE, run

SYNC = """target-sqlite -d shop.db --print-state |
  tap-mysql --url mysql://analyst@127.0.0.1:{port}/shop --state - |
  target-sqlite -d shop.db"""
ON_COPY = {"STORE_COPY": "shop.db"}


def manage(*arguments, **variables):
    django = [bin_folder("django") / "python", "-m", "django"]
    return run(*django, *arguments, "--settings=settings", env=os.environ | variables).stdout


def answers(queries, **variables):
    manage("ask", queries, "answers", **variables)
    return pickle.loads(Path("answers").read_bytes())


def sync(source):
    line = SYNC.format(port=source.config["port"])
    run("bash", "-o", "pipefail", "-c", line, env=os.environ | {"TAP_MYSQL_PASSWORD": "secret"})


@pytest.fixture
def site(server, monkeypatch):
    server.execute(
        """DROP DATABASE IF EXISTS shop; CREATE DATABASE shop;
           CREATE OR REPLACE USER analyst IDENTIFIED BY 'secret';
           GRANT SELECT ON shop.* TO analyst""",
        database="mysql",
    )
    shutil.copytree(HERE / "django_project", ".", dirs_exist_ok=True)
    monkeypatch.setenv("STORE_SOCKET", str(server.folder / "socket"))
    manage("makemigrations", "store")
    manage("migrate")
    manage("fill")
    sync(server)
    return server


def source_answers(queries):
    found = answers(queries)
    assert found
    for name, rows in found.items():
        assert isinstance(rows, list) and rows and None not in rows, name
    return found


def test_queries_before_and_after_edits(site):
    before = source_answers("queries")
    assert answers("queries", **ON_COPY) == before

    manage("edit")
    sync(site)
    after = source_answers("queries")
    assert sum(after[name] != before[name] for name in before) > len(before) / 2
    assert answers("queries", **ON_COPY) == after


def test_each_known_difference_has_a_workaround(site):
    wanted = source_answers("differences")
    found = answers("differences", **ON_COPY)
    assert [name for name in wanted if found[name] == wanted[name]] == []
    assert answers("workarounds", **ON_COPY) == wanted


def test_inspectdb_finds_the_fields_of_the_models(site):
    written = manage("inspectdb", "store_order", "store_customer", **ON_COPY)
    for field in [
        "placed = models.DateTimeField(",
        "due = models.DateField(",
        "slot = models.TimeField(",
        "total = models.FloatField(",
        "tokens = models.FloatField(",
        "country = models.ForeignKey(",
    ]:
        assert field in written
