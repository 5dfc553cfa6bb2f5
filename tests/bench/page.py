"""Writes the figures into the page, between its markers."""

import os
import re
import subprocess
from pathlib import Path

import chart
import goals
from markdown import number, seconds, table, times
from paths import ROOT
from processes import Usage
from results import Outcome, Record
from server import SERVERS
from traffic import WAYS
from workloads import workloads

PACKAGES = {
    "duckdb": "duckdb",
    "ingestr": "ingestr",
    "mysql-to-sqlite3": "mysql-to-sqlite3",
    "sling": "sling-linux-amd64",
    "dlt": "dlt",
    "pipelinewise-tap-mysql": "pipelinewise-tap-mysql",
    "meltano-target-sqlite": "target-sqlite",
    "meltano": "meltano",
}
# A workload's outcome on each server that has one, by the server's name.
Outcomes = dict[str, Outcome]


def _find(pattern: str, path: str | Path) -> str:
    return "".join(re.findall(pattern, Path(path).read_text(), re.MULTILINE)[:1])


def _setup(records: dict[str, Record]) -> str:
    processor = _find(r"^model name\s*: (.*)", "/proc/cpuinfo")
    memory = int(_find(r"MemTotal:\s*(\d+)", "/proc/meminfo")) / 2**20
    system = _find(r'^PRETTY_NAME="(.*)"', "/etc/os-release")
    sqlite = subprocess.check_output(["sqlite3", "--version"], text=True).split()[0]
    versions = [f"{SERVERS[name]} {record.version}" for name, record in records.items()]
    versions.append(f"SQLite {sqlite}")
    for environment, package in PACKAGES.items():
        pins = ROOT / f"tests/interop/requirements/{environment}.txt"
        versions.append(f"{package} {_find(f'^{package}==(.*)', pins)}")
    return (
        f"- Machine: {len(os.sched_getaffinity(0))} cores ({processor}) and {memory:.0f} GB, "
        f"shared with the server. {system}.\n- Versions: {', '.join(versions)}."
    )


def _memory(usage: Usage) -> str:
    peaks = {name: peak for name, peak in usage.memory.items() if name not in ("cat", "wc")}
    return ", ".join(
        f"{name.partition('-')[0]} {peak:.0f}" if len(peaks) > 1 else f"{peak:.0f}"
        for name, peak in peaks.items()
    )


def _cells(outcome: Outcome, label: str) -> list[str]:
    result = outcome.results.get(label)
    if not result or not result.usage:
        return ["failed" if result else "", "", "", ""]
    usage, first = result.usage, next(iter(outcome.results.values())).usage
    return [
        f"{'≈ ' if result.share > 1 else ''}{seconds(usage.wall)}{' ✗' if result.fault else ''}",
        times(usage.wall / first.wall) if first else "",
        f"{usage.cpu:,.2f} + {usage.server_cpu:.2f}",
        _memory(usage),
    ]


def _notes(outcomes: Outcomes) -> list[str]:
    notes = []
    for server, outcome in outcomes.items():
        if "reading" in outcome.figures:
            reading, inserting = outcome.figures["reading"], outcome.figures["inserting"]
            notes.append(
                f"Limit on {server}: {seconds(max(reading, inserting))} "
                f"(reading {seconds(reading)}, inserting {seconds(inserting)})."
            )
        rates = [
            f"{number(result.input_bytes / 1e6 / result.usage.wall)} MB/s ({label})"
            for label, result in outcome.results.items()
            if result.input_bytes and result.usage
        ]
        notes += [f"Input on {server}: {'; '.join(rates)}."] if rates else []
    faults = {
        (label, result.usage is None): f"✗ {label}: {result.fault}."
        if result.usage
        else f"{label} failed on {server}: `{result.fault}`"
        for server, outcome in reversed(outcomes.items())
        for label, result in outcome.results.items()
        if result.fault
    }
    return [*notes, *faults.values()]


def _section(name: str, outcomes: Outcomes) -> str:
    first = next(iter(outcomes.values()))
    heading = [""]
    for server in outcomes:
        heading += [server, "Ratio", "CPU s", "MB"]
    labels = dict.fromkeys(label for outcome in outcomes.values() for label in outcome.results)
    rows = [
        [label, *(cell for outcome in outcomes.values() for cell in _cells(outcome, label))]
        for label in labels
    ]
    notes = "".join(f"\n- {note}" for note in _notes(outcomes))
    title = f"### {first.title}\n\nWorkload `{name}`, size {first.size:,}."
    return f"{title}\n\n{table(heading, rows)}\n{notes}".strip()


def _traffic(records: dict[str, Record]) -> str:
    figures = {
        SERVERS[name]: record.outcomes["traffic"].figures
        for name, record in records.items()
        if "traffic" in record.outcomes
    }
    cases = dict.fromkeys(name.rpartition(", ")[0] for each in figures.values() for name in each)
    return table(
        ["Table and change", *(f"{server}: {way}" for server in figures for way in WAYS)],
        (
            [case, *(f"{each[f'{case}, {way}']:.2%}" for each in figures.values() for way in WAYS)]
            for case in cases
        ),
    )


def _blocks(records: dict[str, Record]) -> dict[str, str]:
    heading = ["Workload"]
    for name in records:
        heading += [SERVERS[name], "Lead"]
    leads, sections = [], []
    for name in (workload.name for workload in workloads(1)):
        each = {SERVERS[server]: record.outcomes.get(name) for server, record in records.items()}
        outcomes = {server: found for server, found in each.items() if found and found.results}
        if outcomes:
            sections.append(_section(name, outcomes))
            cells = [cell for outcome in each.values() for cell in goals.lead(outcome)]
            leads += [[next(iter(outcomes.values())).title, *cells]] if any(cells) else []
    return {
        "leads": table(heading, leads),
        "goals": goals.goals_table(records),
        "traffic": _traffic(records),
        "setup": _setup(records),
        "workloads": "\n\n".join(sections),
    }


def write(path: Path, records: dict[str, Record]) -> None:
    """The chart goes beside the page."""
    records = {name: records[name] for name in SERVERS if name in records}
    text = path.read_text()
    for name, block in _blocks(records).items():
        before, begin, rest = text.partition(f"<!-- begin {name} -->")
        _, end, after = rest.partition(f"<!-- end {name} -->")
        if not end:
            raise SystemExit(f"{path} lacks the markers for {name}.")
        text = f"{before}{begin}\n{block}\n{end}{after}"
    path.write_text(text)
    for name, record in records.items():
        if "orders" in record.outcomes:
            path.with_suffix(".svg").write_text(
                chart.draw(record.outcomes["orders"], SERVERS[name])
            )
            break
