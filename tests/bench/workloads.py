"""What is measured, and who takes part."""

from dataclasses import dataclass, replace

import meltano
import messages
import ours
import peers
import python_pair
from datasets import Dataset
from proxy import Link
from task import Action, Copy, Tool

OURS = "ours"


@dataclass(frozen=True)
class Entry:
    """A row of a workload's table. `peer` is the name by which --peers chooses it."""

    peer: str
    label: str
    tool: Tool
    # It runs on one part in `share` of the data, and its times are scaled up.
    share: int = 1
    # Where it differs from its workload.
    action: Action | None = None
    dataset: Dataset | None = None
    copy: Copy | None = None


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    dataset: Dataset
    entries: list[Entry]  # The others are compared with the first.
    action: Action = Action.LOAD
    copy: Copy = Copy.PLAIN
    edits: int = 0  # The percentage of rows that changed since the earlier load.
    link: Link | None = None  # To a distant server.
    with_limit: bool = False
    # Whether the work grows with the data. If not, the time on a share is not scaled up.
    grows: bool = True
    # A peer that takes more seconds than this runs only once.
    repeat_below: float = 1


US = Entry(OURS, "ours", ours.pair())
BY_KEY = Entry(OURS, "ours, `--key`", ours.pair({"key": "updated_at"}))
KEYED = Entry(
    OURS,
    "ours, `--key` with no delete detection",
    ours.pair({"key": "updated_at", "detect_deletes": False}),
)
WHOLE = Entry(OURS, "ours, whole read", ours.pair({"hash_on": "tap"}), action=Action.LOAD)
VERIFYING = Entry(OURS, "ours, `--verify`", ours.pair(), action=Action.VERIFY)
ONE_WORKER = Entry(OURS, "ours, `workers` 1", ours.pair({"workers": 1}))
FOUR_WORKERS = Entry(OURS, "ours, `workers` 4", ours.pair({"workers": 4}))
FIRST_LOAD = Entry(OURS, "ours, first load", ours.pair(), action=Action.LOAD, copy=Copy.PLAIN)
SMALLER = replace(US, label="ours, a tenth of the rows")
FOREIGN = Entry(
    OURS, "ours, another tap's messages", messages.stored(messages.foreign, ours.target)
)
BATCHED = Entry(OURS, "ours, with BATCH", meltano.ours("tap-mysql-batch"))

STOCK = Entry("stock", "stock clients", peers.stock_pipe)
DUCKDB = Entry("duckdb", "DuckDB", peers.duckdb)
INGESTR = Entry("ingestr", "ingestr", peers.ingestr)
SLING = Entry("sling", "Sling", peers.sling({}))
SLING_BY_ROW = Entry("sling", "Sling, `use_bulk` off", peers.sling({"use_bulk": False}))
DLT = Entry("dlt", "dlt", peers.dlt)
MYSQL2SQLITE = Entry("mysql-to-sqlite3", "mysql-to-sqlite3", peers.mysql_to_sqlite3)
PYTHON = Entry("python", "Python pair", python_pair.pair, 50)
PYTHON_TAP = Entry("python", "Python tap alone", python_pair.pair, 10, action=Action.READ)

FASTEST = [STOCK, DUCKDB, INGESTR, MYSQL2SQLITE]
LOADERS = [*FASTEST, SLING, DLT, PYTHON]
PEERS = [entry.peer for entry in LOADERS]


def _first_loads(rows: int) -> list[Workload]:
    def load(kind: str, title: str, *more: Entry) -> Workload:
        entries = [US, *LOADERS, *more]
        return Workload(
            kind, f"First load of {title}", Dataset(kind, rows), entries, with_limit=True
        )

    orders = load("orders", "`orders`", replace(SLING_BY_ROW, share=10), PYTHON_TAP, BY_KEY)
    title = "First load of `orders` with its index"
    return [
        replace(orders, repeat_below=6),
        Workload("indexed", title, orders.dataset, [US, *FASTEST], copy=Copy.INDEXED),
        load("events", "`events`"),
        load("devices", "`devices`"),
        load("documents", "`documents`"),
        load("wide", "300 columns"),
    ]


def _later_runs(rows: int) -> list[Workload]:
    def update(name: str, title: str, edits: int, *more: Entry) -> Workload:
        entries = [BY_KEY, KEYED, US, STOCK, DUCKDB, INGESTR, *more]
        edited = Dataset("edited", rows)
        return Workload(name, title, edited, entries, Action.UPDATE, Copy.KEPT_BY_KEY, edits)

    def checks(kind: str) -> Workload:
        title = f"Delete detection and `--verify` on unchanged `{kind}`"
        entries = [FIRST_LOAD, KEYED, BY_KEY, VERIFYING]
        return Workload(f"checks-{kind}", title, Dataset(kind, rows), entries, Action.UPDATE)

    # The peers' quickest full refresh is a new file.
    reloading = [replace(entry, action=Action.LOAD) for entry in FASTEST]
    slow = [SLING_BY_ROW, DLT, PYTHON]
    refresh = update("refresh", "Full refresh after 1% changed", 1)
    orders = Dataset("orders", rows)
    return [
        Workload(
            "compared",
            "Unchanged `orders`",
            orders,
            [US, *reloading[:2]],
            Action.UPDATE,
            with_limit=True,
        ),
        Workload(
            "compared-narrow",
            "Unchanged `orders`, 20 ms away at 25 MB/s a connection",
            orders,
            [US, WHOLE, reloading[1]],
            Action.UPDATE,
            link=Link(window=500_000),
        ),
        Workload("traffic", "Bytes moved", orders, [], Action.COUNT_BYTES),
        update("changed-1", "By key after 1% changed", 1, *slow),
        update("changed-30", "By key after 30% changed", 30),
        replace(update("unchanged", "By key after no change", 0, *slow), grows=False),
        replace(refresh, entries=[US, *reloading], action=Action.REFRESH),
        checks("orders"),
        checks("devices"),
        Workload(
            "binlog",
            "Catching up on the binlog",
            Dataset("logged", rows),
            [US, PYTHON, PYTHON_TAP, replace(FIRST_LOAD, dataset=Dataset("orders", rows))],
            Action.UPDATE,
            Copy.KEPT_BY_LOG,
        ),
    ]


def _many_tables(rows: int) -> list[Workload]:
    count = max(100, rows // 500)

    loaders = [replace(STOCK, share=100), DUCKDB, replace(INGESTR, share=100)]
    slow = [
        MYSQL2SQLITE,
        replace(SLING, share=100),
        replace(DLT, share=50),
        replace(PYTHON, share=50),
    ]
    many = Workload(
        "tables",
        f"First load of {count:,} small tables",
        Dataset("tables", count),
        [US, *loaders, *slow],
    )
    return [
        many,
        Workload(
            "table-unchanged",
            "Run after no change in one small table",
            Dataset("tables", 1),
            [US, BY_KEY, STOCK, DUCKDB, INGESTR],
            Action.UPDATE,
            Copy.KEPT_BY_KEY,
        ),
        Workload(
            "tables-unchanged",
            f"Run after no change in {count:,} small tables",
            many.dataset,
            [US, BY_KEY, *loaders],
            Action.UPDATE,
            Copy.KEPT_BY_KEY,
        ),
        Workload(
            "distant-tables",
            "First load of 50 small tables, 20 ms away",
            Dataset("tables", 50),
            [US, ONE_WORKER, replace(STOCK, share=10), *FASTEST[1:]],
            link=Link(),
        ),
        Workload(
            "distant",
            "First load of `orders`, 20 ms away",
            Dataset("orders", rows),
            [US, *FASTEST],
            link=Link(),
        ),
        Workload(
            "distant-narrow",
            "First load of `orders`, 20 ms away at 25 MB/s a connection",
            Dataset("orders", rows),
            [US, FOUR_WORKERS, *FASTEST],
            link=Link(window=500_000),
        ),
    ]


def _parts(rows: int) -> list[Workload]:
    orders = Dataset("orders", rows)
    targets = [
        replace(US, tool=messages.stored(messages.ours, ours.target)),
        FOREIGN,
        replace(
            PYTHON,
            label="Python target, another tap's messages",
            tool=messages.stored(messages.foreign, python_pair.target),
        ),
    ]
    taps = [US, PYTHON_TAP]
    under_meltano = [
        replace(US, tool=meltano.ours("tap-mysql")),
        BATCHED,
        replace(PYTHON, tool=meltano.python),
    ]
    return [
        Workload("tap", "The tap alone", orders, taps, Action.READ),
        Workload("target", "The target alone", orders, targets, Action.STORE),
        Workload("meltano", "First load of `orders` under `meltano run`", orders, under_meltano),
    ]


def _large(kind: str, rows: int) -> Workload:
    entries = [US, replace(SMALLER, dataset=Dataset(kind, rows)), STOCK]
    title = f"First load of `{kind}` at ten times the size"
    return Workload(f"large-{kind}", title, Dataset(kind, 10 * rows), entries)


def workloads(rows: int) -> list[Workload]:
    follow = Workload("follow", "Delay under `--follow`", Dataset("pulse", 0), [], Action.FOLLOW)
    large = [_large("orders", rows), _large("devices", rows)]
    return [
        *_first_loads(rows),
        *_later_runs(rows),
        follow,
        *_many_tables(rows),
        *_parts(rows),
        *large,
    ]
