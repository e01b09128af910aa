"""Modules that do not come from C: assembly files, and the functions that call Windows."""

import re
from pathlib import Path

from .compiler import split_sections
from .model import BuildError, Line, Module, Place

PROTOTYPE = re.compile(r"\b(api_\w+)\(([^)]*)\);(?: /\* (\w+\.\d+) \*/)?")


def read_assembly(root: Path, file: str) -> Module:
    lines = [
        Line(" ".join(words), Place(file, number))
        for number, text in enumerate((root / file).read_text().splitlines(), 1)
        if (words := text.partition("!")[0].split())
    ]
    return split_sections(file, lines)


def api_functions(root: Path, file: str) -> Module:
    """For each prototype in a header, a C function that calls the import named beside it."""
    header = (root / file).read_text()
    module = Module(file)
    for prototype in PROTOTYPE.finditer(header):
        name, parameters, target = prototype.groups()
        place = Place(file, header.count("\n", 0, prototype.start()) + 1)
        if not target:
            raise BuildError(f"{place}: {name} needs a comment of the form /* USER.1 */")
        code = [f"export _{name}", f"_{name}:", "push bp", "mov bp,sp"]
        offset = 6
        for parameter in parameters.split(",") if parameters != "void" else []:
            is_long = "*" not in parameter and parameter.split()[0] in ("i32", "u32")
            if is_long:
                code.append(f"push {offset + 2}[bp]")
            elif "*" in parameter:
                code.append("push ds")
            code.append(f"push {offset}[bp]")
            offset += 4 if is_long else 2
        code += [f"farcall {target}", "pop bp", "retf"]
        module.code += [Line(text, place) for text in code]
    return module
