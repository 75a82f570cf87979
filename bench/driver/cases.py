"""Routines as the worker lists them, and the cases that are timed."""

import itertools
from dataclasses import dataclass

from .worker import BenchError, Worker

# What a size is when a case gives one number: width of a band or block, right-hand sides, batch.
MINOR_SIZES = {"w": 16, "r": 1, "b": 100}


@dataclass(frozen=True)
class Routine:
    symbol: str
    name: str
    precision: str
    level: str
    sizes: str
    flags: tuple[str, ...]

    def variants(self) -> list[str]:
        """Every distinct choice of options; the first is the default."""
        real = self.precision in "sd"
        flags = [letters.replace("TC", "T") if real else letters for letters in self.flags]
        return ["".join(letters) for letters in itertools.product(*flags)]

    def accepts(self, variant: str) -> bool:
        pairs = zip(variant, self.flags, strict=False)
        return len(variant) == len(self.flags) and all(letter in letters for letter, letters in pairs)

    def square(self, n: int, **minor: int) -> tuple[int, ...]:
        return tuple((MINOR_SIZES | minor).get(letter, n) for letter in self.sizes)

    def complete(self, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if len(sizes) == 1:
            return self.square(sizes[0])
        if len(sizes) != len(self.sizes):
            raise BenchError(f"{self.symbol} takes sizes as {'x'.join(self.sizes or 'n')}, or one number")
        return sizes


def list_routines(worker: Worker) -> list[Routine]:
    routines = []
    for entry in worker.ask("routines").rstrip(";").split(";"):
        symbol, name, precision, level, sizes, flags = (word.strip("-") for word in entry.split())
        routines.append(Routine(symbol, name, precision, level, sizes, tuple(filter(None, flags.split(",")))))
    return routines


@dataclass(frozen=True)
class Case:
    group: str
    routine: Routine
    sizes: tuple[int, ...]
    variant: str
    pad: int
    seed: int
    increments: tuple[int, int] = (1, 1)
    alpha: float = 1
    beta: float = 1
    interface: str = "fortran"

    def request(self) -> str:
        layout = self.interface.rpartition("-")[2]
        head = (self.routine.symbol, layout, self.variant or "-", *self.increments, self.pad)
        return " ".join(map(str, ("prepare", *head, self.alpha, self.beta, self.seed, *(self.sizes or (1,)))))

    def shape(self) -> str:
        return "x".join(map(str, self.sizes))

    def label(self) -> str:
        """The case in the words of the options that repeat it."""
        words = [self.routine.symbol, self.variant, self.shape()]
        if self.pad and self.routine.level != "1":
            words.append(f"pad={self.pad}")
        if self.increments != (1, 1):
            words.append(f"inc={self.increments[0]},{self.increments[1]}")
        words += [
            f"{name}={value:g}" for name, value in (("alpha", self.alpha), ("beta", self.beta)) if value != 1
        ]
        return " ".join(filter(None, words))
