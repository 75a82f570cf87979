"""The options, outputs and statuses of `morse solve`. Usage: check_solve.py COMMAND"""

import json
import math
import os
import pty
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

COMMAND = sys.argv[1]
N = 50
Entries = Sequence[tuple[int, int, complex]]


def tridiagonal(below: complex, middle: complex, above: complex) -> Entries:
    bands = {-1: below, 0: middle, 1: above}
    return [(i, i + step, x) for i in range(N) for step, x in bands.items() if 0 <= i + step < N and x != 0]


def residual(entries: Entries, x: Sequence[complex], b: Sequence[complex]) -> float:
    r = list(b)
    for i, j, value in entries:
        r[i] -= value * x[j]
    return math.hypot(*map(abs, r)) / math.hypot(*map(abs, b))


LAPLACIAN = tridiagonal(-1, 2, -1)
ONES = [1.0] * N


class SolveTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.write("A.mtx", LAPLACIAN)

    def write(self, name: str, entries: Entries, rows: int = N, columns: int = N) -> None:
        is_complex = any(x.imag for _, _, x in entries)
        lines = [
            f"%%MatrixMarket matrix coordinate {'complex' if is_complex else 'real'} general",
            f"{rows} {columns} {len(entries)}",
            *(f"{i + 1} {j + 1} {x.real} {x.imag if is_complex else ''}" for i, j, x in entries),
        ]
        (self.folder / name).write_text("\n".join(lines))

    def columns(self, name: str) -> list[list[complex]]:
        _, sizes, *lines = (self.folder / name).read_text().splitlines()
        rows, columns = map(int, sizes.split())
        values = [complex(*map(float, line.split())) for line in lines]
        self.assertEqual(len(values), rows * columns)
        return [values[j * rows : (j + 1) * rows] for j in range(columns)]

    def morse(self, line: str, status: int = 0, **more: Any) -> subprocess.CompletedProcess[str]:
        more.setdefault("stderr", subprocess.PIPE)
        words = [COMMAND, "solve", *line.split(" ")]
        result = subprocess.run(
            words, cwd=self.folder, stdout=subprocess.PIPE, text=True, check=False, **more
        )
        self.assertEqual(result.returncode, status, f"{line}: {result.stdout} {result.stderr}")
        return result

    def report(self, line: str, status: int = 0) -> dict[str, Any]:
        text = self.morse(f"{line} --json", status).stdout
        report: dict[str, Any] = json.loads(text, parse_constant=self.fail)
        self.assertLessEqual({"iterations", "residual", "method", "precond", "seconds"}, report.keys())
        return report

    def test_defaults_solve_for_ones(self) -> None:
        result = self.morse("A.mtx --out x.mtx")
        self.assertIn("converged in", result.stdout)
        self.assertEqual(result.stderr, "")
        self.assertLess(residual(LAPLACIAN, self.columns("x.mtx")[0], ONES), 1e-8)

    def test_each_method_and_preconditioner(self) -> None:
        entries = tridiagonal(-1, 4, -1)
        self.write("A.mtx", entries)
        methods = "cg bicgstab cgs qmr tfqmr idr gmres minres jacobi async-jacobi block-cg"
        preconds = "none jacobi block-jacobi ilu0 ic0 parilu paric parilut multigrid"
        for option, names in (("method", methods), ("precond", preconds)):
            for name in names.split():
                report = self.report(f"A.mtx --{option} {name.upper()} --tol 1e-11 --out x.mtx")
                self.assertEqual((report["converged"], report[option].replace("_", "-")), (True, name))
                actual = residual(entries, self.columns("x.mtx")[0], ONES)
                self.assertLess(actual, 1.001e-11)
                self.assertAlmostEqual(report["residual"], actual, delta=1e-14)

    def test_real_and_complex_files_mix(self) -> None:
        for shift, scale in ((0, 1j), (1j, 1), (1j, 2 - 1j)):
            entries = tridiagonal(-1, 3 + shift, -0.5)
            sides = [[scale * (i + j) for i in range(N)] for j in range(2)]
            self.write("A.mtx", entries)
            self.write("b.mtx", [(i, j, x) for j, b in enumerate(sides) for i, x in enumerate(b)], columns=2)
            self.morse("A.mtx --rhs b.mtx --out x.mtx")
            for x, b in zip(self.columns("x.mtx"), sides, strict=True):
                self.assertLess(residual(entries, x, b), 1e-8)

    def test_eigenvalues(self) -> None:
        exact = [2 - 2 * math.cos(math.pi * k / (N + 1)) for k in range(1, N + 1)]
        self.write("M.mtx", tridiagonal(0, 4, 0))
        for more, expected in (("--largest", exact[:-4:-1]), ("--mass M.mtx", [w / 4 for w in exact[:3]])):
            report = self.report(f"A.mtx --eigs 3 {more}")
            for found, w in zip(report["eigenvalues"], expected, strict=True):
                self.assertAlmostEqual(found, w, delta=1e-10)
        self.assertIn("eigenvalue 2: 0.0151", self.morse("A.mtx --eigs 2 --out x.mtx").stdout)
        for x, w in zip(self.columns("x.mtx"), exact[:2], strict=True):
            self.assertLess(residual(LAPLACIAN, x, [w * element for element in x]), 1e-7)

    def test_an_unconverged_result_replaces_nothing(self) -> None:
        line = "A.mtx --method gmres --precond none --max-iterations 3 --out x.mtx"
        for name in ("x.mtx", "x.mtx.unconverged"):
            report = self.report(line, 1)
            self.assertEqual((report["converged"], report["iterations"], report["out"]), (False, 3, name))
            self.assertAlmostEqual(report["residual"], residual(LAPLACIAN, self.columns(name)[0], ONES))

    def test_nan_is_reported_in_valid_json(self) -> None:
        self.write("A.mtx", tridiagonal(-1, math.nan, -1))
        report = self.report("A.mtx --out x.mtx", 2)
        self.assertIn("NaN", report["message"])
        self.assertEqual((report["status"], report["residual"]), ("not finite", None))
        self.assertFalse(report["converged"] or (self.folder / "x.mtx").exists())

    def test_faults_are_named_and_leave_the_outputs(self) -> None:
        (self.folder / "x.mtx").write_text("old")
        (self.folder / "bad.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\none\n")
        self.write("wide.mtx", [], columns=N + 1)
        self.write("huge.mtx", [], rows=2_000_000_000, columns=2_000_000_000)
        self.write("many.mtx", [], columns=2_000_000_000)
        files = sorted(self.folder.iterdir())
        for line, cause in {
            "bad.mtx": "bad.mtx: line 3",
            "absent.mtx": "cannot open",
            "wide.mtx": "not square",
            "huge.mtx": "singular",
            "A.mtx --rhs huge.mtx": "but the matrix is 50 by 50",
            "A.mtx --rhs many.mtx": "empty",
            "A.mtx --rhs x.mtx": "is an input",
            "A.mtx --eigs 51": "more eigenvalues",
            "A.mtx --method newton": "none of: auto, cg",
            "A.mtx --tol nan": "positive",
            "A.mtx --plot ./x.mtx": "same file",
            "A.mtx --plot absent/p.svg": "cannot write",
        }.items():
            self.assertIn(cause, self.morse(f"{line} --out x.mtx", 2).stderr)
            self.assertIn(cause, self.report(f"{line} --out x.mtx", 2)["message"])

        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))

        self.assertIn(
            "cannot write", self.morse("A.mtx --out x.mtx --plot p.svg", 2, preexec_fn=limit).stderr
        )
        self.assertEqual((self.folder / "x.mtx").read_text(), "old")
        self.assertEqual(sorted(self.folder.iterdir()), files)

    def test_plot_and_json_keep_names_as_text(self) -> None:
        name = '<a>&"\\é\x1b\udcff'
        self.write(name, LAPLACIAN)
        report = self.report(f"{name} --method cg --precond none --plot p.svg --out {name}x")
        self.assertEqual(report["out"], '<a>&"\\é??x')
        svg = ElementTree.parse(self.folder / "p.svg")
        self.assertEqual(svg.findtext("{*}text"), '<a>&"\\é??')
        [curve] = svg.findall("{*}polyline")
        self.assertEqual(len(curve.attrib["points"].split()), report["iterations"] + 1)

    def test_progress_shows_on_a_terminal(self) -> None:
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        text = (self.folder / "A.mtx").read_text()
        self.assertTrue(json.loads(self.morse("/dev/stdin --json", stderr=terminal, input=text).stdout))
        os.write(terminal, b"$")
        os.close(terminal)
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(reader, 4096)
        self.assertIn(b"iteration 0, residual", shown)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
