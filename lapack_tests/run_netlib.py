"""Runs a group of netlib's test programs with libmorse preloaded, and judges what they print."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from evidence import Log, binding_problems
from report import read_report
from runs import GROUPS, PRECISIONS, Run, runs_in

SKIPPED = 77
SECONDS_PER_RUN = 600
EIGEN_THRESHOLD = 20.0
# That ratio leaves out the norms of the vectors, so in the fifth example one unit in the last place of
# the product scores this much.
COMPLEX_GGBAK_ULP = 3981
PROBLEMS_SHOWN = 12


@dataclass
class Outcome:
    status: int
    report: str
    stderr: str


def execute(run: Run, folder: Path, variables: dict[str, str]) -> Outcome:
    """Runs the program in `folder`, where its output stays, with no MORSE setting but `variables`."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MORSE_", "LD_"))}
    command, environment = [str(run.program)], inherited | variables
    if run.emulator:
        # The loader's variables are for the emulated program alone.
        options = [word for name, value in variables.items() for word in ("-E", f"{name}={value}")]
        command, environment = [run.emulator, *options, *command], inherited
    with (run.input or Path(os.devnull)).open() as stdin:
        process = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS_PER_RUN,
            check=False,
        )
    report = process.stdout
    if run.report and (folder / run.report).exists():
        report += (folder / run.report).read_text(errors="replace")
    (folder / "report.txt").write_text(report)
    return Outcome(process.returncode, report, process.stderr)


def allowed_error(run: Run, folder: Path, variables: dict[str, str]) -> float:
    """For the balancing programs, which print their largest error and have no threshold of their own."""
    if run.name[1:] == "bal":
        # A relative error against stored results, and large for any library.
        system = {"LD_LIBRARY_PATH": variables["LD_LIBRARY_PATH"]} if run.emulator else {}
        return read_report(execute(run, folder / "system", system).report).largest_error or 0.0
    return EIGEN_THRESHOLD * (COMPLEX_GGBAK_ULP if run.name in ("cgbak", "zgbak") else 1)


def judge(run: Run, folder: Path, variables: dict[str, str], log: Log) -> tuple[int, list[str]]:
    """Returns the checks that passed, and the problems."""
    tracing = {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(folder / "bindings")}
    try:
        outcome = execute(run, folder, variables | tracing)
    except (OSError, subprocess.TimeoutExpired) as error:
        return 0, [str(error)]

    report = read_report(outcome.report)
    problems = report.problems + log.read(outcome.stderr)
    if outcome.status != 0:
        problems.append(f"the program ended with status {outcome.status}")
    if report.largest_error is not None and not report.largest_error <= allowed_error(run, folder, variables):
        problems.append(f"the largest error is {report.largest_error}")

    trace = ""
    for path in folder.glob("bindings.*"):
        trace += path.read_text()
        path.unlink()
    return report.checks, problems + binding_problems(trace, str(run.program))


def path_problems(group: str, precisions: str, settings: dict[str, str], log: Log) -> list[str]:
    """Whether the runs used the instruction set and the path that the settings ask for."""
    problems = []
    if len(log.isas) != 1 or settings.get("MORSE_ISA") not in {None, *log.isas}:
        problems.append(f"the library reported the instruction sets {sorted(log.isas)}")
    if group == "linear":
        for routine in (p + name for p in precisions for name in ("potrf", "getrf", "geqrf", "gelqf")):
            if log.calls[routine, "recursive"] == 0:
                problems.append(f"no call of {routine} took the recursive path")
            if "MORSE_GPUS" in settings:
                if log.calls[routine, "gpu"] == 0:
                    problems.append(f"no call of {routine} went to the GPU")
            elif "MORSE_TILE_SIZE" in settings and routine not in log.threaded_tile_routines:
                problems.append(f"no call of {routine} took the tile path on several threads")
    return problems


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=GROUPS)
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE", help="variables for the library")
    parser.add_argument("--precisions", default=PRECISIONS, help="some of the letters s, d, c and z")
    parser.add_argument("--preload", required=True, help="the value of LD_PRELOAD")
    parser.add_argument("--blas-testers", required=True, type=Path)
    parser.add_argument("--lapack-testers", required=True, type=Path)
    parser.add_argument("--emulator", help="qemu-user's command, for the programs of another processor")
    parser.add_argument("--output", required=True, type=Path, help="the folder that keeps the reports")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    settings = dict(setting.split("=", 1) for setting in arguments.settings)
    variables = settings | {"LD_PRELOAD": arguments.preload, "MORSE_VERBOSE": "1"}
    runs = runs_in(arguments.group, arguments.precisions, arguments.blas_testers, arguments.lapack_testers)

    # Some releases of the programs keep hundreds of megabytes of arrays on the stack.
    _, most_stack = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (most_stack, most_stack))

    log = Log()
    total = failed = 0
    for run in runs:
        folder = arguments.output.resolve() / run.name
        checks, problems = judge(replace(run, emulator=arguments.emulator), folder, variables, log)
        if log.isa_is_missing:
            print(f"This processor lacks {settings['MORSE_ISA']}.")
            return SKIPPED
        total += checks
        failed += bool(problems)
        print(f"{run.name:10} {checks:8} checks  {f'FAILED, see {folder}' if problems else 'passed'}")
        for problem in problems[-PROBLEMS_SHOWN:]:
            print(f"    {problem}")

    problems = path_problems(arguments.group, arguments.precisions, settings, log)
    for problem in problems:
        print(f"FAILED: {problem}")
    tile_calls = sum(count for (_, path), count in log.calls.items() if path in ("tile", "gpu"))
    print(f"{len(runs) - failed} of {len(runs)} runs passed: {total} checks, {tile_calls} tile calls")
    return 1 if failed or problems else 0


if __name__ == "__main__":
    sys.exit(main())
