"""The figures that the project holds itself to."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from markdown import megabytes, percent, seconds, table, times
from results import Outcome, Record
from server import SERVERS
from workloads import (
    BY_KEY,
    FIRST_LOAD,
    FOREIGN,
    FOUR_WORKERS,
    KEYED,
    ONE_WORKER,
    OURS,
    PYTHON,
    PYTHON_TAP,
    SMALLER,
    STOCK,
    US,
    VERIFYING,
    WHOLE,
    Entry,
)

Outcomes = dict[str, Outcome]
# Raises KeyError if something that it needs was not measured.
Figure = Callable[[Outcomes], float]
BOUNDS = {"at least": operator.ge, "at most": operator.le}
LEAD_OVER_PEERS = 2


@dataclass(frozen=True)
class Goal:
    text: str
    figure: Figure
    show: Callable[[float], str]
    bound: tuple[str, float] | None = None


def _ratio(workload: str, top: Entry, bottom: Entry = US) -> Figure:
    return lambda outcomes: (
        outcomes[workload].wall(top.label) / outcomes[workload].wall(bottom.label)
    )


def _wall(workload: str, entry: Entry) -> Figure:
    return lambda outcomes: outcomes[workload].wall(entry.label)


def _delay(name: str) -> Figure:
    return lambda outcomes: outcomes["follow"].figures[name]


def _peak(program: str) -> Figure:
    workloads = (
        "orders",
        "indexed",
        "devices",
        "documents",
        "wide",
        "large-orders",
        "large-devices",
    )

    def figure(outcomes: Outcomes) -> float:
        measured = [name for name in workloads if name in outcomes] or ["orders"]
        return max(outcomes[name].usage(US.label).memory[program] for name in measured)

    return figure


def _comparing_against_reading(outcomes: Outcomes) -> float:
    return outcomes["compared"].wall(US.label) / outcomes["compared"].figures["reading"]


def _each_table(outcomes: Outcomes) -> float:
    outcome = outcomes["tables-unchanged"]
    return outcome.wall(US.label) / outcome.size


def _foreign_byte_rate(outcomes: Outcomes) -> float:
    own, foreign = (outcomes["target"].results[entry.label] for entry in (US, FOREIGN))
    speed = _ratio("target", US, FOREIGN)(outcomes)
    return speed * (foreign.input_bytes or 0) / (own.input_bytes or 1)


GOALS = [
    Goal(
        "First load of `orders`: speed against the stock clients",
        _ratio("orders", STOCK),
        times,
        ("at least", 3),
    ),
    Goal("The same against the Python pair", _ratio("orders", PYTHON), times, ("at least", 100)),
    Goal("The same against the Python tap with no target", _ratio("orders", PYTHON_TAP), times),
    Goal(
        "Nothing changed: one small table", _wall("table-unchanged", US), seconds, ("at most", 0.02)
    ),
    Goal("The same, each of many small tables", _each_table, seconds, ("at most", 0.001)),
    Goal(
        "The same, `orders`: time against reading its rows and dropping them",
        _comparing_against_reading,
        times,
        ("at most", 1.5),
    ),
    Goal(
        "The same at 20 ms and 25 MB/s: time against a whole read",
        _ratio("compared-narrow", US, WHOLE),
        percent,
        ("at most", 1 / 3),
    ),
    Goal("The same, `orders` by key", _wall("unchanged", BY_KEY), seconds, ("at most", 0.02)),
    Goal(
        "The same with no delete detection",
        _wall("unchanged", KEYED),
        seconds,
        ("at most", 0.02),
    ),
    Goal(
        "Delete detection: time against a first load, integer keys",
        _ratio("checks-orders", BY_KEY, FIRST_LOAD),
        percent,
        ("at most", 0.25),
    ),
    Goal(
        "The same, text keys",
        _ratio("checks-devices", BY_KEY, FIRST_LOAD),
        percent,
        ("at most", 0.5),
    ),
    Goal(
        "`--verify`: time against a first load, integer keys",
        _ratio("checks-orders", VERIFYING, FIRST_LOAD),
        percent,
        ("at most", 1),
    ),
    Goal(
        "The same, text keys",
        _ratio("checks-devices", VERIFYING, FIRST_LOAD),
        percent,
        ("at most", 1),
    ),
    Goal(
        "Binlog: changes a second against a first load's rows",
        _ratio("binlog", FIRST_LOAD),
        percent,
        ("at least", 0.5),
    ),
    Goal(
        "Binlog: speed against the Python pair", _ratio("binlog", PYTHON), times, ("at least", 30)
    ),
    Goal("The same against the Python tap with no target", _ratio("binlog", PYTHON_TAP), times),
    Goal("`--follow` at 5,000 changes a second: median delay", _delay("median"), seconds),
    Goal("The same, 99th percentile", _delay("p99"), seconds),
    Goal(
        "Another tap's messages: bytes a second against our own",
        _foreign_byte_rate,
        percent,
        ("at least", 0.7),
    ),
    Goal(
        "Distant small tables: speed against `workers` 1",
        _ratio("distant-tables", ONE_WORKER),
        times,
    ),
    Goal(
        "Distant `orders` at 25 MB/s a connection: speed with `workers` 4",
        _ratio("distant-narrow", US, FOUR_WORKERS),
        times,
    ),
    Goal("Ten times the rows: time, `orders`", _ratio("large-orders", US, SMALLER), times),
    Goal("The same, `devices`", _ratio("large-devices", US, SMALLER), times),
    Goal(
        "Peak memory in any table's first load: tap", _peak("tap-mysql"), megabytes, ("at most", 32)
    ),
    Goal("The same, target", _peak("target-sqlite"), megabytes, ("at most", 128)),
]


def _judged(goal: Goal, outcomes: Outcomes) -> str:
    try:
        value = goal.figure(outcomes)
    except KeyError:
        return ""
    met = goal.bound is None or BOUNDS[goal.bound[0]](value, goal.bound[1])
    return goal.show(value) + ("" if met else " (missed)")


def goals_table(records: dict[str, Record]) -> str:
    def row(goal: Goal) -> list[str]:
        bound = f"{goal.bound[0]} {goal.show(goal.bound[1])}" if goal.bound else ""
        return [goal.text, bound, *(_judged(goal, record.outcomes) for record in records.values())]

    return table(["Figure", "Goal", *(SERVERS[name] for name in records)], map(row, GOALS))


def lead(outcome: Outcome | None) -> list[str]:
    """Our time, and our lead over the fastest peer whose copy is right."""
    first = next(iter(outcome.results), "") if outcome else ""
    ours = outcome.results[first] if outcome and first in (US.label, BY_KEY.label) else None
    if not outcome or not ours or not ours.is_right:
        return ["failed" if ours else "", ""]
    rivals = [
        label
        for label, result in outcome.results.items()
        if result.peer != OURS and result.is_right and result.copied == ours.copied
    ]
    wall = outcome.wall(first)
    if not rivals:
        return [seconds(wall), ""]
    fastest = min(rivals, key=outcome.wall)
    ratio = outcome.wall(fastest) / wall
    verdict = "" if ratio >= LEAD_OVER_PEERS else " (missed)"
    return [seconds(wall), f"{times(ratio)} {fastest.partition(',')[0]}{verdict}"]
