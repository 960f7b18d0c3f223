"""Draws the headline ratios as an SVG bar chart. The scale is logarithmic and starts at 1x, so a
loss points left."""

import math
from html import escape

from report import Figures, format_ratio
from rig import Failure

# A heading, our contender, and its peer.
SECTIONS = [
    ("Reuse off, against a process per shader", "batch:off", "process"),
    ("Empty cache, against an in-process thread pool", "batch:cold", "pool"),
    ("Warm cache in a new checkout, against that pool", "batch:warm", "pool"),
]
COLORS = ["#2f7fc1", "#2a9d6f", "#c9812b"]
WIDTH, AXIS, LONGEST_BAR, LINE = 720, 230, 420, 20


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def draw(figures: Figures) -> str:
    # Only the lists themselves have both peers: their variants and the conversions do not.
    lists = [row for row in figures.rows
             if figures.ratio(row, "process") and figures.ratio(row, "pool")]
    sections = [(heading, [(row.workload, ratio) for row in lists
                           if row.contender == ours and (ratio := figures.ratio(row, peer))])
                for heading, ours, peer in SECTIONS]
    ratios = [ratio for _, bars in sections for _, ratio in bars]
    if not ratios:
        raise Failure("a chart needs figures for process, pool and batch on one list")
    per_decade = LONGEST_BAR / max(1.0, math.log10(max(ratios)))

    shapes, y = [], 8
    for (heading, bars), color in zip(sections, COLORS):
        if not bars:
            continue
        y += LINE + 4
        shapes.append(text(16, y, heading, ' font-weight="bold"'))
        shapes.append(f'<path d="M{AXIS} {y + 6}v{len(bars) * LINE}" stroke="#8c959f"/>')
        for name, ratio in bars:
            y += LINE
            length = max(math.log10(ratio) * per_decade, -50)
            shapes += [text(28, y, name),
                       f'<rect x="{AXIS + min(length, 0):.1f}" y="{y - 11}" '
                       f'width="{abs(length):.1f}" height="14" fill="{color}"/>',
                       text(AXIS + max(length, 0) + 6, y, format_ratio(ratio))]
        y += 4
    y += LINE + 4
    shapes.append(text(16, y, f"Times faster, log scale; {figures.parallel} jobs at once; "
                              f"{figures.machine}", ' font-size="11" fill="#57606a"'))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 14}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        "<title>How many times faster shaderc-cli batch is than its peers</title>",
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>', *shapes, "</svg>\n"])
