"""Times solves to a true residual of 1e-8, set-up included: our defaults against PETSc's best choice."""

import argparse
import contextlib
import math
import os
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import libraries
from .launch import output_of
from .worker import BenchError

WORKER = "morse_bench_sparse"
SCRIPTS = libraries.ROOT / "bench" / "sparse"
TOLERANCE = 1e-8
MOST_ITERATIONS = 10000
LEAST_PATIENCE = 20
BYTES_PER_SECOND_OF_PATIENCE = 20_000
PROBLEMS = (
    "diffusion-2d-smooth-grid",
    "diffusion-2d-rough-local",
    "diffusion-3d-smooth-grid",
    "diffusion-3d-jumps-random",
    "wind-2d-smooth-random",
    "vortex-2d-jumps-grid",
    "wind-3d-smooth-grid",
    "vortex-3d-rough-local",
    "stream-3d-smooth-grid",
)
LEAN_HYPRE = ("coarsen_type HMIS", "interp_type ext+i", "P_max 4", "agg_nl 1")
# A choice is cut short once an earlier one has done better, so the likely winners come first.
PETSC_CHOICES = {
    "lean-hypre": "-pc_type hypre " + " ".join(f"-pc_hypre_boomeramg_{option}" for option in LEAN_HYPRE),
    "block-ilu": "-pc_type bjacobi",
    "hypre": "-pc_type hypre",
    "jacobi": "-pc_type jacobi",
    "gamg": "-pc_type gamg",
}
PETSC_SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "UCX_TLS": "self,sm",
    "FI_PROVIDER": "shm",
}


@dataclass(frozen=True, order=True)
class Outcome:
    seconds: float
    iterations: int
    has_converged: bool
    choice: str

    def __str__(self) -> str:
        return f"{1e3 * self.seconds:8.1f} ms {self.iterations:5} {self.choice:20}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "problems",
        nargs="*",
        default=PROBLEMS,
        help="real Matrix Market files, or names of the form "
        "{diffusion,wind,stream,vortex}-{2d,3d}-{smooth,rough,jumps}-{grid,local,random}",
    )
    parser.add_argument("--sizes", type=float, nargs="+", default=[1e5, 1e6], help="unknowns (1e5 1e6)")
    parser.add_argument("--seed", type=int, default=1, help="of the shapes, coefficients and numberings (1)")
    parser.add_argument("--repeats", type=int, default=3, help="of each solve; the best counts (3)")
    parser.add_argument("--choices", nargs="+", choices=PETSC_CHOICES, default=list(PETSC_CHOICES))
    parser.add_argument("--methods", nargs="+", help="PETSc's (cg for diffusion, otherwise bcgs and gmres)")
    parser.add_argument(
        "--jacobi", type=int, metavar="N", help="instead, time N iterations of the same method with Jacobi"
    )
    parser.add_argument("--no-build", action="store_true")
    parser.add_argument(
        "--petsc",
        type=Path,
        default=os.environ.get("MORSE_BENCH_PETSC"),
        help="a conda prefix with petsc4py, MPICH and SciPy (installed under bench/ if none is named)",
    )
    parser.add_argument(
        "--build-dir", type=Path, default=os.environ.get("MORSE_BUILD_DIR", libraries.ROOT / "build")
    )
    return parser.parse_args()


def install_petsc() -> Path:
    prefix = libraries.ROOT / "bench" / "peers-sparse"
    if not (prefix / "bin" / "mpiexec.gforker").exists():
        libraries.install_from_conda_forge(prefix, ("petsc=*=real*", "petsc4py", "mpich", "scipy"), "--petsc")
    return prefix


def time_morse(
    file: Path, options: argparse.Namespace, iterations: int, method: str, precond: str
) -> Outcome:
    worker = options.build_dir / "bin" / WORKER
    seconds, count, residual, choice, _ = output_of(
        [worker, file, options.repeats, iterations, method, precond], {}
    )[0]
    return Outcome(float(seconds), int(count), float(residual) <= TOLERANCE, choice)


def time_petsc(
    file: Path, options: argparse.Namespace, iterations: int, choices: dict[str, str]
) -> list[Outcome]:
    programs = options.petsc / "bin"
    launcher = [programs / "mpiexec.gforker", "-n", len(os.sched_getaffinity(0)), programs / "python"]
    command = [*launcher, SCRIPTS / "petsc_worker.py", file, options.repeats, iterations, *choices.values()]
    # An error on one rank can leave the others waiting for ever.
    limit = LEAST_PATIENCE + file.stat().st_size // BYTES_PER_SECOND_OF_PATIENCE
    lines = output_of(command, PETSC_SETTINGS, limit)
    # The launcher's status is 0 after a signal has ended the ranks.
    if len(lines) != len(choices):
        raise BenchError("PETSc has ended early")
    return [
        Outcome(float(seconds), int(count), verdict == "1", name)
        for name, (seconds, count, verdict) in zip(choices, lines, strict=True)
    ]


def time_surviving_choices(file: Path, options: argparse.Namespace, choices: dict[str, str]) -> list[Outcome]:
    """PETSc crashes or hangs on some matrices. Each choice then runs alone, and such a one is left out."""
    if len(choices) > 1:
        with contextlib.suppress(BenchError):
            return time_petsc(file, options, MOST_ITERATIONS, choices)
    outcomes = []
    for name, choice in choices.items():
        try:
            outcomes += time_petsc(file, options, MOST_ITERATIONS, {name: choice})
        except BenchError as error:
            print(f"PETSc's {name} is left out: {error}", file=sys.stderr)
    if not outcomes:
        raise BenchError("none of PETSc's choices could be run")
    return outcomes


def race(name: str, file: Path, options: argparse.Namespace) -> tuple[Outcome | None, Outcome | None]:
    """Ours and PETSc's best. None has not converged."""
    methods = options.methods or (["cg"] if name.startswith("diffusion") else ["bcgs", "gmres"])
    if options.jacobi:
        choice = {f"{methods[0]}+jacobi": f"-ksp_type {methods[0]} -pc_type jacobi"}
        ours = time_morse(file, options, options.jacobi, methods[0].replace("bcgs", "bicgstab"), "jacobi")
        theirs = time_petsc(file, options, options.jacobi, choice)[0]
        if ours.iterations != theirs.iterations:
            raise BenchError(f"{name} ends before {options.jacobi} iterations")
        return ours, theirs
    choices = {
        f"{method}+{choice}": f"-ksp_type {method} {PETSC_CHOICES[choice]}"
        for method in methods
        for choice in options.choices
    }
    ours = time_morse(file, options, MOST_ITERATIONS, "auto", "auto")
    solved = [outcome for outcome in time_surviving_choices(file, options, choices) if outcome.has_converged]
    return ours if ours.has_converged else None, min(solved, default=None)


def race_all(options: argparse.Namespace, file: Path) -> bool:
    """Whether we have solved all that PETSc has."""
    ratios = []
    has_kept_up = True
    for name in options.problems:
        for size in [0] if name.endswith(".mtx") else map(int, options.sizes):
            output_of(
                [options.petsc / "bin" / "python", SCRIPTS / "problems.py", name, size, options.seed, file],
                {},
            )
            ours, theirs = race(name, file, options)
            ratio = theirs.seconds / ours.seconds if ours and theirs else math.nan
            ratios += [] if math.isnan(ratio) else [ratio]
            has_kept_up &= ours is not None or theirs is None
            columns = f"MORSE {ours or 'fails'!s:38} PETSc {theirs or 'fails'!s:38}"
            print(f"{Path(name).name:26} {size or '':>8} {columns} {ratio:6.2f}", flush=True)
    if ratios:
        print(f"mean ratio {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")
    return has_kept_up


def main() -> int:
    options = parse_options()
    try:
        if not options.no_build:
            libraries.build(options.build_dir, [WORKER])
        options.petsc = options.petsc or install_petsc()
        with tempfile.TemporaryDirectory() as folder:
            return 0 if race_all(options, Path(folder) / "problem") else 1
    except BenchError as error:
        print(error, file=sys.stderr)
        return 1
