"""Writes a linked program's segments, symbols and line numbers in the form of a Borland MAP."""

from itertools import groupby
from pathlib import PurePosixPath

from .model import Address, Program
from .ne import ENTRY_POINT

LINES_PER_ROW = 4


def map_file(program: Program) -> bytes:
    rows = ["", " Start        Length  Name               Class", ""]
    for number, segment in enumerate(program.segments, 1):
        kind = "DATA" if segment is program.segments[-1] else "CODE"
        size = len(segment.contents)
        rows.append(f" {Address(number, 0)}    {size:04X}H   {segment.name:<18} {kind}")

    rows += ["", "  Address         Publics by Value", ""]
    by_value = sorted((address, name) for name, address in program.symbols.items())
    rows += [f" {address}       {name}" for address, name in by_value]

    for (file, number), block in groupby(program.lines, lambda at: (at[0].file, at[1].segment)):
        unit, name = PurePosixPath(file).stem, program.segments[number - 1].name
        rows += ["", f"Line numbers for {unit}({file}) segment {name}", ""]
        cells = [f"{place.line:6} {address}" for place, address in block]
        rows += ["".join(cells[i : i + LINES_PER_ROW]) for i in range(0, len(cells), LINES_PER_ROW)]

    rows += ["", f"Program entry point at {program.symbols[ENTRY_POINT]}", ""]
    return "\n".join(rows).encode("ascii")
