"""What the stages of the build hand to each other."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class BuildError(Exception):
    """A fault in the sources or the tools, worded for the person who runs the build."""


class Place(NamedTuple):
    """A source line. The file is relative to the repository."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Line(NamedTuple):
    """A line of C or assembly, and the source line that it came from."""

    text: str
    place: Place


class Address(NamedTuple):
    """Segments count from 1."""

    segment: int
    offset: int

    def __str__(self) -> str:
        return f"{self.segment:04X}:{self.offset:04X}"


class Import(NamedTuple):
    module: str
    ordinal: int


@dataclass
class Module:
    """One source file as assembly. Labels that start with a dot are private to it."""

    file: str
    code: list[Line] = field(default_factory=list)
    data: list[Line] = field(default_factory=list)


@dataclass
class Segment:
    name: str
    contents: bytes
    movable: bool
    # For each target, the offsets of the far pointers to it.
    far_calls: dict[Address | Import, list[int]] = field(default_factory=dict)


@dataclass
class Program:
    """The last segment is DGROUP."""

    segments: list[Segment]
    symbols: dict[str, Address]
    lines: list[tuple[Place, Address]]


def run_tool(command: list[str], directory: Path, source: str = "") -> str:
    """Returns the tool's output. Any diagnostic is an error."""
    try:
        done = subprocess.run(
            command, cwd=directory, input=source, capture_output=True, text=True, check=False
        )
    except FileNotFoundError:
        raise BuildError(f"{command[0]} is missing: install bcc, bin86 and gcc") from None
    if done.returncode != 0 or done.stderr:
        raise BuildError(f"{command[0]} failed:\n{done.stderr or done.stdout}")
    return done.stdout
