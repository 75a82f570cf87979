"""SciPy's names, and the thread count. Usage: check_names.py LIBDIR"""

import ctypes
import os
import runpy
import subprocess
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

LIBDIR = Path(sys.argv[1])
ILLEGAL_VALUE = -104


@unittest.skipUnless((LIBDIR / "libmorse_scipy.so").exists(), "this processor has no companion")
class ScipyNamesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.library = ctypes.CDLL(str(LIBDIR / "libmorse_scipy.so"))

    def test_lu_in_each_width(self) -> None:
        widths = {"_": ctypes.c_int32, "_64_": ctypes.c_int64}
        for suffix, integer in widths.items():
            if hasattr(self.library, f"dgetrf{suffix}"):
                a, ipiv = (ctypes.c_double * 4)(1, 4, 2, 4), (integer * 2)(-1, -1)
                two, info = ctypes.byref(integer(2)), integer(-1)
                self.library[f"scipy_dgetrf{suffix}"](two, two, a, two, ipiv, ctypes.byref(info))
                self.assertEqual((list(a), list(ipiv), info.value), ([4, 0.25, 4, 1], [2, 2], 0))

    def test_complex_result(self) -> None:
        class Complex(ctypes.Structure):
            _fields_ = (("real", ctypes.c_double), ("imag", ctypes.c_double))

        one = ctypes.byref(ctypes.c_int(1))
        for name, expected in (("scipy_zdotc_", (11, -2)), ("scipy_zdotu_", (-5, 10))):
            dot = self.library[name]
            dot.restype = Complex
            result = dot(one, ctypes.byref(Complex(1, 2)), one, ctypes.byref(Complex(3, 4)), one)
            self.assertEqual((result.real, result.imag), expected)


def thread_counts(wishes: list[int], **variables: str) -> list[tuple[int, ...]]:
    """In a new process, after each wish: the status, the count, and the threads that a call would get."""
    program = f"""
import ctypes, re
library, text = ctypes.CDLL({str(LIBDIR / "libmorse.so")!r}), ctypes.create_string_buffer(4096)
for wish in {wishes}:
    status = library.MORSE_Set_Num_Threads(wish)
    library.MORSE_Describe(text, ctypes.c_size_t(len(text)))
    print(status, library.MORSE_Get_Num_Threads(), int(re.search(b"threads: ([0-9]+)", text.value)[1]))
"""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment = inherited | variables | {"MORSE_GPUS": "0"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    return [tuple(map(int, line.split())) for line in output.splitlines()]


class ThreadCountTest(unittest.TestCase):
    def test_it_replaces_our_variable(self) -> None:
        self.assertEqual(
            thread_counts([1, 7, -1, 5000, 0], MORSE_NUM_THREADS="3"),
            [(0, 1, 1), (0, 7, 7), (ILLEGAL_VALUE, 7, 7), (0, 1024, 1024), (0, 3, 3)],
        )

    def test_it_replaces_other_variables_up_to_the_cores(self) -> None:
        (all_cores,) = thread_counts([0])
        self.assertEqual(all_cores[1], all_cores[2])
        for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
            self.assertEqual(thread_counts([0, 5000, 1], **{name: "1"}), [(0, 1, 1), all_cores, (0, 1, 1)])

    def test_an_old_threadpoolctl_is_named_as_the_obstacle(self) -> None:
        controller = Path(__file__).parents[2] / "packaging/morse_threadpoolctl.py"
        with (
            mock.patch.dict(sys.modules, threadpoolctl=SimpleNamespace(__version__="3.1.0")),
            self.assertRaisesRegex(ImportError, "3.2 or later, not 3.1.0"),
        ):
            runpy.run_path(str(controller))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
