"""The printed tables, which are also Markdown."""

from statistics import geometric_mean

from .libraries import MORSE
from .race import Outcome
from .results import Row, gather, ratios


def table(header: list[str], body: list[list[str]], text_columns: tuple[int, ...] = (0,)) -> str:
    """Leaves out empty columns."""
    columns = []
    for number, title in enumerate(header):
        cells = [line[number] for line in body]
        if any(cells):
            width = max(4, *map(len, [title, *cells]))
            text = number in text_columns
            rule = "-" * (width - 1) + ("-" if text else ":")
            columns.append(
                [cell.ljust(width) if text else cell.rjust(width) for cell in [title, rule, *cells]]
            )
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def three_digits(value: float | None) -> str:
    return "" if value is None else f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, scale = next(
        (pair for pair in (("s", 1), ("ms", 1e-3), ("us", 1e-6)) if seconds >= pair[1]), ("ns", 1e-9)
    )
    return f"{three_digits(seconds / scale)} {unit}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def case_table(rows: list[Row], libraries: list[str]) -> str:
    body = []
    for row in rows:
        ours, *peers = (duration(row.seconds.get(name)) for name in libraries)
        # Traffic bounds a call only when it does few operations per byte.
        bandwidth = row.rate(row.traffic / 1e9) if row.flops <= 2 * row.traffic else None
        rates = [
            three_digits(row.rate(row.flops / 1e9)),
            percent(row.share_of_peak()),
            three_digits(bandwidth),
        ]
        body.append([row.case, ours, *rates, *peers, three_digits(row.ratio())])
    return table(["case", libraries[0], "GFLOP/s", "of peak", "GB/s", *libraries[1:], "ratio"], body)


def summary_table(title: str, parts: dict[str, list[Row]]) -> str:
    body = []
    for name, rows in parts.items():
        if values := ratios(rows):
            worst = next(row for row in rows if row.ratio() == min(values))
            figures = [three_digits(geometric_mean(values)), three_digits(min(values))]
            body.append([name, str(len(values)), *figures, worst.case])
    return table([title, "cases", "mean ratio", "worst", "worst case"], body, (0, 4))


def speed_report(rows: list[Row], libraries: list[str]) -> list[str]:
    groups = gather(rows, lambda row: row.group)
    sections = []
    for group, members in groups.items():
        routines = gather(members, lambda row: row.routine)
        sections += [f"## {group}", case_table(members, libraries)]
        sections += [summary_table("routine", routines)] if len(routines) > 1 else []
    return [*sections, summary_table("group", groups)]


def memory_report(outcomes: list[Outcome], libraries: list[str]) -> list[str]:
    body = [
        [each.case.label(), *(percent(each.figures.get(name)) for name in libraries)] for each in outcomes
    ]
    return [
        "Extra peak resident memory, as a share of the largest operand:",
        table(["case", *libraries], body),
    ]


def gaps(outcomes: list[Outcome]) -> str:
    """Each failure of MORSE, each peer's failures by routine, and what MORSE lacks."""
    lines = []
    of_peers: dict[tuple[str, str], list[str]] = {}
    lacking: dict[str, None] = {}
    for outcome in outcomes:
        for name, reason in outcome.failures.items():
            failure = f"{outcome.case.label()}: {reason}"
            if name == MORSE:
                lines.append(f"- FAILED {failure}")
            else:
                of_peers.setdefault((name, outcome.case.routine.name), []).append(failure)
        if MORSE not in outcome.figures | outcome.failures:
            lacking[outcome.case.routine.symbol] = None
    for (name, routine), failures in of_peers.items():
        lines.append(f"- {name} is left out of {len(failures)} of the {routine} cases, first {failures[0]}")
    if lacking:
        lines.append(f"- Not in MORSE through this interface: {' '.join(lacking)}")
    return "\n".join(lines)
