"""The README's plot: a line for each routine of each group, and on it a dot for each case's ratio."""

import math
from html import escape
from statistics import geometric_mean

from .libraries import MORSE
from .results import Row, gather, ratios
from .worker import BenchError

WIDTH, LEFT, RIGHT, TOP, LINE = 760, 150, 690, 84, 17
INK, FAINT, GRID, AHEAD, BEHIND = "#1f2328", "#59636e", "#d8dee4", "#0969da", "#d1570a"
TICKS = (0.03, 0.06, 0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128)


def text(x: float, y: float, words: str, style: str = "", colour: str = INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {style}>{escape(words)}</text>'


def line(x: float, top: float, bottom: float, colour: str, width: float = 1) -> str:
    return (
        f'<rect x="{x - width / 2:.1f}" y="{top}" width="{width}" height="{bottom - top}" fill="{colour}"/>'
    )


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="3.5" fill="{colour}" fill-opacity="0.45"/>'


class Chart:
    def __init__(self, values: list[float]) -> None:
        self.low = min(0.8, *values) / 1.05
        self.high = max(2.1, *values) * 1.05
        self.y = TOP
        self.marks: list[str] = []

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / self.low) / math.log(self.high / self.low)

    def add_mean(self, values: list[float], style: str = "") -> None:
        mean = f"{geometric_mean(values):.2f}\N{MULTIPLICATION SIGN}"
        self.marks.append(text(WIDTH - 16, self.y + 4, mean, f'text-anchor="end" {style}'))

    def add_group(self, name: str, rows: list[Row]) -> None:
        self.y += LINE + 6
        self.marks.append(text(16, self.y + 4, name, 'font-weight="bold"'))
        self.add_mean(ratios(rows), 'font-weight="bold"')
        for routine, members in gather(rows, lambda row: row.routine).items():
            self.y += LINE
            values = ratios(members)
            self.marks.append(text(LEFT - 12, self.y + 4, routine, 'text-anchor="end"', FAINT))
            for ratio in values:
                colour = AHEAD if ratio >= 1 else BEHIND
                self.marks.append(dot(self.x(ratio), self.y, colour))
            self.marks.append(line(self.x(geometric_mean(values)), self.y - 7, self.y + 7, INK, 2.5))
            self.add_mean(values)

    def axis(self) -> list[str]:
        marks = []
        for tick in TICKS:
            if self.low <= tick <= self.high:
                marks.append(line(self.x(tick), TOP + 8, self.y + 12, FAINT if tick == 1 else GRID))
                marks += [
                    text(self.x(tick), y, f"{tick:g}", 'text-anchor="middle"', FAINT)
                    for y in (TOP + 2, self.y + 26)
                ]
        return marks


def plot(rows: list[Row]) -> str:
    rows = [row for row in rows if row.ratio()]
    if not rows:
        raise BenchError("there is nothing to plot: no case has times for both MORSE and a peer")
    chart = Chart(ratios(rows))
    for group, members in gather(rows, lambda row: row.group).items():
        chart.add_group(group, members)
    peers = ", ".join(dict.fromkeys(name for row in rows for name in row.seconds if name != MORSE))
    machines = " | ".join(dict.fromkeys(row.machine.partition(";")[0] for row in rows))
    height = chart.y + 40
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12">',
        f'<rect width="{WIDTH}" height="{height}" fill="#ffffff"/>',
        text(16, 26, f"Speed of MORSE over the fastest of {peers}", 'font-size="16" font-weight="bold"'),
        text(16, 45, "A dot is a case, a bar the geometric mean. Right of 1, MORSE is faster.", colour=FAINT),
        text(16, 61, machines, colour=FAINT),
        *chart.axis(),
        *chart.marks,
        "</svg>\n",
    ]
    return "\n".join(parts)
