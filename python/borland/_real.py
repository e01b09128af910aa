"""The 6-byte `Real`."""

from __future__ import annotations

import builtins
from typing import Union

from ._library import Real, call, long_int
from ._log import logged

# Inside the class, `int` is Pascal's function.
_Int = builtins.int
_Operand = Union["Real48", _Int]


class Real48:
    """Borland's `Real`, computed as the compiler that `use` has chosen computes it.

    `Real48(3)` is exact, `Real48("0.4")` is the nearest, and `Real48("0x7fcdcccccc4c")` has those
    bytes. Operators also take an `int`, but no `float`. Every operation rounds, so keep the
    original's order. Comparisons are Pascal's; `to_bytes` tells zeros apart.
    """

    __slots__ = ("_raw",)
    _raw: Real

    def __init__(self, value: _Operand | str = 0) -> None:
        if not isinstance(value, str):
            self._raw = Real48.promote(value)._raw
            return
        try:
            # C would stop reading at a zero byte.
            self._raw = call("parse", value.replace("\0", "?").encode())
        except ValueError:
            raise ValueError(f"{value!r} is not a Real48") from None

    @staticmethod
    def promote(value: _Operand) -> Real48:
        """A `Real48` as it is, or a `LongInt` converted, as Pascal does for an operand."""
        if isinstance(value, Real48):
            return value
        if not isinstance(value, _Int):
            raise TypeError(f'expected a Real48 such as Real48("0.4") or an int, not {value!r}')
        return from_raw(call("from_long", long_int(value)))

    @staticmethod
    def from_bytes(raw: bytes) -> Real48:
        """From six bytes in memory order. Every pattern is valid."""
        if len(raw) != 6:
            raise ValueError(f"a Real48 has 6 bytes, not {len(raw)}")
        return from_raw(Real.from_buffer_copy(raw))

    @staticmethod
    def pi() -> Real48:
        """The runtime's value of pi."""
        return from_raw(call("pi"))

    def to_bytes(self) -> bytes:
        return bytes(self._raw)

    def __str__(self) -> str:
        """The shortest text that reads back to the same bytes. This is not Pascal's `Str`."""
        return str(call("print", self._raw).text, "ascii")

    def __repr__(self) -> str:
        return f'Real48("{self}")'

    def to_float(self) -> float:
        """The exact value. It is not `__float__`, or `math.sqrt` would quietly take a Real48."""
        return float(call("to_double", self._raw))

    def __hash__(self) -> _Int:
        return hash(self.to_float())

    def __bool__(self) -> bool:
        return self.to_float() != 0

    def __add__(self, other: _Operand) -> Real48:
        return _compute("add", self, other)

    def __radd__(self, other: _Int) -> Real48:
        return _compute("add", other, self)

    def __sub__(self, other: _Operand) -> Real48:
        return _compute("sub", self, other)

    def __rsub__(self, other: _Int) -> Real48:
        return _compute("sub", other, self)

    def __mul__(self, other: _Operand) -> Real48:
        return _compute("mul", self, other)

    def __rmul__(self, other: _Int) -> Real48:
        return _compute("mul", other, self)

    def __truediv__(self, other: _Operand) -> Real48:
        return _compute("div", self, other)

    def __rtruediv__(self, other: _Int) -> Real48:
        return _compute("div", other, self)

    def __neg__(self) -> Real48:
        return from_raw(call("neg", self._raw))

    def __abs__(self) -> Real48:
        return from_raw(call("abs", self._raw))

    def compare(self, other: _Operand) -> _Int:
        """-1, 0 or 1. Zeros are equal, except that one with its sign bit set is less."""
        real = Real48.promote(other)
        return logged("cmp", (self, real), lambda: _Int(call("compare", self._raw, real._raw)))

    def __eq__(self, other: object) -> bool:
        # A float is refused, because a quiet False would send the port down the wrong branch.
        if isinstance(other, (Real48, _Int, float)):
            return self.compare(other) == 0  # type: ignore[arg-type]
        return NotImplemented

    def __lt__(self, other: _Operand) -> bool:
        return self.compare(other) < 0

    def __le__(self, other: _Operand) -> bool:
        return self.compare(other) <= 0

    def __gt__(self, other: _Operand) -> bool:
        return self.compare(other) > 0

    def __ge__(self, other: _Operand) -> bool:
        return self.compare(other) >= 0

    def round(self) -> _Int:
        """Pascal's `Round`: halves go away from zero. Error 207 outside `LongInt`."""
        return logged("round", (self,), lambda: _Int(call("round", self._raw)))

    def trunc(self) -> _Int:
        """Pascal's `Trunc`: rounds toward zero. Error 207 outside `LongInt`."""
        return logged("trunc", (self,), lambda: _Int(call("trunc", self._raw)))

    __round__, __trunc__ = round, trunc

    def int(self) -> Real48:
        """Pascal's `Int`: the whole part, as a Real."""
        return _compute("int", self)

    def frac(self) -> Real48:
        return _compute("frac", self)

    def sqr(self) -> Real48:
        return _compute("sqr", self)

    def sqrt(self) -> Real48:
        return _compute("sqrt", self)

    def sin(self) -> Real48:
        return _compute("sin", self)

    def cos(self) -> Real48:
        return _compute("cos", self)

    def ln(self) -> Real48:
        return _compute("ln", self)

    def exp(self) -> Real48:
        return _compute("exp", self)

    def arctan(self) -> Real48:
        return _compute("arctan", self)


def from_raw(raw: Real) -> Real48:
    real = object.__new__(Real48)
    real._raw = raw
    return real


def _compute(name: str, *operands: _Operand) -> Real48:
    reals = tuple(map(Real48.promote, operands))
    return logged(name, reals, lambda: from_raw(call(name, *(it._raw for it in reals))))
