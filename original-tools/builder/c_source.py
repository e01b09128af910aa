"""Prepares preprocessed C for bcc's code generator, which knows only K&R C.

Arguments get the conversions that their prototypes ask for. Statements are laid out one to a
line, with braces placed so that the generator's look-ahead never leaves the statement whose
code it is writing: the line that it last echoed is then the true source of each instruction.
"""

import os
import re
from collections.abc import Iterator

from .model import Line, Place

TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\|"""
    r"|[-+*/%&|^<>=!]=|\S"
)
LINE_MARKER = re.compile(r'#\s*(\d+)(?:\s+"(.*)")?')
NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

# For each function, the cast that each argument needs; none for a pointer.
Prototypes = dict[str, list[str]]


def tokenize(source: str) -> list[Line]:
    tokens: list[Line] = []
    file, number = "", 1
    for text in source.splitlines():
        if marker := LINE_MARKER.match(text):
            number = int(marker[1])
            file = os.path.normpath(marker[2]) if marker[2] else file
            continue
        code = re.sub(r'("(?:\\.|[^"\\])*")|/\*.*?\*/', r"\1", text)
        tokens += [Line(token, Place(file, number)) for token in TOKEN.findall(code)]
        number += 1
    return tokens


def outermost(tokens: list[Line], start: int) -> Iterator[tuple[int, str]]:
    """The tokens from start on that leave no bracket open, with their indices."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += NESTING.get(tokens[index].text, 0)
        if depth <= 0:
            yield index, tokens[index].text


def find(tokens: list[Line], start: int, *wanted: str) -> int:
    return next(index for index, text in outermost(tokens, start) if text in wanted)


def arguments(tokens: list[Line], opening: int) -> list[range]:
    """The comma-separated parts of the parenthesis that opens at an index."""
    closing = find(tokens, opening, ")")
    inside = tokens[opening + 1 : closing]
    commas = [opening + 1 + index for index, text in outermost(inside, 0) if text == ","]
    edges = zip([opening, *commas], [*commas, closing], strict=True)
    return [range(left + 1, right) for left, right in edges if right > left + 1]


def read_prototypes(tokens: list[Line]) -> Prototypes:
    long_types = {"long"}
    prototypes: Prototypes = {}
    for index, text in outermost(tokens[:-1], 0):
        if text == "typedef":
            words = [token.text for token in tokens[index : find(tokens, index, ";")]]
            if long_types.intersection(words) and all(map(str.isidentifier, words)):
                long_types.add(words[-1])
        elif text.isidentifier() and text != "sizeof" and tokens[index + 1].text == "(":
            parameters = [{tokens[i].text for i in part} for part in arguments(tokens, index + 1)]
            prototypes[text] = [
                "" if words & {"*", "[", "..."} else "(long)" if words & long_types else "(int)"
                for words in parameters
            ]
    return prototypes


def convert_arguments(tokens: list[Line], prototypes: Prototypes) -> Line:
    """Joins a statement's tokens, with a cast around each integer argument."""
    texts = [token.text for token in tokens]
    for index, token in enumerate(tokens[:-1]):
        if token.text in prototypes and tokens[index + 1].text == "(":
            for part, cast in zip(
                arguments(tokens, index + 1), prototypes[token.text], strict=False
            ):
                if cast:
                    texts[part[0]] = f"{cast}({texts[part[0]]}"
                    texts[part[-1]] += ")"
    return Line(" ".join(texts), tokens[0].place)


class Layout:
    """Lays out a file of K&R C; the result is in `lines`."""

    def __init__(self, tokens: list[Line], prototypes: Prototypes) -> None:
        self.tokens = tokens
        self.prototypes = prototypes
        self.position = 0
        self.lines: list[Line] = []
        while self.position < len(tokens):
            self.file_scope_line()

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.tokens[index].text if index < len(self.tokens) else ""

    def file_scope_line(self) -> None:
        place = self.tokens[self.position].place
        texts: list[str] = []
        while self.peek() and self.tokens[self.position].place == place:
            if self.peek() == "{" and self.peek(-1) in (")", ";"):
                self.lines.append(Line(" ".join(texts), place))
                self.statement()
                return
            texts.append(self.peek())
            self.position += 1
        self.lines.append(Line(" ".join(texts), place))

    def take_through(self, last: str, before: str = "", after: str = "") -> Place:
        end = self.position if last == self.peek() else find(self.tokens, self.position, last)
        text, place = convert_arguments(self.tokens[self.position : end + 1], self.prototypes)
        self.lines.append(Line(before + text + after, place))
        self.position = end + 1
        return place

    def body(self, closing: str, place: Place | None = None) -> None:
        self.statement()
        self.lines.append(Line(closing, place or self.lines[-1].place))

    def statement(self) -> None:
        while self.peek() == "case" or self.peek(1) == ":":
            self.take_through(":")
        match self.peek():
            case "{":
                self.take_through("{")
                while self.peek() != "}":
                    self.statement()
                self.take_through("}")
            case "if":
                self.take_through(")", after=" {")
                self.body("}")
                if self.peek() == "else":
                    self.take_through("else", after=" {")
                    self.body("}")
            case "while" | "for" | "switch":
                # The test and the dispatch are generated after the body.
                self.body("} }", self.take_through(")", before="{ ", after=" {"))
            case "do":
                self.take_through("do", after=" {")
                self.body("}")
                self.take_through(";")
            case _:
                self.take_through(";")
