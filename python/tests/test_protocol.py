"""The module parity16_port, line by line."""

import shutil
import sys
import textwrap

from support import InFolder

import parity16_port
from parity16_port import DivideFault, div, f32, i8, i16, i32, mod, u8, u16, u32

BALLS = """
    field ball[0].x i16|field ball[0].y u8|field ball[1].x i16|field ball[1].y u8
    field deck[0] u8|field deck[1] u8
"""
BALLS_START = "set 0 1|set 1 2|set 2 3|set 3 4|set 4 5|set 5 6"


class Protocol(InFolder):
    def talk(self, command: list[str], declarations: str, calls: str) -> str:
        """Gives the lines after `ready`. `|` stands for the end of a line."""
        lines = f"parity16 1 restore log later|{declarations}|later line|begin|{calls}|"
        self.ran = self.run_here(command, lines.replace("|", "\n"))
        return "|".join(self.ran.stdout.splitlines()).split("ready|")[-1]

    def step(self, body: str, declarations: str, start: str, results: str = "") -> str:
        """One call of a function with this body, which starts on line 3."""
        body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
        port = self.port(f"def go(state, call):\n{body}\nserve({{'go': go}})")
        return self.talk(port, f"{declarations}|entry go -> {results}", f"{start}|call go")

    def stored(self, kind: str, start: str, value: str) -> str:
        return self.step(f"state.x = {value}", f"field x {kind}", f"set 0 {start}")

    def test_helpers_compute_as_the_processor_does(self) -> None:
        wrapped = [wrap(0x1_8000_8080) for wrap in (i8, u8, i16, u16, i32, u32)]
        self.assertEqual(wrapped, [-128, 128, -32640, 32896, -2147450752, 2147516544])
        pairs = [(div(a, b), mod(a, b)) for a in (7, -7) for b in (2, -2)]
        self.assertEqual(pairs, [(3, 1), (-3, 1), (-3, -1), (3, -1)])
        self.assertEqual(f32(0.1), 0.10000000149011612)
        self.assertRaises(DivideFault, mod, 1, 0)
        self.assertRaises(TypeError, div, 7.0, 2)
        self.assertRaises(TypeError, i16, 7.0)

    def test_a_stored_value_is_made_to_fit(self) -> None:
        for kind, start, value, sent in [
            ("i16", "32767", "state.x + 1", "-32768"),
            ("u32", "0", "-1", "4294967295"),
            ("comp", "0", "2**63", "-9223372036854775808"),
            ("bool", "0", "state.x is False", "1"),
            ("bool", "254", "state.x + 1", "255"),
            ("f32", "0x00000000", "0.1", "0xcdcccc3d"),
            ("f32", "0x00000000", "-1e300", "0x000080ff"),
            ("f32", "0x0100807f", "-state.x", "0x010080ff"),
            ("f64", "0x010000000000f07f", "-state.x", "0x010000000000f0ff"),
            ("f64", "0x0000000000000000", "-0.0", "0x0000000000000080"),
            ("real48", "0x810000000000", "state.x + 1", "0x820000000000"),
            ("real48", "0x810000000000", "0", "0x000000000000"),
            ("bytes[2]", "0x0102", "bytearray(state.x[::-1])", "0x0201"),
            ("string[3]", r'"a\x5c"', "state.x + b' '", r'"\x61\x5c\x20"'),
            ("far", "0", "state.x or 'node+4'", "node+4"),
            ("far", "node", "None", "0"),
        ]:
            with self.subTest(kind=kind, value=value):
                self.assertEqual(self.stored(kind, start, value), f"set 0 {sent}|done")

    def test_a_value_of_another_type_fails_at_its_line(self) -> None:
        for kind, start, value in [
            ("i16", "4", "state.x / 2"),
            ("bool", "0", "None"),
            ("f64", "0x0000000000000000", "'1'"),
            ("real48", "0x810000000000", "0.5"),
            ("f80", "0x" + "00" * 10, "1.0"),
            ("bytes[2]", "0x0102", "2"),
            ("bytes[2]", "0x0102", "b'a'"),
            ("string[3]", '""', "'a'"),
            ("string[3]", '""', "b'abcd'"),
            ("cstring[3]", '""', r"b'a\0'"),
            ("far", "0", r"'node\ndone'"),
        ]:
            with self.subTest(kind=kind, value=value):
                self.assertRegex(self.stored(kind, start, value), r"^fail port.py:3: .*not fit")

    def test_mistakes_with_names_and_arrays_fail_at_their_line(self) -> None:
        for body, cause in [
            ("state.dekc = 1", "no field `dekc`; did you mean `deck`?"),
            ("state.ball[0].xx", "no field `xx`; did you mean `x`?"),
            ("state.deck.append(1)", "fixed length"),
            ("state.deck[:] = [1]", "expected 2 values, not 1"),
            ("state.deck[0] = 0.5", "does not fit u8"),
            ("state.deck[2] = 0", "IndexError"),
            ("state.ball[0] = State(x=1, z=2)", "expected the members"),
            ("call.event('bep', 1)", "no event `bep`; did you mean `beep`?"),
            ("call.event('beep')", "takes 1 value"),
            ("call.answer('ticks')", "no recorded answer `ticks`"),
            ("1 // 0", "ZeroDivisionError"),
        ]:
            with self.subTest(body=body):
                answer = self.step(body, BALLS + "event beep i16", BALLS_START)
                self.assertRegex(answer, "^fail port.py:3: ")
                self.assertIn(cause, answer)
                self.assertIn(body, self.ran.stderr)

    def test_records_and_arrays_are_copied_when_stored(self) -> None:
        for body, changes in [
            ("state.ball[0], state.ball[1] = state.ball[1], state.ball[0]", "0 3,1 4,2 1,3 2"),
            ("state.ball[0] = state.ball[1]; state.ball[0].y -= 5", "0 3,1 255"),
            ("state.ball[1] = State(y=256, x=3)", "3 0"),
            ("state.deck = range(255, 257); state.deck[0] += 2", "4 1,5 0"),
            ("state.deck.reverse()", "4 6,5 5"),
            ("import copy; it = copy.copy(state); it.ball[0].x = 9; state.ball = it.ball", "0 9"),
            ("import copy; copy.deepcopy(state.ball)[0].x = 9; state.deck[1] = 0", "5 0"),
        ]:
            with self.subTest(body=body):
                sets = "".join(f"set {it}|" for it in changes.split(","))
                self.assertEqual(self.step(body, BALLS, BALLS_START), sets + "done")

    def test_every_name_that_a_target_allows_can_be_reached(self) -> None:
        names = ["in", "a.if", "größe", "seat[2]", "in_", "a", "a[0]", "b[x]", "a.z"]
        body = """
            state.in_, state.a.if_, state.größe, state.seat[2], state.in__ = 1, 2, 3, 4, 5
            state.a_, state["a[0]"], state["b[x]"], state.a.z = 6, 7, 8, 9
        """
        start = "|".join(f"set {number} 0" for number in range(len(names)))
        answer = self.step(body, "|".join(f"field {it} u8" for it in names), start)
        has = [it[4:] for it in self.ran.stdout.splitlines() if it.startswith("has ")]
        values = {has[int(it.split()[1])]: int(it.split()[2]) for it in answer.split("|")[:-1]}
        self.assertEqual(values, {name: value for value, name in enumerate(names, 1)})

    def test_results_and_errors(self) -> None:
        for body, results, answer in [
            ("return 65535", "i16", "done -1"),
            ("return True, [[1, 2], [3, 256]]", "bool u8[2][2]", "done 1 1,2,3,0"),
            ("return 1, 2", "u8[2]", "done 1,2"),
            ("return None", "far", "done 0"),
            ("return [b'a', b'']", "string[2][5]", r'done "\x61",""'),
            ("raise RunError(201)", "i16", "done E201"),
            ("return div(1, 0)", "i16", "done EDIVIDE"),
            ("raise X87Exception", "i16", "done EX87"),
            (r"import parity16_port as p; raise p.NotLegal('a\nb')", "i16", "illegal a b"),
            ("import borland; borland.Real48('1e38').sqr()", "", "done E205"),
            ("import borland as b; b.use('bp7-386'); b.long_div(-2**31, -1)", "", "done EDIVIDE"),
        ]:
            with self.subTest(body=body):
                self.assertEqual(self.step(body, "", "", results), answer)
        for body, results in [("pass", "i16"), ("return 1", ""), ("return 1", "u8 u8")]:
            with self.subTest(body=body, results=results):
                answer = self.step(body, "", "", results)
                self.assertRegex(answer, "^fail port.py:2: TypeError: the result of `go`")

    def test_restore_reset_and_entries_that_are_not_ported(self) -> None:
        port = self.port("""
            calls = []
            def tick(state, call):
                calls.append(print("noise"))
                state.x += 1
                return len(calls)
            def half(state, call):
                state.x = 99
                call.event("beep")
                raise NotImplementedError
            serve({"tick": tick, "half": half}, reset=calls.clear)
        """)
        declarations = "field x i16|entry tick -> u8|entry half ->|entry other ->|event beep"
        calls = "reset|set 0 5|call tick|call half|call other|call tick|reset|restore|call tick"
        answers = "set 0 6|done 1|unported|unported|set 0 7|done 2|set 0 6|done 1"
        self.assertEqual(self.talk(port, declarations, calls), answers)
        self.assertEqual(self.ran.stdout.count("noise"), 0)
        self.assertEqual(self.ran.stderr.count("noise"), 3)

    def test_answers_belong_to_one_call(self) -> None:
        port = self.port("""
            def go(state, call):
                ok, point = call.answer("cursor")
                return call.answer("ticks") - call.answer("ticks") + ok * point[1]
            serve({"go": go})
        """)
        declarations = "entry go -> i16|recorded ticks u32|recorded cursor bool i16[2]"
        given = "answer ticks 9|answer cursor 1 10,20|answer ticks 2|answer cursor 0 0,0"
        answers = "asked cursor|asked ticks|asked ticks|done 27|asked cursor|done"
        self.assertEqual(self.talk(port, declarations, f"{given}|call go|call go"), answers)

    def test_annotations_choose_the_classes(self) -> None:
        port = self.port("""
            class Ball(State):
                x: int
                y: int
                def total(self) -> int:
                    return self.x + self.y
            class Table(State):
                ball: "list[Ball]"
                @property
                def last(self) -> Ball:
                    return self.ball[-1]
            def go(state: Table, call: Call, other: Ball) -> Ball:
                return Ball(x=state.last.total(), y=other.total())
            serve({"go": go})
        """)
        declarations = BALLS + "member ball x i16|member ball y u8|entry go ball -> ball"
        self.assertEqual(self.talk(port, declarations, f"{BALLS_START}|call go 255,3"), "done 7,2")

    def test_the_file_runs_alone(self) -> None:
        shutil.copy(parity16_port.__file__, self.folder / "parity16_port.py")
        self.port("serve({'go': lambda state, call: state.x})")
        bare = [sys.executable, "-S", "port.py"]
        self.assertEqual(self.talk(bare, "field x u8|entry go -> u8", "set 0 3|call go"), "done 3")
        self.assertIn("No module named 'borland'", self.talk(bare, "field x real48", ""))
