"""A database server whose data folder is kept between runs."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from paths import ROOT

SERVERS = {"mariadb": "MariaDB", "mysql": "MySQL"}
MYSQL_RELEASE = "8.4"
PASSWORD = "bench"
PRIVILEGES = {
    "reader": "SELECT",
    "replicator": "SELECT, REPLICATION SLAVE, REPLICATION CLIENT",
}
SCRIPT = ROOT / "scripts/server"
OPTIONS = {
    "mariadb": ["--innodb-log-file-size=1G"],
    # The older password method lets every peer connect without TLS.
    "mysql": ["--innodb-redo-log-capacity=1G", "--mysql-native-password=ON"],
}


@dataclass(frozen=True)
class Server:
    name: str
    folder: Path
    port: int

    def client(self) -> list[str | Path]:
        return [SCRIPT, "sql", self.folder, "--batch", "--skip-column-names"]

    def query(self, sql: str) -> list[list[str]]:
        """Runs statements as root, at UTC, and gives the rows of all their results."""
        text = subprocess.check_output(
            self.client(), input=f"SET time_zone = '+00:00'; {sql}", encoding="utf-8"
        )
        return [line.split("\t") for line in text.splitlines()]

    def version(self) -> str:
        return self.query("SELECT VERSION()")[0][0].split("-")[0]

    def cpu_seconds(self) -> float:
        pid = (self.folder / "pid").read_text().strip()
        user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def mysql_prefix() -> str:
    command = [ROOT / "scripts/install-mysql", MYSQL_RELEASE]
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def running(name: str, folder: Path) -> Iterator[Server]:
    environment = os.environ | {
        "SERVER_OWNER": str(os.getpid()),
        "MYSQL_SERVER_PREFIX": mysql_prefix() if name == "mysql" else "",
    }
    command = [SCRIPT, "start", folder, *OPTIONS[name], "--innodb-buffer-pool-size=5G"]
    # Loading the last run's pages in the background would disturb the first workloads.
    command += ["--innodb-buffer-pool-load-at-startup=OFF", "--table-open-cache=8000"]
    command += ["--table-definition-cache=4000"]
    server = Server(name, folder, int(subprocess.check_output(command, env=environment)))
    try:
        method = "WITH mysql_native_password" if name == "mysql" else ""
        for user, privileges in PRIVILEGES.items():
            server.query(
                f"CREATE USER IF NOT EXISTS {user} IDENTIFIED {method} BY '{PASSWORD}';"
                f"GRANT {privileges} ON *.* TO {user}"
            )
        server.query("FLUSH BINARY LOGS; PURGE BINARY LOGS BEFORE NOW()")
        yield server
    finally:
        subprocess.run([SCRIPT, "stop", folder], check=True)
