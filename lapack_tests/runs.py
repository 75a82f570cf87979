"""The 114 runs of netlib's test programs, in the groups that CTest runs them in."""

from dataclasses import dataclass
from pathlib import Path

PRECISIONS = "sdcz"
GROUPS = ("blas", "cblas", "linear", "eigen")

SHARED_EIGEN_INPUTS = ("nep", "sep", "se2", "svd", "glm", "gqr", "gsv", "csd", "lse")
TYPED_EIGEN_INPUTS = ("ec", "ed", "gg", "gd", "sb", "sg", "bal", "bak", "gbal", "gbak", "bb")


@dataclass(frozen=True)
class Run:
    name: str
    program: Path
    input: Path | None = None
    report: str | None = None
    """The file that the program writes its report to, if not to standard output."""
    emulator: str | None = None


def blas_runs(folder: Path, p: str) -> list[Run]:
    return [Run(f"{p}blat1", folder / f"xblat1{p}")] + [
        Run(f"{p}blat{n}", folder / f"xblat{n}{p}", folder / f"{p}blat{n}.in", f"{p}blat{n}.out")
        for n in (2, 3)
    ]


def cblas_runs(folder: Path, p: str) -> list[Run]:
    return [Run(f"{p}cblat1", folder / f"x{p}cblat1")] + [
        Run(f"{p}cblat{n}", folder / f"x{p}cblat{n}", folder / f"{p}in{n}") for n in (2, 3)
    ]


def linear_runs(folder: Path, p: str) -> list[Run]:
    runs = [
        Run(f"{p}test", folder / f"xlintst{p}", folder / f"{p}test.in"),
        Run(f"{p}test_rfp", folder / f"xlintstrf{p}", folder / f"{p}test_rfp.in"),
    ]
    if mixed := {"d": "ds", "z": "zc"}.get(p):
        runs.append(Run(f"{mixed}test", folder / f"xlintst{mixed}", folder / f"{mixed}test.in"))
    return runs


def eigen_runs(folder: Path, p: str) -> list[Run]:
    program = folder / f"xeigtst{p}"
    return [Run(p + name, program, folder / f"{name}.in") for name in SHARED_EIGEN_INPUTS] + [
        Run(p + name, program, folder / f"{p}{name}.in") for name in TYPED_EIGEN_INPUTS
    ]


def runs_in(group: str, precisions: str, blas_folder: Path, lapack_folder: Path) -> list[Run]:
    make_runs, folder = {
        "blas": (blas_runs, blas_folder),
        "cblas": (cblas_runs, blas_folder),
        "linear": (linear_runs, lapack_folder),
        "eigen": (eigen_runs, lapack_folder),
    }[group]
    return [run for precision in precisions for run in make_runs(folder, precision)]
