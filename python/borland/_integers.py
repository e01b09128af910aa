"""`LongInt`, as compiled without overflow checks."""

from __future__ import annotations

from ._library import call, long_int
from ._log import logged


def long_mul(a: int, b: int) -> int:
    """The low 32 bits of the product."""
    product: int = call("long_mul", long_int(a), long_int(b))
    return product


def long_div(dividend: int, divisor: int) -> int:
    """Pascal's `div`, which rounds toward zero. A divisor of 0 is error 200."""
    return _divide(dividend, divisor)[0]


def long_mod(dividend: int, divisor: int) -> int:
    """Pascal's `mod`, which has the sign of the dividend."""
    return _divide(dividend, divisor)[1]


def _divide(dividend: int, divisor: int) -> tuple[int, int]:
    pair = (long_int(dividend), long_int(divisor))
    return logged("longdiv", pair, lambda: (call("long_div", *pair), call("long_mod", *pair)))
