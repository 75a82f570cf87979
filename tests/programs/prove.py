"""Runs other people's programs under `morse run` and on OpenBLAS. scripts/prove starts it.

A suite fails if one of its tests fails on MORSE and passes on OpenBLAS. A race fails if MORSE is the slower.
"""

import argparse
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from driver.libraries import find_peer, peers_prefix
from hosts import DEBIAN_PYTHON, Host, Race, Suite, races, suites


def passes(name: str, suite: Suite, morse: Host, openblas: Host) -> bool:
    ours = suite(morse, [])
    shared = suite(openblas, sorted(ours.failed)).failed & ours.failed if ours.failed else set()
    own = sorted(ours.failed - shared)
    print(f"{name:22} {ours.passed:6} passed, {len(shared)} failed as on OpenBLAS, {len(own)} on MORSE only")
    for test in own:
        print("   ", test)
    return ours.passed > 0 and not own


def wins(name: str, race: Race, morse: Host, openblas: Host, rounds: int) -> bool:
    times = [(race(morse), race(openblas)) for _ in range(rounds)]
    ours, theirs = (min(pair[side] for pair in times) for side in (0, 1))
    print(f"{name:22} {ours:7.3f} s, on OpenBLAS {theirs:7.3f} s, ratio {theirs / ours:.2f}")
    return ours <= theirs


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/prove", description=__doc__)
    parser.add_argument(
        "only", nargs="?", default="", help="a regular expression, such as 'test:' or 'octave'"
    )
    parser.add_argument("--peers", type=Path, help="a prefix that holds OpenBLAS (default: as bench/run)")
    parser.add_argument(
        "--rounds", type=int, default=3, help="turns of each library in a race; the best counts"
    )
    parser.add_argument("--report", action="store_true", help="keep each program's report in its log")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--wheels", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    prefix = peers_prefix(options.peers)
    peer = find_peer(prefix, "OpenBLAS")
    if peer is None:
        parser.error(f"there is no OpenBLAS in {prefix}")
    logs = options.build.resolve() / "programs"
    morse = [str(options.build.resolve() / "bin/morse"), "run", *["--report"] * options.report, "--"]

    def hosts(name: str) -> tuple[Host, Host]:
        folder = logs / name.replace(":", "-")
        shutil.rmtree(folder, ignore_errors=True)
        # A wheel has its own OpenBLAS.
        preload = [] if "wheel" in name else ["env", f"LD_PRELOAD={peer.resolve()}"]
        return Host(morse, folder / "morse"), Host(preload, folder / "openblas")

    pythons = {"wheel": options.wheels.absolute() / "bin/python", "debian": DEBIAN_PYTHON}
    jobs = {name: partial(passes, name, suite) for name, suite in suites(pythons).items()}
    jobs |= {name: partial(wins, name, race, rounds=options.rounds) for name, race in races(pythons).items()}
    verdicts = []
    for name in filter(re.compile(options.only).search, jobs):
        try:
            verdicts.append(jobs[name](*hosts(name)))
        except subprocess.SubprocessError as error:
            print(f"{name:22} {error}")
            verdicts.append(False)
        sys.stdout.flush()
    print(f"{verdicts.count(False)} of {len(verdicts)} failed. The logs are in {logs}")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
