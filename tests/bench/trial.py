"""Times one contender on one workload, and checks its copy."""

import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import check
import datasets
from datasets import Dataset
from processes import FailedError, Meter, Usage, measure
from results import Result
from server import Server
from task import COPY, Action, Task, Tool
from workloads import OURS, Entry, Workload

# A run of ours that takes longer than the first is made once. Any run that is quicker than the
# second is made five times as often.
SLOW_SECONDS = 6
QUICK_SECONDS = 0.1
# An earlier load is not timed, so it may take this many times the limit.
PATIENCE = 4


@dataclass
class Bench:
    server: Server
    scratch: Path
    repeats: int
    limit: float
    _earlier_loads: dict[tuple[object, ...], Path] = field(default_factory=dict)

    def empty_folder(self) -> Path:
        """Always the same one, since some peers keep its name in their state."""
        folder = self.scratch / "run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def earlier_load(self, tool: Tool, task: Task) -> Path:
        """A folder as the tool's first load left it, before the source changed."""
        key = (tool, task.dataset, task.copy, task.port)
        if key in self._earlier_loads:
            return self._earlier_loads[key]
        if task.dataset.kind == "edited":
            datasets.show_edits(self.server, task.dataset, 0)
        if task.dataset.kind == "logged":
            datasets.reset_logged(self.server, task.dataset)
        folder = self.empty_folder()
        measure(tool(replace(task, action=Action.LOAD)), folder, PATIENCE * self.limit)
        if task.dataset.kind == "logged":
            datasets.log_changes(self.server, task.dataset)
        self._earlier_loads[key] = folder.rename(self.scratch / f"load-{len(self._earlier_loads)}")
        return self._earlier_loads[key]


def sizes(workload: Workload, entry: Entry) -> list[Dataset]:
    """What the entry runs on: all the data, or a tenth of its share and then its share."""
    whole = entry.dataset or workload.dataset
    if entry.share == 1:
        return [whole]
    part = max(whole.size // entry.share, 5 if whole.kind == "tables" else 200)
    parts = [max(1, part // 10), part] if workload.grows else [part]
    return [replace(whole, size=size) for size in parts]


def scaled(small: Usage, large: Usage, sizes: tuple[int, int, int]) -> Usage:
    """Extends the line through two measurements, so that start-up counts only once."""
    factor = (sizes[2] - sizes[1]) / (sizes[1] - sizes[0])

    def extend(low: float, high: float) -> float:
        return high + max(0, high - low) * factor

    return Usage(
        extend(small.wall, large.wall),
        extend(small.cpu, large.cpu),
        large.memory,
        extend(small.server_cpu, large.server_cpu),
    )


def _once(bench: Bench, workload: Workload, entry: Entry, task: Task, meter: Meter) -> Usage:
    fresh = task.action is Action.LOAD or workload.action not in (Action.UPDATE, Action.REFRESH)
    earlier = None if fresh else bench.earlier_load(entry.tool, task)
    # Where nothing changed, a repeat can start from what the first run left.
    idle = earlier and workload.edits == 0 and task.dataset.kind != "logged"
    if not (idle and meter is Meter.TIME):
        bench.empty_folder()
        if earlier:
            shutil.copytree(earlier, task.folder, dirs_exist_ok=True)
    if task.dataset.kind == "edited":
        datasets.show_edits(bench.server, task.dataset, workload.edits)
    job = entry.tool(task)
    os.sync()  # Or the contender's first commit would wait for what was written before it.
    before = bench.server.cpu_seconds()
    usage = measure(job, task.folder, bench.limit, meter)
    return replace(usage, server_cpu=bench.server.cpu_seconds() - before)


def _median(bench: Bench, workload: Workload, entry: Entry, task: Task) -> Usage:
    runs = [_once(bench, workload, entry, task, Meter.ALL)]
    slow = SLOW_SECONDS if entry.peer == OURS else workload.repeat_below
    if entry.share == 1 and runs[0].wall < slow and bench.repeats > 1:
        repeats = bench.repeats * (5 if runs[0].wall < QUICK_SECONDS else 1)
        runs += [_once(bench, workload, entry, task, Meter.TIME) for _ in range(repeats - 1)]
    median = sorted(runs, key=lambda usage: usage.wall)[len(runs) // 2]
    return replace(median, memory=runs[0].memory)


def run(bench: Bench, port: int, workload: Workload, entry: Entry) -> Result:
    action, copy = entry.action or workload.action, entry.copy or workload.copy
    parts = sizes(workload, entry)
    tasks = [Task(bench.server, port, part, bench.empty_folder(), action, copy) for part in parts]
    try:
        if len(tasks) == 2:  # A cold start on the smaller part would flatten the line.
            _once(bench, workload, entry, tasks[0], Meter.ALL)
        usages = [_median(bench, workload, entry, task) for task in tasks]
    except FailedError as error:
        return Result(entry.peer, fault=str(error))
    whole, last = entry.dataset or workload.dataset, tasks[-1]
    result = Result(entry.peer, usages[-1], whole.size // last.dataset.size)
    if len(usages) == 2:
        result.usage = scaled(*usages, (parts[0].size, parts[1].size, whole.size))
    if action is Action.STORE:
        result.input_bytes = (last.folder / "input").stat().st_size * result.share
    if action is not Action.READ:
        version = None if last.dataset.kind == "logged" else workload.edits
        expected = check.expect(bench.server, last.dataset, version)
        result.copied = True
        result.fault = check.difference(last.folder / COPY, last.dataset, expected)
    return result
