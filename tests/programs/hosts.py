"""How each program is started, and how its output is read."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
DEBIAN_PYTHON = Path("/usr/bin/python3")
HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
OCTAVE = ["octave-cli", "--quiet", "--norc", "--no-history"]
# These would hold OpenBLAS to the kernels of another processor.
HANDICAPS = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
# Shared memory only, as any user, with ranks that may use every core.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


@dataclass
class Host:
    """Starts programs on one library, in a folder that keeps their log."""

    launcher: list[str]
    folder: Path

    def run(self, *words: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        done = subprocess.run(
            [*self.launcher, *words],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name not in HANDICAPS} | MPI_SETTINGS,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=3600,
            check=False,
        )
        (self.folder / "log.txt").write_text(done.stdout)
        if done.returncode not in statuses:
            raise subprocess.SubprocessError(f"{words[0]} ended with status {done.returncode}")
        if "morse: no call reached" in done.stdout:
            raise subprocess.SubprocessError(f"{words[0]} did not reach MORSE")
        return done.stdout


@dataclass
class Outcome:
    passed: int
    failed: set[str]


# A suite is given the tests that are of interest, or none for all. A race gives its seconds.
Suite = Callable[[Host, list[str]], Outcome]
Race = Callable[[Host], float]


def verdicts(output: str) -> Outcome:
    """Reads lines of the form `PASSED name` and `FAILED name`."""
    failed = re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output, re.MULTILINE)
    return Outcome(len(re.findall(r"^PASSED ", output, re.MULTILINE)), set(failed))


def pytest(python: Path, package: str, host: Host, tests: list[str]) -> Outcome:
    # The tests' names are then relative to the folder of packages, which is not written to.
    find = f"import {package}; print({package}.__path__[0])"
    root = Path(subprocess.check_output([python, "-c", find], text=True).strip()).parent
    options = ["-q", "-rA", "--tb=short", "--show-capture=no", "-p", "no:cacheprovider", "-m", "not slow"]
    command = ["env", f"--chdir={root}", f"HYPOTHESIS_STORAGE_DIRECTORY={host.folder}", str(python), "-B"]
    return verdicts(
        host.run(*command, "-m", "pytest", *options, *tests or [f"{package}/linalg"], statuses=(0, 1))
    )


def script(words: list[str], host: Host, tests: list[str]) -> Outcome:
    return verdicts(host.run(*words, *tests))


def hpcc(host: Host, order: int, block: int, ranks: int) -> dict[str, str]:
    """Gives the summary of a run on Debian's example input, with these sizes."""
    lines = HPCC_EXAMPLE.read_text().splitlines()
    for number, value in ((6, order), (8, block), (11, 1), (12, ranks)):
        lines[number - 1] = str(value)
    host.folder.mkdir(parents=True, exist_ok=True)
    (host.folder / "hpccinf.txt").write_text("\n".join(lines) + "\n")
    host.run("mpiexec", "-n", str(ranks), "hpcc")
    # Each run appends to this file, so the last value of a name is its own.
    return dict(re.findall(r"^(\w+)=(.*)$", (host.folder / "hpccoutf.txt").read_text(), re.MULTILINE))


def hpl_suite(host: Host, _tests: list[str]) -> Outcome:
    failed = {f"{ranks} ranks" for ranks in (1, 2) if hpcc(host, 1000, 80, ranks).get("Success") != "1"}
    return Outcome(2 - len(failed), failed)


def hpl_race(host: Host) -> float:
    summary = hpcc(host, 4000, 192, 1)
    if summary.get("Success") != "1":
        raise subprocess.SubprocessError("HPL's residual is too large")
    return float(summary["HPL_time"])


def flang_suite(host: Host, _tests: list[str]) -> Outcome:
    host.folder.mkdir(parents=True, exist_ok=True)
    source = HERE.parent / "hosts/fortran_host.f90"
    runtime = Path("/usr/lib/llvm-16/lib")
    build = ["flang-new-16", "-O1", str(source), f"-L{runtime}", "-llapack", "-lblas", "-o", "host"]
    if subprocess.run(build, cwd=host.folder, check=False).returncode != 0:
        raise subprocess.SubprocessError("flang could not build the program")
    return verdicts(host.run("./host", statuses=(0, 1)))


def timed(words: list[str], host: Host) -> float:
    """The program times its own work several times over, after it has started and made its data."""
    return min(map(float, re.findall(r"^seconds (\S+)$", host.run(*words), re.MULTILINE)))


def suites(pythons: dict[str, Path]) -> dict[str, Suite]:
    table: dict[str, Suite] = {
        f"test:{package}-{kind}": partial(pytest, python, package)
        for kind, python in pythons.items()
        for package in ("numpy", "scipy")
    }
    table["test:r"] = partial(script, ["Rscript", str(HERE / "suite.R")])
    table["test:octave"] = partial(script, [*OCTAVE, str(HERE / "suite.m")])
    return table | {"test:hpl": hpl_suite, "test:flang": flang_suite}


def races(pythons: dict[str, Path]) -> dict[str, Race]:
    table: dict[str, Race] = {
        f"time:{work}-{kind}": partial(timed, [str(python), "-B", str(HERE / "work.py"), work])
        for kind, python in pythons.items()
        for work in ("gp", "expm", "eigh")
    }
    for work in ("lm", "prcomp"):
        table[f"time:r-{work}"] = partial(timed, ["Rscript", str(HERE / "work.R"), work])
    table["time:octave-backslash"] = partial(timed, [*OCTAVE, str(HERE / "work.m")])
    return table | {"time:hpl": hpl_race}
