"""The line protocol of parity16 for a port in Python. This file can be copied on its own.

    class State(parity16_port.State):
        x: int

    def tick(state: State, call: Call) -> int:
        state.x += 1
        call.event("beep", state.x)
        return state.x

    serve({"tick": tick})

docs/ports.md of parity16 says which Python type stands for each of the target's.
"""

from __future__ import annotations

import difflib
import importlib
import inspect
import keyword
import math
import operator
import os
import re
import struct
import sys
import traceback
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple, NoReturn, Optional

__all__ = ["Call", "DivideFault", "NotLegal", "Pointer", "RunError", "State", "X87Exception"]
__all__ += ["div", "f32", "i8", "i16", "i32", "mod", "serve", "u8", "u16", "u32"]

# A far pointer is an address as the target spells it, such as "node+0x0004", or None for nil.
Pointer = Optional[str]


class RunError(Exception):
    """Ends the call as Borland's runtime would, with an error such as 201."""

    def __init__(self, code: int) -> None:
        super().__init__(f"runtime error {code}")
        self.code = code


class DivideFault(Exception):
    """Ends the call as the processor does when it refuses a `div` or `idiv`."""


class X87Exception(Exception):
    """Ends the call as an unmasked denormal operand or inexact result does."""


class NotLegal(Exception):
    """Says that the program never has this state or these arguments. It may take a reason."""


def _wrapping(bits: int, is_signed: bool) -> Callable[[int], int]:
    half, mask = is_signed << (bits - 1), (1 << bits) - 1
    return lambda value: ((operator.index(value) + half) & mask) - half


# Each keeps the low bits of an integer, as a register of that type does.
i8, u8 = _wrapping(8, True), _wrapping(8, False)
i16, u16 = _wrapping(16, True), _wrapping(16, False)
i32, u32 = _wrapping(32, True), _wrapping(32, False)


def div(dividend: int, divisor: int) -> int:
    """The processor's division, which rounds toward zero where Python's `//` rounds down."""
    if operator.index(divisor) == 0:
        raise DivideFault
    quotient = abs(operator.index(dividend)) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def mod(dividend: int, divisor: int) -> int:
    """What `div` leaves over, which has the sign of the dividend."""
    return dividend - div(dividend, divisor) * divisor


def f32(value: float) -> float:
    """The nearest IEEE single."""
    return _from_single(_to_single(_f64(value)))


def _f64(value: object) -> float:
    if not isinstance(value, (int, float)):
        raise TypeError("expected a float")
    return float(value)


# The processor's conversions would make a signalling NaN quiet, so a NaN's bits are moved here.
def _from_single(raw: bytes) -> float:
    value: float = struct.unpack("<f", raw)[0]
    if math.isnan(value):
        bits = int.from_bytes(raw, "little")
        wide = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        value = struct.unpack("<d", wide.to_bytes(8, "little"))[0]
    return value


def _to_single(value: float) -> bytes:
    if math.isnan(value):
        wide = int.from_bytes(struct.pack("<d", value), "little")
        payload = (wide >> 29) & 0x7FFFFF or 0x400000
        return struct.pack("<I", (wide >> 63) << 31 | 0xFF << 23 | payload)
    try:
        return struct.pack("<f", value)
    except OverflowError:
        return struct.pack("<f", math.copysign(math.inf, value))


class _Scalar(NamedTuple):
    """A type without parts: how a value is made to fit it, read and spelled."""

    name: str
    convert: Callable[[Any], Any]
    read: Callable[[str], Any] = int
    spell: Callable[[Any], str] = "{:d}".format

    def fit(self, value: object) -> Any:
        try:
            return self.convert(value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{value!r} does not fit {self.name}: {error}") from None

    def build(self, values: Iterator[Any]) -> Any:
        return next(values)

    def flatten(self, value: Any, values: list[Any]) -> None:
        values.append(value)


def _bool(value: int) -> int:
    byte = u8(value)
    return byte if byte > 1 else bool(byte)


def _pointer(value: object) -> Pointer:
    if value is None or (isinstance(value, str) and re.fullmatch(r'[^\s,"]+', value)):
        return None if value == "0" else value
    raise TypeError('expected None or an address such as "node+0x0004"')


def _bytes(shortest: int, longest: int, refused: bytes = b"") -> Callable[[object], bytes]:
    def convert(value: object) -> bytes:
        if not isinstance(value, (bytes, bytearray)):
            raise TypeError("expected bytes")
        if not shortest <= len(value) <= longest:
            raise ValueError(f"it has {len(value)} bytes")
        if refused and refused in value:
            raise ValueError(f"it holds {refused!r}")
        return bytes(value)

    return convert


def _read_text(word: str) -> bytes:
    return re.sub(rb"\\x(..)", lambda it: bytes([int(it[1], 16)]), word[1:-1].encode())


def _spell_text(text: bytes) -> str:
    return '"' + "".join(f"\\x{byte:02x}" for byte in text) + '"'


def _in_hex(
    name: str,
    convert: Callable[[Any], Any],
    from_bytes: Callable[[bytes], Any] = bytes,
    to_bytes: Callable[[Any], bytes] = bytes,
) -> _Scalar:
    def read(word: str) -> Any:
        return from_bytes(bytes.fromhex(word[2:]))

    return _Scalar(name, convert, read, lambda value: "0x" + to_bytes(value).hex())


def _scalar(name: str) -> _Scalar:
    integers = {"i8": i8, "u8": u8, "i16": i16, "u16": u16, "i32": i32, "u32": u32}
    base, _, count = name.rstrip("]").partition("[")
    if name in integers:
        return _Scalar(name, integers[name])
    if name == "comp":
        return _Scalar(name, _wrapping(64, True))
    if name == "bool":
        return _Scalar(name, _bool, lambda word: _bool(int(word)))
    if name == "real48":
        real = importlib.import_module("borland").Real48
        return _in_hex(name, real.promote, real.from_bytes, real.to_bytes)
    if name == "f32":
        return _in_hex(name, f32, _from_single, _to_single)
    if name == "f64":
        double = struct.Struct("<d")
        return _in_hex(name, _f64, lambda raw: double.unpack(raw)[0], double.pack)
    if name == "f80":
        return _in_hex(name, _bytes(10, 10))
    if name == "far":
        return _Scalar(name, _pointer, _pointer, lambda value: value or "0")
    if base == "bytes":
        return _in_hex(name, _bytes(int(count), int(count)))
    if base in ("string", "cstring"):
        convert = _bytes(0, int(count), b"\0" if base == "cstring" else b"")
        return _Scalar(name, convert, _read_text, _spell_text)
    raise ValueError(f"the type `{name}` is unknown; is this file as new as parity16?")


def _no_field(value: object) -> None:
    if value is not None:
        raise TypeError("the target has no field at this index")


# It fills the indexes that a target leaves out, as when it names only `seats[2]`.
_GAP = _Scalar("a gap in an array", _no_field)


class _List(list[Any]):
    """An array. What is stored in it is made to fit, and its length is fixed."""

    __slots__ = ("_kind",)
    _kind: _Array

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self._kind.parts[index]
        fitted = _fit_each(part, value) if isinstance(index, slice) else part.fit(value)
        super().__setitem__(index, fitted)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._kind.fit, (list(self),)

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("an array has a fixed length; `list(...)` makes a copy that has not")

    append = extend = insert = pop = remove = clear = _refuse
    __delitem__ = __iadd__ = __imul__ = _refuse


def _fit_each(kinds: list[Any], values: Iterable[Any]) -> list[Any]:
    values = list(values)
    if len(values) != len(kinds):
        raise ValueError(f"expected {len(kinds)} values, not {len(values)}")
    return [kind.fit(value) for kind, value in zip(kinds, values)]


class _Array:
    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts

    def _of(self, items: list[Any]) -> _List:
        array = _List(items)
        array._kind = self
        return array

    def fit(self, value: Iterable[Any]) -> _List:
        return self._of(_fit_each(self.parts, value))

    def build(self, values: Iterator[Any]) -> _List:
        return self._of([None if it is _GAP else it.build(values) for it in self.parts])

    def flatten(self, value: list[Any], values: list[Any]) -> None:
        for index, part in enumerate(self.parts):
            if part is not _GAP:
                part.flatten(value[index], values)


class State:
    """The target's fields as attributes, or the members of one struct.

    Derive a class that annotates them. What is stored is made to fit its type, and an array or a
    record is copied. `Ball(x=1, y=2)` makes a record that can be stored or returned.
    """

    __slots__ = ("__dict__", "__kind")
    # A `_Record`, or None in a record that the port has made and that has no types yet.
    __kind: Any

    def __init__(self, /, **members: Any) -> None:
        object.__setattr__(self, "_State__kind", None)
        vars(self).update(members)

    def __getitem__(self, name: str) -> Any:
        """A field whose name cannot be an attribute."""
        return vars(self)[name] if name in vars(self) else _missing(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            _missing(self, name)
        vars(self)[name] = self.__kind.parts[name].fit(value) if self.__kind else value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and vars(self) == vars(other)

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({members})"

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy shares nothing with its source, as in Pascal and C.
        if self.__kind:
            return self.__kind.fit_members, (dict(vars(self)),)
        return type(self), (), dict(vars(self))

    # A type checker that saw these would accept any misspelt name.
    if not typing.TYPE_CHECKING:
        __setattr__ = __setitem__

        def __getattr__(self, name):
            if hasattr(type(self), name):
                # A property has raised the error, and its own message says more.
                return object.__getattribute__(self, name)
            _missing(self, name)


def _missing(record: State, name: str) -> NoReturn:
    raise AttributeError(_unknown("field", name, vars(record)))


def _unknown(what: str, name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), 1)
    return f"the target has no {what} `{name}`" + (f"; did you mean `{close[0]}`?" if close else "")


class _Record:
    def __init__(self, parts: dict[str, Any], python_class: type[State]) -> None:
        self.parts, self.python_class = parts, python_class

    def _of(self, members: dict[str, Any]) -> State:
        record = object.__new__(self.python_class)
        object.__setattr__(record, "_State__kind", self)
        vars(record).update(members)
        return record

    def fit(self, value: object) -> State:
        if not isinstance(value, State):
            raise TypeError(f"{value!r} is not a record")
        return self.fit_members(vars(value))

    def fit_members(self, members: dict[str, Any]) -> State:
        if members.keys() != self.parts.keys():
            raise TypeError(f"expected the members {list(self.parts)}, not {list(members)}")
        return self._of({name: part.fit(members[name]) for name, part in self.parts.items()})

    def build(self, values: Iterator[Any]) -> State:
        return self._of({name: part.build(values) for name, part in self.parts.items()})

    def flatten(self, value: State, values: list[Any]) -> None:
        for name, part in self.parts.items():
            part.flatten(value[name], values)


class _Field(NamedTuple):
    path: str
    scalar: _Scalar


def _steps(path: str) -> list[Any]:
    """`balls[1].in` gives "balls", 1 and "in_". A path of another form is a single step."""
    name, index = r"[^\W\d]\w*", r"\[(?:0|[1-9][0-9]{0,4})\]"
    if not re.fullmatch(rf"{name}(?:\.{name}|{index})*", path):
        return [path]
    words = re.findall(r"\w+", path)
    return [int(it) if it[0].isdecimal() else it + "_" * keyword.iskeyword(it) for it in words]


def _tree(fields: list[_Field]) -> dict[Any, Any]:
    """Nests the fields by their steps. One that clashes with an earlier one keeps its path."""
    root: dict[Any, Any] = {}
    for field in fields:
        node, steps = root, _steps(field.path)
        while len(steps) > 1 and isinstance(node.get(steps[0]), dict):
            node = node[steps.pop(0)]
        if steps[0] in node or (node and type(next(iter(node))) is not type(steps[0])):
            node, steps = root, [field.path]
            while steps[0] in node:
                steps[0] += "_"
        for step in steps[:-1]:
            node = node.setdefault(step, {})
        node[steps[-1]] = field
    return root


def _hints(annotated: object) -> dict[str, Any]:
    try:
        return typing.get_type_hints(annotated)
    except (NameError, TypeError):
        # Annotations only choose the classes of records, and State itself does for each.
        return {}


def _element(hint: Any) -> Any:
    return next(iter(typing.get_args(hint)), None)


def _kind(node: Any, hint: Any, order: list[_Field]) -> Any:
    """The type of a part of the tree. `order` gets its fields as `build` takes them."""
    if node is None:
        return _GAP
    if isinstance(node, _Field):
        order.append(node)
        return node.scalar
    if isinstance(next(iter(node), None), int):
        return _Array([_kind(node.get(it), _element(hint), order) for it in range(max(node) + 1)])
    chosen = hint if State in getattr(hint, "__mro__", ()) else State
    hints = _hints(chosen)
    return _Record({name: _kind(it, hints.get(name), order) for name, it in node.items()}, chosen)


class _Type:
    """The type of an argument or a result, whose scalars are joined by commas in one word."""

    def __init__(self, name: str, structs: dict[str, list[_Field]], hint: Any = None) -> None:
        base, *counts = re.findall(r"[^\[\]]+", name)
        if base not in structs and base in ("bytes", "string", "cstring"):
            base += f"[{counts.pop()}]"
        fields = structs.get(base) or [_Field("", _scalar(base))]
        self.scalars = [it.scalar for it in fields]
        paths = [f"it{it.path}" for it in fields]
        for count in reversed(counts):
            paths = [f"it[{index}]{path[2:]}" for index in range(int(count)) for path in paths]
            self.scalars *= int(count)
        order: list[_Field] = []
        tree = _tree([_Field(*it) for it in zip(paths, self.scalars)])
        self.kind = _kind(tree["it"], hint, order)
        self.is_in_order = [it.path for it in order] == paths

    def read(self, word: str) -> Any:
        self._check()
        return self.kind.build(it.read(text) for it, text in zip(self.scalars, word.split(",")))

    def spell(self, value: object) -> str:
        self._check()
        values: list[Any] = []
        self.kind.flatten(self.kind.fit(value), values)
        return ",".join(it.spell(part) for it, part in zip(self.scalars, values))

    def _check(self) -> None:
        if not self.is_in_order:
            raise TypeError("a struct's members cannot be nested in order; give them plain names")


def _spell_all(what: str, types: list[_Type], values: tuple[Any, ...]) -> list[str]:
    if len(values) != len(types):
        raise TypeError(f"{what} takes {len(types)} value(s), but is given {values!r}")
    try:
        return [kind.spell(value) for kind, value in zip(types, values)]
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what}: {error}") from None


class _NoAnswer(BaseException):
    """The port has asked more often than the original. `except Exception` lets it pass."""


class Call:
    """What one call of an entry tells the world outside, and asks of it."""

    def __init__(self, port: _Port) -> None:
        self._port = port
        self._answers, port.answers = port.answers, {}
        self._lines: list[str] = []

    def event(self, name: str, *arguments: object) -> None:
        """Makes an event of the target's, where the original calls its function."""
        if name not in self._port.events:
            raise ValueError(_unknown("event", name, self._port.events))
        words = _spell_all(f"the event `{name}`", self._port.events[name], arguments)
        self._lines.append(" ".join(["event", name, *words]))

    def answer(self, name: str) -> Any:
        """The next recorded answer: one value, or a tuple of the results and `var` parameters."""
        if name not in self._port.recorded:
            raise ValueError(_unknown("recorded answer", name, self._port.recorded))
        self._lines.append(f"asked {name}")
        if not self._answers.get(name):
            raise _NoAnswer
        words = self._answers[name].pop(0)
        values = tuple(kind.read(word) for kind, word in zip(self._port.recorded[name], words))
        return values[0] if len(values) == 1 else values


def _of_borland(name: str, default: Any) -> Any:
    """A port that does not use `borland` need not have it."""
    return getattr(sys.modules.get("borland"), name, default)


class _Entry(NamedTuple):
    function: Callable[..., Any]
    arguments: list[_Type]
    results: list[_Type]


class _Port:
    """The port's side of the conversation."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]], reset: Callable[[], Any]):
        self.functions, self.reset = functions, reset
        self.declarations: list[list[str]] = []
        self.entries: dict[str, _Entry] = {}
        self.events: dict[str, list[_Type]] = {}
        self.recorded: dict[str, list[_Type]] = {}
        self.answers: dict[str, list[list[str]]] = {}
        self.fields: list[_Field] = []
        # Each field's value by its number, and the value that `restore` brings back.
        self.values: list[Any] = []
        self.given: list[Any] = []
        self.is_logged = False
        # The function to blame for an error that has no line in the port's own code.
        self.running: Callable[..., Any] | None = None

    def take(self, word: str, words: list[str]) -> list[str]:
        """Obeys one line, and gives the lines of its answer."""
        if word == "set":
            number = int(words[0])
            self.values[number] = self.given[number] = self.fields[number].scalar.read(words[1])
        elif word == "call":
            return self.call(words[0], words[1:])
        elif word == "restore":
            self.values = self.given.copy()
        elif word == "reset":
            self.reset()
        elif word == "answer":
            self.answers.setdefault(words[0], []).append(words[1:])
        elif word == "log":
            self.is_logged = True
        elif word in ("field", "member", "entry", "event", "recorded"):
            self.declarations.append([word, *words])
        elif word == "begin":
            return self.begin()
        elif word == "parity16":
            return ["parity16 1 restore answers log"]
        return []

    def begin(self) -> list[str]:
        fields: list[_Field] = []
        structs: dict[str, list[_Field]] = {}
        state_hint = None
        for word, name, *rest in self.declarations:
            if word == "field":
                fields.append(_Field(name, _scalar(rest[0])))
            elif word == "member":
                structs.setdefault(name, []).append(_Field(f".{rest[0]}", _scalar(rest[1])))
            elif word != "entry":
                table = self.events if word == "event" else self.recorded
                table[name] = [_Type(it, structs) for it in rest]
            elif name in self.functions:
                function, arrow = self.functions[name], rest.index("->")
                named = _hints(function)
                hints = dict(enumerate(map(named.get, inspect.signature(function).parameters)))
                state_hint = state_hint or hints.get(0)
                args = [_Type(it, structs, hints.get(at)) for at, it in enumerate(rest[:arrow], 2)]
                results = [_Type(it, structs) for it in rest[arrow + 1 :]]
                self.entries[name] = _Entry(function, args, results)
        self.kind = _kind(_tree(fields), state_hint, self.fields)
        self.values = [None] * len(fields)
        self.given = self.values.copy()
        self.state = self.kind.build(iter(self.values))
        return [*(f"has {it.path}" for it in self.fields), "ready"]

    def call(self, name: str, words: list[str]) -> list[str]:
        call = Call(self)
        is_logged, self.is_logged = self.is_logged, False
        if name not in self.entries:
            return ["unported"]
        entry = self.entries[name]
        self.running = entry.function
        vars(self.state).update(vars(self.kind.build(iter(self.values))))
        arguments = [kind.read(word) for kind, word in zip(entry.arguments, words)]
        log = _of_borland("log", None) if is_logged else None
        with log() if log else nullcontext([]) as operations:
            try:
                result = entry.function(self.state, call, *arguments)
            except NotImplementedError:
                return ["unported"]
            except NotLegal as error:
                return [*call._lines, " ".join(["illegal", *str(error).split()])]
            except _NoAnswer:
                outcome = []
            except (RunError, _of_borland("RunError", RunError)) as error:
                outcome = [f"E{error.code}"]
            except (DivideFault, _of_borland("DivideFault", DivideFault)):
                outcome = ["EDIVIDE"]
            except X87Exception:
                outcome = ["EX87"]
            else:
                is_bare = len(entry.results) == 1 or not isinstance(result, tuple)
                results = () if result is None and not entry.results else (result,)
                what = f"the result of `{name}`"
                outcome = _spell_all(what, entry.results, results if is_bare else result)
        logged = (f"op {it}" for it in operations)
        return [*self.changes(), *call._lines, *logged, " ".join(["done", *outcome])]

    def changes(self) -> list[str]:
        before, self.values = self.values, []
        self.kind.flatten(self.state, self.values)
        lines = []
        # Equality would miss the sign of a zero, and the bits of a NaN.
        for number, (old, new) in enumerate(zip(before, self.values)):
            if old is not new:
                scalar = self.fields[number].scalar
                self.values[number] = fitted = scalar.fit(new)
                lines.append(f"set {number} {scalar.spell(fitted)}")
        return lines


def _failure(error: Exception, running: Callable[..., Any] | None) -> str:
    """Prints the port's part of the traceback, and gives the `fail` line with its last place."""
    kit = (__file__, *_of_borland("__path__", ()))
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [it for it in frames if {it.filename, os.path.dirname(it.filename)}.isdisjoint(kit)]
    text = f"{type(error).__name__}: {error}"
    if frames:
        print("Traceback (most recent call last):\n", *frames.format(), text, sep="", flush=True)
        text = f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}: {text}"
    elif code := getattr(running, "__code__", None):
        text = f"{os.path.basename(code.co_filename)}:{code.co_firstlineno}: {text}"
    return " ".join(["fail", *text.split()])


def serve(
    entries: Mapping[str, Callable[..., Any]], *, reset: Callable[[], Any] = lambda: None
) -> None:
    """Answers parity16 until it ends. From here on, `print` writes to stderr.

    Each function takes the state, the `Call` and the entry's arguments. It returns the result, or
    a tuple of the results and `var` parameters. `reset` is called when a case starts, to forget
    whatever the port keeps outside its fields.
    """
    if sys.stdin.isatty():
        sys.exit(f"This is a port. Run it with: parity16 replay --port 'python3 {sys.argv[0]}'")
    port = _Port(entries, reset)
    with (
        open(os.dup(0), encoding="utf-8") as lines,
        open(os.dup(1), "w", encoding="utf-8", errors="replace") as out,
        open(os.devnull, "rb") as nothing,
    ):
        # Nothing that the port reads or prints can then disturb the conversation.
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        for line in lines:
            word, *words = line.split() or [""]
            try:
                answer = port.take(word, words)
            except Exception as error:
                print(_failure(error, port.running), file=out, flush=True)
                return
            if answer:
                print("\n".join(answer), file=out, flush=True)
