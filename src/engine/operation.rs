//! What the runtime's routines do, and where they take and leave their values.

use std::fmt;

use crate::machine::Register::{self, Ax, Bx, Cx, Di, Dx, Si};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Compare,
    Sqr,
    Sqrt,
    Int,
    Frac,
    Sin,
    Cos,
    Ln,
    Exp,
    ArcTan,
    Trunc,
    Round,
    LongToReal,
    LongMul,
    LongDiv,
    RandomBelow,
    RandomReal,
    RandomX87,
    Rand,
    Srand,
}

/// An operand or a result. Registers are listed with the most significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Real([Register; 3]),
    Long([Register; 2]),
    Word(Register),
    /// The word just above the return address. Pascal's routines remove it, and C's do not.
    StackWord,
    /// The flags of an unsigned comparison: ZF for equal, else CF for less.
    Order,
    /// The top of the x87's stack, if a Real can hold it exactly.
    Float,
}

pub const LEFT_REAL: [Register; 3] = [Dx, Bx, Ax];
pub const RIGHT_REAL: [Register; 3] = [Di, Si, Cx];
pub const LEFT_LONG: [Register; 2] = [Dx, Ax];
pub const RIGHT_LONG: [Register; 2] = [Bx, Cx];

use Operation::*;

/// The rows are in the order of the variants, which index them.
const NAMES: [(Operation, &str, &str); 24] = [
    (Add, "add", "Real + Real"),
    (Sub, "sub", "Real - Real"),
    (Mul, "mul", "Real * Real"),
    (Div, "div", "Real / Real"),
    (Compare, "cmp", "Real comparison"),
    (Sqr, "sqr", "Sqr"),
    (Sqrt, "sqrt", "Sqrt"),
    (Int, "int", "Int"),
    (Frac, "frac", "Frac"),
    (Sin, "sin", "Sin"),
    (Cos, "cos", "Cos"),
    (Ln, "ln", "Ln"),
    (Exp, "exp", "Exp"),
    (ArcTan, "arctan", "ArcTan"),
    (Trunc, "trunc", "Trunc"),
    (Round, "round", "Round"),
    (LongToReal, "float", "LongInt to Real"),
    (LongMul, "longmul", "LongInt * LongInt"),
    (LongDiv, "longdiv", "LongInt div and mod"),
    (RandomBelow, "random_int", "Random(n)"),
    (RandomReal, "random_real", "Random"),
    (RandomX87, "random_x87", "Random on the x87"),
    (Rand, "rand", "rand"),
    (Srand, "srand", "srand"),
];

impl Operation {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(operation, ..)| operation)
    }

    /// Its name in JSON, and that of its file of vectors.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// The name by which a programmer knows it.
    pub fn title(self) -> &'static str {
        NAMES[self as usize].2
    }

    pub fn operands(self) -> &'static [Slot] {
        match self {
            Add | Sub | Mul | Div | Compare => &[Slot::Real(LEFT_REAL), Slot::Real(RIGHT_REAL)],
            Sqr | Sqrt | Int | Frac | Sin | Cos | Ln | Exp | ArcTan | Trunc | Round => {
                &[Slot::Real(LEFT_REAL)]
            }
            LongToReal => &[Slot::Long(LEFT_LONG)],
            LongMul | LongDiv => &[Slot::Long(LEFT_LONG), Slot::Long(RIGHT_LONG)],
            RandomBelow | Srand => &[Slot::StackWord],
            RandomReal | RandomX87 | Rand => &[],
        }
    }

    /// A division gives its quotient, then its remainder.
    pub fn results(self) -> &'static [Slot] {
        match self {
            Add | Sub | Mul | Div | Sqr | Sqrt | Int | Frac | Sin | Cos | Ln | Exp | ArcTan
            | LongToReal | RandomReal => &[Slot::Real(LEFT_REAL)],
            Compare => &[Slot::Order],
            Trunc | Round | LongMul => &[Slot::Long(LEFT_LONG)],
            LongDiv => &[Slot::Long(LEFT_LONG), Slot::Long(RIGHT_LONG)],
            RandomBelow | Rand => &[Slot::Word(Ax)],
            RandomX87 => &[Slot::Float],
            Srand => &[],
        }
    }

    /// Whether it advances a seed.
    pub fn draws(self) -> bool {
        matches!(self, RandomBelow | RandomReal | RandomX87 | Rand)
    }

    pub fn uses_seed(self) -> bool {
        self.draws() || self == Srand
    }

    /// Whether it belongs to C's library, and not to Pascal's runtime.
    pub fn is_of_c(self) -> bool {
        matches!(self, Rand | Srand)
    }
}

impl Slot {
    /// A value on either stack has no registers.
    pub fn registers(&self) -> &[Register] {
        match self {
            Self::Real(registers) => registers,
            Self::Long(registers) => registers,
            Self::Word(register) => std::slice::from_ref(register),
            Self::StackWord | Self::Float => &[],
            Self::Order => &[Register::Flags],
        }
    }
}

/// A slot is shown as a target spells it: `real48@dx:bx:ax`.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Real(_) => "real48",
            Self::Long(_) => "i32",
            Self::Float => "f80",
            Self::Word(_) | Self::StackWord | Self::Order => "u16",
        })?;
        let names: Vec<_> = self.registers().iter().map(|it| it.name()).collect();
        if names.is_empty() { Ok(()) } else { write!(f, "@{}", names.join(":")) }
    }
}
