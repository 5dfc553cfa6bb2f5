"""What a contender is asked to do."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from datasets import Dataset
from processes import Job
from server import PASSWORD, Server

# The SQLite file that every contender writes, in the task's folder.
COPY = "copy.db"


class Action(Enum):
    LOAD = auto()  # Into a new file.
    UPDATE = auto()
    REFRESH = auto()
    VERIFY = auto()
    FOLLOW = auto()
    COUNT_BYTES = auto()
    READ = auto()  # The messages are only counted.
    STORE = auto()  # From a file of messages.


class Copy(Enum):
    """What the copy is for."""

    PLAIN = auto()  # It has the primary key alone.
    INDEXED = auto()  # It has the index on updated_at as well.
    KEPT_BY_KEY = auto()  # It has that index, and later runs bring it up to date.
    KEPT_BY_LOG = auto()  # It follows the binlog.


@dataclass(frozen=True)
class Task:
    server: Server
    port: int
    dataset: Dataset
    folder: Path
    action: Action
    copy: Copy

    @property
    def indexed(self) -> bool:
        return self.copy in (Copy.INDEXED, Copy.KEPT_BY_KEY)

    @property
    def user(self) -> str:
        return "replicator" if self.copy is Copy.KEPT_BY_LOG else "reader"

    def url(self, scheme: str = "mysql") -> str:
        address = f"127.0.0.1:{self.port}/{self.dataset.database}"
        return f"{scheme}://{self.user}:{PASSWORD}@{address}"

    def write(self, name: str, content: str | Mapping[str, object]) -> str:
        """Puts a file in the task's folder, as JSON unless it is text, and gives its name."""
        text = content if isinstance(content, str) else json.dumps(content)
        (self.folder / name).write_text(text)
        return name


# Writes the files that the job needs, which is not timed.
Tool = Callable[[Task], Job]
