//! The arithmetic of 16-bit Borland Pascal, bit for bit: the 6-byte `Real`, `LongInt`
//! multiplication and division, and `Random`. It also has the `rand` of Microsoft's and Borland's C.
//!
//! Operators give a [`Calc`], which is a value or the first runtime error, so a formula needs
//! one `?` at its end:
//!
//! ```
//! use borland::{Real48, RuntimeError, real};
//!
//! const GRIP: Real48 = real!(0.4);
//!
//! let length = (Real48::from(30).sqr() + 40 * 40).sqrt().value()?;
//! assert_eq!((1000 / length * GRIP).round()?, 8);
//! assert_eq!((length / 0).value(), Err(RuntimeError::DivisionByZero));
//! # Ok::<(), RuntimeError>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::float_arithmetic)]

/// Gives `$result`, and with the feature `log` records how it came about.
macro_rules! logged {
    ($name:expr, $operands:expr, $result:expr) => {{
        let result = $result;
        #[cfg(feature = "log")]
        crate::log::record($name, $operands, result);
        #[cfg(not(feature = "log"))]
        let _ = $name;
        result
    }};
}

mod arithmetic;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod big;
mod calc;
mod congruence;
mod constants;
mod dialect;
mod error;
mod functions;
#[cfg(feature = "log")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod log;
pub mod long;
mod parse;
mod print;
mod rand;
mod random;
mod raw;
mod real;

pub use calc::Calc;
pub use congruence::Congruence;
pub use dialect::{Bp7, Dialect, Tpw};
pub use error::RuntimeError;
pub use parse::ParseRealError;
pub use rand::Rand;
pub use random::{Random, RandomFormula, draws_between};
pub use real::{Real, Real48};
