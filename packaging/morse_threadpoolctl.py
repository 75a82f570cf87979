"""Importing this lets threadpoolctl, 3.2 or later, see and limit MORSE's threads."""

import ctypes

import threadpoolctl  # type: ignore[import-not-found]

if not hasattr(threadpoolctl, "register"):
    raise ImportError(f"MORSE's controller needs threadpoolctl 3.2 or later, not {threadpoolctl.__version__}")


class MorseController(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "blas"
    internal_api = "morse"
    filename_prefixes = ("libmorse.so", "libmorse64.so")
    check_symbols = ("MORSE_Get_Num_Threads",)

    def get_num_threads(self) -> int:
        return int(self.dynlib.MORSE_Get_Num_Threads())

    def set_num_threads(self, num_threads: int) -> None:
        if self.dynlib.MORSE_Set_Num_Threads(num_threads) != 0:
            raise ValueError(f"MORSE cannot use {num_threads} threads")

    def get_version(self) -> str:
        parts = [ctypes.c_int() for _ in range(3)]
        self.dynlib.MORSE_Version(*map(ctypes.byref, parts))
        return ".".join(str(part.value) for part in parts)


threadpoolctl.register(MorseController)
