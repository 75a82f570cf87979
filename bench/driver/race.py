"""Checks and times one case on every library, and follows the processor's peak through a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .cases import Case
from .worker import BenchError, Worker

# A call this long dwarfs waking threads and filling caches, so it needs no warm-up in each round.
LONG_CALL = 0.04
# When any library's call is this long, two rounds follow the checked call.
VERY_LONG_CALL = 0.25


@dataclass(frozen=True)
class Budget:
    seconds_per_round: float
    rounds: int


@dataclass
class Outcome:
    case: Case
    flops: float = 0
    traffic: float = 0
    figures: dict[str, float] = field(default_factory=dict)  # By library: seconds, or a share of memory.
    failures: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def blaming(self, worker: Worker) -> Iterator[None]:
        try:
            yield
        except BenchError as failure:
            self.failures[worker.library.name] = str(failure)
            self.figures.pop(worker.library.name, None)
            worker.close()  # It may have damaged its own memory.

    def prepare(self, worker: Worker) -> bool:
        """Whether the library has the routine."""
        reply = worker.ask(self.case.request())
        if reply != "missing":
            self.flops, self.traffic = map(float, reply.split())
        return reply != "missing"


def checked_call(worker: Worker) -> float:
    seconds, error = worker.numbers("check")
    if not error <= 1:
        raise BenchError(f"wrong result (error {error:.3g} times the tolerance)")
    return seconds


def race(case: Case, workers: list[Worker], budget: Budget) -> Outcome:
    outcome = Outcome(case)
    for worker in workers:
        with outcome.blaming(worker):
            if outcome.prepare(worker):
                outcome.figures[worker.library.name] = checked_call(worker)
    first = dict(outcome.figures)
    very_long = max(first.values(), default=0) > VERY_LONG_CALL
    for number in range(min(2, budget.rounds - 1) if very_long else budget.rounds):
        shift = number % len(workers)
        for worker in workers[shift:] + workers[:shift]:
            name = worker.library.name
            if name in outcome.figures:
                best = outcome.figures[name]
                warm_up = 0 if best > LONG_CALL else budget.seconds_per_round / 3
                with outcome.blaming(worker):
                    (seconds,) = worker.numbers(f"time {warm_up} {budget.seconds_per_round}")
                    # The clock is too coarse for one short call, so only a long checked call counts.
                    outcome.figures[name] = min(best, seconds) if number > 0 or best > LONG_CALL else seconds
    return outcome


def weigh(case: Case, workers: list[Worker]) -> Outcome:
    """The memory that each library's first call in a process adds."""
    outcome = Outcome(case)
    for worker in workers:
        worker.close()
        with outcome.blaming(worker):
            if outcome.prepare(worker):
                (outcome.figures[worker.library.name],) = worker.numbers("memory")
                checked_call(worker)
        worker.close()
    return outcome


class Peak:
    """Measures the FMA peak between cases, since clocks drift."""

    INTERVAL = 0.7

    def __init__(self, worker: Worker, isa: str, threads: int) -> None:
        self.worker = worker
        self.request = f"peak {isa} {threads}"
        self.readings: list[list[float]] = []
        self.due = 0.0

    def measure(self) -> None:
        self.readings.append(self.worker.numbers(self.request))
        self.due = time.monotonic() + self.INTERVAL

    def mark(self) -> int:
        """Takes a reading if one is due, and returns the number of the latest."""
        if time.monotonic() >= self.due:
            self.measure()
        return len(self.readings) - 1

    def series(self, precision: str) -> list[float]:
        return [reading[0 if precision in "sc" else 1] for reading in self.readings]

    def around(self, mark: int, precision: str) -> float:
        """The best of two readings on each side: a disturbed one would flatter the libraries."""
        return max(self.series(precision)[max(0, mark - 1) : mark + 3])
