"""Figures as text."""

from collections.abc import Iterable, Sequence


def number(value: float) -> str:
    return (
        f"{value:,.0f}"
        if value >= 99.5
        else f"{value:#.2g}".rstrip(".")
        if value < 1
        else f"{value:.1f}"
    )


def seconds(value: float) -> str:
    if value < 0.1:
        return f"{number(value * 1000)} ms"
    return f"{value:.2f} s" if value < 10 else f"{number(value)} s"


def times(ratio: float) -> str:
    return f"{number(ratio)}×"


def percent(ratio: float) -> str:
    return f"{ratio:.0%}"


def megabytes(value: float) -> str:
    return f"{value:.0f} MB"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
