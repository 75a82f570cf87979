"""Times a Gaussian process fit, expm or eigh, and checks the result. Usage: work.py gp|expm|eigh"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

# These are not installed where the project's Python is checked.
numpy = importlib.import_module("numpy")
linalg = importlib.import_module("scipy.linalg")
draw = numpy.random.default_rng(7)


def timed(work: Callable[[], Any]) -> Any:
    for _ in range(3):
        start = time.perf_counter()
        result = work()
        print("seconds", time.perf_counter() - start)
    return result


def gp() -> float:
    models = importlib.import_module("sklearn.gaussian_process")
    x = draw.uniform(size=(1000, 5))
    y = numpy.sin(3 * x).sum(axis=1)
    noisy = y + 0.05 * draw.normal(size=len(y))
    kernel = models.kernels.RBF() + models.kernels.WhiteKernel(0.01)
    model = timed(lambda: models.GaussianProcessRegressor(kernel).fit(x, noisy))
    return float(numpy.std(model.predict(x) - y) / 0.05)


def expm() -> float:
    a = draw.normal(size=(1500, 1500)) / 10
    a -= a.T
    q = timed(lambda: linalg.expm(a))
    return float(abs(q.T @ q - numpy.eye(len(a))).max() / 1e-11)


def eigh() -> float:
    a = draw.normal(size=(1500, 1500))
    a += a.T
    w, v = timed(lambda: linalg.eigh(a))
    return float(abs(a @ v - v * w).max() / 1e-10)


if __name__ == "__main__":
    error_over_limit = {"gp": gp, "expm": expm, "eigh": eigh}[sys.argv[1]]()
    sys.exit(0 if error_over_limit < 1 else f"the error is {error_over_limit} times its limit")
