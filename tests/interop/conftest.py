import os
import shutil
from pathlib import Path

import pytest
from environments import NO_TELEMETRY

pytest.register_assert_rewrite("support")

from support import HERE, ROOT, Source, run  # noqa: E402

PROGRAMS = Path(os.environ.get("TEST_PROGRAMS") or ROOT / "build/bin").resolve()


@pytest.fixture(autouse=True)
def own_folder_and_variables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("TAP_MYSQL_", "TARGET_SQLITE_", "MELTANO_", "AIRFLOW")):
            monkeypatch.delenv(name)
    # With it, the Python programs would compile all their modules at every start.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for name, value in NO_TELEMETRY.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=os.pathsep)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mysql")
    variables = {**os.environ, "SERVER_OWNER": str(os.getpid()), "MYSQL_SERVER_PREFIX": ""}
    source = Source(
        folder, int(run(ROOT / "scripts/server", "start", folder, env=variables).stdout)
    )
    source.execute(
        """CREATE USER reader IDENTIFIED BY 'secret';
           GRANT SELECT ON shop.* TO reader;
           GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader""",
        database="mysql",
    )
    yield source
    run(ROOT / "scripts/server", "kill", folder)
    shutil.rmtree(folder)


@pytest.fixture
def shop(server):
    server.execute("DROP DATABASE IF EXISTS shop; CREATE DATABASE shop", database="mysql")
    server.execute((HERE / "shop.sql").read_text())
    return server


@pytest.fixture
def every_type(shop):
    shop.execute((HERE / "every_type.sql").read_text())
    return shop
