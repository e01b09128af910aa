"""Assembles each segment on its own with as86, and resolves the references between them.

Code sees data labels as constants. A `farcall` becomes a relocation site. No other reference
may cross from one code segment to another, and data may not refer to code.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .model import Address, BuildError, Import, Line, Module, Place, Program, Segment, run_tool

# Windows fills in the heap and stack bounds here; a task's header starts with 0 and 5.
INSTANCE_HEADER = ".word 0,5,0,0,0,0,0,0"
# 80186 instructions, and jumps that are short where they can be and long where they must.
ASSEMBLER = ["as86", "-1", "-j", "-O", "-w-"]
LABEL = re.compile(r"([\w.]+):")
PRIVATE_LABEL = re.compile(r"(?<![\w.])\.(?!(?:word|byte|blkb|ascii|even)\b)([\w.]+)")


@dataclass
class SegmentPlan:
    name: str
    modules: list[Module]
    movable: bool = True


def link(plans: list[SegmentPlan]) -> Program:
    modules = [module for plan in plans for module in plan.modules]
    check_names(modules)
    data = [Line(INSTANCE_HEADER, Place("instance header", 1))]
    for module in modules:
        data += [Line(".even", data[0].place), *localize(module.data, modules.index(module))]
    dgroup, variables = assemble(data, {})

    program = Program([], {}, [])
    labels = {name: Address(len(plans) + 1, offset) for name, offset in variables.items()}
    calls: list[tuple[Segment, int, Line]] = []
    for number, plan in enumerate(plans, 1):
        code = [
            line for module in plan.modules for line in localize(module.code, modules.index(module))
        ]
        contents, offsets = assemble(mark(code), variables)
        segment = Segment(plan.name, contents, plan.movable)
        program.segments.append(segment)
        labels |= {name: Address(number, offset) for name, offset in offsets.items()}
        placed = [(line, offsets[f"at.{i}"]) for i, line in enumerate(code) if f"at.{i}" in offsets]
        ends = [start for _, start in placed[1:]] + [len(contents)]
        for (line, start), end in zip(placed, ends, strict=True):
            if line.text.startswith("farcall "):
                calls.append((segment, start + 1, line))
            if end > start and (not program.lines or program.lines[-1][0] != line.place):
                program.lines.append((line.place, Address(number, start)))
    program.segments.append(Segment("DATA", dgroup, movable=True))

    for segment, site, line in calls:
        segment.far_calls.setdefault(far_target(line, labels), []).append(site)
    program.symbols = {name.removeprefix("_"): at for name, at in labels.items() if "." not in name}
    return program


def check_names(modules: list[Module]) -> None:
    """Names must be unique for the MAP, and a function's address would not survive a far call."""
    places: dict[str, Place] = {}
    for text, place in (line for module in modules for line in module.code + module.data):
        label = LABEL.fullmatch(text)
        if label and not text.startswith("."):
            name = label[1].removeprefix("_")
            if places.setdefault(name, place) != place:
                raise BuildError(f"{place}: {name} is also defined at {places[name]}")
    code = [line for module in modules for line in module.code]
    functions = {line.text[:-1] for line in code if LABEL.fullmatch(line.text)}
    for text, place in code + [line for module in modules for line in module.data]:
        if re.match(r"(far)?call |export |\.ascii |\S+:$", text):
            continue
        if functions.intersection(re.findall(r"\b_\w+", text)):
            raise BuildError(f"{place}: pointers to functions are not supported")


def localize(lines: list[Line], module_number: int) -> list[Line]:
    return [
        line
        if line.text.startswith(".ascii")
        else Line(PRIVATE_LABEL.sub(rf"m{module_number}.\1", line.text), line.place)
        for line in lines
        if not line.text.startswith("export ")
    ]


def mark(code: list[Line]) -> list[Line]:
    """Labels each line outside macros, to learn its offset, and spells out the far calls."""
    marked = []
    in_macro = False
    for index, (text, place) in enumerate(code):
        spelled = ".byte $9A,0,0,0,0" if text.startswith("farcall ") else text
        if not in_macro:
            marked.append(Line(f"at.{index}:", place))
        marked.append(Line(spelled, place))
        in_macro = text != "MEND" and (in_macro or text.startswith("MACRO "))
    return marked


def far_target(call: Line, labels: dict[str, Address]) -> Address | Import:
    name = call.text.split()[1]
    if imported := re.fullmatch(r"([A-Z]+)\.(\d+)", name):
        return Import(imported[1], int(imported[2]))
    if name not in labels:
        raise BuildError(f"{call.place}: {name.removeprefix('_')} is not defined")
    return labels[name]


def assemble(lines: list[Line], constants: dict[str, int]) -> tuple[bytes, dict[str, int]]:
    """Returns the bytes, and the offset of each label."""
    source = [line.text for line in lines]
    prelude = [f"{name} = {value}" for name, value in constants.items()]
    with TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "in.s").write_text("\n".join([*prelude, *source, ".byte 0\n"]))
        try:
            run_tool(
                [*ASSEMBLER, "-b", "out.bin", "-s", "out.sym", "in.s"],
                directory,
            )
        except BuildError as error:
            listed = re.search(r"^(\d{5})", str(error), re.MULTILINE)
            index = int(listed[1]) - 1 - len(prelude) if listed else 0
            raise BuildError(f"{lines[min(index, len(lines) - 1)].place}: {error}") from None
        # The extra byte makes as86 write out any reserved space at the end.
        contents = (directory / "out.bin").read_bytes()[:-1]
        rows = [row.split() for row in (directory / "out.sym").read_text().splitlines()]
    if len(contents) > 0xFFFF:
        raise BuildError(f"{lines[-1].place.file}: its segment has grown past 64 KB")
    values = {row[-1]: int(row[1], 16) for row in rows}
    labels = [found[1] for text in source if (found := LABEL.fullmatch(text))]
    return contents, {label: values[label] for label in labels}
