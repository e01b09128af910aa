"""The operations with the lines that asked for them, for `parity16 inspect`."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from ._library import RunError

_Result = TypeVar("_Result")


class Operation(NamedTuple):
    """One operation. It prints as the line protocol spells it, and has no results if it failed."""

    name: str
    operands: tuple[object, ...]
    results: tuple[object, ...]
    place: str

    def __str__(self) -> str:
        return " ".join(map(str, [self.name, *self.operands, "->", *self.results, "@", self.place]))


_logs: list[list[Operation]] = []


@contextmanager
def log() -> Iterator[list[Operation]]:
    """Gives a list that gets each operation of the `with` block."""
    _logs.append([])
    try:
        yield _logs[-1]
    finally:
        _logs.pop()


def logged(name: str, operands: tuple[object, ...], compute: Callable[[], _Result]) -> _Result:
    if not _logs:
        return compute()
    try:
        result = compute()
    except RunError:
        record(name, operands, ())
        raise
    record(name, operands, result if isinstance(result, tuple) else (result,))
    return result


def record(name: str, operands: tuple[object, ...], results: tuple[object, ...]) -> None:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    place = f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""
    for operations in _logs:
        operations.append(Operation(name, operands, results, place))
