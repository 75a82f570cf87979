"""What guarded routines give, and how all of LAPACK takes flags. Usage: check_guards.py LIBRARY HEADER"""

import ctypes
import math
import os
import platform
import random
import struct
import sys
import unittest
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from re import findall, fullmatch, search

from sweep import NOT_DATA, Call, choose_all, read_prototypes

os.environ["MORSE_NUM_THREADS"] = "1"
library = ctypes.CDLL(sys.argv[1])
prototypes = read_prototypes(Path(sys.argv[2]))
ORDER = 5
# Invalid, divide-by-zero and overflow.
HARMFUL_FLAGS = 0b1101 if platform.machine() == "x86_64" else 0b111

# Routines, the input that is spoiled, and the result that must then be NaN.
SPECTRAL = [
    (".(syev|heev)[drx]?|.(sygv|hegv)d?", "a", "w"),
    (".[sh]pev[dx]?", "ap", "w"),
    (".[sh]b(ev|gv)[dx]?", "ab", "w"),
    (".(steqr|sterf|stedc|stevd?|pteqr|bdsqr|bdsdc)", "e", "d"),
    (".(stebz|stemr|stegr|stev[rx])", "d", "w"),
    (".(gesvd[qx]?|gesdd|gels[sd])", "a", "s"),
    (".(gesvj|gejsv)", "a", "sva"),
    ("[sd]gee[sv]x?", "a", "wr"),
    ("[cz]gee[sv]x?", "a", "w"),
    (".gge[sv][x3]?", "b", "beta"),
]


def legal_calls(pattern: str, count: int = 3, order: int = ORDER) -> Iterator[Call]:
    for name, parameters in prototypes.items():
        if fullmatch(pattern, name) and hasattr(library, name + "_"):
            for seed in range(count):
                call = Call(name, parameters, order, random.Random(f"{name} {seed}"))
                if call.make_legal(library):
                    yield call


def position(call: Call, name: str) -> int:
    return [each.name for each in call.parameters].index(name)


def first(call: Call, name: str) -> float:
    index = position(call, name)
    return float(struct.unpack_from(call.parameters[index].code, call.buffers[index].bytes)[0])


def holding(call: Call, name: str, value: float, place: int = 0, part: int = 0) -> dict[int, bytes]:
    """An argument with one element changed."""
    index = position(call, name)
    parameter, content = call.parameters[index], bytearray(call.contents[index])
    offset = (place * parameter.parts + part) * struct.calcsize(parameter.code)
    struct.pack_into(parameter.code, content, offset, value)
    return {index: bytes(content)}


def results(call: Call, name: str) -> bytes:
    return call.buffers[position(call, name)].bytes[: len(call.contents[position(call, name)])].tobytes()


class Guards(unittest.TestCase):
    def test_a_failure_is_reported_and_the_values_are_nan(self) -> None:
        for pattern, source, result in SPECTRAL:
            calls = list(legal_calls(pattern))
            self.assertGreaterEqual(len(calls), 6, pattern)
            for call in calls:
                for value in (math.inf, math.nan):
                    place = 1 if source in "de" else call.place(source, 1, 1)
                    self.assertEqual(call.run(library, holding(call, source, value, place)), "")
                    is_documented = call.name[1:] == "gesdd" and math.isnan(value)
                    info = first(call, "info")
                    self.assertTrue(info == -4 if is_documented else info > 0, (call.name, str(call), info))
                    self.assertTrue(math.isnan(first(call, result)), (call.name, str(call)))

    def test_every_element_is_looked_at(self) -> None:
        for call in legal_calls(".gesdd", 1, order=19):
            parts = call.parameters[position(call, "a")].parts
            for row, part in product(range(call.rows), range(parts)):
                for value, info in ((-math.inf, 1), (math.nan, -4)):
                    call.run(library, holding(call, "a", value, call.place("a", row, row % call.n), part))
                    self.assertEqual(first(call, "info"), info, (call.name, row))

    def test_what_a_routine_does_not_read_may_be_nan(self) -> None:
        for call in legal_calls(".(sy|he|sb|hb|hp|st)evx|.hseqr|.gesvd"):
            names = {each.name for each in call.parameters}
            source = next(name for name in ("ab", "ap", "a", "h", "e") if name in names)
            is_lower = call.options.get("uplo") == ord("L")
            unread = {
                "a": [call.ld if is_lower else 1] if "uplo" in names else [call.ld * ORDER],
                "ab": [call.band + 1, (ORDER - 1) * call.ld + 1 if is_lower else 0],
                "ap": [ORDER * (ORDER + 1) // 2],
                "h": [2, ORDER],
                "e": [ORDER - 1],
            }[source]
            changes = [holding(call, source, math.nan, place) for place in unread]
            if call.name[1:3] in ("he", "hb", "hp"):
                changes.append(holding(call, source, math.nan, call.place(source, 1, 1), part=1))
            result = next(name for name in ("w", "wr", "s") if name in names)
            expected = results(call, result)
            for change in changes:
                call.run(library, change)
                self.assertEqual((first(call, "info"), results(call, result)), (0, expected), call.name)

    def test_queries_and_illegal_arguments_are_answered_as_ever(self) -> None:
        for call in legal_calls(".(gesdd|gesvd|geev|ggev|syevr|heevr)"):
            spoiled = holding(call, "a", math.nan)
            self.assertEqual(call.run(library, spoiled | holding(call, "lwork", -1)), "")
            self.assertEqual(first(call, "info"), 0)
            self.assertGreaterEqual(first(call, "work"), ORDER)
            for name in ("lda", "lwork"):
                number = position(call, name) + 1
                self.assertIn(f"number {number} ", call.run(library, spoiled | holding(call, name, 1)))
                self.assertEqual(first(call, "info"), -number)

    def test_an_interval_may_be_infinite(self) -> None:
        for call in legal_calls(".(syev|heev)[rx]"):
            by_value = holding(call, "range", ord("V"))
            call.run(library, by_value | holding(call, "vl", -math.inf) | holding(call, "vu", math.inf))
            self.assertEqual((first(call, "info"), first(call, "m")), (0, ORDER), call.name)

    def test_balancing_leaves_the_matrix_alone(self) -> None:
        for call in legal_calls(".gebal"):
            spoiled = holding(call, "a", math.inf, 1)
            call.run(library, spoiled | holding(call, "job", ord("B")))
            self.assertEqual(
                [first(call, name) for name in ("info", "ilo", "ihi", "scale")], [-3, 1, ORDER, 1]
            )
            self.assertEqual(results(call, "a"), spoiled[position(call, "a")])

    def test_a_complex_number_is_infinite_if_its_modulus_is(self) -> None:
        for call in legal_calls("cgesvdq|cgeevx", order=19):
            index, place = position(call, "a"), call.place("a", 3, 3)
            for size, has_failed in ((2.3e38, False), (2.5e38, True)):
                content = bytearray(call.contents[index])
                struct.pack_into("ff", content, 8 * place, size, -size)
                self.assertEqual(call.run(library, {index: bytes(content)}), "")
                self.assertEqual(first(call, "info") > 0, has_failed, (call.name, size))

    def test_inverse_iteration_ends_on_equal_numbers_that_are_no_eigenvalues(self) -> None:
        for call in legal_calls(".hsein", 6):
            parameter = call.parameters[position(call, "wr" if call.name[0] in "sd" else "w")]
            for value in (1e6, -1e30):
                equal = struct.pack(parameter.code, value) * (ORDER * parameter.parts)
                changes = {
                    position(call, parameter.name): equal,
                    position(call, "select"): b"\1\0\0\0" * ORDER,
                }
                if parameter.name == "wr":
                    changes[position(call, "wi")] = bytes(8 * ORDER)
                self.assertEqual(call.run(library, changes), "")
                self.assertEqual(
                    (first(call, "m"), first(call, parameter.name)),
                    (ORDER, *struct.unpack_from(parameter.code, equal)),
                )

    def test_gesvdq_takes_the_transposed_path_at_any_rank(self) -> None:
        for call in legal_calls("[sd]gesvdq", order=8):
            ones = struct.pack(call.parameters[position(call, "a")].code, 1) * call.ld**2
            changes = {position(call, "a"): ones}
            for name, letter in (("joba", "A"), ("jobr", "T"), ("jobu", "A"), ("jobv", "A")):
                changes |= holding(call, name, ord(letter))
            self.assertEqual(call.run(library, changes | holding(call, "lwork", -1)), "")
            self.assertEqual(call.run(library, changes), "")
            self.assertAlmostEqual(first(call, "s"), math.sqrt(call.options["m"] * 8), places=4)

    def test_a_packed_indefinite_matrix_near_overflow_has_the_factors_of_a_smaller_one(self) -> None:
        for call in legal_calls("[sc](sp|hp)trf", 8, order=12):
            index, scale = position(call, "ap"), 2.0**127
            count = 78 * call.parameters[index].parts
            numbers = [call.draw.choice([0, 1, 1.25]) for _ in range(count)]
            outcomes = []
            for factor in (1.0, scale):
                call.run(library, {index: struct.pack(f"{count}f", *(factor * each for each in numbers))})
                outcomes.append((results(call, "ipiv"), struct.unpack_from(f"{count}f", results(call, "ap"))))
            (pivots, small), (huge_pivots, huge) = outcomes
            self.assertEqual(huge_pivots, pivots, call.name)
            # Those of the diagonal and of each pair have the matrix's scale, or overflow.
            scaled = [i for i in range(count) if huge[i] != small[i]]
            self.assertTrue(all(huge[i] == small[i] * scale or abs(small[i]) >= 2 for i in scaled), call.name)
            self.assertEqual(scaled, self.block_diagonal(call, small), call.name)

    @staticmethod
    def block_diagonal(call: Call, factors: tuple[float, ...]) -> list[int]:
        """The places of D's parts that are not zero."""
        paired = [
            j for j, pivot in enumerate(struct.unpack_from(f"{call.n}i", results(call, "ipiv"))) if pivot < 0
        ]
        elements = [(j, j) for j in range(call.n)] + [(j, j + 1) for j in paired[::2]]
        parts = call.parameters[position(call, "ap")].parts
        places = (call.place("ap", i, j) * parts + part for i, j in elements for part in range(parts))
        return sorted(place for place in places if factors[place] != 0)

    def test_a_condition_number_is_nan_if_the_factors_have_one(self) -> None:
        for call in legal_calls(".gecon", order=20):
            self.assertGreater(first(call, "rcond"), 0)
            for changes in (
                holding(call, "a", math.nan, 1),
                holding(call, "a", math.nan) | holding(call, "anorm", 0),
            ):
                call.run(library, changes)
                self.assertTrue(math.isnan(first(call, "rcond")), call.name)

    def test_a_solve_that_would_overflow_is_scaled_and_raises_no_flag(self) -> None:
        libm = ctypes.CDLL("libm.so.6")
        for call in legal_calls("[dz]latrs", order=20):
            index = position(call, "a")
            changes = holding(call, "x", 1e20) | holding(call, "diag", ord("N"))
            changes[index] = struct.pack("dd", 1e-300, 0) + call.contents[index][16:]
            libm.feclearexcept(-1)
            call.run(library, changes)
            self.assertEqual(libm.fetestexcept(HARMFUL_FLAGS), 0)
            self.assertTrue(0 < first(call, "scale") < 1 and math.isfinite(first(call, "x")), call.name)

    def test_dividing_by_infinity_gives_zero(self) -> None:
        for call in legal_calls("[sdcz]+rscl", 1):
            call.run(library, holding(call, "sa", math.inf) | holding(call, "x", 3))
            self.assertEqual(first(call, "x"), 0)


def through_lapacke(call: Call, header: str) -> int:
    """Makes the call again, by the entry that allocates the workspaces. Returns `info`."""
    prototype = search(rf"LAPACKE_{call.name}\( int matrix_layout,([^;]*)\);", header)
    assert prototype is not None
    arguments: list[object] = [102]
    for declaration in prototype[1].split(","):
        name = findall(r"\w+", declaration)[-1].lower()
        index = position(call, name)
        call.buffers[index].bytes[: len(call.contents[index])] = call.contents[index]
        if "SELECT" in declaration:
            arguments.append(choose_all)
        else:
            arguments.append(call.buffers[index].address if "*" in declaration else call.options[name])
    return int(library["LAPACKE_" + call.name](*arguments))


class Lapacke(unittest.TestCase):
    def test_every_job_gets_the_workspace_that_it_writes_to(self) -> None:
        header = Path(sys.argv[2]).with_name("lapacke.h").read_text()
        outputs = {"geesx": "vs", "trsen": "t", "tgsen": "beta", "tgsna": "s", "gesvdq": "s"}
        for call in legal_calls(f".({'|'.join(outputs)})", 12):
            info, expected = first(call, "info"), first(call, outputs[call.name[1:]])
            self.assertEqual(through_lapacke(call, header), info, (call.name, str(call)))
            self.assertAlmostEqual(first(call, outputs[call.name[1:]]), expected, places=3)


class Flags(unittest.TestCase):
    def test_case_and_hidden_lengths_make_no_difference(self) -> None:
        for call in legal_calls("[dz].*", 1):
            flags = [each.name for each in call.parameters if each.kind == "char"]
            outputs = [
                each.name for each in call.parameters if each.code != "i" and not NOT_DATA.search(each.name)
            ]
            expected = [results(call, name) for name in outputs]
            lower = {position(call, name): chr(call.options[name]).lower().encode() for name in flags}
            for lengths in ([], [0] * len(flags), [0x7E57_7E57_7E57] * len(flags)):
                self.assertEqual(call.run(library, lower, lengths), "", call.name)
                self.assertEqual([results(call, name) for name in outputs], expected, call.name)


if __name__ == "__main__":
    os.dup2(os.memfd_create("stderr"), 2)
    unittest.main(argv=sys.argv[:1], testRunner=unittest.TextTestRunner(sys.stdout))
