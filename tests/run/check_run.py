"""`morse run` as a user sees it. Usage: check_run.py COMMAND LIBRARY FOLDER_OF_BUILT_TESTS"""

import ctypes
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMAND, LIBRARY, BUILT = map(Path, sys.argv[1:4])
GUEST = {bits: BUILT / f"run/run_guest{bits}" for bits in (32, 64)}
PLUGIN = {bits: BUILT / f"run/librun_plugin{bits}.so" for bits in (32, 64)}
HAS_WIDE_INTEGERS = hasattr(ctypes.CDLL(str(LIBRARY)), "dgesv_64_")
SOLVED = "x=1,2 ipiv=2,2 info=0\n"
UNREACHED = "morse: no call reached the library"
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("MORSE_")}


def run(*words: str | Path, command: Path = COMMAND, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [command, "run", *words], env=CLEAN | variables, capture_output=True, text=True, timeout=120
    )


@contextmanager
def job(script: str) -> Iterator[subprocess.Popen[bytes]]:
    """In a process group of its own, as from a shell. It starts once the script has printed a line."""
    words = [str(COMMAND), "run", "sh", "-c", script]
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, preexec_fn=os.setpgrp) as process:
        try:
            assert process.stdout is not None
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def table(report: str) -> dict[str, list[str]]:
    return {line.split()[0]: line.split(maxsplit=5)[1:] for line in report.splitlines()}


class Passing(unittest.TestCase):
    def test_arguments_arrive_as_they_are(self) -> None:
        words = ["--report", "--", "", "a b", "$HOME", "-h", "[x,y]", "info", "++"]
        for start in (["--"], [], ["--report"]):
            result = run(*start, "printf", "<%s>", *words)
            self.assertEqual(result.stdout, "".join(f"<{word}>" for word in words))

    def test_the_exit_status_and_a_fatal_signal_come_back(self) -> None:
        self.assertEqual(run("sh", "-c", "exit 42").returncode, 42)
        for fatal in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
            code = f"import os, signal; signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), {fatal:d})"
            self.assertEqual(run(sys.executable, "-c", code).returncode, -fatal)

    def test_signals_reach_the_command(self) -> None:
        code = (
            "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32)); print(flush=True); "
            "exit(signal.sigwait(range(1, 16)))"
        )
        for sent in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGKILL):
            words = [str(COMMAND), "run", sys.executable, "-c", code]
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                assert process.stdout is not None
                process.stdout.readline()
                process.send_signal(sent)
                # The pipe ends only when the command has.
                self.assertEqual(process.stdout.read(), b"")
                self.assertEqual(process.wait(), -sent if sent == signal.SIGKILL else sent)

    def test_it_stops_when_the_command_does(self) -> None:
        for script, sent in (
            ("echo; read word", signal.SIGTSTP),
            ("trap 'kill -STOP $$' TSTP; echo; read word || read word", signal.SIGTSTP),
            ("echo; kill -TSTP $$; read word", 0),
        ):
            with job(script + "; exit 7") as process:
                process.send_signal(sent)
                signal.alarm(60)
                self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
                signal.alarm(0)
                process.send_signal(signal.SIGCONT)
                process.communicate(b"\n", timeout=60)
                self.assertEqual(process.returncode, 7)

    def test_it_goes_on_when_the_command_does(self) -> None:
        resumed = "(until grep -q stopped /proc/$$/status; do :; done; kill -CONT $$) & kill -STOP $$"
        for script, sent in (("trap '' TSTP; echo", signal.SIGTSTP), (f"echo; {resumed}", 0)):
            with job(script + "; read word; exit 7") as process:
                process.send_signal(sent)
                process.communicate(b"\n", timeout=60)
                self.assertEqual(process.returncode, 7)

    def test_a_pipe_ends_when_the_command_closes_it(self) -> None:
        with job("echo; exec >&-; read word") as process:
            assert process.stdout is not None
            self.assertTrue(select.select([process.stdout], [], [], 60)[0])
            self.assertEqual((process.stdout.read(), process.poll()), (b"", None))

    def test_the_command_inherits_only_what_we_did(self) -> None:
        def block_and_ignore() -> None:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        for words in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"], ["cat"]):
            alone, under = (
                subprocess.run(each, input=b"text", capture_output=True, preexec_fn=block_and_ignore).stdout
                for each in (words, [str(COMMAND), "run", *words])
            )
            self.assertEqual(alone, under)
        self.assertTrue(run("printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6").stdout.endswith(":libm.so.6\n"))

    def test_a_command_that_cannot_run(self) -> None:
        for name, status in (("no-such-command", 127), ("/dev/null", 126)):
            result = run(name)
            self.assertEqual(result.returncode, status)
            self.assertRegex(result.stderr, f"^morse: cannot run {name}: [^\n]+\n$")
        for words in ([], ["--report"], ["--"], ["--repor", "true"]):
            self.assertNotEqual(run(*words).returncode, 0)
        self.assertIn("--report", run("--help").stdout)

    def test_a_folder_with_a_space(self) -> None:
        with tempfile.TemporaryDirectory(prefix="a b") as folder:
            for name in ("libmorse.so.0", "libmorse_run.so"):
                (Path(folder) / name).symlink_to(LIBRARY.resolve().with_name(name))
            copy = Path(shutil.copy(COMMAND, folder))
            result = run(GUEST[32], "solve", command=copy, LD_LIBRARY_PATH=folder)
            self.assertEqual((result.stdout, result.stderr), (SOLVED, ""))


class Watching(unittest.TestCase):
    def test_it_speaks_only_if_no_call_reached_the_library(self) -> None:
        result = run("sh", "-c", '"$0" solve solve; true', GUEST[32])
        self.assertEqual((result.stdout, result.stderr), (2 * SOLVED, ""))
        for options in ([], ["--report"]):
            self.assertRegex(run(*options, GUEST[32]).stderr, f"^{UNREACHED}[^\n]+\n$")

    def test_the_report_adds_up_threads_and_processes(self) -> None:
        result = run("--report", "sh", "-c", '"$0" multiply others & "$0" multiply; wait', GUEST[32])
        self.assertEqual(result.stdout, 2 * "30 30 30\n")
        rows = table(result.stderr)
        self.assertEqual(set(rows), {"routine", "dgemm", "dlaset", "dlarnv", "dtrsm", "total"})
        calls, milliseconds, rate, runner, sizes = rows["dgemm"]
        self.assertEqual((calls, runner, sizes), ("800", "MORSE", "m=30 n=20 k=10"))
        self.assertAlmostEqual(
            float(rate), 800 * 12000 / float(milliseconds) / 1e6, delta=0.02 * float(rate) + 0.01
        )
        self.assertEqual(rows["dlarnv"][2:], ["-", "reference", "n=3"])
        self.assertEqual((rows["dlaset"][0], rows["total"][0]), ("16", "818"))

    def test_one_inside_another(self) -> None:
        result = run(COMMAND, "run", GUEST[32], "solve")
        self.assertEqual((result.stdout, result.stderr), (SOLVED, ""))
        script = '"$1" solve; "$0" run "$1" solve; "$0" run --report "$1" solve'
        report = run("--report", "sh", "-c", script, COMMAND, GUEST[32]).stderr
        self.assertEqual(re.findall(r"dgesv +([0-9]+)", report), ["1", "3"])

    def test_a_call_from_the_top_of_a_stack(self) -> None:
        self.assertEqual(run("--report", GUEST[32], "coroutine").stdout, SOLVED)

    def test_the_report_outlives_a_crash(self) -> None:
        result = run("--report", "sh", "-c", '"$0" solve; kill -KILL $$', GUEST[32])
        self.assertEqual((result.returncode, table(result.stderr)["dgesv"][0]), (-signal.SIGKILL, "1"))

    def test_the_report_names_the_gpu(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for file in (*(BUILT / "gpu/simulated").iterdir(), LIBRARY.with_name("libmorse_run.so")):
                (Path(folder) / file.name).symlink_to(file)
            settings = {"LD_LIBRARY_PATH": folder, "MORSE_GPUS": "1", "MORSE_TILE_SIZE": "8"}
            report = run("--report", GUEST[32], "solve", "multiply", command=COMMAND, **settings).stderr
            # A forked child stays on the CPU.
            for line in (r"dgemm +300 .* GPU ", r"dgemm +100 .* MORSE ", r"dgesv +1 .* MORSE "):
                self.assertRegex(report, line)

    def test_each_call_is_logged(self) -> None:
        log = run(GUEST[32], "others", "multiply", MORSE_VERBOSE="1").stderr
        for call, count in (
            ("dlarnv_(n=3) by reference", 1),
            ("dtrsm_(side=R uplo=L trans=N diag=U m=3 n=1 lda=1 ldb=3) by MORSE", 1),
            ("LAPACKE_dlaset(layout=C uplo=A m=30 n=10 lda=30) by MORSE", 4),
            ("cblas_dgemm(layout=C transa=N transb=T m=30 n=20 k=10 lda=30 ldb=20 ldc=30) by MORSE", 400),
        ):
            self.assertEqual(log.count(f"morse: {call} in "), count, log[:400])
        self.assertEqual(run(GUEST[32], "others", MORSE_VERBOSE="0").stderr, "")

    def test_complex_results_still_come_as_from_the_hidden_blas(self) -> None:
        result = run("--report", BUILT / "plain_host", "plug-in", BUILT / "libintel_plugin.so")
        self.assertEqual(result.stdout, "23-10i 23-10i -3+2i -3+2i 0.25\n")
        self.assertEqual(table(result.stderr)["zdotc"][0], "1")


class Loading(unittest.TestCase):
    def test_it_starts_no_thread_and_keeps_the_affinity(self) -> None:
        result = run(BUILT / "plain_host", "describe", OMP_PROC_BIND="true", MORSE_VERBOSE="1")
        self.assertEqual(result.stdout, f"threads=1 processors={len(os.sched_getaffinity(0))}\n")

    def test_a_constructor_waits_for_a_thread_that_calls(self) -> None:
        for bits in (32, 64) if HAS_WIDE_INTEGERS else (32,):
            plugin = BUILT / f"run/librun_early{bits}.so"
            result = run(sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", plugin)
            self.assertEqual(result.stdout, SOLVED)

    @unittest.skipUnless((BUILT / "run/run_sanitized").exists(), "the compiler lacks AddressSanitizer")
    def test_a_program_with_address_sanitizer(self) -> None:
        result = run(BUILT / "run/run_sanitized", "solve", ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual((result.stdout, result.stderr), (SOLVED, ""))

    def test_the_stubs_export_only_the_names_of_the_library(self) -> None:
        stubs, library = (
            set(subprocess.check_output(["nm", "-D", "--defined-only", "-j", file], text=True).split())
            for file in (LIBRARY.with_name("libmorse_run.so"), LIBRARY)
        )
        self.assertEqual(stubs - library, {"dlclose"})
        self.assertLess(len(library - stubs), 100)


class WideIntegers(unittest.TestCase):
    def expect(self, result: subprocess.CompletedProcess[str], output: str) -> None:
        if HAS_WIDE_INTEGERS:
            self.assertEqual((result.returncode, result.stdout), (0, output), result.stderr)
        else:
            self.assertEqual(result.returncode, 126)
            self.assertIn("its BLAS has 64-bit integers", result.stderr)

    def test_a_program(self) -> None:
        for options in ([], ["--report"]):
            self.expect(run(*options, GUEST[64], "solve", "multiply", "solve"), f"{SOLVED}30 30 30\n{SOLVED}")

    def test_plug_ins_of_both_widths_in_turn(self) -> None:
        load = "import ctypes, sys\nfor name in sys.argv[1:]: ctypes.CDLL(name).solve()"
        self.expect(run(sys.executable, "-c", load, *2 * [PLUGIN[32], PLUGIN[64]]), 4 * SOLVED)

    def test_a_plug_in_takes_the_place_of_one_of_the_other_width(self) -> None:
        load = "import _ctypes, ctypes, sys\nfor name in sys.argv[1:]:\n"
        load += "    plugin = ctypes.CDLL(name); plugin.solve(); _ctypes.dlclose(plugin._handle)"
        self.expect(run(sys.executable, "-c", load, *2 * [PLUGIN[32], PLUGIN[64]]), 4 * SOLVED)

    def test_the_handler_of_the_plain_name_is_told_and_may_jump(self) -> None:
        told = f"handler: DGESV  1\nhandler: DGEQL2 2\n{SOLVED}"
        for options in ([], ["--report"]):
            self.assertEqual(run(*options, GUEST[32], "mistakes", "solve").stdout, told)
            self.expect(run(*options, GUEST[64], "mistakes", "solve"), told)

    @unittest.skipUnless(HAS_WIDE_INTEGERS, "built without 64-bit integers")
    def test_the_64_bit_library_is_preloaded_already(self) -> None:
        for guest in GUEST.values():
            self.expect(run(guest, "solve", LD_PRELOAD=str(LIBRARY.with_name("libmorse64.so"))), SOLVED)

    def test_a_caller_that_is_linked_to_neither_is_stopped(self) -> None:
        call = "import ctypes, sys; [*map(ctypes.CDLL, [*sys.argv[1:], None])][-1].dasum_(*3 * [bytes(8)])"
        result = run(sys.executable, "-c", call, PLUGIN[32], PLUGIN[64])
        self.assertEqual(result.returncode, 126)
        self.assertIn("32-bit and with 64-bit integers", result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
