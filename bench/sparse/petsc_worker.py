"""Solves a problem with PETSc: usage is petsc_worker.py FILE REPEATS ITERATIONS CHOICE...

A choice is a string of PETSc options. Each gets a line: seconds, iterations, and whether it has converged.
One that takes longer than an earlier choice that converged is cut short.
"""

import math
import os
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from petsc4py import PETSc

TOLERANCE = 1e-8
# PETSc stops on its recurrence's residual, and the true one may be a little larger.
ACCEPTED = 2 * TOLERANCE
WORLD = PETSc.COMM_WORLD


def read(file: str) -> tuple[Any, Any]:
    with Path(file).open("rb") as source:
        n, entries = np.fromfile(source, np.int64, 2)
        starts, columns = (np.fromfile(source, np.int32, count) for count in (n + 1, entries))
        values, b = (np.fromfile(source, float, count) for count in (entries, n))
    first, end = (int(n * rank // WORLD.size) for rank in (WORLD.rank, WORLD.rank + 1))
    own = slice(starts[first], starts[end])
    rows = (starts[first : end + 1] - starts[first], columns[own], values[own])
    matrix = PETSc.Mat().createAIJ(((end - first, n), (end - first, n)), csr=rows)
    right_side = matrix.createVecLeft()
    right_side.array[:] = b[first:end]
    return matrix, right_side


def solve(matrix: Any, b: Any, choice: str, iterations: int, patience: float) -> tuple[float, int, float]:
    options = PETSc.Options()
    for name in options.getAll():
        options.delValue(name)
    options.insertString(choice)
    x, clock = b.duplicate(), PETSc.Vec().createMPI((1, WORLD.size))
    x.set(0)

    def is_late() -> bool:
        clock.set(time.perf_counter() - start)
        return bool(clock.max()[1] > patience)

    def judge(target: float, _solver: Any, iteration: int, residual: float) -> int:
        if residual <= target:
            return int(PETSc.KSP.ConvergedReason.CONVERGED_RTOL)
        if iteration >= iterations or not math.isfinite(residual) or (iteration % 8 == 0 and is_late()):
            return int(PETSc.KSP.ConvergedReason.DIVERGED_MAX_IT)
        return 0

    WORLD.barrier()
    start = time.perf_counter()
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    solver.setTolerances(max_it=iterations)
    solver.setConvergenceTest(partial(judge, TOLERANCE * b.norm()))
    solver.setFromOptions()
    try:
        solver.solve(b, x)
    except PETSc.Error:
        return math.inf, 0, math.inf
    seconds = time.perf_counter() - start
    clock.set(seconds)
    outcome = clock.max()[1], solver.getIterationNumber(), (b - matrix * x).norm() / b.norm()
    solver.destroy()
    return outcome


def main() -> None:
    file, repeats, iterations, *choices = sys.argv[1:]
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[WORLD.rank]})
    matrix, b = read(file)
    patience = math.inf
    for choice in choices:
        best = solve(matrix, b, choice, int(iterations), 1.2 * patience)
        if best[2] <= ACCEPTED or len(choices) == 1:
            for _ in range(int(repeats) - 1):
                best = min(best, solve(matrix, b, choice, int(iterations), math.inf))
        if best[2] <= ACCEPTED:
            patience = min(patience, best[0])
        PETSc.Sys.Print(best[0], best[1], int(best[2] <= ACCEPTED))


if __name__ == "__main__":
    main()
