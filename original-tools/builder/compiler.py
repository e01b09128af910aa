"""Compiles a C file with bcc's passes into a module whose public functions are far."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from .c_source import Layout, read_prototypes, tokenize
from .helpers import inline_helpers
from .model import BuildError, Line, Module, run_tool

PASSES = "/usr/lib/bcc"
HOST_CHECK = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]

ECHO = re.compile(r"! (\d+) ")
# bcc turns these into a shift or a mask, which is wrong for a negative number.
SIGNED_DIVISION = re.compile(
    r"! Debug: (?:div|mod)(?:ab)? int = const (\$?[0-9A-F]+) to (?:int|short)\b"
)
# bcc makes the result unsigned where ANSI C keeps it signed. The pattern spans two comments.
MIXED_SIGNS = re.compile(
    r"! Debug: cast unsigned long = const 0 to unsigned (?:int|short|char) .*\n"
    r"! Debug: (?:add|sub|mul|and|or|eor|lt|le|gt|ge|div|mod|divab|modab) (?:.* to )?long "
)
ARGUMENT = re.compile(r"(?<![-$\w])(\$?[0-9A-F]+)\[bp\]")
FUNCTION = re.compile(r"(_\w+):")


def number(text: str) -> int:
    return int(text[1:], 16) if text.startswith("$") else int(text)


def compile_c(root: Path, file: str) -> Module:
    run_tool([*HOST_CHECK, file], root)
    ansi = run_tool([f"{PASSES}/bcc-cpp", file, "-A", "-D__STDC__", "-0"], root)
    traditional = run_tool([f"{PASSES}/unproto"], root, ansi)
    source = Layout(tokenize(traditional), read_prototypes(tokenize(ansi))).lines
    module = split_sections(file, generate(source))
    module.code = inline_helpers(make_far(module.code))
    return module


def generate(source: list[Line]) -> list[Line]:
    """Runs the code generator and gives each line of its output a place."""
    with TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "in.c").write_text("".join(f"{line.text}\n" for line in source))
        try:
            run_tool([f"{PASSES}/bcc-cc1", "in.c", "-o", "out.s", "-t", "-0"], directory)
        except BuildError as error:
            message = re.sub(
                r"in\.c:(\d+)(\.\d+)?",
                lambda found: str(source[min(int(found[1]), len(source)) - 1].place),
                str(error),
            )
            raise BuildError(message) from None
        # bcc's scratch word becomes private to the file.
        output = (directory / "out.s").read_text().replace("__opreg", ".opreg")
    lines = []
    place = source[0].place
    previous_comment = ""
    for text in output.splitlines():
        if echo := ECHO.match(text):
            place = source[min(int(echo[1]), len(source)) - 1].place
        elif text.startswith("!"):
            reject_miscompiled(Line(text, place), previous_comment)
            previous_comment = text
        elif text:
            lines.append(Line(" ".join(text.split(None, 1)), place))
    return lines


def reject_miscompiled(comment: Line, previous: str) -> None:
    """Recognizes bcc's known mistakes by the comments that it writes for each operator."""
    if MIXED_SIGNS.match(f"{previous}\n{comment.text}"):
        raise BuildError(f"{comment.place}: bcc makes an i32 with a u16 unsigned; cast to i32")
    if comment.text.startswith("! Debug: list struct"):
        raise BuildError(f"{comment.place}: bcc cannot pass a structure by value; pass a pointer")
    division = SIGNED_DIVISION.match(comment.text)
    if division and number(division[1]) > 1 and number(division[1]).bit_count() == 1:
        raise BuildError(
            f"{comment.place}: bcc divides a negative i16 by a power of two wrongly;"
            " cast to u16 or i32"
        )


def split_sections(file: str, lines: list[Line]) -> Module:
    """Sorts lines into code and data. Uninitialized variables become zeros."""
    module = Module(file)
    section = module.code
    reserved: dict[str, Line] = {}
    for line in lines:
        common = re.fullmatch(r"\.comm (\S+),(\S+)|(\S+) lcomm\s+(\S+)", line.text)
        if line.text == ".text":
            section = module.code
        elif line.text in (".data", ".bss"):
            section = module.data
        elif common:
            name, size = filter(None, common.groups())
            reserved[name] = Line(f".blkb {size}", line.place)
        else:
            section.append(line)
    for name, space in sorted(reserved.items()):
        module.data += [Line(".even", space.place), Line(f"{name}:", space.place), space]
    return module


def make_far(code: list[Line]) -> list[Line]:
    """Gives public functions far calls and far returns, and their arguments' new offsets."""
    public = {line.text.split()[1] for line in code if line.text.startswith("export ")}
    near = {found[1] for line in code if (found := FUNCTION.fullmatch(line.text))} - public
    result = []
    far = False
    heading = None
    for text, place in code:
        if function := FUNCTION.fullmatch(text):
            far, heading = function[1] in public, place
        elif text.startswith("call _") and text.split()[1] not in near:
            text = f"far{text}"
        elif far:
            text = ARGUMENT.sub(lambda found: f"{number(found[1]) + 2}[bp]", text)
            text = "retf" if text == "ret" else text
        # bcc writes the prologue only when it meets the first statement.
        if not function and text not in ("push bp", "mov bp,sp", "push di", "push si"):
            heading = None
        result.append(Line(text, heading or place))
    return result
