"""A bar chart of one workload, as SVG."""

from html import escape

from markdown import seconds
from results import Outcome
from workloads import OURS, US

WIDTH, LABELS, LONGEST_BAR = 800, 190, 380
TOP, ROW, BAR = 64, 28, 18
OUR_COLOUR, RIGHT_COLOUR, WRONG_COLOUR = "#0b6bcb", "#6e7781", "#e0a030"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(text.replace("`", ""))}</text>'


def draw(outcome: Outcome, server: str) -> str:
    shown = [
        label
        for label, result in outcome.results.items()
        if result.usage and result.copied and (result.peer != OURS or label == US.label)
    ]
    shown.sort(key=outcome.wall)
    height = TOP + ROW * len(shown) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        _text(16, 26, f"{outcome.title}: rows a second", 'font-size="16" font-weight="bold"'),
        _text(16, 46, f"{outcome.size:,} rows from {server}. Longer is faster.", 'fill="#57606a"'),
    ]
    for index, label in enumerate(shown):
        result, wall, y = outcome.results[label], outcome.wall(label), TOP + ROW * index
        length = max(1, LONGEST_BAR * outcome.wall(shown[0]) / wall)
        colour = OUR_COLOUR if result.peer == OURS else RIGHT_COLOUR
        name = "tap-mysql | target-sqlite" if result.peer == OURS else label
        rate = float(f"{outcome.size / wall:.2g}")
        note = f"{rate:,.0f} ({'≈ ' if result.share > 1 else ''}{seconds(wall)})"
        parts += [
            _text(LABELS - 8, y + 14, name, 'text-anchor="end"'),
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="{BAR}" '
            f'fill="{WRONG_COLOUR if result.fault else colour}"/>',
            _text(LABELS + length + 6, y + 14, note + (", wrong copy" if result.fault else "")),
        ]
    return "\n".join([*parts, "</svg>\n"])
