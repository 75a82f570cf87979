"""Reads the report of a netlib test program, which exits with 0 whatever it finds.

A line must be known to be harmless. Any other line is a problem, so no way of wording a failure is missed.
"""

import math
import re
from dataclasses import dataclass, field


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


COUNTED_PASS = any_of(
    r"All tests for [\w ]+ passed (?:the threshold )?\( ?(\d+) tests run\)",
    r"\w+ PASSED THE (?:[A-Z]+-MAJOR )?COMPUTATIONAL TESTS \( ?(\d+) CALLS\)",
    r"[\w* ]+ passed the tests of the error exits \( ?(\d+) tests done\)",
    r"total number of examples tested = (\d+)",
)
SINGLE_PASS = any_of(
    r"----- PASS -----",
    r"All tests for \w+ routines passed the threshold",
    r"\w+ PASSED THE TESTS OF ERROR-EXITS",
    r"[\w* ]+ passed the tests of the error exits",
)
PREAMBLE = any_of(
    r"-*",
    r"(?:Tests of|TESTS OF THE|Test of subprogram number) [\w*/ ]+",
    r"(?:Real|Complex) C?BLAS Test Program Results",
    r"\.\. test output of \w+ \.\.",
    r"(?:\w+ )?\((?:reduction of|eigenvalues|Schur form)[a-zA-Z, ]*\)",
    r"(?:[SDCZ][A-Z0-9]{5}, )+[SDCZ][A-Z0-9]{5}",
    r"LAPACK VERSION [\d*. ]+",
    r"(?i:the following parameter values will be used:)",
    r"(?i:routines pass computational tests if test ratio is less than) [\d.]+",
    r"(?i:relative machine|safe minimum) [\w ()]+[ =]+[\d.DE+-]+",
    r"COLUMN-MAJOR AND ROW-MAJOR DATA LAYOUTS ARE TESTED",
    # The values of a parameter, their continuation, and the choice among them for the next tests.
    r"(?:[A-Z][A-Z0-9]* ?: )?[\d ]+",
    r"FOR [A-Z ]+ [-\d.,() ]+",
    r"[A-Z0-9]{3}: (?:[A-Z0-9]+ ?= ?\d+(?:, |$))+",
    # The reply to a blank line in an input file. It names a path when one really is left out.
    r"routines were not tested",
    r"(?:example number where|number of examples where) [\w() ]+ = 0",
    r"example number having largest error = \d+",
    r"Total time used = [\d.]+ seconds",
)
LARGEST_ERROR = re.compile(r"(?:value|ratio) of largest test error = (\S+)")
END = re.compile(r"End of tests|END OF TESTS")


@dataclass
class Report:
    checks: int = 0
    problems: list[str] = field(default_factory=list)
    largest_error: float | None = None
    """From the balancing programs, which print it and give no verdict."""


def fortran_float(text: str) -> float:
    try:
        return float(text.replace("D", "E"))
    except ValueError:
        return math.nan


def is_complete(lines: list[str]) -> bool:
    # The level 1 programs print no last line, but follow each subprogram with its verdict.
    started = sum(line.startswith("Test of subprogram") for line in lines)
    if started > 0:
        return started == lines.count("----- PASS -----")
    return any(END.fullmatch(line) for line in lines[-2:])


def read_report(text: str) -> Report:
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    report = Report()
    for line in lines:
        if counted := COUNTED_PASS.fullmatch(line):
            report.checks += int(next(count for count in counted.groups() if count))
        elif SINGLE_PASS.fullmatch(line):
            report.checks += 1
        elif error := LARGEST_ERROR.fullmatch(line):
            report.largest_error = fortran_float(error[1])
        elif not PREAMBLE.fullmatch(line) and not END.fullmatch(line):
            report.problems.append(line)
    if not is_complete(lines):
        report.problems.append("the report is incomplete")
    if report.checks == 0:
        report.problems.append("nothing was checked")
    return report
