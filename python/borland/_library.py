"""The shared library, as borland.h declares it."""

from __future__ import annotations

import ctypes
import operator
from ctypes import POINTER, c_char_p, c_double, c_int16, c_int32, c_uint16, c_uint32
from functools import cache
from pathlib import Path
from typing import Any, Literal

Compiler = Literal["bp7", "bp7-386", "tpw", "tp5"]

_COMPILERS = {"bp7": 1, "bp7-386": 2, "tpw": 3, "tp5": 4}
_DIVIDE_FAULT, _BAD_ARGUMENT = -1, -2
_compiler = _COMPILERS["bp7"]


class RunError(ArithmeticError):
    """Borland's runtime error: 200 is division by zero, 205 overflow, 207 an invalid operation."""

    def __init__(self, code: int) -> None:
        super().__init__(f"runtime error {code}")
        self.code = code


class DivideFault(ArithmeticError):
    """The processor refuses the division."""


def use(compiler: Compiler) -> None:
    """Computes from now on as this compiler does. `parity16 info` names a program's.

    "bp7" is Pascal 7 and Delphi 1, and the default; "bp7-386" is the same on its 386 path. "tpw" is
    Turbo Pascal for Windows, and "tp5" is 5.5 and 6 for DOS.
    """
    global _compiler
    if compiler not in _COMPILERS:
        raise ValueError(f"the compilers are {', '.join(_COMPILERS)}, not {compiler!r}")
    _compiler = _COMPILERS[compiler]


class Real(ctypes.Structure):
    # Some versions of ctypes pass a small struct wrongly if it holds an array.
    _fields_ = tuple((f"byte{index}", ctypes.c_uint8) for index in range(6))


class _Text(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char * 32),)


class _Context(ctypes.Structure):
    _fields_ = (("compiler", c_int32), ("error", c_int32))


_CONTEXT, _SEED = POINTER(_Context), POINTER(c_uint32)
# The result and the parameters of each function.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "add sub mul div": (Real, _CONTEXT, Real, Real),
    "sqr sqrt int frac sin cos ln exp arctan": (Real, _CONTEXT, Real),
    "round trunc": (c_int32, _CONTEXT, Real),
    "abs neg": (Real, Real),
    "pi": (Real,),
    "from_long": (Real, c_int32),
    "compare": (c_int32, Real, Real),
    "to_double": (c_double, Real),
    "parse": (Real, _CONTEXT, c_char_p),
    "print": (_Text, _CONTEXT, Real),
    "long_mul": (c_int32, c_int32, c_int32),
    "long_div long_mod": (c_int32, _CONTEXT, c_int32, c_int32),
    "random": (c_uint16, _CONTEXT, _SEED, c_uint16),
    "random_real": (Real, _SEED),
    "random_x87": (c_double, _CONTEXT, _SEED),
    "rand_microsoft rand_borland": (c_int16, _SEED),
    "srand": (None, _SEED, c_uint16),
}


@cache
def _functions() -> dict[str, Any]:
    path = Path(__file__).with_name("libborland_c.so")
    if not path.exists():
        raise OSError(
            f"{path} is missing. In a project of `parity16 new-port`, `make` builds it. "
            "In a checkout of parity16, `pip install ./python` installs it."
        )
    library, functions = ctypes.CDLL(str(path)), {}
    for names, (result, *parameters) in _SIGNATURES.items():
        for name in names.split():
            function = functions[name] = library[f"borland_{name}"]
            function.restype, function.argtypes = result, parameters
    return functions


def call(name: str, *arguments: object) -> Any:
    """Calls `borland_NAME`, with a context if it takes one, and raises the error left there."""
    function = _functions()[name]
    if _CONTEXT not in function.argtypes:
        return function(*arguments)
    context = _Context(_compiler, 0)
    result = function(context, *arguments)
    if context.error == 0:
        return result
    if context.error > 0:
        raise RunError(context.error)
    if context.error == _DIVIDE_FAULT:
        raise DivideFault
    if context.error == _BAD_ARGUMENT:
        raise ValueError(f"borland_{name} refuses {arguments!r}")
    raise SystemError(f"borland_{name} has failed with the error {context.error}")


def long_int(value: int) -> int:
    """Refuses what ctypes would cut to 32 bits without a word."""
    value = operator.index(value)
    if not -(2**31) <= value < 2**31:
        raise OverflowError(f"{value} is no LongInt; wrap it as the original does")
    return value
