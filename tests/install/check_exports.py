"""The names and dependencies of the libraries. Usage: check_exports.py LIBDIR REFERENCE_LIBRARY..."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

SHARED = Path(sys.argv[1]) / "libmorse.so"
STATIC = Path(sys.argv[1]) / "libmorse.a"
WIDE = Path(sys.argv[1]) / "libmorse64.so"
REFERENCES = [Path(path) for path in sys.argv[2:]]

HOOKS = {"xerbla_", "cblas_xerbla", "LAPACKE_xerbla", "ilaenv_", "ilaenv2stage_", "iparmq_"}
SHARED_DATA = {"RowMajorStrg", "CBLAS_CallFromC"}
OUR_ADDITIONS = re.compile(
    r"(morse|MORSE|RUNTIME)_\w+|(cblas_)?[sdcz](axpby|gemmtr?|[io]matcopy|gemm_batch(_strided)?)_?"
)
SYSTEM_LIBRARY = r"^(lib(c|m|dl|pthread|gcc_s|gfortran|quadmath)\.so|ld-linux|ld64)"


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def defined_in(library: Path) -> set[str]:
    table = "--extern-only" if library == STATIC else "--dynamic"
    return set(re.findall(r"^\w+ \w (\S+)$", output("nm", "--defined-only", table, library), re.MULTILINE))


def reference_names() -> set[str]:
    return {name for library in REFERENCES for name in defined_in(library)}


def suffixed(name: str) -> str:
    return f"{name}64_" if name.endswith("_") else f"{name}_64"


def with_64_bit_names(names: set[str]) -> set[str]:
    if not WIDE.exists():
        return names
    in_c = {f"{name}64_" for name in names if name.startswith(("cblas_", "LAPACKE_"))}
    return names | in_c | {suffixed(name) for name in names - SHARED_DATA}


class ExportsTest(unittest.TestCase):
    def test_both_libraries_hold_every_reference_name(self) -> None:
        expected = with_64_bit_names(reference_names())
        self.assertLessEqual({"dgemm_", "cblas_dgemm", "dgesdd_", "LAPACKE_dgesdd", "dlatms_"}, expected)
        self.assertEqual(expected - defined_in(SHARED), set())
        self.assertEqual(expected - defined_in(STATIC), set())

    def test_nothing_else_is_exported(self) -> None:
        additions = set(filter(OUR_ADDITIONS.fullmatch, defined_in(SHARED)))
        self.assertEqual(defined_in(SHARED) - with_64_bit_names(reference_names() | additions), set())

    def test_our_c_names_are_declared_or_private(self) -> None:
        headers = "".join(path.read_text() for path in (Path(__file__).parents[2] / "include").glob("*.h"))
        ours = {name for name in defined_in(SHARED) if re.fullmatch(r"(morse|MORSE|RUNTIME)_\w*[^_]", name)}
        undeclared = ours - set(re.findall(r"\w+", headers))
        self.assertEqual(undeclared, {"morse_private_gpu_calls", "morse_private_note_widening"})

    @unittest.skipUnless(WIDE.exists(), "built without 64-bit integers")
    def test_the_64_bit_library_has_the_same_plain_names(self) -> None:
        self.assertEqual(reference_names() - defined_in(WIDE), set())
        self.assertEqual(defined_in(WIDE) - defined_in(SHARED), set())

    def test_only_system_libraries_are_needed(self) -> None:
        needed = re.findall(r"\(NEEDED\).*\[(.+)\]", output("readelf", "--dynamic", SHARED))
        self.assertTrue(needed)
        for library in needed:
            self.assertRegex(library, SYSTEM_LIBRARY)

    def test_dynamic_section(self) -> None:
        section = output("readelf", "--dynamic", SHARED)
        self.assertIn("[libmorse.so.0]", section)
        self.assertIn("NODELETE", section)
        self.assertNotRegex(section, "RPATH|RUNPATH|TEXTREL")

    def test_thread_local_storage_is_a_few_words(self) -> None:
        headers = output("readelf", "--program-headers", "--wide", SHARED)
        sizes = [int(line.split()[5], 16) for line in headers.splitlines() if line.split()[:1] == ["TLS"]]
        self.assertLessEqual(sum(sizes), 256)

    def test_only_the_hooks_are_left_to_the_loader(self) -> None:
        relocated = set(output("readelf", "--relocs", "--wide", SHARED).split()) & defined_in(SHARED)
        self.assertEqual(relocated - SHARED_DATA, HOOKS | set(map(suffixed, HOOKS if WIDE.exists() else ())))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
