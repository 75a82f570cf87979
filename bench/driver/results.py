"""Timed cases as rows, and their CSV form."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .libraries import MORSE
from .worker import BenchError

SECONDS = "_seconds"
TEXT_COLUMNS = ("group", "routine", "case", "machine")
NUMBER_COLUMNS = ("flops", "traffic", "peak")


@dataclass(frozen=True)
class Row:
    group: str
    routine: str
    case: str
    machine: str  # The processor and the run's settings.
    flops: float
    traffic: float
    peak: float
    seconds: dict[str, float]  # By library; those that lack the routine or failed are absent.

    def ratio(self) -> float | None:
        """The fastest peer's time over ours."""
        peers = [seconds for name, seconds in self.seconds.items() if name != MORSE]
        return min(peers) / self.seconds[MORSE] if peers and MORSE in self.seconds else None

    def rate(self, amount: float) -> float | None:
        """Our `amount` per second."""
        return amount / self.seconds[MORSE] if amount and MORSE in self.seconds else None

    def share_of_peak(self) -> float | None:
        return self.rate(self.flops / self.peak)


def gather(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    gathered: dict[str, list[Row]] = {}
    for row in rows:
        gathered.setdefault(key(row), []).append(row)
    return gathered


def ratios(rows: list[Row]) -> list[float]:
    return [ratio for row in rows if (ratio := row.ratio())]


def write_csv(path: Path, rows: list[Row], libraries: list[str]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        times = [name + SECONDS for name in libraries]
        writer.writerow([*TEXT_COLUMNS, *NUMBER_COLUMNS, *times, "gflops", "share_of_peak", "ratio"])
        for row in rows:
            numbers = [getattr(row, column) for column in NUMBER_COLUMNS]
            numbers += [row.seconds.get(name) for name in libraries]
            numbers += [row.rate(row.flops / 1e9), row.share_of_peak(), row.ratio()]
            texts = [getattr(row, column) for column in TEXT_COLUMNS]
            writer.writerow(texts + ["" if number is None else f"{number:.5g}" for number in numbers])


def parse_row(cells: dict[str, str]) -> Row:
    group, routine, case, machine = (cells[column] for column in TEXT_COLUMNS)
    flops, traffic, peak = (float(cells[column]) for column in NUMBER_COLUMNS)
    seconds = {
        column.removesuffix(SECONDS): float(cell)
        for column, cell in cells.items()
        if column.endswith(SECONDS) and cell
    }
    return Row(group, routine, case, machine, flops, traffic, peak, seconds)


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        try:
            return [parse_row(cells) for cells in csv.DictReader(file, restval="", restkey="")]
        except (KeyError, ValueError, csv.Error) as failure:
            raise BenchError(f"{path} is not a CSV file from bench/run") from failure
