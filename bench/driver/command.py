"""What bench/run does, from the command line to the report."""

import argparse
import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from . import libraries, tables
from .cases import Case, Routine, list_routines
from .graph import graph_report, trace
from .groups import GROUPS
from .libraries import MORSE, PEER_FILES, ROOT
from .options import ISAS, parse
from .plot import plot
from .race import Budget, Outcome, Peak, race, weigh
from .results import Row, ratios, read_csv, write_csv
from .selection import select
from .worker import BenchError, Library, Worker


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def output_path(options: argparse.Namespace, suffix: str) -> Path:
    default = "plot" if options.plot else "-".join(options.names[:6]) or "all"
    suffixes = "-memory" * options.memory + "-graph" * options.graph
    stem: Path = options.output or ROOT / "bench" / "results" / (default + suffixes)
    stem.parent.mkdir(parents=True, exist_ok=True)
    return stem.with_name(stem.name.removesuffix(suffix) + suffix)


def choose_libraries(options: argparse.Namespace, best_isa: str) -> list[Library]:
    isa, threads = options.isa, options.threads
    if ISAS.index(isa) > ISAS.index(best_isa):
        raise BenchError(f"this processor does not run {isa}")
    lowered = isa != best_isa
    chosen = [
        libraries.morse(MORSE, options.library or options.build_dir / "lib" / "libmorse.so", isa, threads)
    ]
    if options.graph:
        return chosen
    default_rivals = ["OpenBLAS"] if lowered else list(PEER_FILES)
    for rival in default_rivals if options.against is None else options.against:
        name, _, path = rival.partition("=")
        if any(library.name == name for library in chosen):
            raise BenchError(f"two libraries are called {name}")
        if rival in PEER_FILES:
            chosen.append(libraries.peer(name, libraries.peers_prefix(options.peers), isa, lowered, threads))
        elif rival == libraries.SERIAL:
            chosen.append(libraries.morse(name, chosen[0].path, isa, 1))
        else:
            chosen.append(libraries.morse(name, Path(path), isa, threads))
    return chosen


def describe(worker: Worker) -> str:
    try:
        return f"- {worker.library.name}: {worker.ask('describe')}"
    except BenchError as failure:
        raise BenchError(f"cannot load {worker.library.name}: {failure}") from failure


def budget_for(case: Case, options: argparse.Namespace) -> Budget:
    group = GROUPS.get(case.group)
    seconds, rounds = (group.seconds_per_round, group.rounds) if group else (0.02, 5)
    if options.quick:
        seconds, rounds = seconds / 4, 2
    return Budget(seconds, options.rounds or rounds)


def with_progress(cases: list[Case]) -> Iterator[Case]:
    """One changing line on a terminal, and a line every ten seconds in a log."""
    start = shown = time.monotonic()
    terminal = sys.stderr.isatty()
    for number, case in enumerate(cases, 1):
        now = time.monotonic()
        if terminal or now - shown > 10:
            shown = now
            status = f"[{number}/{len(cases)}, {now - start:.0f} s] {case.group}: {case.label()}"
            print(status, end="\x1b[K\r" if terminal else "\n", file=sys.stderr, flush=True)
        yield case
    print("\x1b[K" * terminal, end="", file=sys.stderr, flush=True)


def run_races(
    cases: list[Case], workers: list[Worker], peak: Peak, options: argparse.Namespace
) -> list[tuple[int, Outcome]]:
    """Each outcome with the number of the peak reading before it. An interrupt keeps those that are done."""
    done = []
    try:
        for case in with_progress(cases):
            done.append((peak.mark(), race(case, workers, budget_for(case, options))))
    except KeyboardInterrupt:
        if not done:
            raise
        for worker in [*workers, peak.worker]:
            worker.close()
    peak.measure()
    return done


def report_speed(
    done: list[tuple[int, Outcome]], names: list[str], peak: Peak, machine: str, options: argparse.Namespace
) -> list[str]:
    rows = []
    for mark, outcome in done:
        case = outcome.case
        amounts = (outcome.flops, outcome.traffic, peak.around(mark, case.routine.precision))
        rows.append(Row(case.group, case.routine.name, case.label(), machine, *amounts, outcome.figures))
    write_csv(output_path(options, ".csv"), rows, names)
    output_path(options, ".svg").unlink(missing_ok=True)
    if ratios(rows):
        output_path(options, ".svg").write_text(plot(rows), encoding="utf-8")
    single, double = (
        f"{min(series) / 1e9:.0f} to {max(series) / 1e9:.0f}" for series in map(peak.series, "sd")
    )
    peaks = f"FMA peak in GFLOP/s, {len(peak.readings)} readings: single {single}, double {double}"
    return [peaks, *tables.speed_report(rows, names)]


def measure(cases: list[Case], helper: Worker, options: argparse.Namespace) -> bool:
    """Whether every case was measured, and every result of MORSE right."""
    best_isa = helper.ask("isa")
    options.isa = options.isa or best_isa
    chosen = choose_libraries(options, best_isa)
    names = [library.name for library in chosen]
    machine = (
        f"{processor()}, {options.isa}, threads: {options.threads}; {options.interface}, seed {options.seed}"
    )
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(helper.program, library)) for library in chosen]
        sections = ["\n".join([machine, *map(describe, workers)])]
        if options.graph:
            traces = [trace(case, helper.program, chosen[0]) for case in with_progress(cases)]
            outcomes = [outcome for outcome, _ in traces]
            sections.append(graph_report(traces))
        elif options.memory:
            outcomes = [weigh(case, workers) for case in with_progress(cases)]
            sections += tables.memory_report(outcomes, names)
        else:
            peak = Peak(helper, options.isa, min(options.threads, len(os.sched_getaffinity(0))))
            done = run_races(cases, workers, peak, options)
            outcomes = [outcome for _, outcome in done]
            sections += report_speed(done, names, peak, machine, options)
    sections.append(tables.gaps(outcomes))
    if len(outcomes) < len(cases):
        sections.append(f"Interrupted after {len(outcomes)} of {len(cases)} cases.")
    report = "\n\n".join(filter(None, sections))
    output_path(options, ".md").write_text(report + "\n", encoding="utf-8")
    print(report, flush=True)
    print(f"\nWrote {output_path(options, '.*')}", file=sys.stderr)
    return len(outcomes) == len(cases) and not any(MORSE in outcome.failures for outcome in outcomes)


def routine_table(routines: list[Routine]) -> str:
    body = [
        [routine.symbol, routine.name, routine.level, "x".join(routine.sizes), " ".join(routine.flags)]
        for routine in routines
    ]
    return tables.table(["symbol", "name", "level", "sizes", "variant letters"], body, (0, 1, 2, 3, 4))


def run(options: argparse.Namespace) -> bool:
    if options.plot:
        drawing = plot([row for path in options.plot for row in read_csv(path)])
        output_path(options, ".svg").write_text(drawing, encoding="utf-8")
        print(f"Wrote {output_path(options, '.svg')}", file=sys.stderr)
        return True
    if not options.no_build:
        needs_library = not (options.library or options.list)
        libraries.build(options.build_dir, ["morse_bench_worker", *(["morse"] if needs_library else [])])
    program = options.build_dir / "bin" / "morse_bench_worker"
    if not program.is_file():
        raise BenchError(f"{program} is not built; run without --no-build")
    with Worker(program, Library("none", Path())) as helper:
        routines = list_routines(helper)
        if options.list:
            print(routine_table(routines))
            return True
        return measure(select(routines, options), helper, options)


def main() -> int:
    try:
        return 0 if run(parse()) else 1
    except (BenchError, OSError) as failure:
        print(f"bench/run: {failure}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
