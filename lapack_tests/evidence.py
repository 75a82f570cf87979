"""Proof that a program's calls reached MORSE: the loader's bindings and the library's own log."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

BINDING = re.compile(r"binding file (.+?) \[\d+\] to (.+?) \[\d+\]: \w+ symbol `(\w+)'")
OTHER_LIBRARY = re.compile(r"lib(blas|lapack|openblas|blis|mkl)")

ISA = re.compile(r"morse: isa=(\w+)")
MISSING_ISA = re.compile(r"morse: ignoring MORSE_ISA=\w+: this processor runs at most \w+")
CALL = re.compile(r"morse: (\w+) .*\bpath=(\w+).*")
FLOATING_POINT_NOTE = "Note: The following floating-point exceptions are signalling"


def binding_problems(trace: str, program: str) -> list[str]:
    """Reads the output of LD_DEBUG=bindings. The system's BLAS is still loaded, but must go unused."""
    problems = []
    bound_to_morse = 0
    for user, provider, symbol in BINDING.findall(trace):
        if not OTHER_LIBRARY.match(PurePath(user).name) and OTHER_LIBRARY.match(PurePath(provider).name):
            problems.append(f"{user} takes {symbol} from {provider}")
        if user == program and PurePath(provider).name.startswith("libmorse"):
            bound_to_morse += 1
    if bound_to_morse == 0:
        problems.append("the program takes nothing from libmorse")
    return problems


@dataclass
class Log:
    """What MORSE_VERBOSE=1 wrote to standard error, over one run or several."""

    isas: set[str] = field(default_factory=set)
    isa_is_missing: bool = False
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By routine and path."""
    threaded_tile_routines: set[str] = field(default_factory=set)

    def read(self, text: str) -> list[str]:
        """Takes in one run's standard error, and returns the lines that have no business there."""
        problems = []
        for line in text.splitlines():
            if call := CALL.fullmatch(line):
                self.calls[call[1], call[2]] += 1
                if call[2] == "tile" and "threads=1" not in line.split():
                    self.threaded_tile_routines.add(call[1])
            elif isa := ISA.fullmatch(line):
                self.isas.add(isa[1])
            elif MISSING_ISA.fullmatch(line):
                self.isa_is_missing = True
            elif not line.startswith(FLOATING_POINT_NOTE):
                problems.append(line)
        return problems
