"""The package borland, on the vectors from Borland's machine code and on what they leave out."""

import csv
import inspect
import math
import operator
import shutil
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from support import CHECKOUT, InFolder

import borland
from borland import Rand, Random, Real48

INPUT_COLUMNS = ["a", "b", "seed", "n"]
COMPILERS: dict[str, borland.Compiler] = {"tpw": "tpw", "tp5": "tp5", "386": "bp7-386"}
OPERATORS: dict[str, Callable[[Real48, Real48], object]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "cmp": lambda a, b: "lt" * (a < b) + "eq" * (a == b) + "gt" * (a > b),
}


def compute(operation: str, column: str, a: str, b: str) -> object:
    if operation.startswith("random"):
        random = Random(int(a))
        drawn = random.below(int(b)) if operation == "random_int" else random.real()
        return random.seed if column == "next_seed" else drawn
    if operation == "float":
        return Real48(int(a))
    if operation == "longmul":
        return borland.long_mul(int(a), int(b))
    if operation == "longdiv":
        return (borland.long_mod if "rem" in column else borland.long_div)(int(a), int(b))
    x, y = Real48.from_bytes(bytes.fromhex(a)), Real48(f"0x{b}")
    return OPERATORS[operation](x, y) if operation in OPERATORS else getattr(x, operation)()


class Arithmetic(unittest.TestCase):
    def tearDown(self) -> None:
        borland.use("bp7")

    def spelled(self, operation: str, column: str, a: str, b: str) -> str:
        borland.use(next((it for word, it in COMPILERS.items() if word in column), "bp7"))
        try:
            result = compute(operation, column, a, b)
        except borland.RunError as error:
            return f"E{error.code}"
        except borland.DivideFault:
            return "FAULT"
        if not isinstance(result, Real48):
            return str(result)
        self.assertEqual(Real48(str(result)).to_bytes(), result.to_bytes())
        return result.to_bytes().hex()

    def test_every_recorded_result(self) -> None:
        count = 0
        for path in (CHECKOUT / "golden/borland").glob("*.csv"):
            for row in csv.DictReader(path.read_text().splitlines()):
                inputs = [row.pop(it) for it in INPUT_COLUMNS if it in row]
                row.pop("kind", None)
                for column, recorded in row.items():
                    question = (path.stem, column, inputs[0], inputs[-1])
                    self.assertEqual(self.spelled(*question), recorded, question)
                    count += 1
        self.assertEqual(count, 35_080)

    def test_an_integer_on_either_side_keeps_its_place(self) -> None:
        four = Real48(4)
        results = [four - 1, 1 - four, four / 8, 8 / four, 2 + four, 2 * four, -four, abs(-four)]
        self.assertEqual([it.to_float() for it in results], [3, -3, 0.5, 2, 6, 8, -4, 4])
        self.assertEqual([four <= 4, four >= 5, four != 4, bool(four)], [True, False, False, True])
        self.assertEqual((round(Real48("2.5")), math.trunc(Real48("-2.9"))), (3, -2))
        self.assertEqual(str(Real48.pi())[:11], "3.141592653")
        self.assertIn(four, {4})

    def test_what_would_lose_bits_is_refused(self) -> None:
        one: Any = Real48(1)
        for operation in (operator.add, operator.mul, operator.eq, operator.lt):
            self.assertRaises(TypeError, operation, one, 1.0)
            self.assertRaises(TypeError, operation, 1.0, one)
        self.assertRaises(TypeError, Real48, 0.4)
        self.assertRaises(TypeError, math.sqrt, one)
        self.assertRaises(OverflowError, Real48, 2**31)
        self.assertRaises(OverflowError, borland.long_div, 2**32 + 4, 2)
        for text in ("", "1,5", "1e99", "1\0x"):
            self.assertRaisesRegex(ValueError, "is not a Real48", Real48, text)
        self.assertRaises(ValueError, Real48.from_bytes, bytes(7))
        self.assertRaisesRegex(ValueError, "tpw", borland.use, "delphi")

    def test_a_generator_advances_the_field_that_it_is_bound_to(self) -> None:
        state, alone = SimpleNamespace(rand_seed=-5), Random(2**32 - 5)
        drawn = [Random(state, "rand_seed").below(1000) for _ in range(3)]
        self.assertEqual(drawn, [alone.below(1000) for _ in range(3)])
        self.assertEqual(state.rand_seed, alone.seed)
        self.assertEqual(len(set(drawn)), 3)

    def test_the_other_generators(self) -> None:
        state = SimpleNamespace(seed=0x70000)
        with borland.log() as operations:
            Rand.microsoft(state).srand(0x10001)
            drawn = [Rand.microsoft(state).rand() for _ in range(2)]
            self.assertEqual(Random(1234567890).x87(), 0.9372915092390031)
        self.assertEqual(drawn, [41, 18467])
        self.assertEqual(
            [str(it).split(" @")[0] for it in operations],
            ["srand 1 ->", "rand -> 41", "rand -> 18467", "random_x87 -> 0.9372915092390031"],
        )
        generator = Rand.borland(1)
        self.assertEqual([generator.rand(), generator.rand()], [346, 130])
        borland.use("tpw")
        self.assertEqual(Random(1234567890).x87(), 0.8745830184780061)

    def test_the_log_has_each_operation_with_its_line(self) -> None:
        frame = inspect.currentframe()
        assert frame
        with borland.log() as operations, self.assertRaises(borland.RunError):
            line = frame.f_lineno
            half = Real48(borland.long_mod(7, 2)) / 2
            half.round() / Real48(Random(0).below(9))
        Real48(1).sqr()
        self.assertEqual(
            [str(it) for it in operations],
            [
                f"longdiv 7 2 -> 3 1 @ test_borland.py:{line + 1}",
                f"div 1 2 -> 0.5 @ test_borland.py:{line + 1}",
                f"round 0.5 -> 1 @ test_borland.py:{line + 2}",
                f"random_int 9 -> 0 @ test_borland.py:{line + 2}",
                f"div 1 0 -> @ test_borland.py:{line + 2}",
            ],
        )


class Installation(InFolder):
    def test_both_packages_are_typed_and_lie_outside_the_checkout(self) -> None:
        for name in ("borland", "parity16_port"):
            folder = Path(inspect.getfile(__import__(name))).parent
            self.assertNotIn(CHECKOUT, folder.parents)
            self.assertTrue((folder / "py.typed").exists())

    def test_a_copy_without_the_library_says_so_at_its_first_use(self) -> None:
        package = Path(borland.__file__).parent
        shutil.copytree(package, self.folder / "borland", ignore=shutil.ignore_patterns("*.so"))
        source = "import borland; print('imported'); borland.Real48(1)"
        ran = self.run_here([sys.executable, "-c", source])
        self.assertEqual(ran.stdout, "imported\n")
        self.assertIn("libborland_c.so is missing", ran.stderr)
