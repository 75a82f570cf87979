"""Runs a timed program to its end, and leaves none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .worker import BenchError, inherited_environment

SECONDS_TO_CLEAN_UP = 5


def unwind_on_signals() -> None:
    """A group of its own misses the signals that end ours, so they must leave us time to end it."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def end_group(process: subprocess.Popen[str]) -> None:
    # Only a launcher that is asked to end removes its ranks' shared memory.
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_CLEAN_UP)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def output_of(
    command: Sequence[str | int | Path], settings: dict[str, str], seconds: float | None = None
) -> list[list[str]]:
    """The command's whole process group ends with it: a rank left spinning would spoil later times."""
    unwind_on_signals()
    try:
        with subprocess.Popen(
            list(map(str, command)),
            env=inherited_environment() | settings,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(timeout=seconds)
            finally:
                end_group(process)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(f"could not run {command[0]}: {error}") from error
    if process.returncode != 0:
        raise BenchError(f"{command[0]} has ended with status {process.returncode}")
    return [line.split() for line in output.splitlines()]
