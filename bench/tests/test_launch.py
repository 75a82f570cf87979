"""A launched program gives its output or an error, and none of its processes stays behind."""

import signal
import subprocess
import sys
import unittest

from driver.launch import output_of
from driver.libraries import ROOT
from driver.worker import BenchError

# The rank holds the driver's stderr, which therefore stays open for as long as the rank lives.
RANK = "sleep 100 >/dev/null & echo started >&2"


class Launch(unittest.TestCase):
    def expect_no_survivor(self, script: str, seconds: int | None = None, sent: int | None = None) -> bytes:
        # A test run may have inherited these signals ignored.
        program = (
            "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
            "signal.signal(signal.SIGHUP, signal.SIG_DFL);"
            f"from driver.launch import output_of; output_of(['sh', '-c', {script!r}], {{}}, {seconds})"
        )
        command = [sys.executable, "-c", program]
        with subprocess.Popen(command, cwd=ROOT / "bench", stderr=subprocess.PIPE) as driver:
            assert driver.stderr
            self.assertEqual(driver.stderr.readline(), b"started\n")
            if sent:
                driver.send_signal(sent)
            return driver.communicate(timeout=50)[1]

    def test_output_comes_as_the_words_of_each_line(self) -> None:
        lines = output_of(["sh", "-c", "echo $0 $SETTING; echo c", 1], {"SETTING": "b"})
        self.assertEqual(lines, [["1", "b"], ["c"]])

    def test_failures_name_their_cause(self) -> None:
        with self.assertRaisesRegex(BenchError, "status 3"):
            output_of(["sh", "-c", "exit 3"], {})
        with self.assertRaisesRegex(BenchError, "No such file"):
            output_of([ROOT / "missing"], {})

    def test_a_rank_ends_with_its_launcher(self) -> None:
        self.assertEqual(self.expect_no_survivor(RANK), b"")

    def test_a_rank_ends_at_the_time_limit(self) -> None:
        self.assertIn(b"timed out", self.expect_no_survivor(f"{RANK}; wait", seconds=2))

    def test_a_rank_ends_with_the_driver(self) -> None:
        for sent in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(sent.name):
                # The pause lets the driver begin to wait.
                self.expect_no_survivor(f"sleep 0.5; {RANK}; wait", sent=sent)
