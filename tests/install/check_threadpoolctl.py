"""The controller for threadpoolctl. Run it with MORSE loaded, and MORSE_NUM_THREADS=3."""

import importlib
import unittest

import threadpoolctl  # type: ignore[import-not-found]


def thread_counts() -> list[int]:
    return [pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"]


class ControllerTest(unittest.TestCase):
    def test_limits_nest_and_end(self) -> None:
        importlib.import_module("morse_threadpoolctl")
        self.assertEqual(thread_counts(), [3])
        with threadpoolctl.threadpool_limits(2, user_api="blas"):
            with threadpoolctl.threadpool_limits(1):
                self.assertEqual(thread_counts(), [1])
            self.assertEqual(thread_counts(), [2])
        self.assertEqual(thread_counts(), [3])


if __name__ == "__main__":
    unittest.main()
