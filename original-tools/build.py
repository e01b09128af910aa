#!/usr/bin/env python3
"""Builds the reference program, PINREF.EXE, and its MAP."""

import argparse
import hashlib
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

from builder.assembly import api_functions, read_assembly
from builder.compiler import compile_c
from builder.linker import SegmentPlan, link
from builder.mapfile import map_file
from builder.model import BuildError, Module
from builder.ne import MODULE_NAME, executable

ROOT = Path(__file__).resolve().parent.parent
TOOLS = "original-tools"
GOLDEN = ROOT / "golden" / "reference"
TARGET = ROOT / "parity.toml"

# The first pattern that matches a file's name in game/ decides its segment.
GAME_SEGMENTS = {
    "PHYSICS": ["substep.c", "scan.c", "contact.c", "magnets.c", "response.c", "vector.c"],
    "TABLE": ["table.c", "pen.c", "layout_*"],
    "GAME": ["*"],
}


def sources(pattern: str) -> list[str]:
    return sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / TOOLS).glob(pattern))


def translate(files: list[str]) -> list[Module]:
    return [(compile_c if file.endswith(".c") else read_assembly)(ROOT, file) for file in files]


def game_segment(file: str) -> str:
    name = Path(file).name
    return next(
        s for s, patterns in GAME_SEGMENTS.items() if any(fnmatch(name, p) for p in patterns)
    )


def build() -> dict[str, bytes]:
    """The contents of each output file, by name."""
    shell = [*translate(sources("windows/*.[cs]")), api_functions(ROOT, f"{TOOLS}/windows/api.h")]
    plans = [SegmentPlan("SHELL", shell)]
    for name in GAME_SEGMENTS:
        if files := [file for file in sources("game/*.c") if game_segment(file) == name]:
            plans.append(SegmentPlan(name, translate(files)))
    wrappers = sources("runtime/wrappers.s")
    runtime = [file for file in sources("runtime/*.s") if file not in wrappers]
    plans.append(SegmentPlan("WRAPPERS", translate(wrappers)))
    plans.append(SegmentPlan("SYSTEM", translate(runtime), movable=False))
    program = link(plans)
    return {f"{MODULE_NAME}.EXE": executable(program), f"{MODULE_NAME}.MAP": map_file(program)}


def target_pinned_to(program: bytes) -> str:
    """The text of the target file, with the program's hash in it."""
    line = f'sha256 = "{hashlib.sha256(program).hexdigest()}"'
    text, count = re.subn(r'^sha256 = "\w*"', line, TARGET.read_text(), flags=re.MULTILINE)
    if count != 1:
        raise BuildError(f"{TARGET} needs exactly one sha256 line")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: golden/reference")
    parser.add_argument(
        "--check", action="store_true", help="fail if the result differs from golden/reference"
    )
    options = parser.parse_args()
    try:
        outputs = build()
        if options.out or not options.check:
            directory = options.out or GOLDEN
            directory.mkdir(parents=True, exist_ok=True)
            for name, contents in outputs.items():
                (directory / name).write_bytes(contents)
        target = target_pinned_to(outputs[f"{MODULE_NAME}.EXE"])
        if options.check:
            expected = {GOLDEN / name: contents for name, contents in outputs.items()}
            for path, contents in {**expected, TARGET: target.encode()}.items():
                if path.read_bytes() != contents:
                    raise BuildError(f"{path} is out of date: run {TOOLS}/build.py")
        elif not options.out:
            TARGET.write_text(target)
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
