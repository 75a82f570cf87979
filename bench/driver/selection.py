"""Turns the command line into a list of cases."""

import argparse
import itertools
from collections.abc import Iterator
from dataclasses import replace

from .cases import Case, Routine
from .groups import GROUPS, Draw
from .worker import BenchError

STANDARD_GROUPS = [name for name in GROUPS if name != "sweep"]
EXPLICIT = "explicit"


def is_named(routine: Routine, names: list[str]) -> bool:
    return routine.name in names or routine.symbol in names


def chosen_variants(routine: Routine, asked: list[str]) -> list[str]:
    if asked == ["ALL"] or not routine.flags:
        return routine.variants()
    return [variant for variant in asked if routine.accepts(variant)]


def explicit_cases(routine: Routine, options: argparse.Namespace) -> Iterator[Case]:
    variants = chosen_variants(routine, options.variant) if options.variant else routine.variants()[:1]
    if not variants:
        raise BenchError(f"the variants of {routine.symbol} are {','.join(routine.variants())}")
    for variant, sizes in itertools.product(variants, options.sizes):
        yield Case(EXPLICIT, routine, routine.complete(sizes), variant, 0, options.seed)


def drawn_cases(routine: Routine, group: str, options: argparse.Namespace) -> Iterator[Case]:
    for case in GROUPS[group].draw(Draw(options.seed, group, routine)):
        variants = chosen_variants(routine, options.variant) if options.variant else [case.variant]
        if group != "sweep":
            yield from (replace(case, variant=variant) for variant in variants)
        elif case.variant in variants:
            yield case


def select(routines: list[Routine], options: argparse.Namespace) -> list[Case]:
    groups = [name for name in options.names if name in GROUPS]
    names = [name for name in options.names if name not in GROUPS]
    for name in names:
        if not any(is_named(routine, [name]) for routine in routines):
            raise BenchError(f"{name} is neither a group nor a routine; --list shows them")
    if options.sizes and not options.names:
        raise BenchError("--sizes needs a routine or a group")

    def holds(group: str, routine: Routine) -> bool:
        return GROUPS[group].holds(routine, bool(options.precisions) or routine.symbol in names)

    def groups_of(routine: Routine) -> list[str]:
        holding = [group for group in groups or STANDARD_GROUPS if holds(group, routine)]
        return holding or (["sweep"] if names and not groups else [])

    cases: list[Case] = []
    for routine in routines:
        if (
            (names and not is_named(routine, names))
            or routine.precision not in (options.precisions or "sdcz")
            or routine.level not in (options.level or [routine.level])
        ):
            continue
        if options.sizes and groups_of(routine):
            cases += explicit_cases(routine, options)
        else:
            cases += (case for group in groups_of(routine) for case in drawn_cases(routine, group, options))
    if not cases:
        raise BenchError("no case matches these options")
    fixed = {
        name: value
        for name in ("interface", "pad", "increments", "alpha", "beta")
        if (value := getattr(options, name)) is not None
    }
    order = [*GROUPS, EXPLICIT]
    return sorted((replace(case, **fixed) for case in cases), key=lambda case: order.index(case.group))
