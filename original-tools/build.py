#!/usr/bin/env python3
"""Builds the reference program, PINREF.EXE, and its MAP."""

import argparse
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

# The first pattern that matches a file's name in game/ decides its segment.
GAME_SEGMENTS = {
    "PHYSICS": ["phys*", "substep*", "colli*", "respon*", "contact*"],
    "TABLE": ["table*", "layout*"],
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
        for name, contents in outputs.items() if options.check else []:
            if (GOLDEN / name).read_bytes() != contents:
                raise BuildError(f"{GOLDEN / name} is out of date: run {TOOLS}/build.py")
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
