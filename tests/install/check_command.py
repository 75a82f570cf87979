"""The `morse` command. Usage: check_command.py COMMAND VERSION"""

import subprocess
import sys
import unittest

COMMAND, VERSION = sys.argv[1:]


def morse(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([COMMAND, *arguments], env=variables, capture_output=True, text=True, check=False)


class CommandTest(unittest.TestCase):
    def info(self, **variables: str) -> dict[str, str]:
        result = morse("info", **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return dict(line.split(": ") for line in result.stdout.splitlines())

    def test_version(self) -> None:
        self.assertEqual(self.info()["version"], VERSION)
        self.assertEqual(morse("--version").stdout.strip(), VERSION)

    def test_info_without_settings(self) -> None:
        info = self.info()
        self.assertIn(info["instruction set (MORSE_ISA)"], ("avx512", "avx2", "portable", "scalar"))
        self.assertGreaterEqual(int(info["threads"]), 1)
        self.assertEqual(info["MORSE_TILE_SIZE"], "unset")

    def test_info_shows_the_settings_in_use(self) -> None:
        info = self.info(MORSE_ISA="scalar", MORSE_NUM_THREADS="3", MORSE_TILE_SIZE="8", OMP_STACKSIZE="1M")
        self.assertEqual(info["instruction set (MORSE_ISA)"], "scalar")
        self.assertEqual(info["threads"], "3")
        self.assertEqual(info["MORSE_TILE_SIZE"], "8")
        self.assertEqual(info["OMP_STACKSIZE"], "1048576 bytes")

    def test_a_wrong_command_line_fails_with_a_message(self) -> None:
        for arguments, message in (((), "info"), (("inof",), "inof")):
            result = morse(*arguments)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
