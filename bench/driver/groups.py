"""The groups: which routines each holds, and how their cases are drawn from the seed."""

import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .cases import Case, Routine

ELEMENT_BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}
# A complex product costs four real ones, so complex cases stop at sizes that take as long as the real ones.
LARGEST_SHARE = {"s": 1.0, "d": 1.0, "c": 0.79, "z": 0.63}


class Draw:
    """Random choices for one routine in one group, whatever else is selected."""

    def __init__(self, seed: int, group: str, routine: Routine) -> None:
        self.random = random.Random(f"{seed} {group} {routine.symbol}")
        self.group = group
        self.routine = routine

    def size(self, low: float, high: float) -> int:
        """Uniform in the logarithm."""
        return round(low * math.pow(high / low, self.random.random()))

    def spread(self, low: float, high: float, count: int) -> list[int]:
        """One size from each of `count` equal parts of the logarithmic range."""
        edges = [low * math.pow(high / low, part / count) for part in range(count + 1)]
        return sorted({self.size(edges[part], edges[part + 1]) for part in range(count)})

    def case(self, sizes: tuple[int, ...], variant: str | None = None) -> Case:
        if variant is None:
            variant = self.random.choice(self.routine.variants())
        pad = self.random.choice((0, self.random.randint(1, 9)))
        return Case(self.group, self.routine, sizes, variant, pad, self.random.getrandbits(32))

    def squares(self, low: float, high: float, count: int) -> Iterator[Case]:
        return (self.case(self.routine.square(n)) for n in self.spread(low, high, count))

    def ragged(self, low: float, high: float, variant: str) -> Case:
        """Sizes that differ from each other by up to a half."""
        n = self.size(low, high)
        minor = {"w": (1, min(n, 150)), "r": (1, n), "b": (4, 64)}
        sizes = tuple(self.size(*minor.get(letter, (n / 1.25, n * 1.25))) for letter in self.routine.sizes)
        return self.case(sizes, variant)

    def increment(self) -> int:
        return self.random.choice((-2, -1, 2, 3, 5))


def level3(draw: Draw) -> Iterator[Case]:
    routine = draw.routine
    yield from draw.squares(300, 6000 * LARGEST_SHARE[routine.precision], 4)
    m, n, few = draw.size(1000, 3000), draw.size(1000, 3000), draw.size(9, 15)
    rank, huge = draw.size(40, 60), draw.size(50_000, 200_000)
    if routine.name == "gemm":
        yield draw.case((m, n, rank))
        yield draw.case((m, few, n))
        yield draw.case((draw.size(8, 64), draw.size(8, 64), huge))
    elif routine.name == "syrk":
        yield draw.case((n, rank))
        yield draw.case((draw.size(8, 64), huge))
    else:
        for order, others in ((m, few), (rank, 4 * n)):
            case = draw.case((order, others))
            yield case if case.variant[0] == "L" else replace(case, sizes=(others, order))


def level12(draw: Draw) -> Iterator[Case]:
    routine = draw.routine
    yield from draw.squares(10, 99, 2)
    # Bytes of the largest operand: in the inner caches, in the outer ones, and in memory.
    for low, high in ((4e3, 64e3), (100e3, 4e6), (130e6, 200e6)):
        elements = draw.size(low, high) // ELEMENT_BYTES[routine.precision]
        yield draw.case(routine.square(elements if routine.level == "1" else math.isqrt(elements)))


def tiny(draw: Draw) -> Iterator[Case]:
    return draw.squares(2, 32, 7)


def small(draw: Draw) -> Iterator[Case]:
    return draw.squares(33, 256, 5)


def large(draw: Draw) -> Iterator[Case]:
    yield from draw.squares(600, 7000 * LARGEST_SHARE[draw.routine.precision], 4)
    if draw.routine.sizes.startswith("mn"):
        tall = (draw.size(50_000, 120_000), draw.size(60, 120))
        yield draw.case(tall + draw.routine.square(tall[1])[2:])


def band(draw: Draw) -> Iterator[Case]:
    """Orders from the thousands up, as far as a call stays within some tens of milliseconds."""
    for width in draw.spread(2, 150, 7):
        other = min(150, max(1, draw.random.choice((width, draw.size(width / 3, width * 3)))))
        order = draw.size(2000, min(300_000, max(4000, 4e7 / (width * other))))
        yield draw.case((order, width, other, 1) if draw.routine.name == "gbsv" else (order, width, 1))


def batched(draw: Draw) -> Iterator[Case]:
    """Batches of about a quarter of a million elements."""
    return (replace(draw.case((n, 250_000 // n**2)), pad=0) for n in draw.spread(3, 64, 7))


# For each routine, patterns of the variants that are timed: with vectors, without, and any others.
SPECTRAL_JOBS = {
    "syev": ("V.", "N."),
    "syevd": ("V.", "N."),
    "syevr": ("VA.", "NA.", "VI.", "NI."),
    "sygvd": ("V.", "N."),
    "gesvd": ("[AS][AS]", "NN"),
    "gesdd": ("[AS]", "N"),
    "gelsd": ("",),
    "geev": ("NV", "NN"),
}


def spectral(draw: Draw) -> Iterator[Case]:
    routine = draw.routine
    for job in SPECTRAL_JOBS[routine.name]:
        variants = [variant for variant in routine.variants() if re.fullmatch(job, variant)]
        for n in draw.spread(8, 4000 * LARGEST_SHARE[routine.precision], 6):
            yield draw.case(routine.square(n), draw.random.choice(variants))
        if routine.sizes.startswith("mn"):
            tall = (draw.size(5000, 50_000), draw.size(40, 200))
            thin = [variant for variant in variants if "A" not in variant]
            yield draw.case(tall + routine.square(tall[1])[2:], draw.random.choice(thin))


def sweep_sizes(routine: Routine) -> list[tuple[int, int]]:
    if not routine.sizes:
        return [(1, 1)]
    if routine.level == "1" or routine.name == "larfg":
        return [(4, 30), (30, 200), (200, 4000), (4000, 100_000), (100_000, 2_000_000)]
    if "b" in routine.sizes:
        return [(2, 12), (12, 80)]
    if routine.level == "2" or "matcopy" in routine.name:
        return [(6, 60), (60, 400), (400, 2000)]
    return [(3, 32), (33, 200), (200, 900)]


def has_alpha(routine: Routine) -> bool:
    if routine.level == "2":
        return not routine.name.startswith("t")
    if routine.name == "invert_batch":
        return False
    return routine.level in ("3", "extension") or routine.name in ("axpy", "axpby")


def sweep(draw: Draw) -> Iterator[Case]:
    routine = draw.routine
    ranges = sweep_sizes(routine)
    for variant in routine.variants():
        cases = [draw.ragged(low, high, variant) for low, high in ranges]
        if routine.level in ("1", "2") and routine.sizes:
            for low, high in ranges[1:-1]:
                increments = (draw.increment(), draw.increment())
                # With one vector, a negative increment asks for nothing to be done.
                if routine.name in ("scal", "nrm2", "asum", "iamax"):
                    increments = (abs(increments[0]) + 1, 1)
                cases.append(replace(draw.ragged(low, high, variant), increments=increments))
        if routine.level == "3":
            sizes = list(draw.ragged(400, 1200, variant).sizes)
            sizes[draw.random.randrange(len(sizes))] = draw.size(2, 24)
            cases.append(draw.case(tuple(sizes), variant))
        for case in cases:
            alpha, beta = draw.random.choice(((1, 1), (1, 0), (-1, 1), (0.7, 0.4)))
            yield replace(case, alpha=alpha, beta=beta) if has_alpha(routine) else case


@dataclass(frozen=True)
class Group:
    draw: Callable[[Draw], Iterator[Case]]
    members: str  # Names stand for every precision, symbols for one. Empty for every routine.
    seconds_per_round: float = 0.02
    rounds: int = 5

    def holds(self, routine: Routine, any_precision: bool) -> bool:
        members = self.members.split()
        aliases = [routine.name, routine.symbol, *(["d" + routine.name] if any_precision else [])]
        return not members or any(alias in members for alias in aliases)


FACTORIZATIONS = "potrf getrf gesv posv geqrf getri"
GROUPS = {
    "level3": Group(level3, "gemm dsyrk dtrsm dtrmm dsymm"),
    "level12": Group(level12, "dot axpy nrm2 iamax gemv symv trsv ger"),
    "tiny": Group(tiny, f"gemm trsm {FACTORIZATIONS}", 0.008),
    "small": Group(small, f"gemm trsm {FACTORIZATIONS}"),
    "large": Group(large, f"{FACTORIZATIONS} potri geqp3 gels sysv"),
    "band": Group(band, "gbsv pbsv", 0.008),
    "spectral": Group(spectral, "dsyev syevd dsyevr dsygvd dgesvd dgesdd dgelsd dgeev", rounds=3),
    "batched": Group(batched, "invert_batch", 0.008),
    "sweep": Group(sweep, "", 0.003, 3),
}
