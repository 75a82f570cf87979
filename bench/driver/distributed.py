"""Times potrf and geqrf on the MPI ranks of this machine, each library on its best grid and block size."""

import argparse
import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from . import libraries
from .launch import output_of
from .worker import BenchError

WORKER = "morse_bench_distributed"
SCALAPACK = "ScaLAPACK"
FLOPS_PER_CUBE = {"potrf": 1 / 3, "geqrf": 4 / 3}
BLOCK_SIZES = {
    (libraries.MORSE, "potrf"): (384, 480),
    (libraries.MORSE, "geqrf"): (144, 288),
    (SCALAPACK, "potrf"): (96, 128, 192),
    (SCALAPACK, "geqrf"): (96, 128, 192),
}
LAUNCHER = (
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "core:overload-allowed"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"),
)


@dataclass(frozen=True)
class Trial:
    library: str
    routine: str
    p: int
    block: int


@dataclass(frozen=True, order=True)
class Result:
    seconds: float
    log_det: float
    bytes_sent: float
    block_cyclic_bytes: float


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--routines", nargs="+", choices=FLOPS_PER_CUBE, default=list(FLOPS_PER_CUBE))
    parser.add_argument("-n", type=int, default=8000, help="the order (8000)")
    parser.add_argument("--ranks", type=int, default=2, help="each has one thread (2)")
    parser.add_argument(
        "--p", type=int, nargs="+", help="rows of the grids to try (all that divide the ranks)"
    )
    parser.add_argument("--tiles", type=int, nargs="+", help="MORSE's tile sizes to try")
    parser.add_argument("--blocks", type=int, nargs="+", help="ScaLAPACK's block sizes to try")
    parser.add_argument("--repeats", type=int, default=3, help="of each trial; the best counts (3)")
    parser.add_argument("--only-morse", action="store_true")
    parser.add_argument("--no-build", action="store_true")
    parser.add_argument("--scalapack", default="libscalapack-openmpi.so", help="its shared library")
    parser.add_argument("--peers", type=Path, help="a prefix that holds OpenBLAS (default: as bench/run)")
    parser.add_argument(
        "--build-dir", type=Path, default=os.environ.get("MORSE_BUILD_DIR", libraries.ROOT / "build")
    )
    return parser.parse_args()


def trials_of(routine: str, options: argparse.Namespace) -> list[Trial]:
    chosen = {libraries.MORSE: options.tiles} | ({} if options.only_morse else {SCALAPACK: options.blocks})
    return [
        Trial(library, routine, p, block)
        for p in options.p or range(1, options.ranks + 1)
        if options.ranks % p == 0
        for library, blocks in chosen.items()
        for block in blocks or BLOCK_SIZES[library, routine]
    ]


def measure(trial: Trial, options: argparse.Namespace) -> Result:
    settings = ["MORSE_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"]
    library = "morse"
    if trial.library == SCALAPACK:
        library = options.scalapack
        openblas = libraries.peer("OpenBLAS", libraries.peers_prefix(options.peers), "", False, 1)
        settings.append(f"LD_PRELOAD={openblas.path}")
    arguments = (library, trial.routine, options.n, trial.block, trial.p, options.repeats)
    worker = options.build_dir / "bin" / WORKER
    try:
        lines = output_of([*LAUNCHER, "-np", options.ranks, "env", *settings, worker, *arguments], {})
    except BenchError as error:
        raise BenchError(f"could not time {trial}: {error}") from error
    return Result(*map(float, lines[0]))


def race(routine: str, options: argparse.Namespace) -> None:
    results: dict[Trial, Result] = {}
    for trial in trials_of(routine, options):
        result = results[trial] = measure(trial, options)
        if not math.isclose(result.log_det, next(iter(results.values())).log_det, rel_tol=1e-11):
            raise BenchError(f"{trial} gives another determinant than the first trial")
        rate = FLOPS_PER_CUBE[routine] * options.n**3 / result.seconds / 1e9
        line = f"{routine} {trial.library:9} {trial.p}x{options.ranks // trial.p} block {trial.block:4}"
        line += f" {result.seconds:7.3f} s {rate:6.1f} GFLOP/s"
        if trial.library == libraries.MORSE and result.block_cyclic_bytes > 0:
            share = result.bytes_sent / result.block_cyclic_bytes
            line += f"  sent {result.bytes_sent / 1e6:.0f} MB, {share:.2f} of the block-cyclic count"
        print(line, flush=True)
    if not options.only_morse:
        ours, theirs = (
            min(result for trial, result in results.items() if trial.library == library)
            for library in (libraries.MORSE, SCALAPACK)
        )
        print(f"{routine}: {theirs.seconds / ours.seconds:.2f} times as fast as {SCALAPACK}")


def main() -> int:
    options = parse_options()
    try:
        if not options.no_build:
            libraries.build(options.build_dir, [WORKER])
        for routine in options.routines:
            race(routine, options)
    except BenchError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
