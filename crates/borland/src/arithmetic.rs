//! The four operations, comparison and the conversions to whole numbers, on bare bytes.

use std::cmp::Ordering;

use crate::raw::{GUARD_BITS, INTEGER_EXPONENT, Outcome, Raw, WIDE_BITS};
use crate::{Dialect, RuntimeError};

pub(crate) fn add<D: Dialect>(a: Raw, b: Raw) -> Outcome {
    if b.is_zero() {
        return Ok(a);
    }
    if a.is_zero() {
        return Ok(b);
    }
    let (major, minor) = if a.abs().rank() >= b.abs().rank() { (a, b) } else { (b, a) };
    let gap = major.exponent() - minor.exponent();
    if gap >= D::NEGLIGIBLE_GAP {
        return Ok(major);
    }
    let large = major.significand() << GUARD_BITS;
    // There is no sticky bit: whatever is shifted out has no say in the rounding.
    let small = (minor.significand() << GUARD_BITS) >> gap;
    let sum = if a.is_negative() == b.is_negative() { large + small } else { large - small };
    if sum == 0 {
        return Ok(Raw::ZERO);
    }
    let (exponent, wide) = normalised(major.exponent().into(), sum);
    // Unlike a product, a difference underflows before rounding could lift it back into range.
    if exponent < 1 {
        return Ok(Raw::ZERO);
    }
    Raw::rounded(major.is_negative(), exponent, wide)
}

pub(crate) fn sub<D: Dialect>(a: Raw, b: Raw) -> Outcome {
    add::<D>(a, b.negated())
}

pub(crate) fn mul<D: Dialect>(a: Raw, b: Raw) -> Outcome {
    if a.is_zero() || b.is_zero() {
        return Ok(Raw::ZERO);
    }
    let mut product = u128::from(a.significand()) * u128::from(b.significand());
    if D::SHORT_MULTIPLY {
        product -= omitted_product(a, b) + omitted_product(b, a);
    }
    let exponent = i32::from(a.exponent()) + i32::from(b.exponent()) - 128;
    let (exponent, wide) = normalised(exponent, (product >> 32) as u64);
    Raw::rounded(a.is_negative() != b.is_negative(), exponent, wide)
}

/// What the older runtime's shortcut loses when `short` has at most 16 significant bits.
fn omitted_product(short: Raw, other: Raw) -> u128 {
    match short.0 {
        [_, 0, 0, 0, byte, _] => (u128::from(byte) * u128::from(other.0[1])) << 24,
        _ => 0,
    }
}

pub(crate) fn sqr<D: Dialect>(x: Raw) -> Outcome {
    mul::<D>(x, x)
}

pub(crate) fn div(a: Raw, b: Raw) -> Outcome {
    if b.is_zero() {
        return Err(RuntimeError::DivisionByZero);
    }
    if a.is_zero() {
        return Ok(Raw::ZERO);
    }
    let quotient = (u128::from(a.significand()) << (WIDE_BITS - 1)) / u128::from(b.significand());
    let exponent = i32::from(a.exponent()) - i32::from(b.exponent()) + 129;
    let (exponent, wide) = normalised(exponent, quotient as u64);
    Raw::rounded(a.is_negative() != b.is_negative(), exponent, wide)
}

/// Shifts a nonzero `wide` to exactly [`WIDE_BITS`] bits and adjusts the exponent to match.
fn normalised(exponent: i32, wide: u64) -> (i32, u64) {
    let width = wide.ilog2() + 1;
    let shifted = (wide << wide.leading_zeros()) >> (u64::BITS - WIDE_BITS);
    (exponent + width as i32 - WIDE_BITS as i32, shifted)
}

/// Sign bits decide first, even between zeros.
pub(crate) fn compare(a: Raw, b: Raw) -> Ordering {
    b.is_negative().cmp(&a.is_negative()).then(a.rank().cmp(&b.rank()))
}

pub(crate) fn trunc<D: Dialect>(x: Raw) -> Result<i32, RuntimeError> {
    to_long::<D>(x, |halves| halves / 2)
}

pub(crate) fn round<D: Dialect>(x: Raw) -> Result<i32, RuntimeError> {
    to_long::<D>(x, |halves| halves.div_ceil(2))
}

/// `whole` turns the number of complete halves in `|x|` into the result's magnitude.
fn to_long<D: Dialect>(x: Raw, whole: fn(u64) -> u64) -> Result<i32, RuntimeError> {
    // Anything too large for this shift is far outside LongInt with a shift of 0 as well.
    let shift = (fraction_bits(x) - 1).max(0) as u32;
    let magnitude = whole(x.significand().unbounded_shr(shift)) as i64;
    i32::try_from(if x.is_negative() { -magnitude } else { magnitude })
        .ok()
        .filter(|&value| value >= D::LEAST_INTEGER)
        .ok_or(RuntimeError::InvalidOperation)
}

pub(crate) fn int(x: Raw) -> Raw {
    match fraction_bits(x) {
        ..=0 => x,
        40.. => Raw::ZERO,
        bits => Raw::new(x.is_negative(), x.exponent(), x.significand() >> bits << bits),
    }
}

pub(crate) fn frac<D: Dialect>(x: Raw) -> Outcome {
    sub::<D>(x, int(x))
}

fn fraction_bits(x: Raw) -> i32 {
    INTEGER_EXPONENT - i32::from(x.exponent())
}
