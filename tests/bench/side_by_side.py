"""Measures a workload: its contenders in turn, on one server."""

import sys
import time
from contextlib import nullcontext
from pathlib import Path

import check
import datasets
import follow
import messages
import proxy
import traffic
import trial
from datasets import Dataset
from processes import FailedError, measure
from results import Outcome, Result
from task import COPY, Action, Copy, Task
from trial import Bench
from workloads import OURS, US, Workload


def _loading(bench: Bench, dataset: Dataset) -> Task:
    server = bench.server
    return Task(server, server.port, dataset, bench.empty_folder(), Action.LOAD, Copy.PLAIN)


def prepare(bench: Bench, workload: Workload) -> None:
    """Loads what is not loaded yet, and brings it into the server's memory."""
    server = bench.server
    for dataset in {each for entry in workload.entries for each in trial.sizes(workload, entry)}:
        datasets.load(server, dataset)
        if dataset.kind == "logged":
            datasets.warm(server, dataset.orders)
            continue
        if dataset.kind == "edited":
            datasets.show_edits(server, dataset, workload.edits)
        datasets.warm(server, dataset)
        check.expect(server, dataset, workload.edits)
        if workload.action is Action.STORE:
            messages.foreign(_loading(bench, dataset))


def _limits(bench: Bench, workload: Workload, program: Path) -> dict[str, float]:
    task = _loading(bench, workload.dataset)
    measure([[[program, task.url(), *workload.dataset.tables, COPY]]], task.folder, bench.limit)
    reading, inserting = map(float, (task.folder / "stdout").read_text().split())
    return {"reading": reading, "inserting": inserting}


def run(bench: Bench, workload: Workload, limit_program: Path) -> Outcome:
    outcome = Outcome(workload.title, workload.dataset.size)
    if workload.action is Action.FOLLOW:
        try:
            outcome.figures = follow.delays(bench, workload.dataset)
        except FailedError as error:
            outcome.results[US.label] = Result(OURS, fault=str(error))
        print(f"  {outcome.figures or outcome.results}", file=sys.stderr)
    if workload.action is Action.COUNT_BYTES:
        outcome.figures = traffic.shares(bench, workload.dataset.size)
    near = bench.server.port
    with proxy.distant(near, workload.link) if workload.link else nullcontext(near) as port:
        for entry in workload.entries:
            start = time.monotonic()
            result = outcome.results[entry.label] = trial.run(bench, port, workload, entry)
            wall = f"{result.usage.wall:9.3f} s" if result.usage else "     failed"
            took = time.monotonic() - start
            print(
                f"  {entry.label:40}{wall}  (in {took:.0f} s) {result.fault or ''}", file=sys.stderr
            )
    if workload.with_limit:
        outcome.figures = _limits(bench, workload, limit_program)
    return outcome
