"""Draws the README's chart from the table in docs/performance.md: `python -m benchmarks.chart`."""

from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
HEADING = "### 2^24 elements"
TITLE = "Speed-up over the faster of PyTorch and NumPy: 2^24 elements, one thread"
WIDTH, LABELS, TOP, ROW = 720, 270, 36, 18


def speedups() -> dict[str, float]:
    table = (DOCS / "performance.md").read_text().partition(HEADING)[2].split("\n\n")[1]
    rows = [[cell.strip() for cell in line.split("|")] for line in table.splitlines()]
    column = rows[0].index("Speed-up, 1 thread")
    return {row[1]: float(row[column]) for row in rows[2:]}


def draw(values: dict[str, float]) -> str:
    scale = (WIDTH - LABELS - 50) / max(values.values())
    bottom = TOP + ROW * len(values)
    size = f'width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + 24}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22" font-size="14" font-weight="bold">{TITLE}</text>',
    ]
    for index, (case, value) in enumerate(values.items()):
        y, length = TOP + ROW * index, round(value * scale)
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 12}" text-anchor="end">{case}</text>',
            f'<rect x="{LABELS}" y="{y + 2}" width="{length}" height="13" fill="#3b74b5"/>',
            f'<text x="{LABELS + length + 5}" y="{y + 12}">{value:.1f}x</text>',
        ]
    level = LABELS + round(scale)
    parts += [
        f'<path d="M{level} {TOP}V{bottom}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{level}" y="{bottom + 14}" text-anchor="middle">same speed</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw(speedups()))
