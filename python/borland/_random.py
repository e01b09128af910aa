"""The compilers' random numbers."""

from __future__ import annotations

import operator
from ctypes import c_uint32
from types import SimpleNamespace
from typing import Any, Literal

from ._library import call
from ._log import logged, record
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

    def x87(self) -> float:
        """Pascal's `Random` without an argument, compiled with `{$N+}`. The `float` is exact."""
        return logged("random_x87", (), lambda: float(self._draw("random_x87")))


class Rand(_Generator):
    """C's generator: `Rand.microsoft(1)`, or `Rand.borland(state, "seed")` for a field."""

    def __init__(self, library: Literal["microsoft", "borland"], seed: object, name: str) -> None:
        super().__init__(seed, name)
        self._function = f"rand_{library}"

    @staticmethod
    def microsoft(seed: object, name: str = "seed") -> Rand:
        return Rand("microsoft", seed, name)

    @staticmethod
    def borland(seed: object, name: str = "seed") -> Rand:
        return Rand("borland", seed, name)

    def rand(self) -> int:
        """A number from 0 to 32767."""
        return logged("rand", (), lambda: int(self._draw(self._function)))

    def srand(self, seed: int) -> None:
        """Sets the seed. It takes `seed` as a 16-bit `unsigned`."""
        word = operator.index(seed) & 0xFFFF
        self._draw("srand", word)
        record("srand", (word,), ())
