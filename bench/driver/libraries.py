"""Builds MORSE and the worker, installs the peers, and gives each library its best environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .worker import BenchError, Library

ROOT = Path(__file__).resolve().parents[2]
MORSE = "MORSE"
SERIAL = "serial"
PEER_FILES = {"OpenBLAS": "libopenblas.so*", "MKL": "libmkl_rt.so*", "BLIS": "libblis.so*"}
PEER_PACKAGES = ("libopenblas", "mkl", "blis")


def run_quietly(purpose: str, command: list[str | Path]) -> None:
    try:
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
    except FileNotFoundError as missing:
        raise BenchError(f"cannot {purpose} without {command[0]}") from missing
    if done.returncode != 0:
        raise BenchError(f"{done.stdout}\ncould not {purpose}")


def build(folder: Path, targets: list[str]) -> None:
    print("Building", *targets, file=sys.stderr)
    if not any((folder / name).exists() for name in ("build.ninja", "Makefile")):
        generator = ["-GNinja"] if shutil.which("ninja") and not (folder / "CMakeCache.txt").exists() else []
        run_quietly(
            "configure the build (scripts/demo installs what it needs)",
            ["cmake", "-S", ROOT, "-B", folder, *generator, "-DMORSE_BUILD_BENCH=ON"],
        )
    run_quietly("build", ["cmake", "--build", folder, "--target", *targets])


def find_peer(prefix: Path, name: str) -> Path | None:
    return min((prefix / "lib").glob(PEER_FILES[name]), default=None)


def install_from_conda_forge(prefix: Path, packages: tuple[str, ...], option: str) -> None:
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise BenchError(
            "installing the peers needs micromamba, mamba or conda. Install one of those, or name a prefix "
            f"that holds {', '.join(packages)} with {option}."
        )
    print("Installing", *packages, f"from conda-forge into {prefix} (about 1 GB)", file=sys.stderr)
    action = "install" if (prefix / "conda-meta").is_dir() else "create"
    channel = ["--override-channels", "--channel", "conda-forge"]
    run_quietly("install the peers", [installer, action, "--yes", "--prefix", prefix, *channel, *packages])


def peers_prefix(named: Path | None) -> Path:
    """The prefix that an option or the environment names, or else our own, installed on first use."""
    if chosen := named or os.environ.get("MORSE_BENCH_PEERS"):
        return Path(chosen)
    prefix = ROOT / "bench" / "peers"
    if not all(find_peer(prefix, name) for name in PEER_FILES):
        install_from_conda_forge(prefix, PEER_PACKAGES, "--peers, or time MORSE alone with --only-morse")
    return prefix


def morse(name: str, path: Path, isa: str, threads: int) -> Library:
    """A build of MORSE, or any other library that follows OMP_NUM_THREADS."""
    if not path.is_file():
        raise BenchError(f"there is no library at {path}")
    settings = {"MORSE_ISA": isa, "MORSE_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    return Library(name, path.resolve(), settings)


def peer(name: str, prefix: Path, isa: str, lowered: bool, threads: int) -> Library:
    """A peer at its best, or on its kernels for `isa` if that is `lowered` from the processor's own."""
    path = find_peer(prefix, name)
    if path is None:
        raise BenchError(f"there is no {PEER_FILES[name]} in {prefix / 'lib'}; --against chooses other peers")
    settings = {f"{name.upper()}_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    if name == "OpenBLAS" and lowered:
        settings["OPENBLAS_CORETYPE"] = {"avx2": "Haswell", "portable": "Nehalem"}[isa]
        # It sizes blocks by the real cache, and its older kernels crash on those of a larger one.
        settings["OPENBLAS_L2_SIZE"] = "512"
    if name == "MKL":
        # Complex functions then return their results as the other libraries' do.
        settings["MKL_INTERFACE_LAYER"] = "GNU,LP64"
        if lowered:
            settings["MKL_ENABLE_INSTRUCTIONS"] = {"avx2": "AVX2", "portable": "SSE4_2"}[isa]
    # BLIS falls back to scalar code on processors that it does not know.
    if name == "BLIS" and (isa != "portable" or lowered):
        settings["BLIS_ARCH_TYPE"] = {"avx512": "skx", "avx2": "haswell", "portable": "generic"}[isa]
    return Library(name, path.resolve(), settings)
