"""Ports on the kit, judged by the program parity16."""

import re
import shlex
import shutil

from support import CHECKOUT, InFolder

MANUAL = (CHECKOUT / "docs/ports.md").read_text()
TINY_PORT = next(it for it in re.findall(r"```python\n([^`]*)", MANUAL) if "def tick" in it)

# A C function leaves arguments that it does not know alone, so each `var` comes back as it went.
ECHO_TARGET = """
    version = 1
    [program]
    file = "TINY.EXE"
    sha256 = "e1ac1bdaf89a6624625da04a627a44dd7f325bf0d4de133cca648bd13c0d5595"
    [objects]
    node = { size = 8 }
    [structs.inner]
    size = 10
    fields = { in = "real48@0", raw = "bytes[4]@6" }
    [structs.outer]
    size = 40
    fields = { pair = "inner[2]@0", text = "string[5]@20", wide = "f80@26", link = "far@36" }
    [fields]
    x = "i16@dgroup:0010"
    [entries.echo]
    at = "seg1:0000"
    convention = "c"
    args = ["var a: outer", "var b: f32[2]", "var c: f64", "var d: comp", "var e: cstring[2][3]"]
    [functions."seg1:000f"]
    args = ["pitch: i16"]
    result = "u32"
    event = "beep"
    recorded = "ticks"
"""
ECHO_CALL = (
    r'echo 1.5,0x01020304,0x000102030405,0xffffffff,"\x20\x2c\x22\xe9",0.1,node+4'
    r' 0x0100807f,-0.0 0x010000000000f0ff -9223372036854775808 "","abc"'
)
ECHO_PORT = """
    def echo(state, call, a, *others):
        assert (a.pair[0].in_, a.pair[0].raw) == (3 / Real48(2), bytes([1, 2, 3, 4]))
        assert a.text == b' ,"\\xe9'
        assert call.answer("ticks") == 70000
        state.x += 1
        call.event("beep", state.x)
        return a, *others
    from borland import Real48
    serve({"echo": echo})
"""

NUDGE_PORT = """
    from borland import Random
    def nudge(state, call, direction):
        call.event("sound", 2014)
        draw = Random(state, "rand_seed").below(100)
        state.ball[0].vx += direction * 300 + draw - 50
        state.ball[0].vy -= 150
        state.tilt_meter += 40
    serve({"nudge": nudge})
"""


class Judged(InFolder):
    def parity16(self, status: int, *arguments: str) -> str:
        ran = self.run_here(["parity16", *arguments])
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran.stdout + ran.stderr

    def judge(self, status: int, source: str, command: str = "replay") -> str:
        return self.parity16(status, command, "trace.csv", "--port", shlex.join(self.port(source)))

    def record(self, script: str) -> None:
        (self.folder / "script.csv").write_text(script)
        self.parity16(0, "record", "script.csv", "--on", "emulator", "-o", "trace.csv")

    def copy_tiny(self) -> None:
        tiny = CHECKOUT / "examples/tiny"
        for name in ("TINY.EXE", "parity.toml"):
            shutil.copy(tiny / name, self.folder)
        shutil.copy(min((tiny / "traces").glob("*.csv")), self.folder / "trace.csv")

    def test_the_manuals_port_is_equal_and_a_wrong_one_is_not(self) -> None:
        self.copy_tiny()
        self.judge(0, TINY_PORT.replace("state.x += 1", "state.x += 1; print(state)"))
        self.judge(1, TINY_PORT.replace("state.x += 1", "state.x += 2"))
        self.judge(1, TINY_PORT.replace("state.limit, parts", "state.limit, parts or 1"))

    def test_an_exception_is_shown_with_its_traceback(self) -> None:
        self.copy_tiny()
        text = self.judge(2, TINY_PORT.replace("state.limit", "state.limt"))
        line = (self.folder / "port.py").read_text().split("limt")[0].count("\n") + 1
        self.assertIn(f"port.py:{line}: AttributeError: the target has no field `limt`", text)
        self.assertIn("return div(state.limt, parts)", text)
        self.assertNotIn("parity16_port", text)

    def test_an_entry_that_is_not_written_is_named(self) -> None:
        self.copy_tiny()
        for written, unwritten in [
            ("return div(state.limit, parts)", "raise NotImplementedError"),
            (', "share": share', ""),
        ]:
            text = self.judge(2, TINY_PORT.replace(written, unwritten))
            self.assertRegex(text, "(?i)not ported.*share|share.*not ported")

    def test_every_type_comes_back_with_its_bits(self) -> None:
        self.copy_tiny()
        self.write("parity.toml", ECHO_TARGET)
        call = ECHO_CALL.replace('"', '""')
        self.record(f'case,step,entry,x,answers\nall,0,,32767,\nall,1,"{call}",,ticks 70000\n')
        self.judge(0, ECHO_PORT)
        self.judge(1, ECHO_PORT.replace("state.x += 1", "state.x += 1; others[0][1] = 0.0"))
        self.judge(1, ECHO_PORT.replace("state.x += 1", "state.x += 1; call.answer('ticks')"))

    def test_inspect_names_the_line_of_a_wrong_draw(self) -> None:
        target = (CHECKOUT / "parity.toml").read_text().replace('port = "pinball"', "")
        target += '[entries.nudge]\nat = "nudge"\nconvention = "c"\nargs = ["direction: i16"]\n'
        self.write("parity.toml", target)
        shutil.copytree(CHECKOUT / "golden/reference", self.folder / "golden/reference")
        shutil.copy(CHECKOUT / "golden/table.svg", self.folder / "golden")
        self.record(
            "case,step,entry,mode,ball_count,rand_seed\n"
            "a,0,,2,1,1234567890\na,1,nudge 1,,,\na,2,nudge -1,,,\n"
            "b,0,,2,1,4000000000\nb,1,nudge -1,,,\n"
        )
        self.judge(0, NUDGE_PORT)
        text = self.judge(1, NUDGE_PORT.replace("below(100)", "below(200)"), "inspect")
        self.assertIn("port.py:5", text)
