//! The errors with which Borland's runtime would end the program.

use std::fmt;

/// A runtime error raised by an arithmetic routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeError {
    /// Error 200.
    DivisionByZero,
    /// Error 205.
    Overflow,
    /// Error 207: an argument outside a function's domain, or a result outside `LongInt`.
    InvalidOperation,
}

impl RuntimeError {
    /// The number that the original reports.
    pub const fn code(self) -> u16 {
        match self {
            Self::DivisionByZero => 200,
            Self::Overflow => 205,
            Self::InvalidOperation => 207,
        }
    }
}

impl fmt::Display for RuntimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::DivisionByZero => "division by zero",
            Self::Overflow => "floating-point overflow",
            Self::InvalidOperation => "invalid floating-point operation",
        };
        write!(f, "runtime error {} ({cause})", self.code())
    }
}

impl std::error::Error for RuntimeError {}
