"""Writes a test problem for the workers: usage is problems.py NAME SIZE SEED FILE.

NAME is a Matrix Market file, or EQUATION-DIMENSIONS-COEFFICIENT-NUMBERING as in diffusion-3d-jumps-grid.
FILE gets the order and the entries (int64), row starts and columns (int32), values and b (double).
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

Array = Any


def coefficient(kind: str, points: Array, random: Any) -> Array:
    if kind == "rough":
        return 10 ** random.uniform(-1, 1, points[0].shape)
    if kind == "jumps":
        patches = 10 ** random.uniform(-2, 2, (9,) * len(points))
        return patches[tuple((9 * x).astype(int) for x in points)]
    waves = (random.uniform(3, 14, len(points)) for _ in range(3))
    return np.exp(sum(np.sin(np.tensordot(k, points, 1) + random.uniform(0, 6)) for k in waves))


def velocity(equation: str, points: Array) -> list[Array]:
    """A vortex goes round, a wind crosses the numbering, and a stream follows it, ten times as fast."""
    x, y = np.pi * points[0], np.pi * points[1]
    if equation == "vortex":
        field = [np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0.3 * np.sin(x)]
    elif equation == "stream":
        field = [10 + 5 * np.sin(2 * y), 6 + 3 * np.cos(x), 4 + 2 * np.sin(x + y)]
    else:
        field = [1 + 0.5 * np.sin(2 * y), -0.6 + 0.3 * np.cos(x), 0.4 + 0.2 * np.sin(x + y)]
    return [(0 if equation == "diffusion" else 500) * v for v in field]


def discretise(equation: str, dimensions: int, kind: str, size: int, random: Any) -> Any:
    """Finite volumes with upwinding, on the unit square or cube, with zero on the boundary."""
    shape = [round(size ** (1 / dimensions) * random.uniform(0.9, 1.1)) for _ in range(dimensions - 1)]
    shape.append(round(size / np.prod(shape)))
    points = np.array(np.meshgrid(*((np.arange(m) + 0.5) / m for m in shape), indexing="ij"))
    conductivity = coefficient(kind, points, random)
    diagonal = np.zeros(shape)
    bands, offsets = [], []
    for axis, speed in zip(range(dimensions), velocity(equation, points), strict=False):
        stride = int(np.prod(shape[axis + 1 :]))
        for side in (-1, 1):
            edge = (*[slice(None)] * axis, 0 if side < 0 else -1)
            beside = np.roll(conductivity, -side, axis)
            beside[edge] = conductivity[edge]
            flux = 2 / (1 / conductivity + 1 / beside) * shape[axis] ** 2
            flux += np.maximum(-side * speed, 0) * shape[axis]
            diagonal += flux
            flux[edge] = 0
            bands.append(-(flux.ravel()[stride:] if side < 0 else flux.ravel()[:-stride]))
            offsets.append(side * stride)
    return scipy.sparse.diags([diagonal.ravel(), *bands], [0, *offsets], format="csr")


def renumber(matrix: Any, numbering: str, random: Any) -> Any:
    """A local numbering moves each unknown by up to 1,000 places, and a random one by any number."""
    if numbering == "grid":
        return matrix
    n = matrix.shape[0]
    order = np.argsort(np.arange(n) + random.uniform(0, 1000 if numbering == "local" else 1000 * n, n))
    return matrix[order][:, order]


def main() -> None:
    name, size, seed, file = sys.argv[1:]
    random = np.random.default_rng(int(seed))
    if name.endswith(".mtx"):
        matrix = scipy.sparse.csr_matrix(scipy.io.mmread(name, spmatrix=False), dtype=float)
        b = matrix @ random.uniform(0.5, 1.5, matrix.shape[0])
    else:
        equation, dimensions, kind, numbering = name.split("-")
        matrix = discretise(equation, int(dimensions[0]), kind, int(size), random)
        matrix = renumber(matrix, numbering, random)
        b = random.uniform(-0.5, 1.5, matrix.shape[0])
    matrix.sort_indices()
    with Path(file).open("wb") as out:
        np.array([matrix.shape[0], matrix.nnz], np.int64).tofile(out)
        for array in (matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data, b):
            array.tofile(out)


if __name__ == "__main__":
    main()
