"""Races LOBPCG against SciPy's: usage is lobpcg.py LIBRARY SEED DIMENSIONS,SIZE,COUNT...

Both find the smallest eigenvalues of a diffusion problem, from the same vectors and with Jacobi's
preconditioner. SciPy is asked only for the largest residual that we are allowed.
"""

import ctypes
import sys
import time
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from problems import discretise

TOLERANCE = 1e-6
PRECOND_JACOBI = 2


class Options(ctypes.Structure):
    """The start of morse_sparse_options, and zeros for the rest."""

    _fields_ = (
        ("method", ctypes.c_int),
        ("precond", ctypes.c_int),
        ("rtol", ctypes.c_double),
        ("atol", ctypes.c_double),
        ("max_iterations", ctypes.c_int64),
        ("use_guess", ctypes.c_int),
        ("rest", ctypes.c_char * 256),
    )


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def time_morse(library: ctypes.CDLL, matrix: Any, guess: Any) -> tuple[float, Any]:
    n, count = map(ctypes.c_int64, guess.shape)
    vectors, values = np.array(guess, order="F"), np.empty(count.value)
    options = Options(precond=PRECOND_JACOBI, rtol=TOLERANCE, use_guess=1)
    handle = ctypes.c_void_p()
    start = time.perf_counter()
    arrays = map(address, (matrix.indptr, matrix.indices, matrix.data))
    status = library.morse_sparse_dcsr(ctypes.byref(handle), n, n, *arrays, 0) or library.morse_sparse_deigen(
        handle, None, ctypes.byref(options), count, address(values), address(vectors), n, None
    )
    seconds = time.perf_counter() - start
    library.morse_sparse_destroy(handle)
    if status != 0:
        sys.exit(f"MORSE returned {status}")
    return seconds, values


def time_scipy(matrix: Any, guess: Any, residual: float) -> tuple[float, Any]:
    jacobi = scipy.sparse.diags(1 / matrix.diagonal(), format="csr")
    start = time.perf_counter()
    values, _ = scipy.sparse.linalg.lobpcg(
        matrix, guess, M=jacobi, tol=residual, maxiter=10000, largest=False
    )
    return time.perf_counter() - start, values


def main() -> None:
    library, seed, *cases = sys.argv[1:]
    for case in cases:
        dimensions, size, count = map(int, case.split(","))
        random = np.random.default_rng(int(seed))
        matrix = discretise("diffusion", dimensions, "smooth", size, random)
        guess = random.standard_normal((matrix.shape[0], count))
        ours, values = time_morse(ctypes.CDLL(library), matrix, guess)
        theirs, expected = time_scipy(matrix, guess, 2 * TOLERANCE * values[-1])
        error = np.max(np.abs(values / np.sort(expected) - 1))
        times = f"MORSE {ours:7.3f} s, SciPy {theirs:7.3f} s"
        print(f"{case:14} {times}: {theirs / ours:5.2f} (values differ by {error:.0e})")


if __name__ == "__main__":
    main()
