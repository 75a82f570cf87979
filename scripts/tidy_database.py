"""Rewrites a compilation database for clang-tidy: usage is tidy_database.py DATABASE FOLDER.

Each source keeps its first command only, so the SIMD kernels are linted for one instruction set.
"""

import json
import sys
from pathlib import Path

GCC_ONLY_FLAGS = ("-fcx-fortran-rules",)


def main() -> None:
    database, folder = map(Path, sys.argv[1:])
    entries: dict[str, dict[str, str]] = {}
    for entry in json.loads(database.read_text()):
        if entry["file"].endswith((".c", ".cpp")):
            for flag in GCC_ONLY_FLAGS:
                entry["command"] = entry["command"].replace(f" {flag}", "")
            entry["command"] += " -Wno-unknown-warning-option"
            entries.setdefault(entry["file"], entry)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / database.name).write_text(json.dumps(list(entries.values())))


if __name__ == "__main__":
    main()
