"""The compilers' random numbers."""

from __future__ import annotations

import operator
from ctypes import c_uint32
from types import SimpleNamespace
from typing import Any

from ._library import call
from ._log import logged
from ._real import Real48, from_raw


class _Generator:
    def __init__(self, seed: object, name: str = "seed") -> None:
        """Takes a seed to keep, or an object such as the state and the name of its seed field."""
        self._holder = SimpleNamespace(**{name: seed}) if isinstance(seed, int) else seed
        self._name = name

    @property
    def seed(self) -> int:
        return c_uint32(getattr(self._holder, self._name)).value

    @seed.setter
    def seed(self, seed: int) -> None:
        setattr(self._holder, self._name, c_uint32(seed).value)

    def _draw(self, function: str, *arguments: int) -> Any:
        seed = c_uint32(self.seed)
        drawn = call(function, seed, *arguments)
        self.seed = seed.value
        return drawn


class Random(_Generator):
    """Pascal's generator: `Random(1234)`, or `Random(state, "seed")` to advance that field."""

    def below(self, n: int) -> int:
        """Pascal's `Random(n)`, by the formula of the compiler in use. It takes `n` as a Word."""
        word = operator.index(n) & 0xFFFF
        return logged("random_int", (word,), lambda: int(self._draw("random", word)))

    def real(self) -> Real48:
        """Pascal's `Random` without an argument, compiled with `{$N-}`."""
        return logged("random_real", (), lambda: from_raw(self._draw("random_real")))
