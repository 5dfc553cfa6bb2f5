"""Runs pipelines of programs and measures them."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from paths import NO_TELEMETRY, PROGRAMS

Command = Sequence[str | Path]
Pipeline = Sequence[Command]
# Pipelines that run one after another.
Job = Sequence[Pipeline]

ENVIRONMENT = {
    # PYTHONDONTWRITEBYTECODE and PYTHONUNBUFFERED would slow the peers down.
    **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
    **NO_TELEMETRY,
    "PATH": f"{PROGRAMS}:{os.environ['PATH']}",
    "DLT_DATA_DIR": "dlt",
    "INGESTR_DISABLE_TELEMETRY": "true",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "SLING_DISABLE_TELEMETRY": "true",
    "SQLITE_PATH": "/usr/bin/sqlite3",  # Sling would download its own.
    "TZ": "UTC",
}


class FailedError(Exception):
    """A contender did not finish. The text says why."""


class Meter(Enum):
    ALL = auto()
    TIME = auto()  # Saves the few milliseconds that it takes to learn a program's memory.


@dataclass
class Usage:
    wall: float = 0
    cpu: float = 0
    # Peak resident megabytes of each program. A program's children count as the largest of them.
    memory: dict[str, float] = field(default_factory=dict)
    server_cpu: float = 0


class Running:
    """A pipeline, started in `folder`. The last program's output goes to the file `stdout`."""

    def __init__(self, pipeline: Pipeline, folder: Path, meter: Meter) -> None:
        self._folder = folder
        self._names = [Path(command[0]).name for command in pipeline]
        self._processes: list[subprocess.Popen[bytes]] = []
        environment = ENVIRONMENT | {"HOME": str(folder), "TMPDIR": str(folder)}
        with ExitStack() as files:
            output = files.enter_context(open(folder / "stdout", "wb"))
            for index, command in enumerate(pipeline):
                before = self._processes[-1].stdout if self._processes else None
                # A child of this interpreter would report the interpreter's memory as its own.
                timed = ["/usr/bin/time", "-qf", "%M", "-o", f"memory-{index}", *command]
                self._processes.append(
                    subprocess.Popen(
                        timed if meter is Meter.ALL else command,
                        stdin=before or subprocess.DEVNULL,
                        stdout=output if index == len(pipeline) - 1 else subprocess.PIPE,
                        stderr=files.enter_context(open(folder / f"stderr-{index}", "wb")),
                        cwd=folder,
                        env=environment,
                        process_group=0,
                    )
                )
                if before:
                    before.close()

    def kill(self) -> None:
        for process in self._processes:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def wait(self) -> float:
        """Gives the CPU time of all programs."""
        cpu = 0.0
        for process in self._processes:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            cpu += usage.ru_utime + usage.ru_stime
        return cpu

    def last_words(self) -> str:
        """The last line of each program that has not succeeded."""
        texts = [
            (self._folder / f"stderr-{index}").read_text(errors="replace").strip()
            for index, process in enumerate(self._processes)
            if process.returncode != 0
        ]
        lines = [text.rpartition("\n")[2].strip()[:200] for text in texts if text]
        return " ".join(lines) or "no message"

    def require_success(self) -> None:
        if any(process.returncode for process in self._processes):
            raise FailedError(self.last_words())

    def memory(self) -> list[tuple[str, float]]:
        return [
            (name, int((self._folder / f"memory-{index}").read_text()) / 1024)
            for index, name in enumerate(self._names)
        ]


def measure(job: Job, folder: Path, limit: float, meter: Meter = Meter.ALL) -> Usage:
    usage = Usage()
    for pipeline in job:
        start = time.perf_counter()
        running = Running(pipeline, folder, meter)
        watchdog = threading.Timer(limit - usage.wall, running.kill)
        watchdog.start()
        try:
            usage.cpu += running.wait()
            usage.wall += time.perf_counter() - start
        finally:
            watchdog.cancel()
            running.kill()
        if usage.wall >= limit:
            raise FailedError(f"stopped after {limit:g} s")
        running.require_success()
        for name, peak in running.memory() if meter is Meter.ALL else []:
            usage.memory[name] = max(peak, usage.memory.get(name, 0))
    return usage
