//! `LongInt` multiplication and division, as compiled without overflow checks.

use std::fmt;

use crate::RuntimeError;

/// The low 32 bits of the product.
pub const fn mul(a: i32, b: i32) -> i32 {
    a.wrapping_mul(b)
}

/// Pascal's `div` and `mod` on the runtime's 8086 path, where `i32::MIN / -1` wraps.
/// The quotient rounds toward zero, and the remainder has the dividend's sign.
#[inline]
#[cfg_attr(feature = "log", track_caller)]
pub fn div_rem(dividend: i32, divisor: i32) -> Result<(i32, i32), RuntimeError> {
    logged!("longdiv", (dividend, divisor), divide(dividend, divisor))
}

const fn divide(dividend: i32, divisor: i32) -> Result<(i32, i32), RuntimeError> {
    if divisor == 0 {
        return Err(RuntimeError::DivisionByZero);
    }
    Ok((dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)))
}

/// [`div_rem`] on Pascal 7's 386 path, where `i32::MIN / -1` faults.
#[cfg_attr(feature = "log", track_caller)]
pub fn div_rem_386(dividend: i32, divisor: i32) -> Result<(i32, i32), DivideError> {
    if (dividend, divisor) == (i32::MIN, -1) {
        return Err(DivideError::Fault);
    }
    div_rem(dividend, divisor).map_err(DivideError::Runtime)
}

/// Why [`div_rem_386`] has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DivideError {
    /// The runtime refused the division.
    Runtime(RuntimeError),
    /// The processor raised its divide fault.
    Fault,
}

impl fmt::Display for DivideError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runtime(error) => error.fmt(f),
            Self::Fault => f.write_str("processor divide fault"),
        }
    }
}

impl std::error::Error for DivideError {}
