"""The command line."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from .groups import GROUPS
from .libraries import PEER_FILES, ROOT, SERIAL

ISAS = ("portable", "avx2", "avx512")
INTERFACES = ("fortran", "cblas-col", "cblas-row", "lapacke-col", "lapacke-row")
EXAMPLES = """examples:
  bench/run large --seed 7
  bench/run dgemm --sizes 500,2000x2000x50 --variant NT --quick
  bench/run sweep --level 2 --precisions sd
  bench/run dpotrf --sizes 7000 --memory
  bench/run --plot bench/results/level3.csv bench/results/large.csv --output speed"""


def at_least(low: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not low <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and 2^31")
        return int(text)

    return integer


def words(text: str) -> list[str]:
    return text.split(",")


def sizes(text: str) -> list[tuple[int, ...]]:
    return [tuple(map(at_least(1), case.split("x"))) for case in words(text)]


def increments(text: str) -> tuple[int, int]:
    x, _, y = text.partition(",")
    if 0 in (pair := (int(x), int(y or x))):
        raise argparse.ArgumentTypeError("an increment cannot be 0")
    return pair


def precisions(text: str) -> str:
    if set(text) - set("sdcz,"):
        raise argparse.ArgumentTypeError("the precisions are s, d, c and z")
    return text


def rivals(text: str) -> list[str]:
    known = {name.lower(): name for name in (*PEER_FILES, SERIAL)}
    if any("=" not in word and word.lower() not in known for word in words(text)):
        raise argparse.ArgumentTypeError(f"give {', '.join(known)} or NAME=PATH")
    return [known.get(word.lower(), word) for word in words(text)]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Races MORSE against OpenBLAS, MKL and BLIS, and checks every result.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument_group("cases").add_argument
    add(
        "names",
        nargs="*",
        help=f"groups ({', '.join(GROUPS)}) and routines (gemm, dgemm); default: all but sweep",
    )
    add("--seed", type=at_least(0), default=1, help="draws sizes, variants, padding and data (default: 1)")
    add("--sizes", type=sizes, help="these sizes instead of drawn ones, as 500,2000x2000x50")
    add(
        "--variant", type=lambda text: words(text.upper()), help="options in argument order, as NT,TN; or all"
    )
    add("--precisions", type=precisions, help="any of sdcz")
    add("--level", type=words, help="any of 1,2,3,extension,lapack,auxiliary")
    add("--interface", choices=INTERFACES, default="fortran")
    add("--pad", type=at_least(0), help="what a leading dimension has over its minimum")
    add("--inc", type=increments, dest="increments", metavar="X[,Y]", help="increments; write --inc=-1,2")
    add("--alpha", type=float)
    add("--beta", type=float)
    add("--list", action="store_true", help="show the routines, with their sizes and variants")

    add = parser.add_argument_group("measurement").add_argument
    add("--threads", type=at_least(1), default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--isa", choices=ISAS, help="hold MORSE and OpenBLAS to this instruction set (default: $MORSE_ISA)")
    add("--quick", action="store_true", help="fewer and shorter rounds")
    add("--rounds", type=at_least(1), help="rounds per case")
    add("--memory", action="store_true", help="measure the extra memory of a call instead of its time")
    add("--graph", action="store_true", help="trace one call, and compare its work with its critical path")

    add = parser.add_argument_group("libraries").add_argument
    add(
        "--against",
        type=rivals,
        metavar="PEERS",
        help="any of openblas,mkl,blis, serial (MORSE on one thread), or NAME=PATH for another build",
    )
    add("--only-morse", action="store_const", const=[], dest="against", help="no peers")
    add(
        "--peers",
        type=Path,
        metavar="DIR",
        help="a prefix that holds the peers (default: $MORSE_BENCH_PEERS)",
    )
    add("--library", type=Path, metavar="PATH", help="this libmorse.so, instead of building one")
    add("--build-dir", type=Path, metavar="DIR", default=ROOT / "build", help="default: build")
    add("--no-build", action="store_true", help="use the library and the worker as they are")

    add = parser.add_argument_group("output").add_argument
    add(
        "--output",
        type=Path,
        metavar="STEM",
        help="writes STEM.md, .csv and .svg (default: in bench/results)",
    )
    add("--plot", type=Path, nargs="+", metavar="CSV", help="only draw one plot from earlier runs")

    if os.environ.get("MORSE_ISA") in ISAS:
        parser.set_defaults(isa=os.environ["MORSE_ISA"])
    return parser.parse_intermixed_args()
