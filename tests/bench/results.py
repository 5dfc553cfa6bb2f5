"""The figures, kept by server and workload so that one workload can be measured again alone."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from processes import Usage


@dataclass
class Result:
    """One contender on one workload."""

    peer: str
    usage: Usage | None = None  # None if it failed.
    share: int = 1
    copied: bool = False  # Whether it made a copy, which was then checked.
    fault: str | None = None  # Why it failed, or how its copy is wrong.
    input_bytes: int | None = None

    @property
    def is_right(self) -> bool:
        return self.usage is not None and self.fault is None


@dataclass
class Outcome:
    """One workload, with all its contenders measured in turn in one run."""

    title: str
    size: int
    results: dict[str, Result] = field(default_factory=dict)
    # Seconds that are no contender's time: the limits, and the delays under --follow.
    figures: dict[str, float] = field(default_factory=dict)

    def usage(self, label: str) -> Usage:
        """Raises KeyError unless that contender ran to its end."""
        usage = self.results[label].usage
        if usage is None:
            raise KeyError(label)
        return usage

    def wall(self, label: str) -> float:
        return self.usage(label).wall


@dataclass
class Record:
    """What is known of one server."""

    version: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)


def read(path: Path) -> dict[str, Record]:
    def result(fields: dict) -> Result:
        return Result(**fields | {"usage": fields["usage"] and Usage(**fields["usage"])})

    def outcome(fields: dict) -> Outcome:
        return Outcome(**fields | {"results": {k: result(v) for k, v in fields["results"].items()}})

    records = json.loads(path.read_text()) if path.exists() else {}
    return {
        server: Record(each["version"], {k: outcome(v) for k, v in each["outcomes"].items()})
        for server, each in records.items()
    }


def write(path: Path, records: dict[str, Record]) -> None:
    path.write_text(json.dumps({name: asdict(each) for name, each in records.items()}, indent=1))
