"""The benchmark runs, accepts right results and rejects wrong ones. No time is judged here."""

import csv
import os
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from driver.cases import list_routines
from driver.graph import critical_path
from driver.groups import GROUPS, Draw
from driver.libraries import ROOT
from driver.results import Row
from driver.worker import Library, Worker

BUILD = Path(os.environ.get("MORSE_BUILD_DIR", ROOT / "build"))
LIBRARY = BUILD / "lib" / "libmorse.so"
FAULTY = BUILD / "bench" / "libmorse_bench_faulty.so"


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.worker = Worker(BUILD / "bin" / "morse_bench_worker", Library("MORSE", LIBRARY))
        self.addCleanup(self.worker.close)
        self.routines = list_routines(self.worker)

    def test_every_variant_passes_and_fails_with_one_number_changed(self) -> None:
        for routine in self.routines:
            draw = Draw(1, "test", routine)
            for variant in routine.variants():
                case = replace(draw.ragged(3, 20, variant), alpha=0.7, beta=0.4, increments=(2, -3))
                with self.subTest(case.label()):
                    self.assertNotEqual(self.worker.ask(case.request()), "missing")
                    self.assertLess(self.worker.numbers("check")[1], 1)
                    self.assertGreater(self.worker.numbers("spoil")[1], 1)

    def test_the_c_interfaces_get_their_arguments(self) -> None:
        for routine in self.routines:
            if routine.level == "auxiliary":
                continue
            case = Draw(2, "test", routine).ragged(3, 20, routine.variants()[-1])
            is_band = routine.level == "lapack" and "w" in routine.sizes
            for interface in ("cblas-col",) if is_band else ("cblas-col", "cblas-row"):
                with self.subTest(case.label(), interface=interface):
                    self.assertNotEqual(
                        self.worker.ask(replace(case, interface=interface).request()), "missing"
                    )
                    self.assertLess(self.worker.numbers("check")[1], 1)

    def test_cases_follow_the_seed(self) -> None:
        dgemm = next(routine for routine in self.routines if routine.symbol == "dgemm")
        first, again, other = (list(GROUPS["tiny"].draw(Draw(seed, "tiny", dgemm))) for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual([case.sizes for case in first], [case.sizes for case in other])

    def test_a_ratio_is_the_fastest_peer_over_morse(self) -> None:
        row = Row("", "", "", "", flops=8, traffic=0, peak=16, seconds={"MORSE": 2, "slow": 9, "fast": 3})
        self.assertEqual((row.ratio(), row.share_of_peak()), (1.5, 0.25))


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.output = Path(folder.name) / "result"

    def bench(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        common = ["--no-build", "--quick", "--build-dir", str(BUILD), "--output", str(self.output)]
        command = [sys.executable, str(ROOT / "bench" / "run"), *common, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.output.with_suffix(".csv").read_text().splitlines()))

    def test_a_race_writes_the_table_the_csv_and_the_plot(self) -> None:
        done = self.bench("tiny", "dgemm", "zgesv", "--against", f"twin={LIBRARY},serial")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertTrue(all(row["serial_seconds"] for row in self.rows()))
        self.assertEqual(self.output.with_suffix(".md").read_text(), done.stdout)
        self.assertEqual({row["routine"] for row in self.rows() if row["ratio"]}, {"gemm", "gesv"})
        drawing = self.output.with_suffix(".svg").read_text()
        self.assertEqual(len(ElementTree.fromstring(drawing).findall("{*}circle")), len(self.rows()))
        table = str(self.output.with_suffix(".csv"))
        self.assertEqual(self.bench("--plot", table, table).returncode, 0)
        self.assertEqual(self.output.with_suffix(".svg").read_text().count("<circle"), 2 * len(self.rows()))

    def test_wrong_results_and_crashes_fail_the_run_and_get_no_time(self) -> None:
        names = ["daxpy", "dcopy", "dgemm", "dpotrf"]
        done = self.bench(*names, "--sizes", "50", "--library", str(FAULTY), "--only-morse")
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        for message in ("daxpy 50: wrong result", "dcopy 50: crashed", "dgemm NN 50x50x50: wrong result"):
            self.assertIn(f"FAILED {message}", done.stdout)
        self.assertEqual(done.stdout.count("FAILED"), 3)
        self.assertIn("Not in MORSE through this interface: dpotrf", done.stdout)
        self.assertEqual([row["MORSE_seconds"] for row in self.rows()], [""] * len(names))

    def test_a_wrong_peer_is_named_and_left_out(self) -> None:
        done = self.bench("daxpy", "--sizes", "50", "--against", f"faulty={FAULTY}")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("faulty is left out of 1 of the axpy cases", done.stdout)
        self.assertEqual([(row["faulty_seconds"], row["ratio"]) for row in self.rows()], [("", "")])

    def test_memory_is_a_share_of_the_matrix(self) -> None:
        done = self.bench("dgetrf", "--sizes", "200", "--memory", "--only-morse")
        self.assertRegex(done.stdout, r"dgetrf 200x200 +\| +[0-9.]+%")

    def test_the_graph_of_a_traced_call_has_a_path_shorter_than_its_work(self) -> None:
        done = self.bench("dpotrf", "--sizes", "1500", "--graph", "--threads", "16")
        tasks, work, path = re.findall(r"dpotrf .*?\| +(\d+) \| +(\S+) s \| +(\S+) s", done.stdout)[0]
        self.assertGreater(int(tasks), 100)
        self.assertLess(float(path), float(work))

    def test_the_critical_path_follows_reads_and_writes(self) -> None:
        steps = [("a", 1, "w", 0), ("b", 5, "r", 0), ("c", 2, "r", 0), ("d", 1, "w", 0), ("e", 6, "w", 1)]
        tasks = [
            {"name": name, "tdur": seconds * 1e6, "args": {"tiles": [[mode, tile, 1]]}}
            for name, seconds, mode, tile in steps
        ]
        self.assertEqual(critical_path(tasks).by_kernel(), {"a": 1, "b": 5, "d": 1})

    def test_bad_requests_are_explained(self) -> None:
        for arguments, message in (
            ("dgem", "neither a group nor a routine"),
            ("dgemm --sizes 3x4", "takes sizes as mxnxk"),
            ("dgemm --sizes 3 --variant L", "variants of dgemm are NN,NT,TN,TT"),
            ("dgemm --sizes 0", "is not between 1"),
            ("large dgemm", "no case matches"),
            (f"dgemm --peers {self.output}", "there is no libopenblas"),
            (f"dgemm --only-morse --library {__file__}", "cannot load MORSE"),
            (f"--plot {__file__}", "is not a CSV file"),
        ):
            with self.subTest(arguments):
                done = self.bench(*arguments.split())
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)
