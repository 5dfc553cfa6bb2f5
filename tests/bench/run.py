"""Measures tap-mysql | target-sqlite beside its peers, and writes docs/performance.md."""

import argparse
import fnmatch
import os
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import page
import results
import server
import side_by_side
from paths import ROOT, bin_folder
from results import Record
from trial import Bench
from workloads import OURS, PEERS, Workload, workloads

ENVIRONMENTS = {"stock": [], "python": ["pipelinewise-tap-mysql", "meltano-target-sqlite"]}
# What these measure does not depend on the server.
MARIADB_ONLY = ["target", "meltano"]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    names = ", ".join(workload.name for workload in workloads(1))
    add("--servers", nargs="*", choices=server.SERVERS, default=list(server.SERVERS))
    add("--workloads", nargs="*", default=["*"], metavar="GLOB", help=f"of: {names}")
    add("--skip", nargs="+", default=[], metavar="GLOB", help="workloads to leave out")
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--rows", type=int, default=1_000_000, help="in orders; at most and by default a million")
    add("--repeats", type=int, default=3, help="of each quick contender")
    add("--time-limit", type=float, default=90, metavar="SECONDS", help="for one run")
    add("--folder", type=Path, default=ROOT / "build/bench", help="for the data and the results")
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="where the figures go")
    add("--limit-program", type=Path, default=ROOT / "build/tests/bin/bench-limit")
    add("--prepare", action="store_true", help="install the peers and load the data, and stop")
    arguments = parser.parse_args()
    if not 1000 <= arguments.rows <= 1_000_000:
        parser.error("--rows must be from 1000 to 1000000")
    for pattern in arguments.workloads + arguments.skip:
        if not fnmatch.filter(names.split(", "), pattern):
            parser.error(f"no workload matches {pattern}")
    return arguments


def _chosen(arguments: argparse.Namespace, server_name: str) -> list[Workload]:
    def matches(workload: Workload, patterns: list[str]) -> bool:
        return any(fnmatch.fnmatch(workload.name, pattern) for pattern in patterns)

    peers = [OURS, *arguments.peers]
    skipped = arguments.skip + ([] if server_name == "mariadb" else MARIADB_ONLY)
    return [
        replace(workload, entries=[entry for entry in workload.entries if entry.peer in peers])
        for workload in workloads(arguments.rows)
        if matches(workload, arguments.workloads) and not matches(workload, skipped)
    ]


def _install(arguments: argparse.Namespace) -> None:
    chosen = [workload for name in arguments.servers for workload in _chosen(arguments, name)]
    for peer in {entry.peer for workload in chosen for entry in workload.entries} - {OURS}:
        for environment in ENVIRONMENTS.get(peer, [peer]):
            bin_folder(environment)
    if any(workload.name == "meltano" for workload in chosen):
        bin_folder("meltano")
    if "mysql" in arguments.servers:
        server.mysql_prefix()


def _leave_the_network() -> None:
    """Starts again with loopback alone, since Sling's check for updates cannot be turned off."""
    if "BENCH_OFFLINE" not in os.environ:
        os.environ["BENCH_OFFLINE"] = "1"
        script = 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"'
        command = ["unshare", "--net", "--map-root-user", "sh", "-c", script, "sh"]
        os.execvp("unshare", [*command, sys.executable, *sys.argv])


def _measure(arguments: argparse.Namespace, name: str, records: dict[str, Record]) -> None:
    folder = arguments.folder.resolve()
    with server.running(name, folder / name) as source:
        scratch = source.folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        bench = Bench(source, scratch, arguments.repeats, arguments.time_limit)
        for workload in _chosen(arguments, name):
            print(f"{time.strftime('%T')} {name} {workload.name}", file=sys.stderr)
            side_by_side.prepare(bench, workload)
            if not arguments.prepare:
                outcome = side_by_side.run(bench, workload, arguments.limit_program.resolve())
                records.setdefault(name, Record(source.version())).outcomes[workload.name] = outcome
                results.write(folder / "results.json", records)


def main() -> int:
    arguments = _arguments()
    _install(arguments)
    _leave_the_network()
    records = results.read(arguments.folder / "results.json")
    for name in arguments.servers:
        _measure(arguments, name, records)
    if arguments.prepare:
        return 0
    page.write(arguments.page, records)
    faults = [
        f"{name} {workload}: {label}: {result.fault}"
        for name, record in records.items()
        for workload, outcome in record.outcomes.items()
        for label, result in outcome.results.items()
        if result.peer == OURS and result.fault
    ]
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
