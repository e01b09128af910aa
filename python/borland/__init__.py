"""The arithmetic of 16-bit Borland Pascal, bit for bit: `Real`, `LongInt` and `Random`.

It also has the `rand` of Microsoft's and Borland's C.

    borland.use("tpw")
    share = (Real48("0.4") * total / players).round()

All of it is computed by the Rust crate `borland`, through libborland_c.so in this folder.
docs/borland.md of parity16 describes the compilers and the evidence.
"""

from ._integers import long_div, long_mod, long_mul
from ._library import Compiler, DivideFault, RunError, use
from ._log import Operation, log
from ._random import Rand, Random
from ._real import Real48

__all__ = [
    "Compiler",
    "DivideFault",
    "Operation",
    "Rand",
    "Random",
    "Real48",
    "RunError",
    "log",
    "long_div",
    "long_mod",
    "long_mul",
    "use",
]
