"""How many cores a tile algorithm could keep busy, from the trace of one call."""

import json
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .cases import Case
from .race import Outcome, checked_call
from .tables import table
from .worker import Library, Worker


@dataclass(frozen=True)
class Chain:
    """Tasks that each wait for the one before."""

    seconds: float = 0
    last_kernel: str = ""
    before: "Chain | None" = None

    def by_kernel(self) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        link = self
        while link.before:
            seconds[link.last_kernel] += link.seconds - link.before.seconds
            link = link.before
        return seconds


def read_trace(path: Path) -> list[Any]:
    lines = path.read_text().splitlines()[1:] if path.exists() else []
    return sorted((json.loads(line.rstrip(",")) for line in lines), key=lambda task: task["args"]["number"])


def critical_path(tasks: list[Any]) -> Chain:
    """A reader of a tile waits for its last writer, and a writer for every earlier use."""

    def longest(*chains: Chain) -> Chain:
        return max(chains, key=lambda chain: chain.seconds)

    written: dict[int, Chain] = defaultdict(Chain)
    used: dict[int, Chain] = defaultdict(Chain)
    for task in tasks:
        uses = [
            (first + i, mode == "w") for mode, first, count in task["args"]["tiles"] for i in range(count)
        ]
        before = longest(*((used if writes else written)[tile] for tile, writes in uses))
        chain = Chain(before.seconds + task["tdur"] / 1e6, task["name"], before)
        for tile, writes in uses:
            used[tile] = longest(used[tile], chain)
            if writes:
                written[tile] = chain
    return longest(Chain(), *used.values())


def trace(case: Case, program: Path, library: Library) -> tuple[Outcome, list[Any]]:
    outcome = Outcome(case)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.json"
        traced = replace(library, environment=library.environment | {"MORSE_TRACE": str(path)})
        with Worker(program, traced) as worker, outcome.blaming(worker):
            if outcome.prepare(worker):
                outcome.figures[library.name] = checked_call(worker)
        return outcome, read_trace(path)


def graph_report(traces: list[tuple[Outcome, list[Any]]]) -> str:
    body = []
    for outcome, tasks in traces:
        row = [outcome.case.label(), str(len(tasks)), "", "", "", ""]
        if tasks:
            work, path = sum(task["tdur"] for task in tasks) / 1e6, critical_path(tasks)
            kernels = Counter(path.by_kernel()).most_common()
            shares = ", ".join(f"{name} {seconds / path.seconds:.0%}" for name, seconds in kernels)
            row[2:] = [f"{work:.3g} s", f"{path.seconds:.3g} s", f"{work / path.seconds:.0f}", shares]
        body.append(row)
    return table(["case", "tasks", "work", "critical path", "work over path", "on the path"], body, (0, 5))
